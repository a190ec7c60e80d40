"""Where a session's view of the working tree is kept. It lists every dirty file, so it is too large for a record."""

import os
import shutil

from jackline.base import places
from jackline.base.hashing import digest
from jackline.ledger.store import Ledger
from jackline.session.state import Session


def session_file(session: Session, name: str) -> str:
    return os.path.join(_folder(session.env), digest(session.id), name)


def work_file(session: Session) -> str:
    return session_file(session, f"work-{digest(session.worktree)}.json" if session.worktree else "work.json")


def remove_orphans(ledger: Ledger, env: places.Environment) -> None:
    """Delete what was kept for sessions that the ledger no longer has."""
    stored = os.listdir(_folder(env)) if os.path.isdir(_folder(env)) else []
    for name in set(stored) - {digest(info.id) for info in ledger.sessions()}:
        shutil.rmtree(os.path.join(_folder(env), name), ignore_errors=True)


def _folder(env: places.Environment) -> str:
    return os.path.join(places.state_folder(env), "work")
