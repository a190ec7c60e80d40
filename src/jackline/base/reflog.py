"""How HEAD has moved, read from git's log of it without starting git."""

import os
import re
from typing import NamedTuple

from jackline.base import places

_TAIL_BYTES = 32 << 10
_LINE = re.compile(r"^([0-9a-f]{40,}) ([0-9a-f]{40,}) .*> (\d+) \S+\t(.*)", re.MULTILINE)


class Move(NamedTuple):
    """One line of a reflog."""

    old: str
    new: str
    time: int
    action: str  # "commit: Mend the parser", "checkout: moving from ..."

    @property
    def imports(self) -> bool:
        return self.joins or self.action.startswith("checkout")

    @property
    def commits(self) -> bool:
        return self.action.startswith(("commit", "cherry-pick", "revert"))

    @property
    def joins(self) -> bool:
        return self.action.startswith(("pull", "merge", "rebase"))


def position(root: str) -> int:
    """Where the log ends now."""
    path = _path(root)
    return os.path.getsize(path) if os.path.exists(path) else 0


def moves_since(root: str, since: int) -> list[Move]:
    """How HEAD has moved since `position` gave that answer."""
    return read(_path(root), since)


def read(path: str, since: int = 0) -> list[Move]:
    """Any reflog, oldest first."""
    try:
        with open(path, "rb") as file:
            file.seek(since)
            text = file.read().decode(errors="replace")
    except OSError:
        return []
    lines = _LINE.findall(text)
    return [Move(old, new, int(when), action) for old, new, when, action in lines]


def latest(root: str) -> list[Move]:
    """The moves at the log's end."""
    return moves_since(root, max(position(root) - _TAIL_BYTES, 0))


def last_written(root: str) -> float:
    """Raises OSError when there is no log."""
    return os.path.getmtime(_path(root))


def _path(root: str) -> str:
    folder = places.git_folder(root)
    return folder and folder + "/logs/HEAD"
