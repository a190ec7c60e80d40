"""Asking git, without taking its locks or running a repository's own programs."""

import os
import subprocess
from collections.abc import Mapping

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


def git_bytes(
    folder: str, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, timeout: float = 20
) -> bytes | None:
    """Git's output, or None when it says no (no repository, no such revision) or is not installed."""
    inherited = {name: value for name, value in os.environ.items() if name not in _REDIRECTS}
    unfiltered = _without_filters(folder) if _FILTERING.intersection(args) else {}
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
    return done.stdout if done.returncode == 0 else None


def git(folder: str, *args: str, timeout: float = 20) -> str | None:
    """`git_bytes` as text, without the last newline."""
    output = git_bytes(folder, *args, timeout=timeout)
    return None if output is None else os.fsdecode(output).removesuffix("\n")


def _without_filters(folder: str) -> dict[str, str]:
    """Variables that empty each filter of a repository's own config. The user's, such as Git LFS, still work."""
    names = sorted(_own_filters(folder, _DEEPEST_SUBMODULE))
    keys = [f"filter.{name}.{key}" for name in names for key in ("clean", "smudge", "process", "required")]
    first = int(given) if (given := os.environ.get("GIT_CONFIG_COUNT", "")).isdecimal() else 0
    variables = {"GIT_CONFIG_COUNT": str(first + len(keys))}
    for number, key in enumerate(keys, first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
    return variables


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
