"""Moving into the ledger what format 1 kept in files beside it. The shapes here are those of that format.

The state folder may be the user's home, so a file is removed only if both its name and its content are Jackline's.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from jackline.base.database import Database
from jackline.base.hashing import hash_of

_HASH = "[0-9a-f]{32}"
_MOVED = "moved file"


@dataclass(frozen=True, slots=True)
class _Files:
    glob: str
    path: str  # a pattern whose group `key` names the entry, and whose group `session` is the hash of its session
    kind: str  # of the entries; "" when nothing in the files is needed
    read: Callable[[Path], Any]  # raises ValueError for content that Jackline did not write

    def within(self, state: str) -> Iterator[re.Match[str]]:
        for file in Path(state).glob(self.glob):
            if (match := re.fullmatch(self.path, str(file.relative_to(state)))) and os.path.isfile(file):
                yield match


def _text(pattern: str, file: Path) -> str:
    if not re.fullmatch(pattern, text := file.read_bytes().decode("utf-8-sig"), re.DOTALL):
        raise ValueError(file)
    return text


def _object(keys: set[str], file: Path) -> Any:
    if not isinstance(value := json.loads(file.read_bytes()), dict) or not keys <= value.keys():
        raise ValueError(file)
    return value


def _accepted(file: Path) -> list[str]:
    return _text(rf"(?:(?:{_HASH}|done\.checks)\s*)*", file).split()


def _time_of_mark(file: Path) -> float:
    _text("", file)
    return file.stat().st_mtime


def _work(file: Path) -> Any:
    work = _object({"tree", "before_turn"}, file)
    names = ("head", "dirty", "stamps", "in_git", "complete", "time", "reflog")
    return {**work, "tree": dict(zip(names, work["tree"], strict=True))}


_task = partial(_object, {"goal", "kinds", "status"})
_receipt = partial(_object, {"since", "scopes", "files"})
_OF_SESSION = f"work/(?P<session>{_HASH})"

_ALL = (
    _Files("tasks/*", rf"tasks/(?P<key>{_HASH})\.json", "task", _task),
    _Files("work/*/*", rf"{_OF_SESSION}/(?P<key>)task\.json", "task", _task),
    _Files("work/*/*", rf"{_OF_SESSION}/work-?(?P<key>{_HASH}|)\.json", "work", _work),
    _Files("work/*/texts/*", f"{_OF_SESSION}/texts/(?P<key>{_HASH})", "test text", partial(_text, ".*")),
    _Files("work/*/lock", f"{_OF_SESSION}/lock", "", partial(_text, "")),
    _Files("trust/*", f"trust/(?P<key>{_HASH})", "trust", _accepted),
    _Files(
        "installed/*", r"installed/(?P<key>claude-code|codex|deepseek|gemini|opencode)\.json", "installation", _receipt
    ),
    _Files("audited/*", f"audited/(?P<key>{_HASH})", "audited until", _time_of_mark),
    _Files("cache/*", f"cache/{_HASH}", "", partial(_text, "[0-9a-f]{64}\n.*")),
)


def exist(state: str) -> bool:
    return any(any(files.within(state)) for files in _ALL)


def move_in(ledger: Database) -> Callable[[], None]:
    """Copy the files in, and return what removes them. Their list is stored too, in case this process dies first."""
    state = os.path.dirname(ledger.path)
    sessions = {hash_of(session): session for (session,) in ledger.query("SELECT id FROM sessions")} | {"": ""}
    for files in _ALL if os.path.isabs(state) else ():  # a ledger in memory has nothing beside it
        for match in files.within(state):
            if (session := sessions.get(match.groupdict().get("session", ""))) is None:
                continue
            try:
                value = files.read(Path(state, match[0]))
                _insert(ledger, "", _MOVED, match[0], None)
            except (OSError, ValueError, TypeError, RecursionError):
                value = None  # the file stays, and the entry is as damaged to its reader as the file was
            if files.kind:
                _insert(ledger, session, files.kind, match["key"], value)
    return partial(remove_moved, ledger)


def remove_moved(ledger: Database) -> None:
    state = Path(ledger.path).parent
    moved = [Path(name) for (name,) in ledger.query("SELECT key FROM entries WHERE session = '' AND kind = ?", _MOVED)]
    for file in moved:
        with suppress(OSError):
            (state / file).unlink()
    folders = {folder for file in moved for folder in file.parents[:-1]}
    for folder in sorted(folders | {file.with_name("texts") for file in moved if file.name == "lock"}, reverse=True):
        with suppress(OSError):  # it holds something else
            (state / folder).rmdir()
    with ledger.transaction():
        ledger.query("DELETE FROM entries WHERE session = '' AND kind = ?", _MOVED)


def _insert(ledger: Database, session: str, kind: str, key: str, value: Any) -> None:
    ledger.query("INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?)", session, kind, key, json.dumps(value))
