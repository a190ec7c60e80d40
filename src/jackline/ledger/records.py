"""A record of the ledger, and how its typed body becomes JSON and comes back. The kinds are in `kinds.py`."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, fields
from typing import Any, Generic, dataclass_transform

from pydantic import TypeAdapter
from typing_extensions import TypeVar

Body = TypeVar("Body", covariant=True, default=Any)
T = TypeVar("T")

# Fields of events that the record's own columns hold, and `ran`, of which only the hash is kept.
_NOT_STORED = frozenset({"id", "call_id", "agent", "time", "ran"})


@dataclass(frozen=True, slots=True)
class Record(Generic[Body]):
    seq: int  # grows through the whole ledger and is never reused
    session: str
    position: int  # within the session, from 1
    agent: str
    time: float
    event: str  # the name of the body's kind
    call: str
    body: Body  # as stored: redacted and cut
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
class Unknown:
    """The body of a record whose kind this release does not have."""

    summary: str = ""


class _Codec:
    def __init__(self, name: str, body_type: Any) -> None:
        self.name = name
        self.adapter: TypeAdapter[Any] = TypeAdapter(body_type)
        self.defaults = {
            each.name: each.default if each.default_factory is MISSING else each.default_factory()
            for each in fields(body_type)
            if each.name not in _NOT_STORED
        }


_BY_TYPE: dict[type, _Codec] = {}
_BY_NAME: dict[str, _Codec] = {}
_UNKNOWN = _Codec("", Unknown)


def register(name: str, body_type: type) -> None:
    _BY_TYPE[body_type] = _BY_NAME[name] = _Codec(name, body_type)


@dataclass_transform(frozen_default=True, kw_only_default=True)
def kind(name: str) -> Callable[[type[T]], type[T]]:
    """Declares a kind of record as a frozen dataclass. A field that holds its default is not stored."""

    def declare(declared: type[T]) -> type[T]:
        body_type: type[T] = dataclass(frozen=True, slots=True, kw_only=True)(declared)
        register(name, body_type)
        return body_type

    return declare


def name_of(body_type: type) -> str:
    return _BY_TYPE[body_type].name


def to_json(body: object) -> dict[str, Any]:
    values = ((name, getattr(body, name), default) for name, default in _BY_TYPE[type(body)].defaults.items())
    return {name: value for name, value, default in values if value != default}


def from_json(event: str, stored: Mapping[str, Any], call: str, agent: str, time: float) -> Any:
    """Raises ValueError when the stored fields do not fit their kind."""
    columns = {"id": call, "call_id": call, "agent": agent, "time": time}
    return _BY_NAME.get(event, _UNKNOWN).adapter.validate_python({**stored, **columns})


State = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Fold:
    """Going away: use `ledger.folds.Fold`."""

    name: str
    version: int
    initial: Callable[[], State]
    apply: Callable[[State, Record[Any]], None]
    events: tuple[str, ...] = ()
    snapshot_every: int = 16


def event_name(event: Any) -> str:
    """Going away."""
    names = {"Start": "start", "Call": "decision", "Result": "result"}
    return names.get(type(event).__name__) or name_of(type(event))


def event_data(event: Any) -> dict[str, Any]:
    """Going away."""
    return {
        each.name: getattr(event, each.name)
        for each in fields(event)
        if each.name not in _NOT_STORED and (getattr(event, each.name) != each.default or each.name == "outcome")
    }


def to_event(record: Record[Any]) -> Any:
    """Going away: use `record.body`."""
    events = ("start", "prompt", "said", "decision", "result", "usage", "compaction", "stop", "end", "settings-change")
    return record.body if record.event in events else None
