"""How HEAD has moved, read from git's log of it without starting git."""

import os

from jackline.base import places

_TAIL_BYTES = 32 << 10


def position(root: str) -> int:
    """Where the log ends now."""
    path = _path(root)
    return os.path.getsize(path) if os.path.exists(path) else 0


def moves_since(root: str, since: int) -> list[tuple[str, str, str]]:
    """The old commit, the new one and the action ("commit: ...", "checkout: ..."), oldest first."""
    try:
        with open(_path(root), "rb") as file:
            file.seek(since)
            lines = file.read().decode(errors="replace").splitlines()
    except OSError:
        return []
    entries = [(line.split(" ", 2), line.partition("\t")[2]) for line in lines]
    return [(fields[0], fields[1], action) for fields, action in entries if len(fields) == 3 and fields[1].isalnum()]


def latest(root: str) -> list[tuple[str, str, str]]:
    """The moves at the log's end."""
    return moves_since(root, max(position(root) - _TAIL_BYTES, 0))


def last_written(root: str) -> float:
    """Raises OSError when there is no log."""
    return os.path.getmtime(_path(root))


def _path(root: str) -> str:
    folder = places.git_folder(root)
    return folder and folder + "/logs/HEAD"
