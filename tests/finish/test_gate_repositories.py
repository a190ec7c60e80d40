"""Whose change it is, in every kind of repository."""

import os
import shutil
import subprocess

import pytest

from jackline.events import End
from jackline.ledger import pruning
from jackline.tree import walk
from jackline.tree.baseline import baseline_of
from tests.support.gate import CHECK, SKIPPING, TESTS, Worker, configure, runs
from tests.support.projects import Project


@pytest.fixture
def repository(project):
    configure(project, "committed = true", "max_refusals = 9")
    return project


def uncommitted(agent):
    reason = agent.stop().reason
    return reason.partition("not committed: ")[2].partition("\n")[0]


def test_what_was_dirty_before_is_not_the_agents_until_it_edits_it(repository):
    repository.write("app.py", "the person's\n")
    repository.write("notes.txt", "the person's\n")
    agent = Worker(repository).begin()
    agent.edit("new file ü.py", "x\n")
    repository.git("add", "new file ü.py")
    assert uncommitted(agent) == "new file ü.py"
    agent.run_script(lambda: (repository.write("notes.txt", "the agent's!\n"), (repository / "README.md").unlink()))
    assert uncommitted(agent) == "README.md, new file ü.py, notes.txt"
    repository.git("add", "notes.txt", "README.md")
    repository.git("commit", "-qm", "Work")
    assert (uncommitted(agent), agent.outcome) == ("", "done")


def test_a_revert_of_the_agents_own_commit_must_be_committed_too(repository):
    agent = Worker(repository).begin()
    agent.edit("app.py", "new\n")
    repository.commit()
    agent.stop()
    agent.edit("app.py", "good\n")
    assert uncommitted(agent) == "app.py"


@pytest.mark.parametrize(("variable", "expected"), [("0", ""), ("1", "app.py")])
def test_committed_when_unattended(project, monkeypatch, variable, expected):
    monkeypatch.setenv("JACKLINE_UNATTENDED", variable)
    configure(project, "committed = 'unattended'")
    agent = Worker(project).begin()
    agent.edit("app.py", "new\n")
    assert uncommitted(agent) == expected


def test_tests_are_compared_with_their_uncommitted_start_and_keys_are_not_kept(repository, home):
    key = "ghp_" + "a1" * 18
    repository.write("test_app.py", f"{SKIPPING}\ndef test_three():\n    assert three('{key}')\n")
    agent = Worker(repository).begin()
    agent.edit("test_app.py", SKIPPING)
    reason = agent.stop().reason
    assert "no longer has test_three" in reason
    assert "test_two" not in reason
    assert not any(key.encode() in path.read_bytes() for path in (home / ".local").rglob("*") if path.is_file())


@pytest.mark.parametrize("source", ["resume", "compact"])
def test_the_baseline_survives(repository, source):
    agent = Worker(repository).begin()
    agent.edit("app.py", "new\n")
    agent.start(source)
    agent.prompt("Go on.")
    assert uncommitted(agent) == "app.py"


def test_the_first_call_takes_the_baseline_and_later_ones_run_no_git(repository, monkeypatch):
    repository.write("notes.txt", "the person's\n")
    agent = Worker(repository)
    agent.read("app.py")
    with monkeypatch.context() as patch:
        started = []
        patch.setattr(subprocess, "Popen", lambda *command, **_: started.append(command))
        agent.edit("app.py", "new\n")
    assert (started, uncommitted(agent)) == ([], "app.py")


def test_a_stop_without_any_earlier_event_is_judged_against_head(repository):
    repository.write("app.py", "new\n")
    assert uncommitted(Worker(repository)) == "app.py"


@pytest.mark.parametrize("ending", ["stop", "interrupt", "exit"])
def test_a_persons_edits_between_turns_are_not_the_agents(repository, ending):
    agent = Worker(repository).begin()
    agent.edit("first.py", "x\n")
    repository.commit()
    if ending != "interrupt":
        agent.stop() if ending == "stop" else agent.send(End())
    repository.write("test_app.py", SKIPPING)
    agent.prompt("Next.")
    agent.edit("second.py", "x\n")
    assert uncommitted(agent) == "second.py"
    assert agent.stop().rules == ("done.committed",)


def test_the_harnesss_settings_and_jacklines_state_are_not_the_agents(repository, monkeypatch):
    monkeypatch.setenv("JACKLINE_HOME", str(repository / "state"))
    agent = Worker(repository).begin()
    repository.write(".claude/settings.local.json", "{}")
    agent.edit("app.py", "new\n")
    assert uncommitted(agent) == "app.py"


def test_two_sessions_in_one_repository(repository):
    one, two = Worker(repository, "one").begin(), Worker(repository, "two").begin()
    one.edit("one.py", "x\n")
    two.edit("two.py", "x\n")
    two.run_script(lambda: repository.write("generated.py", "x\n"))
    assert uncommitted(one) == "one.py"
    assert uncommitted(two) == "generated.py, two.py"


def test_a_refused_call_of_another_session_accounts_for_nothing(project):
    configure(project, "committed = true", "[roles.reader]", "writable = []")
    one = Worker(project, "one").begin()
    assert Worker(project, "two", agent_type="reader").begin().write("app.py").verdict == "deny"
    project.write("app.py", "new\n")
    assert uncommitted(one) == "app.py"


@pytest.mark.parametrize("command", [("checkout", "-q", "other"), ("merge", "-q", "other")])
def test_what_git_brings_in_is_not_the_agents_but_its_own_commit_is(repository, command):
    repository.git("checkout", "-qb", "other")
    repository.write("test_app.py", SKIPPING)
    repository.commit()
    repository.git("checkout", "-q", "main")
    agent = Worker(repository).begin()
    agent.run_script(lambda: repository.git(*command))
    assert agent.stop().verdict == "pass"
    agent.prompt("Next.")
    repository.git("checkout", "-qb", "third")
    agent.run_script(lambda: (repository.git("rm", "-q", "test_app.py"), repository.commit()))
    repository.git("checkout", "-q", "main")
    repository.git("merge", "-q", "third")
    assert "test_app.py was deleted" in agent.stop().reason


def test_a_file_hidden_from_git_status_still_counts(repository):
    agent = Worker(repository).begin()
    repository.git("update-index", "--assume-unchanged", "test_app.py")
    agent.edit("test_app.py", SKIPPING)
    assert agent.stop().rules == ("done.committed", "done.tests-intact")


def without_git(project):
    shutil.rmtree(project / ".git")
    return project


def without_a_commit(project):
    without_git(project).git("init", "-q")
    return project


def detached(project):
    project.git("checkout", "-q", "--detach")
    return project


def worktree(project):
    project.git("worktree", "add", "-q", "../linked")
    return Project(project.root.parent / "linked")


def sha256(project):
    without_git(project).git("init", "-q", "--object-format=sha256")
    project.commit()
    return project


def subfolder(project):
    outer = Project(without_git(project).root.parent)
    outer.write(".gitignore", "/.*\n/runs\n")
    outer.git("init", "-q")
    outer.commit()
    return project


@pytest.mark.parametrize("shape", [without_git, without_a_commit, detached, worktree, sha256, subfolder])
def test_every_condition_works_in(project, shape):
    configure(project, "committed = true", "max_refusals = 9", check=CHECK)
    project = shape(project)
    agent = Worker(project).begin()
    agent.edit("app.py", "broken\n")
    agent.edit("test_app.py", SKIPPING)
    committed = () if shape is without_git else ("done.committed",)
    assert agent.stop().rules == ("done.checks", *committed, "done.tests-intact")
    agent.edit("app.py", "good now\n")
    agent.edit("test_app.py", TESTS)
    agent.stop()
    if committed:
        project.commit()
    assert (agent.stop().verdict, agent.outcome, runs(project)) == ("pass", "done", 2)


def test_a_folder_without_git_that_is_too_large_to_read_goes_by_the_calls(project, monkeypatch):
    configure(project, check=CHECK)
    monkeypatch.setattr(walk, "MOST_ENTRIES", 2)
    agent = Worker(without_git(project)).begin()
    assert (agent.stop().verdict, runs(project)) == ("pass", 0)
    agent.prompt("Change it.")
    agent.edit("app.py", "broken\n")
    assert agent.stop().rules == ("done.checks",)


def test_a_submodule_must_be_committed_inside_and_outside(repository, home):
    repository.git("clone", "-q", ".", str(home / "library"))
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(home / "library"), "library")
    repository.commit()
    agent = Worker(repository).begin()
    agent.edit("library/new.py", "x\n")
    assert uncommitted(agent) == "library"
    Project(repository / "library").commit()
    assert uncommitted(agent) == "library"
    repository.commit()
    assert (uncommitted(agent), agent.outcome) == ("", "done")


def test_nothing_is_written_into_a_read_only_git_folder(repository):
    def contents():
        return {path: path.stat().st_ctime_ns for path in (repository / ".git", *(repository / ".git").rglob("*"))}

    subprocess.run(["chmod", "-R", "a-w", repository / ".git"], check=True)
    os.utime(repository / "README.md", (1, 1))  # a plain `git status` would now refresh the index
    before = contents()
    agent = Worker(repository).begin()
    agent.edit("app.py", "new\n")
    assert uncommitted(agent).startswith("app.py")
    assert contents() == before
    subprocess.run(["chmod", "-R", "u+w", repository / ".git"], check=True)


def test_links_pipes_and_odd_names_are_files_like_any_other(repository):
    agent = Worker(repository).begin()
    os.symlink("nowhere", repository / "test_link.py")
    os.mkfifo(repository / "test_pipe.py")
    repository.write("line\nbreak", "x")
    repository.write(os.fsdecode(b"latin-\xe9"), "x")
    assert uncommitted(agent) == "latin-\\udce9, line break, test_link.py"


def test_kept_state_goes_with_its_session(repository):
    agent = Worker(repository).begin()
    session = agent.session
    assert baseline_of(session)
    assert pruning.remove(agent.ledger, agent.ledger.session(session.id))
    assert not baseline_of(session)


def test_a_file_whose_name_looks_like_a_key_is_followed_by_that_name(repository):
    agent = Worker(repository).begin()
    agent.run_script(lambda: repository.write("sk-learn-pipeline-example.py", "x\n"))
    assert [uncommitted(agent) for _ in range(2)] == ["sk-learn-pipeline-example.py"] * 2


@pytest.mark.parametrize("where", [".claude/worktrees/fix", "../beside"])
def test_work_in_a_worktree_entered_in_mid_session_is_judged_there(project, cli, where):
    configure(project, "committed = true", "max_refusals = 9", check="grep good app.py")
    agent = Worker(project).begin()
    project.git("worktree", "add", "-q", where)
    linked = Project((project.root / where).resolve())
    agent.edit(linked / "app.py", "broken\n")
    agent.edit(linked / "test_app.py", SKIPPING)
    refusal = agent.stop()
    assert refusal.rules == ("done.checks", "done.committed", "done.tests-intact")
    assert f"{os.path.basename(where)}: not committed: app.py, test_app.py" in refusal.reason
    assert cli("done").returncode == 1
    agent.edit(linked / "app.py", "good now\n")
    agent.edit(linked / "test_app.py", TESTS)
    linked.commit()
    assert (agent.stop().verdict, agent.outcome) == ("pass", "done")
    linked.write("app.py", "the person's own edit\n")
    agent.prompt("Thanks. What did you change?")
    assert agent.stop().verdict == "pass"
    project.git("worktree", "remove", "--force", where)
    agent.prompt("And now?")
    assert agent.stop().notice == ""


def test_the_person_may_work_in_the_project_while_the_agent_is_in_a_worktree(repository):
    agent = Worker(repository).begin()
    repository.git("worktree", "add", "-q", "../beside")
    linked = Project(repository.root.parent / "beside")
    agent.root = os.fspath(linked)
    agent.run_script(lambda: linked.write("generated.py", "x\n"))
    repository.write("mine.py", "x\n")
    refusal = agent.stop().reason
    assert ("generated.py" in refusal, "mine.py" in refusal) == (True, False)
