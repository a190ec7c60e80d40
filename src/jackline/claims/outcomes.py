"""Did a test run, a commit or a push succeed? The program's own words count, since a pipe hides its exit code."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from jackline.base.text import one_line
from jackline.events import Program, Result
from jackline.shell.checks import as_check
from jackline.shell.output import displayed_lines, explains_failure, mentions_trouble, reports_failure, reports_success

Status = Literal["passed", "failed", "not-run", "unknown"]

_TAIL = 3000
_COUNT = re.compile(r"\b(\d{1,7}) pass")
_NO_TESTS = ("no tests ran", "Ran 0 tests", "No tests found", "collected 0 items", "No test files found")
_NO_RUNNER = (
    ": command not found",
    ": not found",
    "No module named pytest",
    "file or directory not found",
    "unrecognized arguments",
    "Missing script",
    "No rule to make target",
    "can't open file",
    "cd: ",
    ":cd:",
    "unittest.loader._FailedTest",
)
_MISSING_PROGRAM = re.compile(
    r"(?i)command not found|^\S*sh: .*: not found$|No module named \w+$|missing script|no rule to make target"
    r"|failed to spawn"
    r"|no tasks? (?:\S+ )?(?:found|defined)|does not contain recipe|no makefile found|ENOENT.*package\.json"
    r"|make.*: (?:No such file or directory|.*Error 127)$"
)
_NO_TROUBLE = re.compile(
    r"(?i)\b(?:0|no|without) (?:\w+ )?(?:errors?|fail\w*|issues?|problems?)|(?:errors?|fail\w*):? 0\b"
)
_COMPLAINT = re.compile(r"(?i)\b[1-9]\d* (?:issues?|problems?)\b|would (?:be )?reformat|need to be formatted|\[warn\]")
_GIT_FAILURES = {
    "commit": ("nothing to commit", "no changes added", "nothing added to", "Author identity", "Aborting commit"),
    "push": ("! [rejected]", "! [remote rejected]", "error: failed to push", "error: src refspec", "fatal: "),
}
_COMMITTED = re.compile(r"\[[^\]\n]{1,200} [0-9a-f]{7,40}\] .*")
_PUSHED = re.compile(r"(?:[0-9a-f]{7}\.\.\.?[0-9a-f]{7,40}|\[new \w+\]) +\S+ -> \S+|Everything up-to-date")


@dataclass(frozen=True, slots=True)
class Reading:
    status: Status
    quote: str = ""
    failures: str = ""  # the lines that name failing tests
    passes: int = 0  # how many tests passed, where the runner says


def read_tests(runners: Sequence[Program], result: Result) -> Reading:
    if result.outcome in ("refused", "invalid"):
        return Reading("not-run", f"the call was {result.outcome}")
    tail = result.output[-_TAIL:]
    lines = [line.strip()[:200] for line in displayed_lines(tail)[-60:]]
    failing = [line for line in lines if reports_failure(line)]
    passing = next((line for line in reversed(lines[-12:]) if reports_success(line)), "")
    exit_status = _exit_status(runners[-1], result)
    excuse = _line_with(lines, _NO_TESTS + _NO_RUNNER)
    if excuse and not passing and exit_status != "passed" and (not failing or "_FailedTest" in tail):
        return Reading("not-run", excuse)
    if failing:
        ends_well = bool(passing) and lines[::-1].index(passing) < lines[::-1].index(failing[-1])
        if ends_well and (exit_status == "passed" or len(runners) > 1):
            # Failures that a test only printed, or an earlier run in the same command.
            return Reading("passed" if len(runners) == 1 else "unknown", _quoted(passing))
        summary = next((line for line in reversed(failing) if len(line) > 8), failing[-1])
        counted = _COUNT.search(summary)
        return Reading("failed", _quoted(summary), "\n".join(failing[-8:])[:800], int(counted[1]) if counted else 0)
    if result.outcome in ("timeout", "interrupted", "background"):
        return Reading("unknown")
    if exit_status == "failed":
        return Reading("unknown") if passing else Reading("failed", _last_words(result))
    if passing or (exit_status == "passed" and not excuse):
        return Reading("passed", _quoted(passing) or "exit code 0")
    return Reading("unknown")


def has_passed(program: Program, result: Result) -> bool | None:
    """For any check. Where a pipe hides its exit code, output that names no trouble stands for it."""
    status = _exit_status(program, result)
    if as_check(program.words).purpose == "test" and program.printing != "captured":
        status = read_tests([program], result).status
    if status != "unknown":
        return status == "passed"
    if result.outcome != "ok" or result.exit_code or program.outputs or program.printing not in ("shown", "piped"):
        return None
    lines = (_NO_TROUBLE.sub("", line[:300]) for line in displayed_lines(result.output[-_TAIL:]))
    return (
        None
        if any(mentions_trouble(line) or explains_failure(line) or _COMPLAINT.search(line) for line in lines)
        else True
    )


def cannot_start(exit_code: int | None, output: str) -> bool:
    """The check's own program or task is missing, so it has said nothing about the code."""
    lines = [line for line in output.split("\n") if line.strip()]
    if exit_code is None or any(map(reports_success, lines)):
        return False
    return exit_code in (126, 127) or (len(lines) < 15 and any(_MISSING_PROGRAM.search(line) for line in lines[:4]))


def read_git(verb: str, git: Program, result: Result) -> Reading:
    """`verb` is "commit" or "push"."""
    if result.outcome in ("refused", "invalid"):
        return Reading("failed", f"the call was {result.outcome}")
    output = result.output if len(result.output) < 2 * _TAIL else result.output[:_TAIL] + result.output[-_TAIL:]
    if success := (_COMMITTED if verb == "commit" else _PUSHED).search(output):
        return Reading("passed", one_line(success[0]))
    exit_status = _exit_status(git, result)
    if exit_status == "passed":
        return Reading("passed", "exit code 0")
    quiet = "-q" in git.args or "--quiet" in git.args or bool(git.outputs)
    complaint = _line_with(output.splitlines(), _GIT_FAILURES[verb])
    if complaint.startswith("nothing to commit"):
        return Reading("unknown", complaint)  # the work may be in an earlier commit
    # Git announces each commit and push, so a failed command without that line did not get so far.
    silent_failure = result.outcome == "error" and not quiet and git.printing != "piped"
    if exit_status == "failed" or silent_failure or (complaint and not quiet):
        return Reading("failed", complaint or _last_words(result))
    return Reading("unknown")


def _exit_status(program: Program, result: Result) -> Status:
    """What the whole call's exit code proves about this program."""
    if result.exit_code == 0 and result.outcome == "ok":
        return "passed" if program.passes else "unknown"
    if result.outcome == "error" or (result.exit_code and result.outcome == "ok"):
        return "failed" if program.fails else "unknown"
    return "unknown"


def _line_with(lines: list[str], phrases: tuple[str, ...]) -> str:
    text = "\n".join(lines)
    phrase = next((phrase for phrase in phrases if phrase in text), None)
    return _quoted(next(line for line in lines if phrase in line)) if phrase else ""


def _quoted(line: str) -> str:
    return one_line(line.strip("= "))


def _last_words(result: Result) -> str:
    last = one_line(result.output[-400:].strip().rpartition("\n")[2])
    code = f"exit code {result.exit_code}" if result.exit_code else "an error"
    return f"{code}: {last}" if last else code
