"""Confining a box with bubblewrap: programs to read, its own home to write, no network, no other process."""

import os
import shutil
import site
import sys
from collections.abc import Iterator
from pathlib import Path

import jackline
from jackline.base.errors import JacklineError
from jackline.scripted.box import Box, HarnessError

PORT = 8417  # in the box's own network
MODEL_URL = f"http://127.0.0.1:{PORT}"
_NOBODY = "65534"
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/lib32")
_SYSTEM_SETTINGS = (
    "alternatives",
    "group",
    "hosts",
    "ld.so.cache",
    "localtime",
    "nsswitch.conf",
    "passwd",
    "ssl/certs",
)


def confine(box: Box, relay_socket: Path) -> None:
    """From here on, every command of the box is confined. Raises where that is impossible."""
    refusal = "A live model's commands really run, so they must be confined"
    if not (bubblewrap := shutil.which("bwrap")):
        raise JacklineError(f"{refusal}, and bubblewrap (bwrap) was not found. Install it; it needs Linux.")
    options = ["--unshare-all", "--unshare-user", "--die-with-parent", "--cap-drop", "ALL"]
    options += ["--uid", _NOBODY, "--gid", _NOBODY] if os.geteuid() == 0 else []
    options += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    options += ["--ro-bind", "/proc/sys", "/proc/sys"]  # started by root, a process owns these under any name
    for path in dict.fromkeys(map(str, _readable(box))):
        if Path.home().is_relative_to(path):
            raise JacklineError(f"{refusal}, but the programs are in {path}, which holds your home. Move them.")
        options += ["--ro-bind-try", path, path]
    # The project is a mount of its own, so that it cannot be swapped for a link.
    for folder in (box.home, box.project, box.root / "tmp"):
        options += ["--bind", str(folder), str(folder)]
    bridge = [sys.executable, "-I", "-S", str(Path(__file__).with_name("bridge.py")), str(relay_socket), str(PORT)]
    box.wrapper = [bubblewrap, *options, "--", *bridge]
    try:
        box.check("true")
    except HarnessError as error:
        raise JacklineError(f"{refusal}, and bubblewrap does not work here. {error}") from error


def _readable(box: Box) -> Iterator[str | Path]:
    yield from _SYSTEM
    yield from (f"/etc/{name}" for name in _SYSTEM_SETTINGS)
    yield from (sys.prefix, sys.base_prefix, Path(jackline.__file__).parent)
    yield from _interpreter_folders(Path(sys.executable))
    yield from [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    for link in (box.root / "bin").iterdir():
        yield from _installation(link.resolve())
    yield box.root


def _installation(program: Path) -> Iterator[Path]:
    """What a program needs of its surroundings: its packages, its virtual environment, or only itself."""
    packages = [folder for folder in program.parents if folder.name == "node_modules"]
    environment = program.parent.parent
    if packages:
        yield packages[-1]
    elif (environment / "pyvenv.cfg").exists():
        yield environment
        yield from _interpreter_folders(environment / "bin/python")
    else:
        yield program


def _interpreter_folders(python: Path) -> Iterator[Path]:
    """The links on the way to an interpreter, and its prefix."""
    while python.is_symlink():
        python = python.parent / python.readlink()
        if not any((folder / "pyvenv.cfg").exists() for folder in python.parents[:2]):
            yield python.parent
    if (prefix := python.resolve().parent.parent) != Path("/"):
        yield prefix
