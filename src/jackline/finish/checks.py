"""Running a check, and remembering its result for the tree that it ran on."""

import re
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from jackline.base.hashing import hash_of
from jackline.base.redact import redact
from jackline.base.text import one_line
from jackline.base.watched import run_watched
from jackline.finish.excerpt import explain_failure
from jackline.ledger.kinds import Checked
from jackline.session.state import Session
from jackline.session.turn import Turn
from jackline.shell.output import displayed_lines, failing_tests, without_timings

_ERROR = re.compile(
    r"E {2,}|\s*(?:[\w.]*(?:Error|Exception)\b|(?:Expected|Received|expected|actual|left|right):|\w+_test\.go:)"
)
_VARYING = re.compile(r"(?::|line )\d+|/\S+")


@dataclass(frozen=True, slots=True)
class Run:
    command: str
    exit_code: int | None  # None: out of time
    excerpt: str = ""
    seconds: float = 0
    by_agent: bool = False
    failures: tuple[str, ...] = ()  # the tests that it names as failed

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
    code, output = run_watched(command, root, env, timeout)
    seconds = timeout if code is None else round(time.monotonic() - began, 2)
    if code == 0:
        return Run(command, code, seconds=seconds)
    text = output.decode(errors="replace")
    return Run(command, code, redact(explain_failure(text)), seconds, failures=failing_tests(text) if code else ())


def errors_in(output: str) -> set[str]:
    """Hashes of the lines that say what went wrong, so that the same failure is known again in another run."""
    lines = (line[:240] for line in displayed_lines(output[-200_000:]) if _ERROR.match(line[:240]))
    return {hash_of(" ".join(_VARYING.sub("", without_timings(line)).split()))[:12] for line in lines}


def record_run(session: Session, tree: str, run: Run) -> None:
    session.record(Checked(**asdict(run), subject=_subject(tree, run.command), summary=run.summary))


def earlier_run(turn: Turn, tree: str, command: str) -> tuple[Run, bool] | None:
    """The result for this very tree, and whether it still stands.

    A failure lapses once the agent has run something, since the mend may lie outside the tree: a package, a server.
    """
    if (subject := _subject(tree, command)) not in turn.checks:
        return None
    found, position = turn.checks[subject]
    run = Run(command, found.exit_code, found.excerpt, found.seconds, found.by_agent, found.failures)
    return run, run.passed or turn.calls.last_write < position


def _subject(tree: str, command: str) -> str:
    return f"{tree} {hash_of(command.strip())}"
