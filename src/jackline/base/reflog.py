"""How HEAD has moved, read from git's log of it without starting git."""

import os

from jackline.base import places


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


def _path(root: str) -> str:
    folder = places.git_folder(root)
    return folder and folder + "/logs/HEAD"
