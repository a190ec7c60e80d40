"""The command that harnesses run to start this Jackline."""

import compileall
import os
import re
import shlex
import sys
from contextlib import suppress

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.files import write_output
from jackline.base.servers import interpreter

# Python's `site` and `-m` would double a hook's time, so the package's folder is given as the first argument.
# `site` looks for it only if it has moved, as after an upgrade to another version of Python.
_START = (
    "import posix, sys; at = sys.argv.pop(1); "
    'sys.path.append(at.removesuffix("/jackline")) if posix.access(at, 0) else __import__("site").main(); '
    "from jackline.__main__ import main; main()"
)
_LINK_MARK = re.compile(rb"\A#!/bin/sh\nexec .* -[cm] .*jackline")


def launcher() -> tuple[str, ...]:
    return (*interpreter(), "-S", "-c", _START, places.PACKAGE)


def is_temporary() -> bool:
    """Does this copy live in a cache, as under `uvx` or `pipx run`?"""
    return any(part in sys.prefix for part in ("/uv/archive-v", "/uv/environments-v", "/.cache/", "/Caches/"))


def compile_bytecode() -> None:
    """Some installers skip this, and a hook that cannot write it would compile on every call."""
    compileall.compile_dir(places.PACKAGE, quiet=2)


def link_for_team_settings(env: places.Environment) -> None:
    """Shared settings run plain `jackline`; this makes it found where the harness's PATH lacks it."""
    script = f'#!/bin/sh\nexec {shlex.join(launcher())} "$@"\n'
    path = os.path.join(places.make_state_folder(env), "bin", "jackline")
    with suppress(JacklineError):  # the state folder may be the home, and this the user's own way to start Jackline
        write_output(path, script.encode(errors="surrogateescape"), _LINK_MARK, mode=0o700)
