"""What the next run must do, where, and what it may not swap out.

A project's task stands until a session finishes it or a person clears it. Each session works from its own copy.
"""

import os
import re
import shutil
from dataclasses import dataclass, replace
from typing import Literal

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.git import git
from jackline.base.hashing import hash_of
from jackline.base.text import one_line
from jackline.ledger.entries import Entries
from jackline.ledger.kinds import TaskSet
from jackline.ledger.store import Ledger, ledger_path
from jackline.session.state import Session
from jackline.tree.rebuildable import is_litter

# "check": a command that must pass. "code": text that must be in the code. "text": in any file.
# "reminder": words that cannot be checked.
KeepKind = Literal["check", "code", "text", "reminder"]
Status = Literal["open", "done", "cleared"]

_PROSE_FILES = (".md", ".rst", ".txt", ".adoc", "jackline.toml")
_COMMENT = re.compile(r"(?:^|\s)(?:#(?:\s|$)|//|/\*|<!--|--\s)|^\s*\*\s")
_COMMAND_LIKE = re.compile(r"\s-{1,2}\w|\s\S*[\w*][/.][\w*]|\s\S+/(?:\s|$)|[|&<>]|^\S*/")
_RUNNERS = re.compile(r"(?:pytest|tox|nox|mypy|true|false)$|(?:make|just|npm|pnpm|yarn|cargo|go|mise|uv) (?:run )?\S+$")
_WORDS = re.compile(r"[\w'’,-]+(?: [\w'’,-]+){2,}\.?")


@dataclass(frozen=True, slots=True)
class Task:
    goal: str
    scope: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    kinds: tuple[KeepKind, ...] = ()  # one for each item of `keep`
    id: str = ""
    status: Status = "open"

    @property
    def checks(self) -> list[str]:
        return [item for item, kind in zip(self.keep, self.kinds, strict=True) if kind == "check"]


# A session's copy is no record, since a kept command must come back unredacted.
_TASKS = Entries("task", Task, mend="Run `jackline task` again.")


def current_task(session: Session) -> Task | None:
    return _if_open(_TASKS.get(session.ledger, session=session.id))


def project_task(root: str, env: places.Environment) -> Task | None:
    return _if_open(_TASKS.look_up(env, hash_of(root)))


def set_task(root: str, env: places.Environment, task: Task) -> None:
    with Ledger(ledger_path(env)) as ledger:
        _TASKS.put(ledger, hash_of(root), replace(task, id=os.urandom(8).hex()))


def clear_task(root: str, env: places.Environment) -> None:
    set_task(root, env, Task("", status="cleared"))


def complete_task(session: Session) -> None:
    key, own = hash_of(session.root), current_task(session)
    with session.ledger.transaction():
        if own and own == _TASKS.get(session.ledger, key):
            _TASKS.put(session.ledger, key, replace(own, status="done"))


def adopt_task(session: Session) -> bool:
    """Bring the session's copy up to date with the project's task. True when it changed."""
    task = _TASKS.get(session.ledger, hash_of(session.root))
    if task is None or task.status == "done" or _if_open(task) == current_task(session):
        return False
    _TASKS.put(session.ledger, "", task, session.id)
    summary = f"Task: {one_line(task.goal)}" if task.status == "open" else "The task was cleared"
    session.record(TaskSet(goal=task.goal, scope=task.scope, keep=task.keep, summary=summary))
    return True


def _if_open(task: Task | None) -> Task | None:
    return task if task and task.status == "open" else None


def read_keep(root: str, item: str) -> tuple[str, KeepKind]:
    """An item of `--keep` without its prefix, and how it will be checked."""
    prefix, colon, rest = item.partition(":")
    forced = prefix if colon and prefix in ("check", "text") else ""
    item = (rest if forced else item).strip()
    if not item or "\n" in item or "\0" in item:
        raise JacklineError("Each --keep must be one line of text or one command.")
    if forced == "check" or (not forced and _is_command(root, item)):
        return item, "check"
    if holders(root, item, "code"):
        return item, "code"
    if holders(root, item, "text") and (forced or not _WORDS.fullmatch(item)):
        return item, "text"
    return item, "reminder" if not forced and _WORDS.fullmatch(item) else "code"


def _is_command(root: str, item: str) -> bool:
    program = item.removeprefix("! ").split()[0]
    found = shutil.which(os.path.join(root, program) if "/" in program else program)
    if not found or program == "import":  # also the name of an image tool
        return False
    return bool(_COMMAND_LIKE.search(item) or _RUNNERS.match(item))


def holders(root: str, text: str, kind: KeepKind) -> list[str]:
    """The files that hold `text`, or are named by it. A mention in a comment or a document is not code."""
    named = os.path.join(root, text)
    if ("/" in text or "." in text) and os.path.exists(named) and os.path.getsize(named):
        return [text]
    found = set()
    for path, line in _matching_lines(root, text):
        is_prose = path.endswith(_PROSE_FILES) and not os.path.basename(path).startswith(("requirements", "CMake"))
        if kind == "text" or not (is_prose or _COMMENT.search(line[: line.find(text)])):
            found.add(path)
    return sorted(found)


def _matching_lines(root: str, text: str) -> list[tuple[str, str]]:
    in_git = git(root, "rev-parse", "--git-dir") is not None
    options = ("-I", "-z", "--no-color", "--no-line-number", "--no-column", "--no-full-name", "-F", "-e", text)
    output = git(root, "grep", "--untracked" if in_git else "--no-index", *options) or ""
    rows = (row.partition("\0") for row in output.split("\n") if row)
    return [(path, line) for path, _, line in rows if not is_litter(path)]
