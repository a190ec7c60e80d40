"""Asking git, without taking its locks or running a repository's own programs."""

import os
import re
import subprocess
from collections.abc import Mapping
from contextlib import suppress

from jackline.base import places
from jackline.base.errors import JacklineError

# Inherited from a git hook, these would point git at another repository than the folder's.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_SETTINGS = ("core.fsmonitor=false", "core.quotePath=false", "core.hooksPath=/dev/null", "log.showSignature=false")
_QUIET = tuple(word for setting in _SETTINGS for word in ("-c", setting))
# No transport is allowed, since a partial clone fetches what it lacks with the programs that its config names.
_ENV = {"GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C", "GIT_ALLOW_PROTOCOL": ""}
# Commands and options that read files through their filters.
_FILTERING = {"status", "diff", "diff-index", "diff-files", "add", "hash-object", "update-index", "-m", "--modified"}
_DEEPEST_SUBMODULE = 4
_MODIFIED = re.compile(rb"(?s)(?: M|1 \.M N\S+ (?:\S+ ){4}\S+) (.+)")  # in either version of --porcelain
_INDEXED_SIZE = re.compile(rb"([^\0]+)\0(?:.*\n){4}  size: (\d+).*\n")


def git_bytes(
    folder: str, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, timeout: float = 20
) -> bytes | None:
    """Git's output, or None when it says no (no repository, no such revision) or is not installed."""
    inherited = {name: value for name, value in os.environ.items() if name not in _REDIRECTS}
    filters = _own_filters(folder, _DEEPEST_SUBMODULE) if _FILTERING.intersection(args) else set()
    unfiltered = _without_filters(filters) if filters else {}
    try:
        done = subprocess.run(
            ["git", *_QUIET, "-C", folder, *args],
            input=stdin,
            capture_output=True,
            timeout=timeout,
            env={**inherited, **_ENV, **unfiltered, **(env or {})},
        )
    except FileNotFoundError:
        return None
    except subprocess.TimeoutExpired as error:
        raise JacklineError(f"git {args[0]} gave no answer within {timeout:g} s in {folder}.") from error
    if done.returncode:
        return None
    return (
        _without_touched(folder, done.stdout, filters) if filters and "status" in args and "-z" in args else done.stdout
    )


def git(folder: str, *args: str, timeout: float = 20) -> str | None:
    """`git_bytes` as text, without the last newline."""
    output = git_bytes(folder, *args, timeout=timeout)
    return None if output is None else os.fsdecode(output).removesuffix("\n")


def _without_filters(names: set[str]) -> dict[str, str]:
    """Variables that empty each filter of a repository's own config. The user's, such as Git LFS, still work."""
    keys = [f"filter.{name}.{key}" for name in names for key in ("clean", "smudge", "process", "required")]
    first = int(given) if (given := os.environ.get("GIT_CONFIG_COUNT", "")).isdecimal() else 0
    variables = {"GIT_CONFIG_COUNT": str(first + len(keys))}
    for number, key in enumerate(keys, first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
    return variables


def _without_touched(folder: str, status: bytes, filters: set[str]) -> bytes:
    """Unfiltered, a file never equals its stored form. One that has kept its size is not known to have changed."""
    top, entries = places.repository_top(os.path.abspath(folder)), status.split(b"\0")
    modified = {entry: match[1] for entry in entries if (match := _MODIFIED.fullmatch(entry))}
    if not modified:
        return status
    fields = (
        git_bytes(top, "check-attr", "-z", "--stdin", "filter", stdin=b"\0".join(modified.values())) or b""
    ).split(b"\0")
    filtered = {path for path, name in zip(fields[::3], fields[2::3], strict=False) if os.fsdecode(name) in filters}
    sizes = dict(_INDEXED_SIZE.findall(git_bytes(top, "ls-files", "-z", "--debug") or b"")) if filtered else {}

    def is_only_touched(path: bytes | None) -> bool:
        with suppress(OSError):
            return path in filtered and int(sizes.get(path, -1)) == os.lstat(f"{top}/{os.fsdecode(path)}").st_size
        return False

    return b"\0".join(entry for entry in entries if not is_only_touched(modified.get(entry)))


def _own_filters(folder: str, depth: int) -> set[str]:
    fields = (git(folder, "config", "-z", "--show-scope", "--name-only", "--get-regexp", r"^filter\.") or "").split(
        "\0"
    )
    settings = zip(fields[::2], fields[1::2], strict=False)
    names = {key[len("filter.") :].rpartition(".")[0] for scope, key in settings if scope in ("local", "worktree")}
    top = places.repository_top(os.path.abspath(folder))
    if depth and os.path.isfile(f"{top}/.gitmodules"):
        listed = git(top, "config", "-z", "--file", ".gitmodules", "--get-regexp", r"\.path$") or ""
        for path in {os.path.realpath(f"{top}/{each.partition(chr(10))[2]}") for each in listed.split("\0")} - {top}:
            names |= _own_filters(path, depth - 1) if os.path.exists(f"{path}/.git") else set()
    return names
