import contextlib
import os
import re

import pytest

from jackline.policy.backstop import unresolved_changes
from tests.support.sessions import Agent

ORIGINAL = "create table a;\n"


@pytest.fixture
def agent(project):
    project.write("migrations/1.sql", ORIGINAL)
    project.write("deep/down/uv.lock", "locked\n")
    project.write(".gitignore", "*.log\n")
    project.commit()
    project.configure('[paths]\nreadonly = ["migrations/**", "*.lock"]')
    started = Agent(project)
    started.start()
    started.prompt("Mend the importer.")
    return started


@contextlib.contextmanager
def during(agent, command="python fix.py"):
    """The block stands for what the command does; the list then holds the reply to its result."""
    replies = []
    assert agent.shell(command).verdict == "pass"
    yield replies
    replies.append(agent.result())


def rewrite_keeping_the_time(project):
    before = (project / "migrations/1.sql").stat()
    project.write("migrations/1.sql", ORIGINAL.upper())
    os.utime(project / "migrations/1.sql", ns=(before.st_atime_ns, before.st_mtime_ns))


def rewrite_and_commit(project):
    project.write("migrations/1.sql", "drop")
    project.commit()


@pytest.mark.parametrize(
    ("path", "act"),
    [
        ("migrations/1.sql", rewrite_keeping_the_time),
        ("migrations/1.sql", rewrite_and_commit),
        ("migrations/1.sql", lambda project: (project / "migrations/1.sql").unlink()),
        ("migrations/2.sql", lambda project: project.write("migrations/2.sql")),
        ("deep/down/uv.lock", lambda project: project.write("deep/down/uv.lock", "other")),
        ("jackline.toml", lambda project: project.write("jackline.toml")),
    ],
)
def test_a_scripts_change_is_told_to_both_and_holds_the_gate(project, agent, path, act):
    with during(agent) as replies:
        act(project)
    assert path in replies[0].context
    assert path in replies[0].notice
    stop = agent.stop()
    assert (stop.verdict, path in stop.reason) == ("deny", True)


def test_nothing_is_reverted_and_restoring_frees_the_gate(project, agent):
    with during(agent):
        project.write("migrations/1.sql", "one")
    with during(agent):
        project.write("migrations/1.sql", "two")
    assert (project / "migrations/1.sql").read_text() == "two"
    with during(agent) as replies:
        project.write("migrations/1.sql", ORIGINAL)
    assert not replies[0].notice
    project.write("migrations/1.sql", "the person's own edit")
    assert unresolved_changes(agent.session) == []


def test_the_agent_may_restore_the_file_with_git_and_do_nothing_else_to_it(project, agent):
    assert agent.shell("git restore migrations/1.sql").verdict == "deny"
    with during(agent):
        project.write("migrations/1.sql", "drop")
    for command in (
        "echo x > migrations/1.sql",
        "git restore migrations/1.sql; rm migrations/1.sql",
        "git checkout HEAD~3 -- migrations/1.sql",
    ):
        assert agent.shell(command).verdict == "deny"
    with during(agent, "git restore migrations/1.sql"):
        project.git("restore", "migrations/1.sql")
    assert agent.stop().verdict == "pass"


def test_git_is_no_way_to_restore_a_file_that_held_the_persons_edits(project, agent):
    project.write("migrations/1.sql", "the person's own edit")
    with during(agent):
        project.write("migrations/1.sql", "the person's own edit, and the script's")
    assert agent.shell("git restore migrations/1.sql").verdict == "deny"


@pytest.mark.parametrize("name", ["*", "[12].sql"])
def test_a_file_named_like_a_pattern_opens_no_other_file(project, agent, name):
    with during(agent):
        project.write(f"migrations/{name}")
    assert [agent.shell(f"{way} migrations/{name}").verdict for way in ("rm", "git restore")] == ["deny"] * 2


def test_a_person_can_accept_the_change(project, agent, cli):
    with during(agent) as replies:
        project.write("migrations/1.sql", "drop")
    assert cli("approve", re.search(r"approve (\d+)", replies[0].notice)[1]).returncode == 0
    assert agent.stop().verdict == "pass"


def test_an_approved_write_is_no_surprise(project, agent, cli):
    cli("approve", re.search(r"approve (\d+)", agent.shell("echo x > migrations/1.sql").reason)[1])
    with during(agent, "echo x > migrations/1.sql"):
        project.write("migrations/1.sql", "x\n")
    assert agent.records("protected-change") == []


def test_edits_between_calls_touches_and_generated_files_are_not_blamed(project, agent):
    agent.shell("python never_answered.py")
    project.write("migrations/1.sql", "the person's own edit")
    with during(agent):
        (project / "migrations/1.sql").touch()
        project.write("migrations/__pycache__/1.pyc")
        project.write("migrations/run.log")
    assert agent.records("protected-change") == []


@pytest.mark.parametrize("command", ["git switch other", "./switch.sh", "git switch other && make"])
def test_a_branch_switch_is_not_blamed(project, agent, command):
    project.git("switch", "-qc", "other")
    project.write("migrations/1.sql", "newer")
    project.write("migrations/2.sql")
    project.commit()
    project.git("switch", "-q", "main")
    with during(agent, command):
        project.git("switch", "-q", "other")
    assert agent.records("protected-change") == []


def test_a_branch_switch_hides_no_other_change(project, agent):
    with during(agent, "git switch -c other && python fix.py"):
        project.git("switch", "-qc", "other")
        project.write("migrations/1.sql", "drop")
    assert len(unresolved_changes(agent.session)) == 1
