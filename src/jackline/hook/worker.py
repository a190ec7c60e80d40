"""One request, in a fork of the server: it becomes what the client's own process would have been."""

import _thread
import fcntl
import functools
import gc
import io
import os
import signal
import socket
import sys
import threading
import time
import traceback

from jackline.base import watched
from jackline.hook import answer, client


def work(connection: socket.socket, identity: bytes, folder: str) -> None:
    """An exception ends the process. Before the streams have arrived, that makes the client do the work itself."""
    connection.settimeout(client.WAIT_SECONDS)
    arguments = _take_request(connection, identity, folder)
    client.send(connection, (client.READY,))
    *streams, lifeline = client.receive(connection)[1]
    connection.settimeout(None)
    _take_streams(streams, connection)
    answered = threading.Event()
    _end_with_client(lifeline, answered)
    watched.delegate = functools.partial(_run_in_client, connection)
    code = _run(arguments)
    answered.set()
    os.closerange(0, 3)  # the harness waits for these too, and taking a process down is slow
    client.send(connection, (client.EXIT, code))


def _take_request(connection: socket.socket, identity: bytes, folder: str) -> list[str]:
    (wanted, arguments, env, cwd, umask), (proof,) = client.receive(connection)
    # A sandbox may let an agent reach the socket. The server must do nothing for it that it could not do itself.
    may_write = fcntl.fcntl(proof, fcntl.F_GETFL) & os.O_ACCMODE == os.O_WRONLY
    if (
        wanted != identity
        or not may_write
        or not os.path.samestat(os.fstat(proof), os.stat(f"{folder}/{client.PROOF}"))
    ):
        raise PermissionError
    os.fchdir(os.open(cwd, os.O_RDONLY))  # fails if the server was started in a sandbox that hides this project
    os.umask(umask)
    os.environb.clear()
    os.environb.update(env)
    time.tzset()
    return list(arguments)


class _EchoedInput(io.BufferedReader):
    """If this process dies, the client needs the payload to answer in its place."""

    def __init__(self, connection: socket.socket) -> None:
        super().__init__(io.FileIO(0, closefd=False))
        self._connection = connection

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        client.send(self._connection, (client.PAYLOAD, data))
        return data


def _take_streams(files: list[int], connection: socket.socket) -> None:
    for number, file in enumerate(files):
        os.dup2(file, number)
        os.close(file)
    sys.stdin = io.TextIOWrapper(_EchoedInput(connection))
    sys.stdout = open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115


def _end_with_client(lifeline: int, answered: threading.Event) -> None:
    """The client writes to the lifeline when it is interrupted. When it dies, even by SIGKILL, the line closes."""

    def watch() -> None:
        while os.read(lifeline, 1):
            os.kill(os.getpid(), signal.SIGINT)
        if not answered.is_set():
            os._exit(1)

    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.pthread_sigmask(signal.SIG_SETMASK, (signal.SIGINT, signal.SIGALRM))  # these are for the main thread
    _thread.start_new_thread(watch, ())
    signal.pthread_sigmask(signal.SIG_SETMASK, ())


def _run_in_client(connection: socket.socket, *arguments: object) -> watched.Ending:
    client.send(connection, (client.RUN, *arguments))
    code, output = client.receive(connection)[0]
    return code, output


def _run(arguments: list[str]) -> int:
    try:
        if arguments == ["mcp"]:
            gc.enable()
            sys.modules["jackline.memory_server.server"].build_server().run("stdio")
        else:
            answer.serve(arguments[1])
    except SystemExit as ending:
        return int(ending.code or 0)
    except Exception:
        traceback.print_exc()
        raise
    return 0
