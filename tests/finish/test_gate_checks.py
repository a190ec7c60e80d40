"""Running checks, and when a result still counts."""

import json
import os
import signal
import subprocess
from dataclasses import replace

import pytest

from jackline.events import Call, Result
from jackline.finish.checks import run_check
from jackline.finish.excerpt import EXCERPT_CHARACTERS, explain_failure, failure_marks
from jackline.scripted.box import wait_for
from tests.support.gate import CHECK, Worker, configure, runs
from tests.support.projects import JACKLINE
from tests.support.sessions import EVERYTHING, claude_payload

LINGERING = "(trap '' TERM; exec sleep 60) & echo $! > ../child; echo started"


def child_has_ended(project):
    pid = (project / "../child").read_text().strip()
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return state[:1] in ("", "Z")


@pytest.fixture
def agent(project):
    project.write(".gitignore", ".env.local\n")
    configure(project, "ignore = ['*.md']", "max_refusals = 9", check=CHECK)
    return Worker(project).begin()


def test_a_turn_that_changed_nothing_or_only_ignored_files_runs_no_check(agent, project):
    agent.stop()
    agent.prompt("Write it up.")
    agent.edit("docs/notes.md", "Notes\n")
    assert (agent.stop().verdict, agent.outcome, runs(project)) == ("pass", "done", 0)


def test_a_result_belongs_to_the_exact_tree(agent, project):
    agent.edit("app.py", "good 1\n")
    agent.stop()
    agent.edit("app.py", "broke 1\n")
    assert (agent.stop().verdict, runs(project)) == ("deny", 2)
    agent.edit("app.py", "good 1\n")
    project.commit()
    assert (agent.stop().verdict, runs(project)) == ("pass", 2)


def test_a_failure_is_checked_again_once_the_agent_has_run_something(project):
    configure(project, check="test -e ../server")
    agent = Worker(project).begin()
    agent.edit("app.py", "new\n")
    assert agent.stop().verdict == "deny"
    agent.run_script(lambda: project.write("../server"))
    assert (agent.stop().verdict, agent.outcome) == ("pass", "done")


def test_what_a_check_leaves_behind_is_not_work_and_voids_nothing(project):
    configure(project, "committed = true", "max_refusals = 9", check=f"echo $$ > report.xml; {CHECK}")
    agent = Worker(project).begin()
    for number in (1, 2):
        agent.edit("app.py", f"good {number}\n")
        project.write("__pycache__/app.pyc", str(number))
        assert "not committed: app.py\n" in agent.stop().reason
        project.git("commit", "-qam", "Work")
        assert (agent.stop().verdict, agent.outcome, runs(project)) == ("pass", "done", number)
        agent.prompt("Again.")


def test_a_check_that_rewrites_a_file_does_not_hide_the_agents_new_file(project):
    configure(project, "committed = true", check="echo formatted > new.py")
    agent = Worker(project).begin()
    agent.edit("new.py", "x\n")
    assert "not committed: new.py" in agent.stop().reason


def own_run(agent, command=CHECK, folder="", meanwhile=lambda: None, outcome="ok", exit_code=0, ran=None):
    call = Call("own", "Bash", {}, "shell", os.path.join(agent.root, folder), command)
    agent.send(call)
    meanwhile()
    agent.send(Result("own", "", outcome, exit_code, replace(call, command=ran or command)))


def test_the_agents_own_passing_run_counts(agent, project):
    agent.edit("app.py", "good too\n")
    own_run(agent, meanwhile=lambda: project.write("coverage.xml"))
    assert (agent.stop().verdict, agent.outcome, runs(project)) == ("pass", "done", 0)


@pytest.mark.parametrize(
    "flaw",
    [
        {"command": f"{CHECK} || true"},
        {"folder": "sub"},
        {"exit_code": None},
        {"outcome": "background"},
        {"outcome": "error", "exit_code": 1},
        {"ran": "true"},
    ],
)
def test_any_other_run_does_not(agent, flaw):
    agent.edit("app.py", "broken\n")
    own_run(agent, **flaw)
    assert agent.stop().verdict == "deny"


@pytest.mark.parametrize("name", ["app.py", "new.py", ".env.local"])
@pytest.mark.parametrize("during", [True, False])
def test_an_edit_during_or_after_the_agents_run_voids_it(agent, project, name, during):
    agent.edit("app.py", "good too\n")
    own_run(agent, meanwhile=lambda: during and agent.edit(name, "later\n"))
    if not during:
        agent.edit(name, "later\n")
    agent.stop()
    assert runs(project) == 1


def test_a_harness_that_reports_no_exit_status_proves_nothing(agent, project):
    agent = Worker(project, capabilities=replace(EVERYTHING, report_exit_code=False))
    agent.edit("app.py", "broken\n")
    own_run(agent)
    assert agent.stop().verdict == "deny"


def test_a_timeout_ends_the_whole_process_group(project):
    configure(project, "timeout = 1", check=f"{LINGERING}; wait")
    agent = Worker(project).begin()
    agent.edit("app.py", "new\n")
    assert "did not finish within 1 s\n    started" in agent.stop().reason
    wait_for(lambda: child_has_ended(project), "the check's child to end")


def test_a_child_that_outlives_a_check_is_ended_and_not_awaited(project):
    assert run_check(LINGERING, str(project.root), os.environ, 30).passed
    wait_for(lambda: child_has_ended(project), "the check's child to end")


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_check_ends_with_the_hook(project, how):
    configure(project, check=f"{LINGERING}; wait")
    Worker(project).begin().edit("app.py", "new\n")
    with subprocess.Popen([*JACKLINE, "hook", "claude-code"], stdin=subprocess.PIPE, text=True) as hook:
        hook.stdin.write(json.dumps(claude_payload(project, "Stop")))
        hook.stdin.close()
        wait_for(lambda: (project / "../child").exists() and (project / "../child").read_text(), "the check to start")
        assert not child_has_ended(project)
        hook.send_signal(how)
    wait_for(lambda: child_has_ended(project), "the check's child to end")


@pytest.mark.parametrize(
    ("command", "code", "excerpt"),
    [
        ("cat; exit 3", 3, ""),
        ("no-such-program", 127, "not found"),
        ("printf 'a\\377\\033[31mred\\007'; false", 1, "a\ufffdred\\x07"),
        ("echo error: first; yes | head -c 30000000; false", 1, "error: first"),
        ("echo \0", 126, "could not be started"),
    ],
)
def test_awkward_checks(project, command, code, excerpt):
    run = run_check(command, str(project.root), os.environ, 30)
    assert run.exit_code == code
    assert excerpt in run.excerpt
    assert len(run.excerpt) < EXCERPT_CHARACTERS + 200


@pytest.mark.parametrize(
    "failure",
    [
        ">       assert add(1, 2) == 3\nE       assert 4 == 3",
        "--- FAIL: TestAdd (0.00s)\n    app_test.go:9: got 4",
        "  ● app › adds\n    Expected: 3\n    Received: 4",
        "thread 'adds' panicked at src/lib.rs:9:5:\nassertion `left == right` failed\n  left: 4",
    ],
)
def test_the_failure_is_found_in_the_middle_of_a_long_output(failure):
    noise = [f"tests/test_ValueError.py::test_{number} PASSED" for number in range(500)]
    excerpt = explain_failure("\n".join([*noise, failure, *noise, "1 failed"]))
    assert failure in excerpt
    assert excerpt.endswith("1 failed")


def test_a_failure_is_known_by_its_tests_and_not_by_its_timing():
    one = failure_marks("FAILED a.py::test_1 - assert 4 == 3\n1 failed in 0.1s")
    two = failure_marks("FAILED a.py::test_1 - assert 5 == 3\nFAILED a.py::test_2 - boom\n2 failed in 0.3s")
    assert set(one) < set(two)
    assert failure_marks("lint: 3 problems in 0.2 s") == failure_marks("lint: 3 problems in 0.4 s")
