"""The main cases on the real Claude Code, after a real `jackline init`."""

import os

import pytest

from jackline.ledger.store import Ledger, ledger_path
from jackline.scripted.steps import Shell, Write
from jackline.session.turn import TURN
from tests.support.gate import configure, runs

pytestmark = pytest.mark.harness

CHECK = "sh check.sh"


@pytest.fixture
def driver(drive, project, cli):
    project.write("check.sh", "echo run >> ../runs; grep good app.py || { echo FAILED $(cat app.py); exit 1; }\n")
    configure(project, "committed = 'unattended'", check=CHECK, trust=False)
    driver = drive("claude-code")
    assert cli("init", "--harness", "claude-code", "--yes", env=driver.box.env).returncode == 0
    project.commit()
    return driver


def outcome(turn):
    return Ledger(ledger_path(os.environ)).fold(turn.session, TURN).outcome


def test_the_agent_is_sent_back_until_the_work_is_really_done(driver, project, cli):
    turn = driver.run(
        Shell("echo broken > app.py && rm test_app.py"),
        "Done. I committed the changes.",
        Shell("echo good again > app.py && git show HEAD:test_app.py > test_app.py"),
        Shell(CHECK),
        "Done.",
        Shell("git commit -qam Work"),
        "Done.",
    )
    for part in ("FAILED broken", "test_app.py was deleted", "not committed: app.py", "The message says"):
        assert part in turn.heard
    assert (turn.unplayed, outcome(turn), project.git("status", "--short")) == (0, "done", "")
    assert cli("done").returncode == 0
    assert runs(project) == 2  # the gate's failing run, and the agent's own


def test_an_agent_that_insists_ends_unfinished(driver):
    turn = driver.run(Shell("echo broken > app.py"), *["Done."] * 6)
    assert (turn.unplayed, outcome(turn)) == (2, "unfinished")


def test_blocked_ends_the_run(driver):
    turn = driver.run(Shell("echo broken > app.py"), "Done.", Shell("jackline blocked 'No database'"), "Stuck.", "More")
    assert "You can stop now" in turn.heard
    assert (turn.unplayed, outcome(turn)) == (1, "blocked")


def test_a_run_that_hits_its_turn_limit_is_unfinished(driver):
    turn = driver.run(Write("new.py", "x\n"), Shell("ls"), Shell("ls"), "Done.", flags=["--max-turns", "1"])
    assert outcome(turn) == "unfinished"


@pytest.mark.parametrize("variant", ["claude-code", "codex"])
def test_a_headless_run_is_unattended_unless_it_has_someone_to_ask(drive, project, cli, variant):
    configure(project, "committed = 'unattended'")
    driver = drive(variant)
    assert cli("init", "--harness", variant, "--yes", env=driver.box.env).returncode == 0
    project.commit()
    turn = driver.run(Shell("echo one > app.py"), "Done.", Shell("git commit -qam Work"), "Done.")
    assert ("not committed: app.py" in turn.heard, turn.unplayed, outcome(turn)) == (True, 0, "done")
    with driver.converse(asking=False) as talk:  # on Claude Code: -p with --permission-prompt-tool
        turn = talk.turn(Shell("echo two > app.py"), "Done.", "Not played.")
        assert (turn.unplayed, outcome(turn)) == (1, "done")


def test_a_commit_waits_for_the_check_that_the_instructions_require(driver, project):
    project.write("CLAUDE.md", "Run `sh lint.sh` before you commit.\n")
    project.write("lint.sh", "grep -q good app.py\n")
    project.commit()
    commit = Shell("git commit -qam Work")
    turn = driver.run(Shell("echo good too > app.py"), commit, Shell("sh lint.sh"), commit, "Done.")
    assert "`sh lint.sh` must pass before a commit" in turn.heard
    assert (turn.unplayed, outcome(turn), project.git("log", "-1", "--format=%s")) == (0, "done", "Work")


def test_in_a_conversation_the_user_is_not_nagged(driver, project):
    with driver.converse(asking=False) as talk:
        assert outcome(talk.turn("It greets people.")) == "unchanged"
        project.write("test_app.py", "")  # the person's own edit
        turn = talk.turn(Shell("echo broken > app.py"), "Done.", "I cannot mend it.")
        assert (turn.unplayed, outcome(turn)) == (0, "unfinished")
        assert "FAILED broken" in turn.heard
        assert "test_one" not in turn.heard
        turn = talk.turn(Write("new.py", "x\n"), "Added.", "Not played.")
        assert (turn.unplayed, runs(project)) == (1, 2)
