"""An agent whose edits really reach the disk, and checks that count their runs."""

import subprocess

from jackline.session.turn import TURN
from tests.support.sessions import Agent

TESTS = "def test_one():\n    assert one() == 1\n\n\ndef test_two():\n    assert two() == 2\n"
SKIPPING = "import pytest\n" + TESTS.replace("def test_two", "@pytest.mark.skip\ndef test_two")

# Passes while app.py says "good", and leaves a line in ../runs each time.
CHECK = "echo run >> ../runs; grep good app.py || { echo FAILED $(cat app.py); exit 1; }"


def runs(project):
    log = project / "../runs"
    return len(log.read_text().splitlines()) if log.exists() else 0


def configure(project, *lines, check=None, trust=True):
    project.write("app.py", "good\n")
    project.write("test_app.py", TESTS)
    project.commit()
    checks = [f"checks = ['''{check}''']"] if check else []
    project.configure("\n".join(["[done]", *checks, *lines]) + "\n", trust=trust)


class Worker(Agent):
    def __init__(self, project, *arguments, **options):
        super().__init__(project, *arguments, **options)
        self.project = project

    def begin(self, prompt="Do the work."):
        self.start()
        self.prompt(prompt)
        return self

    def edit(self, name, text):
        assert self.write(name, text).verdict == "pass"
        self.project.write(name, text)
        self.result()

    def run_script(self, act):
        """A call whose writes cannot be read from the command."""
        assert self.shell("./generate").verdict == "pass"
        act()
        self.result(exit_code=0)

    def run(self, command):
        """Really runs the command, unless it is stopped. Gives the reply to the call."""
        reply = self.shell(command)
        if reply.verdict == "pass":
            done = subprocess.run(
                ["bash", "-c", command], cwd=self.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
            )
            self.result(done.stdout, "error" if done.returncode else "ok", done.returncode)
        return reply

    def play(self, command, output="", exit_code=0):
        """Only says that the command ran."""
        reply = self.shell(command)
        if reply.verdict == "pass":
            self.result(output, "error" if exit_code else "ok", exit_code)
        return reply

    @property
    def outcome(self):
        return self.session.fold(TURN).outcome
