"""Asking git what is not committed."""

from collections.abc import Sequence
from dataclasses import dataclass

from jackline.shell.disk import Disk


@dataclass(frozen=True, slots=True)
class Change:
    code: str  # the two letters of `git status --short`
    path: str  # absolute
    is_folder: bool

    @property
    def conflicted(self) -> bool:
        return "U" in self.code or self.code in ("AA", "DD")


def repository_of(disk: Disk, path: str) -> str:
    """The top of the checkout that holds `path`, or ""."""
    while path and not disk.exists(path + "/.git"):
        path = path.rpartition("/")[0]
    return path


def changes_in(disk: Disk, folder: str, pathspecs: Sequence[str], *flags: str) -> list[Change] | None:
    """None when git refuses, as it does in a damaged repository or one that belongs to another user."""
    top = repository_of(disk, folder)
    if not top:
        return []
    listing = disk.git(folder, "status", "--porcelain", "-z", "--no-renames", *flags, "--", *pathspecs)
    if listing is None:
        return None
    entries = (entry for entry in listing.split("\0") if entry)
    return [Change(entry[:2], f"{top}/{entry[3:].rstrip('/')}", entry.endswith("/")) for entry in entries]
