"""A process that stays alive and exchanges JSON lines over stdio."""

import contextlib
import itertools
import json
import os
import queue
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, Any, cast

from jackline.base.text import one_line
from jackline.scripted.box import Box, Closing, HarnessError

Message = dict[str, Any]


def json_lines(lines: Iterable[str]) -> Iterator[Message]:
    """The JSON objects among the lines of a program's output."""
    for line in lines:
        if line.startswith("{"):
            with contextlib.suppress(ValueError):
                yield json.loads(line)


class Pipe(Closing):
    """`respond` answers the questions that the process asks, and returns None for every other message."""

    def __init__(
        self,
        box: Box,
        argv: Sequence[str],
        folder: str = "",
        respond: Callable[[Message], Message | None] | None = None,
    ) -> None:
        self._box, self._respond = box, respond
        self._name = os.path.basename(argv[0])
        self._process = box.start(argv, folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._input = cast(IO[str], self._process.stdin)
        self._inbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._looked_at: deque[Message | None] = deque()
        self._ids = itertools.count(1)
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        with cast(IO[str], self._process.stdout) as output:
            for message in json_lines(output):
                self._inbox.put(message)
        self._inbox.put(None)

    def send(self, message: Message) -> None:
        try:
            print(json.dumps(message), file=self._input, flush=True)
        except OSError:
            raise self._ended() from None

    def until(self, wanted: Callable[[Message], object], timeout: float = 180) -> Message:
        while True:
            try:
                message = self._looked_at.popleft() if self._looked_at else self._inbox.get(timeout=timeout)
            except queue.Empty:
                raise HarnessError(f"{self._name} was silent for {timeout:g} s.") from None
            if message is None:
                self._inbox.put(None)
                raise self._ended()
            if wanted(message):
                return message
            if self._respond and (reply := self._respond(message)):
                self.send(reply)

    def look_ahead(self, timeout: float) -> Message | None:
        """A further message, if one comes in time. `until` still gets it."""
        try:
            self._looked_at.append(self._inbox.get(timeout=timeout))
        except queue.Empty:
            return None
        return self._looked_at[-1]

    def call(self, method: str, **params: Any) -> Any:
        """One JSON-RPC request, and its result."""
        key = f"request-{next(self._ids)}"
        self.send({"jsonrpc": "2.0", "id": key, "method": method, "params": params})
        reply = self.until(lambda message: message.get("id") == key and "method" not in message)
        if "error" in reply:
            raise HarnessError(f"{self._name} refused {method}: {one_line(json.dumps(reply['error']), 300)}")
        return reply.get("result")

    def close(self, grace: float = 10) -> None:
        # The end of its input lets a harness finish its transcript and fire its last hooks.
        with contextlib.suppress(OSError):
            self._input.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(grace)
        self._box.stop(self._process)

    def _ended(self) -> HarnessError:
        reason = self._box.last_errors() or "it gave no reason. Check that it runs by itself."
        return HarnessError(f"{self._name} ended early: {reason}")
