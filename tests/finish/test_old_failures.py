"""The agent is blamed only for its own failures."""

import os
import sys

import pytest

from jackline.shell.output import failing_tests
from tests.support.gate import Worker

CHECK = f"{sys.executable} -B -m unittest"
APP = "def one():\n    return 1\n"
TESTS = """import unittest
from app import one


class App(unittest.TestCase):
    def test_one(self):
        self.assertEqual(one(), 1)

    def test_optional(self):
        import a_package_that_is_missing
"""


@pytest.fixture
def begin(project):
    def begin(prompt="Add a helper.", check=CHECK, app="app.py", tests=TESTS):
        project.write(".gitignore", "local_*\n")
        project.write(app, APP)
        project.write("test_app.py", tests)
        project.commit()
        project.configure(f"[done]\nchecks = ['{check}']\n")
        return Worker(project).begin(prompt)

    return begin


def test_an_old_failure_is_told_and_sends_nobody_back(begin, project, cli):
    agent = begin()
    agent.edit("app.py", APP + "two = 2\n")
    reply = agent.stop()
    assert (reply.verdict, agent.outcome) == ("pass", "done")
    assert "failing as before: test_optional" in reply.notice
    assert project.git("status", "--short") == "M app.py"
    assert cli("done").returncode == 1


def test_a_new_failure_beside_it_does(begin):
    agent = begin()
    agent.run(CHECK)
    agent.edit("app.py", APP.replace("1", "2"))
    assert agent.stop().rules == ("done.checks",)


@pytest.mark.parametrize("prompt", ["Fix the failing tests.", "Make sure the tests pass.", "Fix optional() for me."])
def test_so_does_one_that_the_person_asked_to_mend(begin, prompt):
    agent = begin(prompt)
    agent.edit("app.py", APP + "two = 2\n")
    assert agent.stop().verdict == "deny"


def test_so_does_one_that_the_agent_worked_on(begin):
    agent = begin()
    agent.run(CHECK)
    agent.edit("test_app.py", TESTS + "        assert one()\n")
    assert agent.stop().verdict == "deny"


def test_so_does_one_that_now_fails_in_another_way(begin):
    agent = begin(tests=TESTS.replace("one(), 1", "one(), 3"))
    agent.run(CHECK)
    agent.edit("app.py", APP.replace("1", "2"))
    assert agent.stop().verdict == "deny"


def test_unattended_every_failure_counts(begin, monkeypatch):
    monkeypatch.setenv("JACKLINE_UNATTENDED", "1")
    agent = begin()
    agent.edit("app.py", APP + "two = 2\n")
    assert agent.stop().verdict == "deny"


@pytest.fixture
def editable(project, home, monkeypatch):
    """As an editable install does, this makes any copy import the live tree."""
    (home / "site").mkdir()
    (home / "site/sitecustomize.py").write_text(f"import sys\nsys.path.append({str(project / 'src')!r})\n")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, (str(home / "site"), os.environ.get("PYTHONPATH")))))


def test_a_copy_that_imports_the_live_tree_proves_nothing(begin, editable):
    agent = begin(app="src/app.py")
    agent.edit("src/app.py", APP.replace("1", "2"))
    assert agent.stop().verdict == "deny"


@pytest.mark.parametrize(("before_edit", "verdict"), [(True, "pass"), (False, "deny")])
def test_there_only_a_run_before_the_first_edit_does(begin, project, editable, before_edit, verdict):
    agent = begin(app="src/app.py")
    if not before_edit:
        agent.run_script(lambda: project.write("src/app.py", APP + "\n"))
    agent.run(CHECK)
    agent.edit("src/app.py", APP + "two = 2\n")
    assert agent.stop().verdict == verdict


def test_a_test_that_fails_in_the_copy_for_lack_of_an_ignored_file_is_not_old(begin, project):
    project.write("local_settings.py")
    agent = begin(
        tests=TESTS.replace("        self.assertEqual", "        import local_settings\n        self.assertEqual")
    )
    agent.edit("app.py", APP.replace("1", "2"))
    assert agent.stop().verdict == "deny"


@pytest.mark.parametrize("check", ["no-such-runner -q", f"{sys.executable} -m no_such_runner", "make test"])
def test_a_check_that_cannot_start_is_the_set_ups_fault(begin, check, cli):
    agent = begin(check=check)
    agent.edit("app.py", APP + "two = 2\n")
    reply = agent.stop()
    assert (reply.verdict, agent.outcome, "cannot start" in reply.notice) == ("pass", "unverified", True)
    assert cli("done").returncode == 1


def test_unless_the_agent_broke_it(begin, project):
    project.write("check.sh", "true\n").chmod(0o755)
    agent = begin(check="./check.sh")
    agent.run("rm check.sh")
    assert agent.stop().rules == ("done.checks",)


def test_init_tries_the_stated_command_and_its_failures_are_old(project, editable, cli):
    project.write(
        "CLAUDE.md", f"Never run `pytest -q`.\n\n## Tests\n\n```sh\n{CHECK}\n```\n".replace(sys.executable, "python3")
    )
    project.write(".github/workflows/ci.yml", "on: push\njobs: {a: {steps: [run: ruff check .]}}\n")
    project.write("src/app.py", APP)
    project.write("test_app.py", TESTS)
    project.commit()
    shown = cli("init", "--harness", "claude-code", "--yes")
    assert 'checks = ["python3 -B -m unittest"]' in (project / "jackline.toml").read_text()
    assert "failing already" in shown.stderr
    assert "CI also runs `ruff check .`" in shown.stdout
    assert "When it last ran" in cli("doctor").stdout
    project.commit()
    agent = Worker(project).begin("Add a helper.")
    agent.edit("src/app.py", APP + "two = 2\n")
    assert "failing as before" in agent.stop().notice


@pytest.mark.parametrize(("answers", "ran"), [("y\ny\n", True), ("y\nn\n", False), ("y\n", False)])
def test_init_runs_nothing_without_consent(project, cli, answers, ran):
    project.write("Makefile", "test:\n\ttouch ran\n")
    shown = cli("init", "--harness", "claude-code", stdin=answers)
    assert (shown.returncode, (project / "ran").exists(), "`make test` passed in" in shown.stdout) == (0, ran, ran)


@pytest.mark.parametrize(
    ("output", "names"),
    [
        ("FAILED t/a.py::test_b - assert 1\nERROR t/c.py\n2 failed", ("t/a.py::test_b", "t/c.py")),
        ("FAILED t/a.py::test_b\n!!! stopping after 1 failures !!!", ()),
        ("--- FAIL: TestA (0.0s)\nFAIL\tm/a\t0.1s\nFAIL\tm/b [build failed]", ("TestA", "m/b [build failed]")),
        ("test a::b ... FAILED\ntest result: FAILED. 1 failed", ("a::b",)),
        ("✖ adds (1.2ms)\n✖ failing tests:\nnot ok 2 - parses", ("adds", "parses")),
        ("FAIL: test_a (t.T.test_a)\nFAILED (failures=1)", ("test_a",)),
    ],
)
def test_the_names_of_failing_tests(output, names):
    assert failing_tests(output) == names
