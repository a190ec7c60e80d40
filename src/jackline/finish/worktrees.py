"""An agent may move into another worktree of the project in mid-session. Its work there is judged too."""

import json
import os
from dataclasses import replace

from jackline.base import places
from jackline.events import Call
from jackline.finish.storage import session_file
from jackline.session.state import Session


def entered_by(session: Session, call: Call) -> list[Session]:
    """The other worktrees that a call runs in or writes to. A subagent's own one counts once it is merged."""
    if session.agent or call.kind not in ("shell", "edit"):
        return []
    folders = {call.cwd, *(os.path.dirname(path) for path in (*call.writes, *call.deletes)[:20])} - {session.root, ""}
    roots = {places.project_root(os.path.join(call.cwd, folder)) for folder in folders} - {session.root}
    return [replace(session, worktree=root) for root in sorted(roots) if _is_worktree(session, root)]


def visited(session: Session) -> list[Session]:
    """The session as it stands in each worktree that it entered and that still exists."""
    folder = session_file(session, "")
    names = os.listdir(folder) if os.path.isdir(folder) and not session.agent else []
    roots = (_root_in(folder + name) for name in names if name.startswith("work-") and name.endswith(".json"))
    return [replace(session, worktree=root) for root in sorted(roots) if _is_worktree(session, root)]


def _root_in(path: str) -> str:
    with open(path, "rb") as file:
        return str(json.load(file)["root"])


def _is_worktree(session: Session, root: str) -> bool:
    return os.path.exists(root + "/.git") and places.main_checkout(root) == places.main_checkout(session.root)
