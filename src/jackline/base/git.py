"""Asking git, without taking its locks or running a repository's own programs."""

import os
import subprocess
from collections.abc import Mapping

from jackline.base.errors import JacklineError

# Inherited from a git hook, these would point git at another repository than the folder's.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_QUIET = ("-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "-c", "core.hooksPath=/dev/null")


def git_bytes(
    folder: str, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, timeout: float = 20
) -> bytes | None:
    """Git's output, or None when it says no (no repository, no such revision) or is not installed."""
    inherited = {name: value for name, value in os.environ.items() if name not in _REDIRECTS}
    try:
        done = subprocess.run(
            ["git", *_QUIET, "-C", folder, *args],
            input=stdin,
            capture_output=True,
            timeout=timeout,
            env={**inherited, "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C", **(env or {})},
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
