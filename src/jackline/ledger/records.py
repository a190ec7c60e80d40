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


@dataclass(slots=True)
class Record(Generic[Body]):
    seq: int  # grows through the whole ledger and is never reused
    session: str
    position: int  # within the session, from 1
    agent: str
    time: float
    event: str  # the name of the body's kind
    call: str
    body: Body  # as stored: redacted and cut
    stored: Mapping[str, object]  # the body as JSON, for the log and the exports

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
