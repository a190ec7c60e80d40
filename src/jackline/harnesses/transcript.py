"""What all transcript readers share: rows go in, events come out.

A harness's `transcript.py` provides:

reader_for(row)         a new Reader when the row is of this harness's format, else None
stored(env)             where the harness keeps its transcripts
related(path)           where the other files of that session may be, such as its subagents'
read_new(path, cursor)  for hooks: the agent's text and token use since the cursor, and the new cursor
                        (not where a plugin forwards them)
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from jackline.base.bounded import keep_latest
from jackline.base.errors import JacklineError
from jackline.events import SIGNATURE, Call, Event, Prompt, Said, Start, Stop
from jackline.harnesses.json_fields import Row
from jackline.harnesses.tool_calls import Describe

Files = tuple[str, str]  # a folder, and a glob pattern inside it

# What a row of an unexpected shape raises. Such a row is skipped and counted.
BAD_ROW = (ValueError, TypeError, KeyError, IndexError, AttributeError, RecursionError, OverflowError)

REMEMBERED = 2000  # calls or messages, so that memory stays flat
_STRAYS = 20


@dataclass(frozen=True, slots=True)
class Evidence:
    """What the audit needs beyond events. Keys are call ids."""

    exempt: dict[str, str] = field(default_factory=dict)  # why no hook is meant to see the call
    rewritten: dict[str, Call | None] = field(
        default_factory=dict
    )  # the call that ran in its place, if the transcript has it
    doubtful: set[str] = field(default_factory=set)  # failed, and nothing says whether the tool had started
    unnamed: set[str] = field(default_factory=set)  # hooks do not know the call by this id
    by_user: list[Call] = field(default_factory=list)  # commands that the person ran, which are not steps
    strays: list[str] = field(default_factory=list)  # signs of an unknown layout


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
        self.evidence = Evidence()
        self._open: dict[str, Call] = {}
        self._last_words: dict[str, Said] = {}
        self._sent_back: set[str] = set()
        self._begun = False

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

    def begin(self, time: float) -> tuple[Start, ...]:
        """In a format with no header, the first row starts the session."""
        first, self._begun = not self._begun, True
        return (Start(time=time),) if first else ()

    def call(self, describe: Describe, call_id: Any, tool: Any, given: Any, agent: str = "", time: float = 0) -> Call:
        """A step. Malformed input is still a step, of the kind "other"."""
        try:
            call = describe(str(call_id), str(tool), given, self.cwd, agent, time)
        except JacklineError:
            given = given if isinstance(given, dict) else {"input": given}
            call = Call(str(call_id), str(tool), given, cwd=self.cwd, agent=agent, time=time)
        self.go_on(agent)
        keep_latest(self._open, call.id, call, REMEMBERED)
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


def signed(text: str) -> bool:
    """Is this error one of Jackline's refusals?"""
    return text.removeprefix("Error: ").lstrip("[").startswith(SIGNATURE)
