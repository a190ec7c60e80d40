"""Typed values that are replaced in place, unlike records: trust, installations, a project's task, cursors."""

import json
import os
from contextlib import AbstractContextManager, nullcontext
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.ledger import released_files
from jackline.ledger.store import Ledger, ledger_path

T = TypeVar("T")


def existing_ledger(env: places.Environment) -> AbstractContextManager[Ledger | None]:
    path = ledger_path(env)
    return Ledger(path) if os.path.exists(path) or released_files.exist(os.path.dirname(path)) else nullcontext()


class Entries(Generic[T]):
    """The values of one kind, by key. They are neither redacted nor cut. One with a `session` is pruned with it."""

    def __init__(self, kind: str, shape: type[T], mend: str = "") -> None:
        """`mend` is what to do about a damaged value. Without it, such a value counts as missing."""
        self._kind, self._shape, self._mend = kind, TypeAdapter(shape), mend

    def get(self, ledger: Ledger, key: str = "", session: str = "") -> T | None:
        sql = "SELECT value FROM entries WHERE session = ? AND kind = ? AND key = ?"
        rows = ledger.query(sql, session, self._kind, key)
        try:
            return self._shape.validate_python(json.loads(rows[0][0])) if rows else None
        except (ValueError, RecursionError) as error:
            if self._mend:
                raise JacklineError(f"The {self._kind} in {ledger.path} is damaged. {self._mend}") from error
            return None

    def keys(self, ledger: Ledger, session: str = "") -> set[str]:
        sql = "SELECT key FROM entries WHERE session = ? AND kind = ?"
        return {key for (key,) in ledger.query(sql, session, self._kind)}

    def look_up(self, env: places.Environment, key: str = "") -> T | None:
        """`get` for a caller that has no ledger open, and should not create one by asking."""
        with existing_ledger(env) as ledger:
            return self.get(ledger, key) if ledger else None

    def put(self, ledger: Ledger, key: str, value: T, session: str = "") -> None:
        # Through `json`, which can write the lone surrogates of odd file names.
        text = json.dumps(self._shape.dump_python(value), separators=(",", ":"))
        with ledger.transaction():
            ledger.query("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", session, self._kind, key, text)

    def delete(self, ledger: Ledger, key: str, session: str = "") -> None:
        with ledger.transaction():
            ledger.query("DELETE FROM entries WHERE session = ? AND kind = ? AND key = ?", session, self._kind, key)
