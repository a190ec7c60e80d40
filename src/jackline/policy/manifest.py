"""A list of protected files with their content's hash, kept current by looking at file status alone."""

import os
import stat
from collections.abc import Iterator, Sequence
from typing import Any

from jackline.base import patterns
from jackline.base.hashing import hash_of

State = dict[str, Any]

MAX_FILES = 5_000
_MAX_SEARCHED = 200_000
_MAX_HASHED_BYTES = 8 << 20
# Tools fill these as they run, also inside a read-only folder.
_GENERATED = (".git", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store")
_DEPENDENCIES = ("node_modules", ".venv", "venv", "target", ".tox")


def new_manifest(root: str, home: str, protected: Sequence[str], named: Sequence[str]) -> State:
    """Where to look. A pattern with no fixed folder is searched for now, once, since that reads the whole tree."""
    starts = {patterns.fixed_part(each, root, home) for each in protected if each[0] not in ("!", patterns.NEW_LAYER)}
    found: list[str] = []
    if root in starts:
        found = [path for path in _files_under(root, _DEPENDENCIES) if patterns.matches(protected, path, root, home)]
    return {
        "asked": [list(protected), list(named)],
        "places": sorted(starts - {root}),
        "named": [*named, *found[:MAX_FILES]],
        "files": {},
    }


def refreshed(manifest: State, root: str, home: str) -> State:
    """The manifest as the disk is now. `files` maps each path to its status and its hash."""
    known, protected = manifest["files"], manifest["asked"][0]
    paths = dict.fromkeys(manifest["named"])
    for place in manifest["places"]:
        for path in _files_under(place):
            if len(paths) >= MAX_FILES:
                break
            if path in known or patterns.matches(protected, path, root, home):
                paths[path] = None
    files = {}
    for path in paths:
        if status := _status(path):
            files[path] = known[path] if path in known and known[path][0] == status else [status, content_hash(path)]
    return {**manifest, "files": files}


def differences(before: State, after: State) -> dict[str, str]:
    """Each path whose content differs, with its hash before ("" when it did not exist)."""
    old, new = ({path: entry[1] for path, entry in each["files"].items()} for each in (before, after))
    return {path: old.get(path, "") for path in sorted({*old, *new}) if old.get(path) != new.get(path)}


def content_hash(path: str) -> str:
    """Empty for a missing file. A very large file is known by its size and time instead."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return "not a file"
        if status.st_size > _MAX_HASHED_BYTES:
            return f"{status.st_size} {status.st_mtime_ns}"
        with open(path, "rb") as file:
            return hash_of(file.read())
    except PermissionError:
        return "unreadable"
    except OSError:
        return ""


def _status(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return ""
    # A script can set the modification time back, but not the change time.
    return f"{status.st_ino} {status.st_size} {status.st_ctime_ns}"


def _files_under(start: str, skipped: Sequence[str] = ()) -> Iterator[str]:
    if not os.path.isdir(start):
        yield start
        return
    folders, seen = [start], 0
    while folders and seen < _MAX_SEARCHED:
        try:
            entries = sorted(os.scandir(folders.pop()), key=lambda entry: entry.name)
        except OSError:
            continue
        seen += len(entries)
        for entry in entries:
            if entry.name in _GENERATED or entry.name in skipped:
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)
            else:
                yield entry.path
