"""A step: one tool call, with what the rules knew about it and how it ended."""

import json
import zlib
from dataclasses import dataclass
from typing import Any, Literal

from jackline.base.text import both_ends, one_line
from jackline.drift.absences import Absence, absences
from jackline.events import Call, PlanItem, Result

KEPT_CHARACTERS = 3_000

# "look" only reads; "run" starts a program whose effects are not known; "change" writes or deletes.
Activity = Literal["look", "run", "change", "other"]

_ACTIVITIES: dict[str, Activity] = {"read": "look", "search": "look", "web": "look", "shell": "look"}
_FAILURE_MARKS = ("\nFAIL", "--- FAIL", "Traceback (most recent call last)", " failed in ", " failed, ", "\npanic: ")


@dataclass(frozen=True, slots=True)
class Judged:
    """What the rules found out about a call."""

    changes: tuple[str, ...] = ()  # paths that it writes or deletes
    opaque: bool = False  # it runs a program whose writes are not known
    refusal: str = ""  # the reason, when the call was really stopped: no result will follow
    role: str = ""  # the name of the role that it was judged under


@dataclass(frozen=True, slots=True)
class Step:
    number: int  # in the whole session, from 1
    call: Call  # `command` and `text` are cut to KEPT_CHARACTERS, and `input` is dropped
    result: Result
    changes: tuple[str, ...]
    activity: Activity
    subject: str  # what was asked for, as text: the command, the paths and the query, or the arguments
    failed: bool  # by its outcome, its exit code, or a program's own report where a pipe hid the exit code
    fingerprint: int = 0  # equal for calls with the same input
    absent: tuple[Absence, ...] = ()  # what the output says does not exist

    @property
    def program(self) -> str:
        """The tool's name; for the shell, the first program that is no `cd`, as in "ls" or "go test"."""
        if self.call.kind != "shell":
            return self.call.tool
        command = self.subject[:300].lstrip()
        while command.startswith(("cd ", "export ", "source ")) and "&&" in command:
            command = command.partition("&&")[2].lstrip()
        words = [word for word in command.split(None, 6)[:6] if "=" not in word and word not in ("-m", "run")]
        with_verb = self.activity == "run" and len(words) > 1 and words[1][0].isalnum()
        return " ".join(words[: 2 if with_verb else 1])

    @property
    def label(self) -> str:
        """The call as one line of evidence."""
        return one_line(self.subject if self.call.kind == "shell" else f"{self.call.tool} {self.subject}", 160)


def begun(number: int, call: Call, judged: Judged | None) -> list[Any]:
    """What is kept of a call until its result comes, as JSON."""
    if judged is None:
        judged = Judged(opaque=call.kind == "shell")
    changes = judged.changes or (*call.writes, *call.deletes)
    runs = judged.opaque and call.kind == "shell"
    activity = "change" if changes else "run" if runs else _ACTIVITIES.get(call.kind, "other")
    command, text = both_ends(call.command, KEPT_CHARACTERS), both_ends(call.text, KEPT_CHARACTERS)
    paths = (call.reads[:50], call.writes[:50], call.deletes[:50], call.urls[:50])
    kept = [call.id, call.tool, call.kind, call.cwd, command, paths, text, call.plan[:50], call.agent]
    subject = command or _subject(call)
    return [number, kept, changes[:50], activity, subject, checksum(_essence(call, subject))]


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def finished(pending: list[Any], result: Result) -> Step:
    number, kept, changes, activity, subject, fingerprint = pending
    call_id, tool, kind, cwd, command, paths, text, plan, agent = kept
    reads, writes, deletes, urls = map(tuple, paths)
    items = tuple(PlanItem(*item) for item in plan)
    call = Call(call_id, tool, {}, kind, cwd, command, reads, writes, deletes, urls, text, items, agent=agent)
    failed = result.outcome in ("error", "timeout", "invalid") or bool(result.exit_code)
    if not failed and activity == "run":
        tail = "\n" + result.output[-1500:]
        failed = any(mark in tail for mark in _FAILURE_MARKS)
    return Step(
        number, call, result, tuple(changes), activity, subject, failed, fingerprint, absences(call, result, failed)
    )


def _essence(call: Call, subject: str) -> str:
    if call.kind != "edit":
        return f"{call.tool} {subject}"
    # The same new text may be put in several places.
    return f"{subject} {call.text[:KEPT_CHARACTERS]} " + " ".join([str(value)[:500] for value in call.input.values()])


def _subject(call: Call) -> str:
    if call.kind == "edit":
        return " ".join((*call.writes, *call.deletes))[:KEPT_CHARACTERS]
    if call.kind in ("read", "search", "web"):
        # Numbers tell one page of a file from the next.
        numbers = [f"{name}={value}" for name, value in call.input.items() if isinstance(value, (int, list))]
        return " ".join((call.text, *call.reads, *call.urls, *numbers)).strip()[:KEPT_CHARACTERS]
    if call.kind in ("agent", "plan"):
        return call.text[:KEPT_CHARACTERS] or "; ".join(f"{i.id}{i.text} ({i.status})" for i in call.plan[:20])
    return json.dumps(call.input, default=str, ensure_ascii=False)[:KEPT_CHARACTERS]


def error_line(output: str) -> str:
    """The line of a failed call's output that says most about the failure."""
    lines = [line for line in both_ends(output, 3_000).splitlines() if line.strip()]
    marks = ("Error", "error", "FAIL", "fatal", "No such", "not found", "not exist", "panic", "undefined")
    telling = (line for line in reversed(lines) if any(mark in line for mark in marks) and " " in line.strip())
    return one_line(next(telling, lines[-1] if lines else "no output"), 160)
