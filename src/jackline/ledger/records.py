"""What the ledger stores, and how events become records and back.

A call is stored once, as the event "decision": the call's fields with the verdict beside them.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from dataclasses import fields as dataclass_fields
from typing import Any

from jackline import events
from jackline.base.hashing import digest
from jackline.events import Call, Event, PlanItem, Result

State = dict[str, Any]

_EVENTS: dict[str, Any] = {
    "start": events.Start,
    "prompt": events.Prompt,
    "said": events.Said,
    "decision": Call,
    "result": Result,
    "usage": events.Usage,
    "compaction": events.Compaction,
    "stop": events.Stop,
    "end": events.End,
    "settings-change": events.SettingsChange,
}
_NAMES = {kind: name for name, kind in _EVENTS.items()}
_IN_COLUMNS = ("id", "call_id", "agent", "time", "ran")


@dataclass(frozen=True, slots=True)
class Record:
    seq: int  # grows through the whole ledger and is never reused
    session: str
    position: int  # within the session, from 1
    agent: str
    time: float
    event: str
    call: str
    data: dict[str, Any]

    @property
    def id(self) -> str:
        """What a person types to name this record, as in `jackline approve`."""
        return str(self.seq)


@dataclass(frozen=True, slots=True)
class SessionInfo:
    id: str
    harness: str
    root: str
    transcript: str
    started: float
    updated: float
    length: int
    head: str


@dataclass(frozen=True, slots=True)
class Fold:
    """State that is derived from a session's records. It must be plain JSON, and stay small.

    Raise `version` when `apply` or the state's shape changes: older snapshots are then rebuilt.
    """

    name: str
    version: int
    initial: Callable[[], State]
    apply: Callable[[State, Record], None]
    events: tuple[str, ...] = ()  # the events it reads; all when empty
    snapshot_every: int = 16  # records


def event_name(event: Event) -> str:
    return _NAMES[type(event)]


def event_data(event: Event) -> dict[str, Any]:
    """An event's fields, less the defaults and those that have a column."""
    defaults = {each.name: each.default for each in dataclass_fields(event)}
    return {
        name: value
        for name, value in ((name, getattr(event, name)) for name in event.__match_args__)
        if name not in _IN_COLUMNS and (name not in defaults or value != defaults[name] or name == "outcome")
    }


def to_event(record: Record) -> Event | None:
    """The event that a record stores (redacted and cut), or None for Jackline's own records."""
    kind = _EVENTS.get(record.event)
    if kind is None:
        return None
    fields: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in record.data.items()
        if name in kind.__match_args__ and name not in _IN_COLUMNS
    }
    if kind is Call:
        fields.update(id=record.call, plan=tuple(PlanItem(*item) for item in fields.get("plan", ())))
    elif kind is Result:
        fields.update(call_id=record.call)
    event: Event = kind(**fields, agent=record.agent, time=record.time)
    return event


def input_digest(call: Call, key: bytes) -> str:
    """Equal for calls that do the same, however the harness spelled them. Taken before redaction."""
    if call.kind == "shell":
        essence: Any = call.command.strip()
    elif call.kind in ("edit", "read", "search", "web"):
        essence = [call.reads, call.writes, call.deletes, call.urls, call.text]
    else:
        essence = [call.tool, call.input]
    return digest(json.dumps([call.kind, essence], sort_keys=True, default=str), key)
