"""The hook servers from outside: what runs them, and finding and ending those of a state folder."""

import contextlib
import os
import site
import socket
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from jackline.base import places

_LONGEST_ADDRESS = 100  # bytes; macOS allows 103
_WAIT_SECONDS = 10
SOCKETS = "[0-9a-f]" * 16 + ".sock"  # the state folder may be the home, with sockets of the user's own


def interpreter() -> tuple[str, ...]:
    """The environment's interpreter, not what it links to, so that an upgrade of either keeps the path valid.

    The flags keep a project's files and PYTHONPATH from standing in for Jackline's modules.
    """
    in_user_site = places.PACKAGE.startswith(site.getusersitepackages())
    return (os.path.abspath(sys.executable), *(("-E", "-P") if in_user_site else ("-I",)))


def socket_folder(env: places.Environment) -> Path:
    return Path(places.state_folder(env), "server")


def running_servers(env: places.Environment) -> list[Path]:
    found = []
    for path in sorted(socket_folder(env).glob(SOCKETS)):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as probe, address_of(path) as address:
            probe.settimeout(_WAIT_SECONDS)
            probe.connect(address)
            found.append(path)
    return found


def end_servers(env: places.Environment) -> None:
    """A server ends when its socket is gone. Requests that it has accepted run to their end."""
    if socket_folder(env).is_symlink():
        return  # they are another state folder's
    for path in socket_folder(env).glob(SOCKETS):
        ending = path.with_suffix(".ending")
        with contextlib.suppress(OSError), address_of(path.rename(ending)) as address:
            # Each connection wakes it, and is refused once it has gone.
            while True:
                with socket.socket(socket.AF_UNIX) as knock:
                    knock.settimeout(_WAIT_SECONDS)
                    knock.connect(address)
                    knock.shutdown(socket.SHUT_WR)
                    knock.recv(1)
        ending.unlink(missing_ok=True)


@contextlib.contextmanager
def address_of(path: Path) -> Iterator[str]:
    """A name for the socket that is short enough to connect to."""
    if len(bytes(path)) <= _LONGEST_ADDRESS:
        yield str(path)
        return
    with tempfile.TemporaryDirectory(prefix="jackline-", dir="/tmp") as folder:
        Path(folder, "to").symlink_to(path.parent)
        yield f"{folder}/to/{path.name}"
