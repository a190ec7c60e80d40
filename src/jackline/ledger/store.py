"""The append-only ledger, chained by hash within each session."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar, overload

from jackline.base import places
from jackline.base.database import Database, ReadOnly, storable
from jackline.base.errors import JacklineError
from jackline.base.hashing import hash_of
from jackline.base.redact import for_storage
from jackline.base.secrets import project_secrets
from jackline.ledger.folds import Fold, Held, State
from jackline.ledger.kinds import Decision
from jackline.ledger.records import Record, SessionInfo, from_json, name_of, to_json
from jackline.ledger.schema import MIGRATIONS

Body = TypeVar("Body")

_COLUMNS = "seq, session, position, agent, time, event, call, data"
_PAGE = 500


def ledger_path(env: places.Environment) -> str:
    return os.path.join(places.state_folder(env), "ledger.db")


class Ledger(Database):
    def __init__(self, path: str, lock_wait: float | None = None) -> None:
        super().__init__(path, MIGRATIONS, "ledger", lock_wait)

    @property
    def hash_key(self) -> bytes:
        return bytes.fromhex(self.query("SELECT value FROM meta WHERE key = 'digest_key'")[0][0])

    def open_session(self, session: str, harness: str, root: str, transcript: str = "") -> SessionInfo:
        """Add a session unless it is known. Its first root stays."""
        now = time.time()
        with self.transaction():
            self.query(
                "INSERT OR IGNORE INTO sessions VALUES (?, ?, ?, ?, ?, ?, 0, '')",
                *(session, harness, root, transcript, now, now),
            )
            return SessionInfo(*self.query("SELECT * FROM sessions WHERE id = ?", session)[0])

    def session(self, session: str) -> SessionInfo | None:
        rows = self.query("SELECT * FROM sessions WHERE id = ?", session)
        return SessionInfo(*rows[0]) if rows else None

    def sessions(self, root: str | None = None) -> list[SessionInfo]:
        """The most recently active first."""
        rows = self.query("SELECT * FROM sessions WHERE ?1 IS NULL OR root = ?1 ORDER BY updated DESC", root)
        return [SessionInfo(*row) for row in rows]

    def pruned_until(self, session: str) -> float | None:
        """The time of the last record that `jackline prune` removed from a session."""
        until: float | None = self.query("SELECT max(updated) FROM tombstones WHERE session = ?", session)[0][0]
        return until

    def append(self, session: str, body: Body, call: str = "", agent: str = "") -> Record[Body]:
        """Add a record to an open session. Its texts are redacted and cut first."""
        info = self.session(session)
        event, stored = name_of(type(body)), for_storage(to_json(body), project_secrets(info.root) if info else ())
        text = json.dumps(stored, separators=(",", ":"))
        with self.transaction():
            rows = self.query("SELECT length, head FROM sessions WHERE id = ?", session)
            if not rows:
                raise JacklineError(f"The session {session} was pruned while it ran. Try again.")
            (length, head), now = rows[0], time.time()
            row = (storable(session), length + 1, storable(agent), now, event, storable(call), text)
            head = _link(head, row)
            seq = self.insert("INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", *row, head)
            self.query("UPDATE sessions SET length = ?, head = ?, updated = ? WHERE id = ?", row[1], head, now, session)
            kept = from_json(event, stored, call, agent, now)
        return Record(seq, session, length + 1, agent, now, event, call, kept, stored)

    @overload
    def records(self, session: str, kind: type[Body], /, *, after: int = 0) -> Iterator[Record[Body]]: ...
    @overload
    def records(self, session: str, /, *kinds: type, after: int = 0) -> Iterator[Record]: ...
    def records(self, session: str, /, *kinds: type, after: int = 0) -> Iterator[Record]:
        """A session's records of these kinds, or of all, in order, from just past the position `after`."""
        events = [name_of(each) for each in kinds]
        wanted = f"AND event IN ({','.join('?' * len(events))})" if events else ""
        sql = f"SELECT {_COLUMNS} FROM records WHERE session = ? AND position > ? {wanted} ORDER BY position LIMIT ?"
        while True:
            rows = self.query(sql, session, after, *events, _PAGE)
            yield from map(self._record, rows)
            if len(rows) < _PAGE:
                return
            after = rows[-1][2]

    def records_since(self, seq: int, limit: int = _PAGE) -> list[Record]:
        """The next records of all sessions, in the order in which they were written."""
        sql = f"SELECT {_COLUMNS} FROM records WHERE seq > ? ORDER BY seq LIMIT ?"
        return [self._record(row) for row in self.query(sql, seq, limit)]

    def records_of_call(self, call: str) -> list[Record]:
        """Records with this call id, in any session: a fork copies calls with their old ids."""
        sql = f"SELECT {_COLUMNS} FROM records WHERE call = ? AND call != '' ORDER BY seq"
        return [self._record(row) for row in self.query(sql, call)]

    def decision_on(self, session: str, call: str) -> Record[Decision] | None:
        """The session's latest decision on a call. Some harnesses repeat ids."""
        sql = (
            f"SELECT {_COLUMNS} FROM records INDEXED BY records_by_call "
            "WHERE call = ? AND call != '' AND session = ? AND event = 'decision' ORDER BY seq DESC LIMIT 1"
        )
        rows = self.query(sql, call, session)
        return self._record(rows[0]) if rows else None

    def record(self, seq: int) -> Record | None:
        rows = self.query(f"SELECT {_COLUMNS} FROM records WHERE seq = ?", seq)
        return self._record(rows[0]) if rows else None

    def fold(self, session: str, fold: Fold[State], held: Held | None = None) -> State:
        """A fold's state after the session's last record, continued from `held` or else from its snapshot."""
        key = (session, fold.name, fold.version)
        saved, position, state = held.pop(key) if held and key in held else self._resume(session, fold)
        info = self.session(session)
        reached = info.length if info else 0
        for record in self.records(session, *fold.kinds, after=position) if reached > position else ():
            state = fold.apply(state, record)
            reached = max(reached, record.position)
        if reached - saved >= fold.snapshot_every:
            with suppress(ReadOnly):  # a snapshot is only a short cut
                self._save(session, fold.name, fold.version, reached, fold.save(state))
            saved = reached
        if held is not None and not self._connection.in_transaction:  # a transaction's records may yet be rolled back
            held[key] = saved, reached, state
        return state

    def _resume(self, session: str, fold: Fold[State]) -> tuple[int, int, State]:
        sql = "SELECT position, state FROM snapshots WHERE session = ? AND name = ? AND version = ?"
        for position, snapshot in self.query(sql, session, fold.name, fold.version):
            with suppress(ValueError):  # a snapshot is only a short cut
                return position, position, fold.load(snapshot)
        return 0, 0, fold.start()

    def first_damage(self, session: str) -> int | None:
        """The position of the first record that was changed or lost, or None when the chain is whole."""
        info, head, position = self.session(session), "", 0
        if info is None:
            return None
        sql = "SELECT * FROM records WHERE session = ? AND position > ? AND position <= ? ORDER BY position LIMIT ?"
        while rows := self.query(sql, session, position, info.length, _PAGE):
            for _, *row, stored in rows:
                head, position = _link(head, row), position + 1
                if head != stored:
                    return position
        return None if (position, head) == (info.length, info.head) else position + 1

    def _save(self, session: str, name: str, version: int, position: int, text: str) -> None:
        with self.transaction():
            self.query(
                "INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?, ?, ?)", session, name, version, position, text
            )

    def _record(self, row: Sequence[Any]) -> Record:
        seq, session, position, agent, when, event, call, text = row
        try:
            stored = json.loads(text)
            body = from_json(event, stored, call, agent, when)
            return Record(seq, session, position, agent, when, event, call, body, stored)
        except (ValueError, TypeError) as error:
            raise JacklineError(
                f"The ledger {self.path} is corrupt at record {seq}. Move it aside, and Jackline starts a new one."
            ) from error


def _link(previous: str, row: Sequence[Any]) -> str:
    return hash_of(json.dumps([previous, *row], default=repr))
