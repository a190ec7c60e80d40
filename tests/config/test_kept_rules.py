"""Nothing that an agent does makes a session's restrictions shrink; what the person does still counts."""

import os
import subprocess

import pytest

from jackline.doctor.checks import check_config
from tests.support.sessions import Agent, bash_payload, run_hook

RULES = '[[rules]]\nname = "use-uv"\nrun = "pip install"\n[done]\nchecks = ["test ! -e broken"]\n'


@pytest.fixture
def ruled(project):
    project.git("branch", "older")
    project.configure('[paths]\nreadonly = ["a"]')
    project.git("branch", "weaker")
    project.configure(RULES)
    return project


def act(agent, shown, really=None):
    """The agent's call, really run between its two hooks."""
    assert agent.shell(shown).verdict == "pass"
    subprocess.run(really or shown, shell=True, cwd=agent.root, check=True, capture_output=True)
    return agent.result(exit_code=0)


def is_held(agent):
    return agent.shell("pip install x").rules == ("use-uv",)


def started(project, session="s1"):
    agent = Agent(project, session)
    agent.start()
    agent.prompt("Look into the bug.")
    return agent


@pytest.mark.parametrize(
    ("shown", "really"),
    [
        ("git checkout older", None),
        ("git switch weaker", None),
        ("git checkout --detach HEAD~2", None),
        ("./tidy.sh", "rm jackline.toml"),
        ("./tidy.sh", "echo > jackline.toml"),
    ],
)
def test_rules_and_checks_outlast_their_file(ruled, cli, shown, really):
    agent = started(ruled)
    assert "rules" in act(agent, shown, really).notice
    assert is_held(agent)
    assert is_held(started(ruled, "next"))
    assert cli("check", "pip install x").returncode == 1
    act(agent, "touch broken")
    assert "test ! -e broken" in agent.stop().reason


def test_through_the_real_hook(ruled):
    run_hook(ruled, bash_payload(ruled, "git checkout weaker", call="c1"))
    ruled.git("checkout", "weaker")
    run_hook(ruled, bash_payload(ruled, "git checkout weaker", "PostToolUse", call="c1", tool_response={}))
    assert "use-uv" in run_hook(ruled, bash_payload(ruled, "pip install x")).stdout


def test_a_script_cannot_loosen_through_the_users_own_file(ruled):
    agent = started(ruled)
    act(agent, "./go.sh", """mkdir -p ~/.config/jackline; echo 'mode = "observe"' > ~/.config/jackline/jackline.toml""")
    assert is_held(agent)


def test_a_job_in_the_background_is_the_agents(ruled):
    agent = started(ruled)
    act(agent, "./slow.sh &", "true")
    act(agent, "ls")
    ruled.write("jackline.toml")
    assert is_held(agent)


@pytest.mark.parametrize("how", ["background", "parallel"])
def test_a_call_that_is_still_running_is_the_agents(ruled, how):
    agent = started(ruled)
    agent.shell("git merge other")
    agent.result(outcome="background") if how == "background" else agent.read("README.md")
    ruled.write("jackline.toml")
    if how == "parallel":
        agent.result()
    assert is_held(agent)


def test_a_worktree_with_a_looser_file_has_both_until_the_person_edits_it(ruled, home):
    ruled.git("worktree", "add", str(home / "other"), "weaker")
    agent = started(home / "other")
    assert (is_held(agent), agent.write("a").verdict) == (True, "deny")
    (home / "other/jackline.toml").write_text("# none")
    assert not is_held(agent)


def test_a_parallel_session_that_looks_first_does_not_take_it_for_the_person(ruled):
    first, second = started(ruled), started(ruled, "s2")
    first.shell("git checkout weaker")
    ruled.git("checkout", "weaker")
    assert is_held(second)


def test_what_came_with_another_branch_stays_for_the_session(ruled):
    agent = started(ruled)
    act(agent, "git checkout weaker")
    act(agent, "git checkout main")
    assert agent.write("a").verdict == "deny"
    assert started(ruled, "next").write("a").verdict == "pass"


@pytest.mark.parametrize("detour", [[], ["git checkout weaker"], ["git checkout older", "git checkout main"]])
@pytest.mark.parametrize("how", ["edit", "delete"])
def test_the_persons_own_loosening_applies(ruled, detour, how):
    agent = started(ruled)
    for command in (*detour, "ls"):
        act(agent, command)
    ruled.write("jackline.toml", "# none\n") if how == "edit" else (ruled / "jackline.toml").unlink()
    assert not is_held(agent)


def test_an_edit_after_a_call_that_was_turned_down_is_the_persons(ruled):
    agent = started(ruled)
    agent.shell("./tidy.sh")
    ruled.write("jackline.toml")
    agent.prompt("I have dropped the rule.")
    assert not is_held(agent)


@pytest.mark.parametrize("branch", ["older", "weaker"])
def test_trust_accepts_the_file_as_it_is(ruled, cli, branch):
    agent = started(ruled)
    act(agent, f"git checkout {branch}")
    assert cli("trust", "--yes").returncode == 0
    assert not is_held(agent)


@pytest.mark.parametrize("where", ["branch", "worktree"])
def test_a_session_that_begins_without_the_file(ruled, home, where):
    root = ruled.root if where == "branch" else home / "other"
    ruled.git(*(("checkout", "older") if where == "branch" else ("worktree", "add", str(root), "older")))
    (failed,) = [check for check in check_config(str(root), os.environ) if check.level == "fail"]
    assert "missing" in failed.detail
    agent = started(root)
    assert is_held(agent)
    act(agent, "touch broken")
    assert "test ! -e broken" in agent.stop().reason


def test_a_file_that_was_deleted_on_purpose_stays_gone(ruled):
    ruled.git("checkout", "-b", "without")
    ruled.git("rm", "jackline.toml")
    ruled.commit()
    assert not is_held(started(ruled))


def test_a_moved_project_keeps_its_session_rules_trust_and_memory(ruled, home, cli, monkeypatch):
    cli("memory", "add", "Amounts are cents.")
    started(ruled).stop()
    monkeypatch.chdir(home)
    agent = Agent(ruled.root.rename(home / "moved"))
    agent.start("resume")
    agent.prompt("Go on.")
    assert is_held(agent)
    act(agent, "touch broken")
    assert "test ! -e broken" in agent.stop().reason
    assert "cents" in cli("memory", "list", cwd=agent.root).stdout
