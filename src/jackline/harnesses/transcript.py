"""What all transcript readers share: rows go in, events come out.

A harness's `transcript.py` provides:

reader_for(row)         a new Reader when the row is of this harness's format, else None
stored(env)             where the harness keeps its transcripts
related(path)           where the other files of that session may be, such as its subagents'
read_new(path, cursor)  for hooks: the agent's text and token use since the cursor, and the new cursor
                        (not where a plugin forwards them)
"""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from jackline.base.errors import JacklineError
from jackline.events import SIGNATURE, Call, Event, Prompt, Said, Stop

Row = dict[str, Any]
Files = tuple[str, str]  # a folder, and a glob pattern inside it
Describe = Callable[[str, str, Any, str], Call]

# What a row of an unexpected shape raises. Such a row is skipped and counted.
BAD_ROW = (ValueError, TypeError, KeyError, IndexError, AttributeError, RecursionError, OverflowError)

_REMEMBERED = 2000
_STRAYS = 20


@dataclass(frozen=True, slots=True)
class Evidence:
    """What the audit needs beyond events. Keys are call ids."""

    exempt: dict[str, str]  # why no hook is meant to see the call
    rewritten: dict[str, Call | None]  # the call that ran in its place, if the transcript has it
    doubtful: set[str]  # failed, and nothing says whether the tool had started
    unnamed: set[str]  # hooks do not know the call by this id
    by_user: list[Call]  # commands that the person ran, which are not steps
    strays: list[str]  # signs of an unknown layout


class Reader:
    """Turns one session's rows into events, and learns the facts below on the way."""

    format = ""
    harness = ""
    marks_refusals = False  # a call that fails before its hook says so, so any other failure has passed that point

    def __init__(self) -> None:
        self.session = ""  # the root session, also in a subagent's transcript
        self.agent = ""  # the subagent that the whole transcript belongs to
        self.agent_types: dict[str, str] = {}  # by subagent, where the transcript says
        self.cwd = ""
        self.version = ""
        self.evidence = Evidence({}, {}, set(), set(), [], [])
        self._open: dict[str, Call] = {}
        self._last_words: dict[str, Said] = {}
        self._sent_back: set[str] = set()

    def locate(self, path: str) -> None:
        """Learn what only the file's place tells."""

    def unpack(self, row: Row) -> Iterable[Any] | None:
        """The rows inside `row`, when it is a document that holds a whole session."""
        return None

    def read(self, row: Row) -> Iterable[Event]:
        raise NotImplementedError

    def finish(self) -> Iterator[Event]:
        for agent in list(self._last_words):
            yield from self.stop(agent)

    def call(self, describe: Describe, call_id: Any, tool: Any, given: Any, agent: str = "", time: float = 0) -> Call:
        """A step. Malformed input is still a step, of the kind "other"."""
        try:
            call = describe(str(call_id), str(tool), given, self.cwd)
        except JacklineError:
            call = Call(str(call_id), str(tool), given if isinstance(given, dict) else {"input": given}, cwd=self.cwd)
        call = replace(call, agent=agent, time=time)
        self.go_on(agent)
        remember(self._open, call.id, call)
        return call

    def answered(self, call_id: str) -> Call | None:
        """The call that a result belongs to."""
        return self._open.pop(call_id, None)

    def note_stray(self, what: str) -> None:
        if len(self.evidence.strays) < _STRAYS:
            self.evidence.strays.append(what)

    def said(self, text: Any, thinking: bool = False, agent: str = "", time: float = 0) -> tuple[Said, ...]:
        if not isinstance(text, str) or not text or text.isspace():
            return ()
        words = Said(text, thinking, agent, time)
        if not thinking:
            self._last_words[agent] = words
        return (words,)

    def prompt(self, prompt: Prompt, agent: str = "", time: float = 0) -> Iterator[Event]:
        """Text in the user's seat ends the turn before it. A subagent's task comes from a model, as its goal."""
        if prompt.source != "system":
            yield from self.stop(agent)
        if prompt.source == "person":
            self._sent_back.discard(agent)
        if prompt.text.strip():
            yield Prompt(prompt.text, prompt.source, agent, time)

    def stop(self, agent: str = "") -> tuple[Stop, ...]:
        """The end of a turn, if the agent's last act was to speak."""
        words = self._last_words.pop(agent, None)
        return (Stop(words.text, agent in self._sent_back, agent=agent, time=words.time),) if words else ()

    def go_on(self, agent: str = "") -> None:
        """What the agent last said does not end its turn."""
        self._last_words.pop(agent, None)

    def send_back(self, agent: str = "") -> None:
        """A hook refused the agent's stop."""
        self._sent_back.add(agent)


def remember(recent: dict[str, Any], key: str, value: Any) -> None:
    """Add to a table that forgets its oldest entry, so that memory stays flat."""
    recent[key] = value
    if len(recent) > _REMEMBERED:
        del recent[next(iter(recent))]


def signed(text: str) -> bool:
    """Is this error one of Jackline's refusals?"""
    return text.removeprefix("Error: ").lstrip("[").startswith(SIGNATURE)


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def table(value: Any) -> Row:
    return value if isinstance(value, dict) else {}


def whole(value: Any) -> int:
    return int(value) if isinstance(value, (int, float)) and 0 <= value < 1e15 else 0


def exit_code(value: Any) -> int | None:
    return value if type(value) is int else None


def text_of(content: Any) -> str:
    """The text of a string, a content block or a list of either."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    return string(content.get("text")) if isinstance(content, dict) else ""


def arguments(value: Any) -> Any:
    """A call's input, which models send as JSON text."""
    if not isinstance(value, str):
        return {} if value is None else value
    try:
        return json.loads(value or "{}")
    except (ValueError, RecursionError):
        return value


def seconds(stamp: Any) -> float:
    """Seconds since the epoch, from ISO text, seconds or milliseconds. 0 when unknown."""
    if isinstance(stamp, str):
        try:
            moment = datetime.fromisoformat(stamp)
        except ValueError:
            return 0
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    if isinstance(stamp, (int, float)) and 0 < stamp < 1e14:
        return stamp / 1000 if stamp > 1e11 else stamp
    return 0
