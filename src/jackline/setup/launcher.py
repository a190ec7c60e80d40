"""The command that harnesses run to start this Jackline."""

import compileall
import os
import shlex
import site
import sys

from jackline.base import places
from jackline.base.files import write_atomically


def launcher() -> tuple[str, ...]:
    """The environment's interpreter, not what it links to, so that an upgrade of either keeps the path valid.

    The flags keep a project's files and PYTHONPATH from standing in for Jackline's modules.
    """
    in_user_site = site.ENABLE_USER_SITE and places.PACKAGE.startswith(site.getusersitepackages())
    return (os.path.abspath(sys.executable), *(("-E", "-P") if in_user_site else ("-I",)), "-m", "jackline")


def is_temporary() -> bool:
    """Does this copy live in a cache, as under `uvx` or `pipx run`?"""
    return any(part in sys.prefix for part in ("/uv/archive-v", "/uv/environments-v", "/.cache/", "/Caches/"))


def compile_bytecode() -> None:
    """Some installers skip this, and a hook that cannot write it would compile on every call."""
    compileall.compile_dir(places.PACKAGE, quiet=2)


def link_for_team_settings(env: places.Environment) -> None:
    """Shared settings run plain `jackline`; this makes it found where the harness's PATH lacks it."""
    script = f'#!/bin/sh\nexec {shlex.join(launcher())} "$@"\n'
    write_atomically(os.path.join(places.make_state_folder(env), "bin", "jackline"), script, mode=0o700)
