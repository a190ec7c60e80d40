"""A model on loopback that answers from a script and keeps every request."""

import itertools
import json
import threading
from collections import deque
from collections.abc import Iterable, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Protocol

from jackline.scripted import wire
from jackline.scripted.steps import Action, Request, Step, Subagent, Tool

_SUBAGENT_SECONDS = 90
LAST_WORDS = "That is all."
SUMMARY_MARK = "SCRIPTED-SUMMARY"
SUMMARY = f"## Objective\n- {SUMMARY_MARK} of the earlier work."


class Dialect(Protocol):
    """How one harness spells the neutral steps."""

    def spell(self, action: Action) -> Tool: ...

    def delegate(self, prompt: str, kind: str) -> Sequence[Step]:
        """The parent's steps that start a subagent and wait for it."""

    def report_back(self, text: str) -> str | Tool:
        """A subagent's last step."""

    def wants_summary(self, request: Request) -> bool: ...


class ScriptedModel:
    def __init__(self, dialect: Dialect) -> None:
        self.requests: list[Request] = []
        self.input_tokens = 1000  # reported with every answer; raise it to fill the context window
        self.tokens_until_summary = 0  # reported instead, until the harness asks for a summary
        self._dialect = dialect
        self._main: deque[Step] = deque()
        self._subagents: dict[str, deque[Step]] = {}
        self._reported = threading.Event()
        self._numbers = itertools.count(1)
        self._failure: Exception | None = None
        self._server = _Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def play(self, steps: Iterable[Step]) -> None:
        """Replace the script. Once it is used up, every request ends the turn."""
        self._main, self._subagents = deque(steps), {}

    @property
    def unplayed(self) -> int:
        return len(self._main) + sum(map(len, self._subagents.values()))

    def await_report(self, request: Request) -> Step:
        """A step that holds the parent until its subagent's last words, where the harness would not wait."""
        self._reported.wait(_SUBAGENT_SECONDS)
        return self._main.popleft() if self._main else LAST_WORDS

    def raise_failure(self) -> None:
        """Raise what a function step raised, since that happened on the server's thread."""
        failure, self._failure = self._failure, None
        if failure:
            raise failure

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request: Request) -> wire.Completion:
        self.requests.append(request)
        if self._dialect.wants_summary(request):
            self.tokens_until_summary = 0
        try:
            step = self._next_step(request)
        except Exception as error:
            self._failure, step = error, LAST_WORDS
        number, tokens = next(self._numbers), self.tokens_until_summary or self.input_tokens
        if isinstance(step, str):
            return wire.Completion(number, step, (), tokens)
        calls = tuple(action if isinstance(action, Tool) else self._dialect.spell(action) for action in step)
        return wire.Completion(number, "", calls, tokens)

    def _next_step(self, request: Request) -> str | list[Action]:
        if not request.offers_tools or self._dialect.wants_summary(request) or not wire.is_streamed(request.path):
            return SUMMARY
        markers = [marker for marker in list(self._subagents) if request.was_given(marker)]
        script = self._subagents[markers[-1]] if markers else self._main
        step = script.popleft() if script else LAST_WORDS
        while callable(step) or isinstance(step, Subagent):
            if isinstance(step, Subagent):
                step, *waiting = self._start_subagent(step)
                script.extendleft(reversed(waiting))
            else:
                step = step(request)
        if markers and isinstance(step, str):
            self._reported.set()
            ending = self._dialect.report_back(step)
            return [ending] if isinstance(ending, Tool) else step
        return step if isinstance(step, str | list) else [step]

    def _start_subagent(self, subagent: Subagent) -> Sequence[Step]:
        self._reported.clear()
        marker = f"(part {next(self._numbers)} of the script)"
        self._subagents[marker] = deque(subagent.steps)
        return self._dialect.delegate(f"{subagent.prompt} {marker}", subagent.kind)


class _Server(ThreadingHTTPServer):
    def __init__(self, model: ScriptedModel) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model = model

    def handle_error(self, request: object, client_address: object) -> None:
        """A harness that is stopped hangs up in mid-request, which is no news."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_POST(self) -> None:
        path = self.path.partition("?")[0]
        try:
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        except ValueError:
            body = None
        if not isinstance(body, dict):
            self._reply(400, '{"error": {"message": "The body is not a JSON object."}}')
        elif wire.is_streamed(path):
            self._reply(200, wire.stream(path, self.server.model.answer(Request(path, body))), "text/event-stream")
        elif path.endswith(wire.TOKEN_COUNTS):
            self._reply(200, '{"input_tokens": 100, "totalTokens": 100}')
        elif path.endswith(wire.WHOLE_ANSWER):
            self._reply(200, json.dumps(next(wire.generated_content(self.server.model.answer(Request(path, body))))))
        else:
            self._reply(404, "{}")

    def do_GET(self) -> None:
        self._reply(404, "{}")

    def _reply(self, status: int, text: str, kind: str = "application/json") -> None:
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
