"""The server: it imports Jackline once, and forks a worker for each request.

It holds nothing else: no session, no open database, no thread. So it may be killed at any moment.
"""

import contextlib
import gc
import importlib
import os
import pkgutil
import signal
import socket
import sys
import time
from pathlib import Path
from types import ModuleType

from jackline.hook import client

IDLE_SECONDS = 600.0
_LOOK_SECONDS = 3.0  # how often it looks whether its socket and its install are still the same
_FOUND_BY_NAME = ("drift", "harnesses", "shell")  # packages with modules that no import statement names

Stamp = tuple[int, int] | None


def serve(listener: socket.socket, path: str) -> None:
    """Until it has been idle for long, the socket at `path` is no longer its own, or the install has changed."""
    own, install, identity = _inode(path), {file: _stamp(file) for file in _installed()}, client.server_identity()
    worker = _import_all()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # workers leave no zombies
    listener.settimeout(_LOOK_SECONDS)
    used = looked = time.monotonic()
    while own and _inode(path) == own and time.monotonic() - used < IDLE_SECONDS:
        if time.monotonic() - looked >= _LOOK_SECONDS:
            looked = time.monotonic()
            if any(_stamp(file) != stamp for file, stamp in install.items()):
                break
        with contextlib.suppress(OSError), listener.accept()[0] as connection:
            client.check_peer(connection)
            connection.settimeout(1)
            if not (command := connection.recv(1)):
                continue  # somebody only looked whether it runs
            if command == client.MCP:
                _import("jackline.memory_server.server")  # they double its size, so not before
            used = time.monotonic()
            if os.fork() == 0:
                listener.close()
                worker.work(connection, identity, os.path.dirname(path))
    if own and _inode(path) == own:
        os.unlink(path)


def _import_all() -> ModuleType:
    for package in _FOUND_BY_NAME:
        for module in pkgutil.walk_packages([f"{client.PACKAGE}/{package}"], f"jackline.{package}."):
            if module.name.rpartition(".")[2] not in ("driver", "stage", "health", "install"):
                _import(module.name)
    _import("jackline.hook.worker")
    return sys.modules["jackline.hook.worker"]


def _import(*names: str) -> None:
    for name in names:
        importlib.import_module(name)
    gc.freeze()  # or a worker's collector would touch, and so copy, every page


def _installed() -> list[str]:
    """The package's files, and the folders in which an installer replaces its dependencies."""
    package = Path(client.PACKAGE)
    return [*sys.path, *(str(file) for suffix in ("py", "js") for file in package.rglob(f"*.{suffix}"))]


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_ctime_ns


def _inode(path: str) -> int | None:
    return (_stamp(path) or [None])[0]


if __name__ == "__main__":
    if os.fork() == 0:  # no longer a child of the hook, whose harness may end all that descends from it
        gc.disable()
        handed = socket.socket(fileno=os.dup(0))
        os.dup2(1, 0)  # the null device
        serve(handed, sys.argv[1])
    os._exit(0)
