"""What a harness starts: it hands its streams, environment and folder to the server, and waits for the exit code.

This file's imports are paid on every call, so it uses only modules that are part of the interpreter. Even `os` and
`socket` would double its time.

    client                                     worker, forked by the server
    COMMAND, the request, proof of access  ->
                                           <-  READY
    stdin, stdout, stderr, a lifeline      ->  from here on the request is the worker's, and is never run again
                                           <-  the PAYLOAD, RUN (answered with the result), and at last EXIT
"""

import _socket
import marshal
import posix
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PACKAGE = __file__.removesuffix("/hook/client.py")
SWITCH = "JACKLINE_SERVER"
PROOF = "access"  # a file beside the sockets; opening it shows that a client may write to the state folder
HOOK, MCP = b"h", b"m"
READY, PAYLOAD, RUN, EXIT = range(4)
WAIT_SECONDS = 6  # for a server that is still importing. A hook's deadline must fit into the harness's after that

_PEER = (0, 1) if sys.platform == "darwin" else (_socket.SOL_SOCKET, getattr(_socket, "SO_PEERCRED", 0))
_START_SECONDS = 60
_NAME_MODULUS = (1 << 61) - 1  # a prime


class WorkerDied(Exception):
    def __init__(self, payload: bytes | None) -> None:
        self.payload = payload  # None if it had not been read


def hand_over(arguments: list[str]) -> None:
    """Have the server run `hook NAME` or `mcp`, and exit. Returns, with stdin unread, if no server takes it."""
    if posix.environ.get(SWITCH.encode(), b"").lower() == b"off":
        return
    try:
        connection = _ready_worker(arguments)
    except (OSError, EOFError):
        return
    lifeline, held = posix.pipe()  # the worker ends when this process, and with it `held`, is gone
    try:
        send(connection, None, (0, 1, 2, lifeline))
    except OSError:
        return
    posix._exit(_follow(connection, held))


def _ready_worker(arguments: list[str]) -> _socket.socket:
    for stream in range(3):
        posix.fstat(stream)  # the number of a closed one would be given to the socket
    folder, identity, cwd = socket_folder(posix.environ), server_identity(), posix.getcwd()
    name = f"{int.from_bytes(identity) % _NAME_MODULUS:016x}.sock"
    try:
        try:
            posix.chdir(folder)  # the whole path may be too long for a socket's address
            connection = connect(name)
        except (FileNotFoundError, ConnectionRefusedError):
            from jackline.hook.server_start import start_server

            connection = start_server(folder, name)
        proof = posix.open(PROOF, posix.O_WRONLY)
    finally:
        posix.chdir(cwd)
    posix.umask(umask := posix.umask(0o077))
    try:
        connection.sendall(MCP if arguments == ["mcp"] else HOOK)
        send(connection, (identity, arguments, posix.environ, cwd, umask), (proof,))
        receive(connection)
    except TimeoutError:
        if time.time() - posix.stat(f"{folder}/{name}").st_mtime > _START_SECONDS:
            posix.unlink(f"{folder}/{name}")  # it hangs, so the next hook starts another
        raise
    finally:
        posix.close(proof)
    connection.settimeout(None)
    return connection


def _follow(connection: _socket.socket, lifeline: int) -> int:
    payload = None
    while True:
        try:
            kind, *details = receive(connection)[0]
            if kind == EXIT:
                return int(details[0])
            if kind == PAYLOAD:
                payload = details[0]
            if kind == RUN:
                from jackline.base.watched import run_watched

                send(connection, run_watched(*details))
        except KeyboardInterrupt:
            posix.write(lifeline, b"!")
        except (OSError, EOFError):
            raise WorkerDied(payload) from None


def socket_folder(env: dict[bytes, bytes]) -> str:
    """In `places.state_folder`, which cannot be imported here."""
    home, xdg = env.get(b"HOME", b""), env.get(b"XDG_STATE_HOME", b"")
    if not (state := env.get(b"JACKLINE_HOME")):
        if not (home or xdg.startswith(b"/")):
            raise FileNotFoundError("HOME is not set")
        state = (xdg if xdg.startswith(b"/") else home + b"/.local/state") + b"/jackline"
    folder = state.decode(sys.getfilesystemencoding(), "surrogateescape") + "/server"
    return folder if folder.startswith("/") else f"{posix.getcwd()}/{folder}"


def server_identity() -> bytes:
    """All that a worker cannot take over from its client. An installer changes the stamp of the package's folder."""
    install = (PACKAGE, posix.stat(PACKAGE).st_ctime_ns, sys.executable.rpartition("/")[0], sys.version)
    user = (posix.geteuid(), posix.getegid(), posix.getgroups())
    machine = (posix.uname().nodename, posix.stat("/").st_ino, sys.getfilesystemencoding())
    try:
        namespaces = [posix.readlink(f"/proc/self/ns/{kind}") for kind in ("mnt", "pid", "user")]
    except OSError:
        namespaces = []
    return ascii((install, user, machine, namespaces)).encode()


def connect(path: str) -> _socket.socket:
    connection = _socket.socket(_socket.AF_UNIX)
    connection.settimeout(WAIT_SECONDS)
    connection.connect(path)
    check_peer(connection)
    return connection


def check_peer(connection: _socket.socket) -> None:
    """The user id is the second field of both Linux's `ucred` and macOS's `xucred`."""
    if int.from_bytes(connection.getsockopt(*_PEER, 128)[4:8], sys.byteorder) != posix.geteuid():
        raise PermissionError("The other end of the socket belongs to another user.")


def send(connection: _socket.socket, message: "Any", files: tuple[int, ...] = ()) -> None:
    body = marshal.dumps(message)
    data = len(body).to_bytes(4) + body
    rights = (_socket.SOL_SOCKET, _socket.SCM_RIGHTS, b"".join(file.to_bytes(4, sys.byteorder) for file in files))
    if rest := data[connection.sendmsg([data], [rights] if files else []) :]:
        connection.sendall(rest)


def receive(connection: _socket.socket) -> "tuple[Any, list[int]]":
    """A message, and the files that came with it."""
    head, rights, _, _ = connection.recvmsg(4, _socket.CMSG_SPACE(16))
    size = int.from_bytes(head + _read(connection, 4 - len(head)))
    return marshal.loads(_read(connection, size)), [file for *_, data in rights for file in memoryview(data).cast("i")]


def _read(connection: _socket.socket, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        if not (more := connection.recv(min(size - len(data), 1 << 18))):
            raise EOFError
        data += more
    return bytes(data)
