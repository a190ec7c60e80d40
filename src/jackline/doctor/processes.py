"""Starting a short-lived program and taking its answer."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence

from jackline.base.errors import JacklineError
from jackline.base.text import one_line
from jackline.harnesses.base import HOOK_SECONDS, Answer


def answer_of(argv: Sequence[str], cwd: str, env: Mapping[str, str], stdin: str = "") -> Answer:
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(argv, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
    except (OSError, ValueError) as error:
        raise JacklineError(f"{one_line(argv[0])} cannot be started ({error}).") from error
    with process:
        try:
            stdout, stderr = process.communicate(stdin.encode(), HOOK_SECONDS)
        except subprocess.TimeoutExpired:
            raise JacklineError(f"{one_line(argv[0])} gave no answer within {HOOK_SECONDS} s.") from None
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
    return Answer(stdout.decode(errors="replace"), stderr.decode(errors="replace"), process.returncode)
