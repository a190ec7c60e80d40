"""A call that keeps failing alike is refused, and waiting is not."""

import pytest

from jackline.policy.stuck import TRIES
from tests.support.gate import Worker

INSTALL, TIMEOUT = "npm install -D left-pad", "npm error network timeout"


def verdicts(agent, command=INSTALL, output=TIMEOUT, times=TRIES + 2, exit_code=1):
    return [agent.play(command, output.format(number), exit_code).verdict for number in range(times)]


@pytest.fixture
def agent(project):
    return Worker(project).begin()


def test_it_is_refused_after_the_reminder_and_stays_so(agent):
    assert verdicts(agent, output=TIMEOUT + " after {}.5s") == ["pass"] * TRIES + ["deny"] * 2
    assert agent.records("remedy")
    agent.play("cat package.json", "{}")
    refusal = agent.shell(INSTALL)
    assert refusal.rules == ("stuck",)
    assert TIMEOUT in refusal.reason
    assert agent.shell("npm install -D other").verdict == "pass"


@pytest.mark.parametrize(
    "change",
    [
        lambda agent: agent.prompt("The network is back."),
        lambda agent: agent.edit(".npmrc", "fetch-timeout=1\n"),
        lambda agent: agent.play("npm cache verify"),
        lambda agent: agent.play("sleep 30"),
    ],
)
def test_a_change_or_the_person_frees_it(agent, change):
    verdicts(agent)
    change(agent)
    assert agent.shell(INSTALL).verdict == "pass"


def test_two_calls_that_take_turns_do_not_free_each_other(agent):
    for _ in range(TRIES):
        agent.play(INSTALL, TIMEOUT, 1)
        agent.play("make runner", "make: *** No rule to make target", 2)
    assert agent.shell(INSTALL).verdict == "deny"


def test_a_pipe_does_not_hide_the_failure(agent):
    assert verdicts(agent, "pytest | tail -3", "1 failed in 0.{}s", exit_code=0)[-1] == "deny"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("curl -sf localhost:8080/health", ""),
        ("gh pr checks 12", "build\tfail"),
        ("sleep 2 && ./probe", "down"),
        ("pg_isready", "no response"),
        ("psql -c 'select 1'", "psql: error: Connection refused"),
        ("pytest", "FAILED test_{}.py::test_a"),
    ],
)
def test_polling_and_failing_differently_are_no_loops(agent, command, output):
    assert set(verdicts(agent, command, output, times=12)) == {"pass"}


def test_it_can_be_switched_off(project):
    project.configure("[builtin]\noff = ['stuck']\n")
    assert set(verdicts(Worker(project).begin())) == {"pass"}
