"""What the next run must do, where, and what it may not swap out.

A project's task stands until a session finishes it or a person clears it. Each session works from its own copy.
"""

import json
import os
from dataclasses import asdict, dataclass, replace
from typing import Literal

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.files import read_text, write_atomically
from jackline.base.hashing import digest
from jackline.base.text import one_line
from jackline.finish.storage import session_file
from jackline.session.state import Session

# "check": a command that must pass. "code": text that must be in the code. "text": in any file.
# "reminder": words that cannot be checked.
KeepKind = Literal["check", "code", "text", "reminder"]
Status = Literal["open", "done", "cleared"]


@dataclass(frozen=True, slots=True)
class Task:
    goal: str
    scope: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    kinds: tuple[KeepKind, ...] = ()  # one for each item of `keep`
    id: str = ""
    status: Status = "open"


def current_task(session: Session) -> Task | None:
    return _if_open(_load(session_file(session, "task.json")))


def project_task(root: str, env: places.Environment) -> Task | None:
    return _if_open(_load(_project_file(root, env)))


def set_task(root: str, env: places.Environment, task: Task) -> None:
    places.make_state_folder(env)
    _save(_project_file(root, env), replace(task, id=os.urandom(8).hex()))


def clear_task(root: str, env: places.Environment) -> None:
    _save(_project_file(root, env), Task("", status="cleared"))


def complete_task(session: Session) -> None:
    path, own = _project_file(session.root, session.env), current_task(session)
    if own and own == _load(path):
        _save(path, replace(own, status="done"))


def adopt_task(session: Session) -> bool:
    """Bring the session's copy up to date with the project's task. True when it changed."""
    task, own = _load(_project_file(session.root, session.env)), current_task(session)
    if task is None or task.status == "done" or _if_open(task) == own:
        return False
    _save(session_file(session, "task.json"), task)
    summary = f"Task: {one_line(task.goal)}" if task.status == "open" else "The task was cleared"
    session.record("task", {"goal": task.goal, "scope": task.scope, "keep": task.keep, "summary": summary})
    return True


def _if_open(task: Task | None) -> Task | None:
    return task if task and task.status == "open" else None


def _project_file(root: str, env: places.Environment) -> str:
    return os.path.join(places.state_folder(env), "tasks", digest(root) + ".json")


def _load(path: str) -> Task | None:
    text = read_text(path)
    if text is None:
        return None
    try:
        task = Task(**json.loads(text))
        return replace(task, scope=tuple(task.scope), keep=tuple(task.keep), kinds=tuple(task.kinds))
    except (ValueError, TypeError, RecursionError) as error:
        raise JacklineError(f"The task in {path} is damaged. Delete the file and run `jackline task` again.") from error


def _save(path: str, task: Task) -> None:
    write_atomically(path, json.dumps(asdict(task)), mode=0o600)
