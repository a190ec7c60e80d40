"""The working tree at one moment: a commit, and the files that differ from it. Nothing is written into `.git`.

A file's version is spelled as `git ls-tree` does ("100644 blob 1f3a…"), and is "" when there is no such file.
So a version stays the same when the file is committed.
"""

import hashlib
import os
import re
import stat
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from jackline.base import reflog
from jackline.base.git import git, git_bytes
from jackline.base.hashing import hash_of
from jackline.base.text import word_set

HASHED_BYTES = 4 << 20  # a larger file is known by its size and time
FILES_WITHOUT_GIT = 20_000

# Never anybody's work, unless git tracks them.
CACHES = word_set(
    "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .venv node_modules .coverage .DS_Store"
    " .eslintcache .nyc_output .gradle .git"
)
_HIDDEN_FROM_STATUS = re.compile(r"\0[a-zS] ([^\0]+)")  # assume-unchanged and skip-worktree
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


@dataclass(frozen=True, slots=True)
class Snapshot:
    head: str = ""  # "" without git, and before the first commit
    dirty: Mapping[str, str] = field(default_factory=dict)  # path from the project root -> version
    stamps: Mapping[str, str] = field(
        default_factory=dict
    )  # sizes and times, so that an untouched file is not read again
    in_git: bool = True
    complete: bool = True  # false for a folder without git that has too many files to read
    time: float = 0
    reflog: int = 0

    def without(self, versions: Mapping[str, str]) -> "Snapshot":
        return replace(self, dirty={path: held for path, held in self.dirty.items() if versions.get(path) != held})


def take(root: str, earlier: Snapshot | None = None) -> Snapshot:
    began, moves = time.time(), reflog.position(root)
    status = _status(root)
    head, paths = status or ("", _walk(root))
    if paths is None:
        return Snapshot(in_git=False, complete=False, time=began)
    dirty, stamps = {}, {}
    for path in paths:
        dirty[path], stamps[path] = _read_version(root, path, len(head) == 64, earlier or Snapshot())
    return Snapshot(head, dirty, stamps, status is not None, True, began, moves)


@lru_cache(maxsize=4)
def committed_files(root: str, commit: str) -> Mapping[str, str]:
    rows = (git(root, "ls-tree", "-r", "-z", commit) or "").split("\0")[:-1] if commit else []
    return {path: held for held, _, path in (row.partition("\t") for row in rows)}


def version(root: str, snapshot: Snapshot, path: str) -> str:
    return snapshot.dirty[path] if path in snapshot.dirty else committed_files(root, snapshot.head).get(path, "")


def files(root: str, snapshot: Snapshot) -> dict[str, str]:
    return {path: held for path, held in {**committed_files(root, snapshot.head), **snapshot.dirty}.items() if held}


def differences(root: str, old: Snapshot, new: Snapshot) -> list[str]:
    if not (old.complete and new.complete):
        return []
    paths = {path for path, _ in old.dirty.items() ^ new.dirty.items()}
    if old.head != new.head:
        before, after = committed_files(root, old.head), committed_files(root, new.head)
        paths.update(path for path, _ in before.items() ^ after.items())
    return sorted(path for path in paths if version(root, old, path) != version(root, new, path))


def is_uncommitted(root: str, snapshot: Snapshot, path: str) -> bool:
    return path in snapshot.dirty and snapshot.dirty[path] != committed_files(root, snapshot.head).get(path, "")


def fingerprint(root: str, snapshot: Snapshot, also: Iterable[str] = ()) -> str:
    """Equal for equal contents, committed or not. `also` names files that count even where git ignores them."""
    if not snapshot.complete:
        return os.urandom(16).hex()
    present = files(root, snapshot)
    for path in also:
        if path not in present and os.path.isfile(os.path.join(root, path)):
            present[path] = _read_version(root, path, len(snapshot.head) == 64, Snapshot())[0]
    return hash_of("\0".join(sorted(map("\t".join, present.items()))))


def read_blobs(root: str, versions: Iterable[str]) -> dict[str, bytes]:
    """The contents of those versions that git has."""
    wanted = [held for held in versions if " blob " in held]
    names = "".join(held.split()[2] + "\n" for held in wanted).encode()
    output = (git_bytes(root, "cat-file", "--batch", stdin=names) if wanted else None) or b""
    found, position = {}, 0
    for held in wanted if output else ():
        end = output.index(b"\n", position)
        header, position = output[position:end].split(), end + 1
        if len(header) == 3:
            found[held] = output[position : position + int(header[2])]
            position += int(header[2]) + 1
    return found


def _status(root: str) -> tuple[str, list[str] | None] | None:
    """HEAD and the paths that may differ from it, or None where git does not look after `root`."""
    prefix: str | None = ""
    if not os.path.exists(os.path.join(root, ".git")):
        prefix = git(root, "rev-parse", "--show-prefix")
        if prefix is None or git(root, "check-ignore", "-q", ".") is not None:
            return None
    options = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=none")
    output = git(root, "status", *options, "--untracked-files=all", "--", ".")
    if output is None:
        return None
    head, paths = "", []
    for row in output.split("\0"):
        if row.startswith("# branch.oid ") and "(" not in row:
            head = row.split()[2]
        elif row[:1] in _FIELDS_BEFORE_PATH:
            path = row.split(" ", _FIELDS_BEFORE_PATH[row[0]])[-1].removeprefix(prefix or "")
            if row[0] != "?" or not _is_nobodys_work(root, path):
                paths.append(path.rstrip("/"))
    hidden = _HIDDEN_FROM_STATUS.findall("\0" + (git(root, "ls-files", "-v", "-z") or ""))
    return head, [*filter(None, paths), *(path for path in hidden if os.path.lexists(os.path.join(root, path)))]


def _is_nobodys_work(root: str, untracked: str) -> bool:
    is_linked_worktree = untracked.endswith("/") and os.path.isfile(os.path.join(root, untracked, ".git"))
    return is_linked_worktree or not CACHES.isdisjoint(untracked.split("/"))


def _walk(root: str) -> list[str] | None:
    paths: list[str] = []
    for visited, (folder, folders, names) in enumerate(os.walk(root)):
        folders[:] = [name for name in folders if name not in CACHES]
        if "CACHEDIR.TAG" in names or "pyvenv.cfg" in names or "ledger.db" in names:
            folders.clear()
            continue
        paths += [os.path.join(folder, name)[len(root) :].lstrip("/") for name in names if name not in CACHES]
        if len(paths) + visited > FILES_WITHOUT_GIT:
            return None
    return paths


def _read_version(root: str, path: str, sha256: bool, earlier: Snapshot) -> tuple[str, str]:
    """A file's version and its stamp."""
    full = os.path.join(root, path)
    try:
        info = os.lstat(full)
    except OSError:
        return "", ""
    if stat.S_ISDIR(info.st_mode):
        return _nested_version(full), ""
    stamp = f"{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}"
    # A file that changed just before the earlier look may have changed again within the clock's resolution.
    if earlier.stamps.get(path) == stamp and path in earlier.dirty and info.st_ctime < earlier.time - 2:
        return earlier.dirty[path], stamp
    unread = f"unread {info.st_size}:{info.st_mtime_ns}", stamp
    try:
        if stat.S_ISLNK(info.st_mode):
            mode, content = "120000", os.fsencode(os.readlink(full))
        elif stat.S_ISREG(info.st_mode) and info.st_size <= HASHED_BYTES:
            with open(full, "rb") as file:
                mode, content = "100755" if info.st_mode & stat.S_IXUSR else "100644", file.read()
        else:
            return unread
    except OSError:
        return unread
    name = hashlib.new("sha256" if sha256 else "sha1", b"blob %d\0%b" % (len(content), content), usedforsecurity=False)
    return f"{mode} blob {name.hexdigest()}", stamp


def _nested_version(folder: str) -> str:
    """A submodule counts as one file: its commit, and what is dirty in it."""
    if not os.path.exists(os.path.join(folder, ".git")):
        return ""
    inner = take(folder)
    return f"160000 commit {inner.head}" + (f"+{hash_of(repr(sorted(inner.dirty.items())))}" if inner.dirty else "")
