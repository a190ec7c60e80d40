"""Running a project's command so that it dies with this process. The hook's client imports this, so keep it light."""

import contextlib
import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Mapping

Ending = tuple[int | None, bytes]  # the exit code, or None when out of time; both ends of the output

# A worker of the server sets this, so that the command runs in its client: in the hook's sandbox, with its limits.
delegate: Callable[[str, str, dict[str, str], float], Ending] | None = None

_KEPT_BYTES = 256 << 10  # of each end of the output

# A watcher in the command's process group waits on a pipe from this process, and kills the group when the pipe
# closes. So the command ends with the hook, even when the hook gets SIGKILL.
_WATCHED = 'exec 3<&0 </dev/null; ( (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec /bin/sh -c "$1" 3<&-'


def run_watched(command: str, cwd: str, env: Mapping[str, str], timeout: float) -> Ending:
    if delegate:
        return delegate(command, os.fspath(cwd), dict(env), timeout)
    deadline = time.monotonic() + timeout
    try:
        process = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHED, "sh", command],
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        return 126, f"It could not be started: {error}".encode(errors="replace")
    with process:
        try:
            output = _collect(process, deadline)
            return process.poll(), output
        finally:
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)


def _collect(process: "subprocess.Popen[bytes]", deadline: float) -> bytes:
    """Both ends of the output. A child that outlives the check may hold the pipe open, so its end is not awaited."""
    assert process.stdout is not None
    pipe, output = process.stdout.fileno(), bytearray()
    waiting = select.poll()
    waiting.register(pipe, select.POLLIN)
    while (left := deadline - time.monotonic()) > 0:
        if process.poll() is not None:
            deadline = min(deadline, time.monotonic() + 0.1)
        if waiting.poll(min(left, 0.05) * 1000):
            if not (chunk := os.read(pipe, 1 << 16)):
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(left)
                break
            output += chunk
            del output[_KEPT_BYTES:-_KEPT_BYTES]
    return bytes(output)
