"""Running a check, and remembering its result for the tree that it ran on."""

import contextlib
import os
import select
import signal
import subprocess
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from jackline.base.hashing import digest
from jackline.base.redact import redact
from jackline.base.text import one_line
from jackline.finish.excerpt import explain_failure
from jackline.ledger.kinds import Checked
from jackline.session.state import Session
from jackline.session.turn import Turn

_KEPT_BYTES = 256 << 10  # of each end of the output

# A watcher in the check's process group waits on a pipe from this process, and kills the group when the pipe
# closes. So the check ends with the hook, even when the hook gets SIGKILL.
_WATCHED = 'exec 3<&0 </dev/null; ( (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec /bin/sh -c "$1" 3<&-'


@dataclass(frozen=True, slots=True)
class Run:
    command: str
    exit_code: int | None  # None: out of time
    excerpt: str = ""
    seconds: float = 0
    by_agent: bool = False

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def summary(self) -> str:
        name = f"`{one_line(self.command, 200)}`"
        if self.exit_code is None:
            return f"{name} did not finish within {round(self.seconds, 1):g} s"
        if self.passed:
            return f"{name} passed " + ("when the agent ran it" if self.by_agent else f"in {self.seconds:.1f} s")
        return f"{name} failed with exit code {self.exit_code}"


def run_check(command: str, root: str, env: Mapping[str, str], timeout: float) -> Run:
    began = time.monotonic()
    try:
        process = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHED, "sh", command],
            cwd=root,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        return Run(command, 126, f"It could not be started: {error}")
    with process:
        try:
            output = _collect(process, began + timeout)
            code = process.poll()
        finally:
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
    excerpt = "" if code == 0 else redact(explain_failure(output.decode(errors="replace")))
    return Run(command, code, excerpt, timeout if code is None else round(time.monotonic() - began, 2))


def _collect(process: "subprocess.Popen[bytes]", deadline: float) -> bytes:
    """Both ends of the output. A child that outlives the check may hold the pipe open, so its end is not awaited."""
    assert process.stdout is not None
    pipe, output = process.stdout.fileno(), bytearray()
    waiting = select.poll()
    waiting.register(pipe, select.POLLIN)
    while (left := deadline - time.monotonic()) > 0:
        if process.poll() is not None:
            deadline = min(deadline, time.monotonic() + 0.1)
        if waiting.poll(min(left, 0.05) * 1000):
            if not (chunk := os.read(pipe, 1 << 16)):
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(left)
                break
            output += chunk
            del output[_KEPT_BYTES:-_KEPT_BYTES]
    return bytes(output)


def record_run(session: Session, tree: str, run: Run) -> None:
    session.record(Checked(**asdict(run), subject=_subject(tree, run.command), summary=run.summary))


def earlier_run(turn: Turn, tree: str, command: str) -> tuple[Run, bool] | None:
    """The result for this very tree, and whether it still stands.

    A failure lapses once the agent has run something, since the mend may lie outside the tree: a package, a server.
    """
    if (subject := _subject(tree, command)) not in turn.checks:
        return None
    found, position = turn.checks[subject]
    run = Run(command, found.exit_code, found.excerpt, found.seconds, found.by_agent)
    return run, run.passed or turn.calls.last_write < position


def _subject(tree: str, command: str) -> str:
    return f"{tree} {digest(command.strip())}"
