"""Absolute paths, as the store keeps and compares them."""

import os
from collections.abc import Collection, Iterator


def key(folder: str) -> bytes:
    """File names need not be text, so the store holds bytes. A folder's key ends in a slash."""
    return os.fsencode(folder.rstrip("/") + "/")


def key_range(folder: str) -> tuple[bytes, bytes]:
    """The keys of a folder and of all below it lie from the first up to the second."""
    start = key(folder)
    return start, start[:-1] + b"0"


def from_key(stored: bytes) -> str:
    return os.fsdecode(stored).rstrip("/") or "/"


def parents(path: str) -> Iterator[str]:
    """The nearest first."""
    while path := path.rpartition("/")[0]:
        yield path


def is_covered(path: str, places: Collection[str]) -> bool:
    """Is it one of `places`, or inside one?"""
    return path in places or any(parent in places for parent in parents(path))


def outermost(paths: Collection[str]) -> list[str]:
    known = set(paths)
    return sorted(path for path in known if known.isdisjoint(parents(path)))


def git_folder_around(path: str) -> str:
    """The `.git` that `path` is or lies in, or ""."""
    top, found, _ = f"{path}/".partition("/.git/")
    return f"{top}/.git" if found else ""
