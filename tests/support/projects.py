"""A real git project, and the real `jackline` program run inside it."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.support.forked import run_forked

JACKLINE = (sys.executable, "-m", "jackline")
_READ_AT_START = ("PYTHON", "LC_", "LANG")  # variables that only a new interpreter heeds


class Project:
    def __init__(self, root: Path):
        self.root = root

    def __truediv__(self, name):
        return self.root / name

    def __fspath__(self):
        return str(self.root)

    def git(self, *args):
        return subprocess.run(["git", *args], cwd=self.root, check=True, capture_output=True, text=True).stdout.strip()

    def write(self, name, text=""):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def commit(self, message="Change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def configure(self, text, trust=True):
        """Write and commit jackline.toml, and accept its commands as `jackline trust` would."""
        from jackline.config.load import load_settings
        from jackline.config.trust import record_trust

        self.write("jackline.toml", text)
        self.git("add", "jackline.toml")
        self.git("commit", "-q", "--allow-empty", "-m", "Configure Jackline", "--", "jackline.toml")
        if trust and (waiting := load_settings(str(self.root), os.environ).untrusted):
            record_trust(str(self.root), waiting, os.environ)


class Output(subprocess.CompletedProcess):
    @property
    def rows(self):
        return [json.loads(line) for line in self.stdout.splitlines()]


def run_jackline(*args, cwd, stdin="", env=None, timeout=120):
    arguments, whole_env = [*map(str, args)], {**os.environ, **(env or {})}
    if not any(name.startswith(_READ_AT_START) for name in env or {}):
        return Output(arguments, *run_forked(arguments, cwd, stdin, whole_env, timeout))
    done = subprocess.run(
        [*JACKLINE, *arguments], cwd=cwd, input=stdin, env=whole_env, capture_output=True, text=True, timeout=timeout
    )
    return Output(arguments, done.returncode, done.stdout, done.stderr)
