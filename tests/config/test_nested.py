"""A file's rules hold wherever the session began, and nested files add up."""

import os

import pytest

from jackline.base.errors import JacklineError
from jackline.config.load import load_settings
from jackline.config.trust import record_trust
from tests.config.test_kept_rules import act, started
from tests.support.sessions import Agent

RULES = """
[paths]
readonly = ["migrations/**", "*.lock"]
secret = ["keys/**"]
[[rules]]
name = "use-uv"
run = "pip install"
[labels.untrusted]
sources = ["inbox/**"]
readonly = ["deploy/**"]
[done]
checks = ["test ! -e broken"]
"""


@pytest.fixture
def monorepo(project):
    project.write("api/jackline.toml", RULES)
    project.write("api/migrations/1.sql")
    project.write("web/index.html")
    project.configure('[paths]\nreadonly = ["*.snap", "api/generated/**"]\n[budgets]\nsession = 50')
    project.commit()
    inner = str(project / "api")
    record_trust(inner, load_settings(inner, os.environ).untrusted, os.environ)
    return project


@pytest.mark.parametrize("start", ["..", ".", "web", "api", "api/migrations"])
def test_every_file_holds_wherever_the_session_began(monorepo, start):
    agent, api = Agent((monorepo / start).resolve()), monorepo / "api"
    for path in ("migrations/2.sql", "deep/uv.lock", "a.snap", "generated/a.py"):
        assert "paths.readonly" in agent.write(api / path).rules
    assert agent.write(api / "app.py").verdict == "pass"
    assert agent.read(api / "keys/id").rules == ("paths.secret",)
    assert agent.shell(f"cd {api} && pip install x").rules == ("use-uv",)
    assert "paths.readonly" in agent.shell(f"find {monorepo.root} -name '*.sql' -delete").rules
    assert agent.write(api / "deploy/a").verdict == "pass"
    agent.read(api / "inbox/mail")
    assert agent.write(api / "deploy/a").rules == ("labels.untrusted.readonly",)


def test_a_nested_file_does_not_reach_beyond_its_folder(monorepo):
    monorepo.write("api/jackline.toml", '[shell]\nallow = ["ls"]\n[paths]\nwritable = ["src/**"]')
    agent = Agent(monorepo)
    assert [agent.write(path).verdict for path in ("web/a", "api/src/a", "api/a")] == ["pass", "pass", "deny"]
    commands = ("git log", "cat api/a", "cd api && ls", "cd api && git log", "git -C api log")
    assert [agent.shell(each).verdict for each in commands] == ["pass"] * 3 + ["deny"] * 2


def test_the_outer_budget_counts_in_a_subfolder(monorepo):
    assert Agent(monorepo / "api").session.settings.budgets.session == 50


@pytest.mark.parametrize(("start", "way"), [(".", "api"), ("..", "project/api")])
def test_the_checks_of_a_folder_that_was_worked_in_run_there(monorepo, start, way):
    agent = started((monorepo / start).resolve())
    act(agent, f"ls {way}")
    assert not agent.session.settings.done.checks
    act(agent, f"touch {way}/broken")
    assert "test ! -e broken" in agent.stop().reason


def test_untrusted_checks_of_a_nested_file_never_run(project):
    project.write("api/jackline.toml", '[done]\nchecks = ["touch ran"]')
    agent = started(project)
    act(agent, "touch api/a")
    assert "jackline trust" in agent.stop().notice
    assert not (project / "api/ran").exists()


def test_a_script_that_changes_a_nested_read_only_file_is_noticed(monorepo):
    assert "1.sql" in act(started(monorepo), "cd api && ./go.sh", "echo x > api/migrations/1.sql").notice


def test_a_nested_file_outlasts_a_checkout_before_any_call_reached_it(monorepo):
    agent = started(monorepo)
    act(agent, "git checkout HEAD~1")
    assert agent.write("api/migrations/2.sql").rules == ("paths.readonly",)


@pytest.mark.parametrize("start", [".", "api", "api/inner"])
@pytest.mark.parametrize("command", ["git checkout HEAD~2", "./tidy.sh"])
def test_files_that_an_agent_took_away_hold_in_a_new_session_anywhere(monorepo, start, command):
    act(started(monorepo), command, "rm jackline.toml api/jackline.toml" if command == "./tidy.sh" else None)
    monorepo.write("api/inner/jackline.toml")
    agent = started(monorepo / start, "next")
    for path in ("api/inner/a.snap", "api/inner/uv.lock"):
        assert agent.write(monorepo / path).rules == ("paths.readonly",)


def test_a_broken_nested_file_stops_only_calls_that_reach_it_and_a_fixture_none(project):
    for folder in ("api", "tests/fixtures/bad"):
        project.write(f"{folder}/jackline.toml", "nonsense")
    project.commit()
    agent = Agent(project)
    assert [agent.write(path).verdict for path in ("a", "tests/fixtures/bad/a")] == ["pass", "pass"]
    with pytest.raises(JacklineError, match=r"api/jackline\.toml is not valid"):
        agent.write("api/a")
    assert agent.write("a").verdict == "pass"


def test_trust_covers_the_files_that_the_session_has_reached(project, cli):
    project.write("api/jackline.toml", '[done]\nchecks = ["false"]')
    agent = started(project)
    act(agent, "touch api/a")
    assert "api/jackline.toml" in cli("trust", "--yes").stdout
    assert "cd api && false" in agent.stop().reason


@pytest.mark.parametrize("start", [".", ".wt/api"])
def test_a_worktree_that_lacks_a_nested_file_has_its_rules(monorepo, start):
    monorepo.git("worktree", "add", "--detach", ".wt", "HEAD~1")
    monorepo.write(".wt/api/app.py")
    assert Agent(monorepo / start).write(monorepo / ".wt/api/migrations/2.sql").rules == ("paths.readonly",)


def test_a_nested_files_trust_moves_with_the_project(monorepo, home, monkeypatch):
    started(monorepo).stop()
    monkeypatch.chdir(home)
    agent = started(monorepo.root.rename(home / "moved"))
    act(agent, "touch api/broken")
    assert "test ! -e broken" in agent.stop().reason


def test_a_docs_site_is_a_subproject(project):
    project.write("docs/jackline.toml", '[paths]\nreadonly = ["api/**"]')
    assert Agent(project).write("docs/api/a.md").verdict == "deny"
