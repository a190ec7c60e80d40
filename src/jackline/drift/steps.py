"""A step: one tool call, with what the rules knew about it and how it ended."""

import json
import zlib
from dataclasses import dataclass
from typing import Any, Literal

from jackline.base.text import both_ends, one_line
from jackline.drift.absences import Absence, absences
from jackline.events import Call, PlanItem, Result
from jackline.shell.analysis import programs_of
from jackline.shell.output import ends_in_failure

KEPT_CHARACTERS = 3_000

# "look" only reads; "run" starts a program whose effects are not known; "change" writes or deletes.
Activity = Literal["look", "run", "change", "other"]

_ACTIVITIES: dict[str, Activity] = {"read": "look", "search": "look", "web": "look", "shell": "look"}
_SETTING_UP = ("", "cd", "export", "source", ".")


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
    program: str = ""  # the tool's name; for the shell, the first program that is no `cd`, as in "ls" or "go test"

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
    return [number, kept, changes[:50], activity, subject, checksum(_essence(call, subject)), _program(call, activity)]


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def finished(pending: list[Any], result: Result) -> Step:
    number, kept, changes, activity, subject, fingerprint, program = pending
    call_id, tool, kind, cwd, command, paths, text, plan, agent = kept
    reads, writes, deletes, urls = map(tuple, paths)
    items = tuple(PlanItem(*item) for item in plan)
    call = Call(call_id, tool, {}, kind, cwd, command, reads, writes, deletes, urls, text, items, agent=agent)
    failed = result.outcome in ("error", "timeout", "invalid") or bool(result.exit_code)
    failed = failed or (activity == "run" and ends_in_failure(result.output))
    absent = absences(call, result, failed)
    return Step(number, call, result, tuple(changes), activity, subject, failed, fingerprint, absent, program)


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


def _program(call: Call, activity: Activity) -> str:
    if call.kind != "shell":
        return call.tool
    main = (each for each in programs_of(call) if each.name not in _SETTING_UP and each.printing != "captured")
    if (program := next(main, None)) is None:
        return ""
    operands = [word for word in program.args[:5] if "=" not in word and word != "run"]
    return (
        f"{program.name} {operands[0]}"
        if activity == "run" and operands and operands[0][:1].isalnum()
        else program.name
    )
