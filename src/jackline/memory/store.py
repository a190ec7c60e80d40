"""The memory file, and whose part of it a caller sees."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from jackline.base import places
from jackline.base.database import Database

# Step N turns format N into N + 1; released steps never change.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        # `session` is set on containers that go when that session is pruned.
        """CREATE TABLE containers (
            id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, kind TEXT NOT NULL, owner TEXT NOT NULL,
            session TEXT NOT NULL, UNIQUE (project, kind, owner, session)
        )""",
        """CREATE TABLE entries (
            id INTEGER PRIMARY KEY AUTOINCREMENT, container INTEGER NOT NULL, time REAL NOT NULL, text TEXT NOT NULL,
            provenance TEXT NOT NULL, call TEXT NOT NULL, source TEXT NOT NULL, quote TEXT NOT NULL,
            files TEXT NOT NULL, labels TEXT NOT NULL
        )""",
        "CREATE INDEX entries_by_container ON entries (container)",
        # A row's id is the container's id times 2**32 plus the entry's, so that a container is one range of the index.
        "CREATE VIRTUAL TABLE words USING fts5(terms, tokenize = 'porter unicode61 remove_diacritics 2')",
        """CREATE TRIGGER words_go_with_their_entry AFTER DELETE ON entries
        BEGIN DELETE FROM words WHERE rowid = (OLD.container << 32) + OLD.id; END""",
        """CREATE TABLE plans (
            project TEXT NOT NULL, session TEXT NOT NULL, agent TEXT NOT NULL, version INTEGER NOT NULL,
            time REAL NOT NULL, reason TEXT NOT NULL, items TEXT NOT NULL,
            PRIMARY KEY (session, project, agent, version)
        )""",
        """CREATE TABLE scratchpads (
            project TEXT NOT NULL, session TEXT NOT NULL, agent TEXT NOT NULL, time REAL NOT NULL, text TEXT NOT NULL,
            PRIMARY KEY (session, project, agent)
        )""",
        """CREATE TABLE outputs (
            id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, session TEXT NOT NULL, time REAL NOT NULL,
            source TEXT NOT NULL, labels TEXT NOT NULL, deflated BLOB NOT NULL
        )""",
        "CREATE INDEX outputs_by_session ON outputs (session)",
    ),
)


@dataclass(frozen=True, slots=True)
class Place:
    """Who is asking. Without a session, only `root` is set."""

    root: str
    session: str = ""
    agent: str = ""
    role: str = ""
    task: str = ""

    @property
    def project(self) -> str:
        """Linked worktrees share their main checkout's memory."""
        return places.main_checkout(self.root)


def memory_path(env: places.Environment) -> str:
    return os.path.join(places.state_folder(env), "memory.db")


class Memory(Database):
    def __init__(self, path: str) -> None:
        super().__init__(path, MIGRATIONS, "memory file")


def open_memory(env: places.Environment) -> Memory:
    return Memory(memory_path(env))


def move_project(env: places.Environment, old: str, new: str) -> None:
    if os.path.exists(memory_path(env)):
        with open_memory(env) as memory, memory.transaction(durable=True):
            for table in ("containers", "plans", "scratchpads", "outputs"):
                memory.query(f"UPDATE OR IGNORE {table} SET project = ? WHERE project = ?", new, old)


def forget_sessions(env: places.Environment, sessions: Iterable[str]) -> int:
    """Drop what belongs to these sessions alone, and count the rows. Project, task and role entries stay."""
    if not os.path.exists(memory_path(env)):
        return 0
    dropped = 0
    with open_memory(env) as memory:
        with memory.transaction(durable=True):
            for session in filter(None, sessions):
                own = "container IN (SELECT id FROM containers WHERE session = ?)"
                dropped += _delete(memory, f"entries WHERE {own}", session)
                memory.query("DELETE FROM containers WHERE session = ?", session)
                for table in ("plans", "scratchpads", "outputs"):
                    dropped += _delete(memory, f"{table} WHERE session = ?", session)
        if dropped:
            memory.query("VACUUM")
    return dropped


def _delete(memory: Memory, rows: str, session: str) -> int:
    memory.query(f"DELETE FROM {rows}", session)
    return int(memory.query("SELECT changes()")[0][0])
