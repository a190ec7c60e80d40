"""Starting the server, as the first client does. It needs only the standard library.

The client makes the listening socket and gives it to the server as its standard input. So all hooks of that moment
queue on one socket while one process imports, and they learn at once if that process dies.
"""

import _socket
import contextlib
import fcntl
import fnmatch
import os
import socket
import subprocess
import sys

from jackline.base.servers import SOCKETS, interpreter
from jackline.hook.client import PROOF, connect

MOST_SERVERS = 8  # a sandbox that is made anew for each hook would otherwise leave a server for each
_NEEDED_TO_START = ("HOME", "LANG", "LC_", "LD_", "DYLD_", "PYTHONUSERBASE")  # no secret outlives its session


def start_server(folder: str, name: str) -> _socket.socket:
    """A connection to the new server, or to one that another client has just started. Leaves `folder` current."""
    os.makedirs(os.path.dirname(folder), mode=0o700, exist_ok=True)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    os.chmod(folder, 0o700)
    os.chdir(folder)
    with open(PROOF, "a") as lock, socket.socket(socket.AF_UNIX) as listener:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with contextlib.suppress(FileNotFoundError, ConnectionRefusedError):
            return connect(name)
        if _sweep() >= MOST_SERVERS:
            raise ConnectionRefusedError
        listener.bind(name)
        os.chmod(name, 0o600)
        listener.listen(socket.SOMAXCONN)
        connection = connect(name)
        subprocess.run(
            [*interpreter(), f"-Xutf8={sys.flags.utf8_mode}", "-m", "jackline.hook.server", os.path.abspath(name)],
            stdin=listener.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={name: value for name, value in os.environ.items() if name.startswith(_NEEDED_TO_START)},
            cwd="/",
            start_new_session=True,
        )
    return connection


def _sweep() -> int:
    """Remove the sockets of servers that were killed, and count the others."""
    alive = 0
    for name in fnmatch.filter(os.listdir(), SOCKETS):
        with contextlib.suppress(FileNotFoundError):
            try:
                connect(name).close()
                alive += 1
            except ConnectionRefusedError:
                os.unlink(name)
    return alive
