"""The server: it imports Jackline once, and forks a worker for each request.

It holds nothing else: no session, no open database, no thread. So it may be killed at any moment.
"""

import contextlib
import gc
import importlib
import os
import signal
import socket
import sys
import time
from pathlib import Path
from types import ModuleType

from jackline.hook import client
from jackline.hook.hot_pages import HotPages

IDLE_SECONDS = 600.0
_LOOK_SECONDS = 3.0  # how often it looks whether its socket and its install are still the same
_SPARE_SECONDS = 60.0  # at rest there is no spare worker
_NOTING_FORKS = 16
_MCP = "jackline.memory_server.server"
_FOUND_BY_NAME = ("hooks", "transcript")  # the parts of a harness that a hook needs, and no import statement names

Stamp = tuple[int, int] | None


def serve(listener: socket.socket, path: str) -> None:
    """Until it has been idle for long, the socket at `path` is no longer its own, or the install has changed."""
    own, install = _inode(path), {file: _stamp(file) for file in _installed()}
    listener.listen(socket.SOMAXCONN)  # again, so that the socket names this process and not the hook that made it
    workers = _Workers(listener, os.path.dirname(path))
    listener.settimeout(_LOOK_SECONDS)
    used = looked = time.monotonic()
    while own and _inode(path) == own and time.monotonic() - used < IDLE_SECONDS:
        if time.monotonic() - looked >= _LOOK_SECONDS:
            looked = time.monotonic()
            if any(_stamp(file) != stamp for file, stamp in install.items()):
                break
            if looked - used > _SPARE_SECONDS:
                workers.dismiss_spare()
        with contextlib.suppress(OSError), listener.accept()[0] as connection:
            client.check_peer(connection)
            connection.settimeout(1)
            if command := connection.recv(1):  # or somebody only looked whether it runs
                workers.give(connection, command)
                used = time.monotonic()
    if own and _inode(path) == own:
        os.unlink(path)


class _Workers:
    """Each handles one request. One is forked ahead, so that no hook waits for that."""

    def __init__(self, listener: socket.socket, folder: str) -> None:
        self._listener, self._folder, self._identity = listener, folder, client.server_identity()
        self._worker = _import_all()
        self._spare: socket.socket | None = None  # the line to it
        self._pages, self._forks = HotPages(), 0
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # they leave no zombies

    def give(self, connection: socket.socket, command: bytes) -> None:
        if command == client.MCP and _MCP not in sys.modules:
            self.dismiss_spare()
            _import(_MCP)  # it takes longer than all the rest, so the first hook does not wait for it
            self._pages, self._forks = HotPages(), 0
        line, self._spare = self._spare or self._fork(connection), None
        with line:
            socket.send_fds(line, [command], [connection.fileno()])
        self._spare = self._fork(connection)

    def dismiss_spare(self) -> None:
        if self._spare:
            self._spare.close()
        self._spare = None

    def _fork(self, open_connection: socket.socket) -> socket.socket:
        ours, theirs = socket.socketpair()
        self._forks += 1
        if os.fork():
            theirs.close()
            return ours
        try:
            for inherited in (ours, self._listener, open_connection):
                inherited.close()
            self._pages.copy()
            command, (connection,), _, _ = socket.recv_fds(theirs, 1, 1)
            self._worker.work(socket.socket(fileno=connection), self._identity, self._folder)
            if command == client.HOOK and self._forks <= _NOTING_FORKS:
                self._pages.note()
        finally:
            os._exit(0)


def _import_all() -> ModuleType:
    for part in _FOUND_BY_NAME:
        for file in Path(client.PACKAGE).glob(f"harnesses/*/{part}.py"):
            _import(f"jackline.harnesses.{file.parent.name}.{part}")
    _import("jackline.hook.worker", "encodings.utf_8_sig")
    return sys.modules["jackline.hook.worker"]


def _import(*names: str) -> None:
    for name in names:
        importlib.import_module(name)
    gc.collect()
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
        handed = socket.socket(fileno=os.dup(0))
        os.dup2(1, 0)  # the null device
        serve(handed, sys.argv[1])
    os._exit(0)
