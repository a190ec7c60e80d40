"""State that is derived from a session's records."""

import functools
import json
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from jackline.ledger.records import Record

State = TypeVar("State")

# States that one event has folded already: (session, name, version) -> (position saved, position reached, state).
Held = dict[tuple[str, str, int], tuple[int, int, Any]]


_adapter: Callable[[Any], TypeAdapter[Any]] = functools.cache(TypeAdapter)


class Fold(Generic[State]):
    """`state` is a dataclass whose defaults are the state before any record. It must stay small.

    `apply` gives the state after one more record; it may change the one it was given. Raise `version` when `apply`
    or the state's shape changes: older snapshots are then rebuilt.

    A fold that is made anew for each event needs one made at import too, so that a warm hook finds the adapter.
    """

    def __init__(
        self,
        name: str,
        version: int,
        state: type[State],
        apply: Callable[[State, Record[Any]], State],
        kinds: Sequence[type] = (),  # all when empty
        snapshot_every: int = 16,  # records
    ) -> None:
        self.name, self.version, self.apply = name, version, apply
        self.kinds, self.snapshot_every = tuple(kinds), snapshot_every
        self._state, self._adapter = state, _adapter(state)

    def start(self) -> State:
        return self._state()

    # Through `json`, since pydantic's own reader and writer refuse the lone surrogates that file names can hold.
    def save(self, state: State) -> str:
        return json.dumps(self._adapter.dump_python(state), separators=(",", ":"), default=list)

    def load(self, snapshot: str) -> State:
        """Raises ValueError for a snapshot that does not fit."""
        state: State = self._adapter.validate_python(json.loads(snapshot))
        return state
