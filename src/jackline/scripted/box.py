"""A throw-away home with a git project, and processes that see nothing else of the user's environment."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from jackline.base.errors import JacklineError
from jackline.base.servers import end_servers
from jackline.base.text import one_line

DUMMY_KEY = "dummy-key"
_LINKED_PROGRAMS = ("git", "node", "bwrap", "rg")
_GIT_IDENTITY = "[user]\nname = Scripted\nemail = scripted@example.com\n[init]\ndefaultBranch = main\n"


class HarnessError(JacklineError):
    """A harness did not start, stopped early or gave no answer in time."""


class Closing(ABC):
    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Box(Closing):
    """`home` is made afresh unless it is given; `home/project` is made a repository unless it is one."""

    def __init__(self, home: Path | None = None) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="jackline-")).resolve()
        self.home = home or self.root / "home"
        self.project = self.home / "project"
        self.wrapper: Sequence[str] = ()  # goes before every command, to confine it
        self._processes: list[subprocess.Popen[str]] = []
        self._lock, self._closed = threading.RLock(), False  # another thread may close the box
        self._errors = self.root / "stderr.log"
        for folder in (self.project, self.root / "tmp", self.root / "bin"):
            folder.mkdir(parents=True, exist_ok=True)
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.root}/bin:{os.path.dirname(sys.executable)}:/usr/bin:/bin",
            "TMPDIR": str(self.root / "tmp"),
            "SHELL": shutil.which("bash") or "/bin/sh",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        for name in _LINKED_PROGRAMS:
            if found := shutil.which(name):
                self.link(name, found)
        if not (self.project / ".git").exists():
            self.write(self.home / ".gitconfig", _GIT_IDENTITY)
            self.write("README.md", "# Example\n")
            self.check("git", "init", "-q", "--template=")
            self.commit()

    def link(self, name: str, program: str | Path) -> Path:
        """Put a program on the box's PATH."""
        link = self.root / "bin" / name
        link.unlink(missing_ok=True)
        link.symlink_to(os.path.realpath(program))
        return link

    def write(self, path: str | Path, content: str | Mapping[str, Any] | list[Any]) -> Path:
        """Write text, or a value as JSON. A relative path starts at the project."""
        target = self.project / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
        return target

    def commit(self) -> None:
        self.check("git", "add", "-A")
        self.check("git", "commit", "-q", "--allow-empty", "-m", "Prepare the project")

    def start(
        self, argv: Sequence[str], folder: str = "", env: Mapping[str, str] | None = None, **streams: Any
    ) -> subprocess.Popen[str]:
        cwd = self.project / folder
        with self._lock:
            if self._closed:
                raise HarnessError("The run was stopped.")
            cwd.mkdir(parents=True, exist_ok=True)
            self._processes.append(self._spawn(argv, cwd, env or {}, streams))
            return self._processes[-1]

    def _spawn(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str], streams: dict[str, Any]
    ) -> subprocess.Popen[str]:
        with self._errors.open("a") as errors:
            streams = {"stdin": subprocess.DEVNULL, "stdout": errors, "stderr": errors, **streams}
            try:
                return subprocess.Popen(
                    [*self.wrapper, *argv],
                    cwd=cwd,
                    env={**self.env, "PWD": str(cwd), **env},
                    encoding="utf-8",
                    errors="replace",
                    start_new_session=True,
                    **streams,
                )
            except OSError as error:
                raise HarnessError(f"Cannot start {argv[0]}: {error.strerror}.") from error

    def run(self, argv: Sequence[str], folder: str = "", timeout: float = 180) -> subprocess.CompletedProcess[str]:
        # Files, not pipes: a background child that keeps a pipe open would hold the run.
        with tempfile.TemporaryFile(dir=self.root) as out, tempfile.TemporaryFile(dir=self.root) as err:
            process = self.start(argv, folder, stdout=out, stderr=err)
            try:
                process.wait(timeout)
            except subprocess.TimeoutExpired:
                raise HarnessError(f"{os.path.basename(argv[0])} did not end within {timeout:g} s.") from None
            finally:
                self.stop(process)
            out.seek(0)
            err.seek(0)
            stdout, stderr = out.read().decode(errors="replace"), err.read().decode(errors="replace")
        return subprocess.CompletedProcess(argv, process.returncode, stdout, stderr)

    def check(self, *argv: str, folder: str = "") -> str:
        done = self.run(argv, folder)
        if done.returncode:
            said = one_line((done.stderr or done.stdout)[-400:], 400)
            raise HarnessError(f"`{one_line(' '.join(argv))}` failed with exit {done.returncode}: {said}")
        return done.stdout

    def stop(self, process: subprocess.Popen[str]) -> None:
        """End a process of this box, and the children that its launcher started."""
        with self._lock:
            if process not in self._processes:
                return
            for ending in (signal.SIGTERM, signal.SIGKILL):
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, ending)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(5)
            self._processes.remove(process)

    def last_errors(self) -> str:
        return one_line(self._errors.read_text(errors="replace")[-400:], 400) if self._errors.exists() else ""

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in list(self._processes):
                self.stop(process)
        end_servers(self.env)
        shutil.rmtree(self.root, ignore_errors=True)


def wait_for(condition: Callable[[], object], what: str, timeout: float = 120, pause: float = 0.05) -> None:
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            raise HarnessError(f"Waited {timeout:g} s in vain for {what}.")
        time.sleep(pause)
