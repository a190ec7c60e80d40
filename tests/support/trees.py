"""An agent whose commands really run between the hooks, and the exact state of a tree."""

import os
import stat
import subprocess

from tests.support.projects import run_jackline
from tests.support.sessions import Agent


class Hands(Agent):
    def __init__(self, project, *arguments, **options):
        super().__init__(project, *arguments, **options)
        self.project, self.steps = project, 0

    def begin(self, prompt="Do the work."):
        self.start()
        self.prompt(prompt)
        return self

    def call(self, tool, kind, **fields):
        self.steps += 1
        return super().call(tool, kind, **fields)

    def run(self, command, verdict="pass"):
        """A test's own command. With `verdict="ask"`, the person says yes."""
        reply = self.shell(command)
        assert verdict in (reply.verdict, None), reply.reason
        by_hand(self.root, command)
        return self.result(exit_code=0)

    def script(self, act):
        """A call whose writes cannot be read from the command. `act` is shell text or a function."""
        assert self.shell("./script").verdict == "pass"
        act() if callable(act) else by_hand(self.root, act)
        return self.result(exit_code=0)

    def edit(self, name, text):
        reply = self.call("Write", "edit", writes=(os.fspath(name),), text=text, rewrites=True)
        assert reply.verdict == "pass", reply.reason
        self.project.write(name, text)
        return self.result()

    def verdict(self, command):
        """The command is not run, as if the person had said no."""
        verdict = self.shell(command).verdict
        self.result(outcome="refused")
        return verdict

    def undo(self, *arguments, stdin=""):
        return run_jackline("undo", *arguments, cwd=self.root, stdin=stdin)

    def undone(self, *arguments):
        """The exit code, and what was done to each path."""
        done = self.undo("--yes", "--json", *arguments)
        assert done.returncode in (0, 1), done.stderr
        return done.returncode, {row["path"]: row["action"] for row in done.rows}


def by_hand(folder, command):
    subprocess.run(["bash", "-ec", command], cwd=folder, check=True, capture_output=True)


def state_of(folder, without=(".git",)):
    """Each path with its mode and its bytes. Only the top's own `.git` is left out."""
    found = {}
    for parent, folders, files in os.walk(folder):
        if parent == os.fspath(folder):
            folders[:] = [name for name in folders if name not in without]
        for path in (os.path.join(parent, name) for name in (*folders, *files)):
            mode = os.lstat(path).st_mode
            if stat.S_ISREG(mode):
                with open(path, "rb") as file:
                    content = file.read()
            else:
                content = os.readlink(path) if stat.S_ISLNK(mode) else None
            found[os.path.relpath(path, folder)] = (oct(mode), content)
    return found
