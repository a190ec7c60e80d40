"""`init` and `uninstall` on people's Codex and Gemini CLI settings."""

import json
import os
import tomllib

import pytest

from jackline.base.errors import JacklineError
from jackline.doctor.checks import site_at
from jackline.harnesses.codex import health
from jackline.setup import registration
from tests.support.projects import Project
from tests.support.ways_off import CODEX, CODEX_CONFIG, GEMINI, group, groups, install, uninstall

CONFIGS = {
    "plain": '# Mine\nmodel = "x"  # why\n\n[features]\nother = true\n\n[mcp_servers.mine]\ncommand = "m"\n',
    "no-final-newline": 'model = "x"\n[projects."/src/jackline"]\na = 1',
    "crlf": 'model = "x"\r\n\r\n[features]\r\nother = true\r\n\r\n[tui]\r\na = 1\r\n',
    "dotted": 'features.other = true\nmcp_servers.mine.command = "m"\n',
    "inline": 'features = { other = true }\nmcp_servers = { mine = { command = "m" } }\nhooks = { state = {} }\n',
    "scattered": '[hooks.state."a:stop:0:0"]\ntrusted_hash = "x"\n[tui]\n[[hooks.Stop]]\n[features.sub]\na = 1\n',
    "own-choice": '[features]\nunified_exec_tty = false\n[projects."/src/jackline"]\ntrust_level = "trusted"\n',
    "byte-order-mark": '\ufeffmodel = "x"\n',
}


def put(home, name, text):
    (home / name).parent.mkdir(parents=True, exist_ok=True)
    (home / name).write_bytes(text.encode())


def files(home):
    folders = (".codex", ".gemini", "project/.codex", "project/.gemini")
    return {path: path.read_bytes() for folder in folders for path in (home / folder).glob("*")}


def approval(project):
    checks = health.inspect(site_at(str(project.root), os.environ))
    return [check.level for check in checks if check.check == "approval"]


@pytest.mark.parametrize("text", CONFIGS.values(), ids=CONFIGS)
def test_codex_init_is_idempotent_and_uninstall_exact(project, home, text):
    put(home, CODEX_CONFIG, text)
    put(home, CODEX, json.dumps({"hooks": {"PreToolUse": [group("mine")]}}))
    before = files(home)
    install("codex", project)
    config = tomllib.loads((home / CODEX_CONFIG).read_text("utf-8-sig"))
    assert config["features"]["unified_exec_tty"] is False
    assert config["mcp_servers"]["jackline"]["args"][-1] == "mcp"
    assert f"{home / CODEX}:pre_tool_use:1:0" in config["hooks"]["state"]
    assert registration.plan_install("codex", "user", str(project.root), os.environ).changes == []
    uninstall("codex", project)
    assert files(home) == before


@pytest.mark.parametrize("name", ["plain", "crlf", "dotted", "own-choice"])
def test_what_was_added_to_the_codex_config_since_init_stays(project, home, name):
    put(home, CODEX_CONFIG, CONFIGS[name])
    install("codex", project)
    put(home, CODEX_CONFIG, (home / CODEX_CONFIG).read_bytes().decode() + "\n[later]\nkept = true\n")
    uninstall("codex", project)
    text = (home / CODEX_CONFIG).read_text()
    assert text.split() == [*CONFIGS[name].split(), "[later]", "kept", "=", "true"]


@pytest.mark.parametrize("harness", ["codex", "gemini"])
def test_both_scopes_leave_nothing_behind(project, home, harness):
    put(home, GEMINI, '{\n\t// mine\n\t"hooks": {"BeforeTool": []},\n\t"theme": "dark"\n}')
    before = files(home)
    install(harness, project, "project")
    install(harness, project)
    assert str(home) not in "".join(path.read_text() for path in project.root.glob(f".{harness}/*"))
    assert registration.plan_install(harness, "project", str(project.root), os.environ).changes == []
    uninstall(harness, project)
    assert files(home) == before


def test_another_projects_approval_outlives_an_uninstall(project, home):
    other = Project(home / "other")
    other.write("jackline.toml")
    install("codex", project, "project")
    install("codex", other, "project")
    uninstall("codex", project)
    assert approval(other) == ["ok"]
    assert str(project.root) not in (home / CODEX_CONFIG).read_text()


def test_the_approval_needs_its_own_yes_and_is_renewed(project, home, cli):
    declined = cli("init", "--harness", "codex", stdin="y\nn\n")
    assert "Approve Jackline's hooks?" in declined.stderr
    assert approval(project) == ["fail"]
    install("codex", project)
    groups(CODEX, "PreToolUse", lambda present: [group(), *present])(home)
    assert approval(project) == ["fail"]
    install("codex", project)
    assert approval(project) == ["ok"]
    assert ":pre_tool_use:0:0" not in (home / CODEX_CONFIG).read_text()


@pytest.mark.parametrize(("text", "cause"), [("model = ", "not valid TOML"), ("features = 3", "not a table")])
def test_a_broken_codex_config_is_named_and_left_alone(project, home, text, cause):
    put(home, CODEX_CONFIG, text)
    with pytest.raises(JacklineError, match=cause):
        install("codex", project)
    assert files(home) == {home / CODEX_CONFIG: text.encode()}
