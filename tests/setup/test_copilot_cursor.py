"""`init`, `doctor` and `uninstall` for Copilot CLI and Cursor."""

import json
import os

import pytest

from jackline.doctor.checks import examine, obstacles, site_at
from tests.support.ways_off import bare_path, install, merge, replace, rewrite, uninstall

COPILOT, CURSOR = ".copilot/hooks/jackline.json", ".cursor/hooks.json"


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("harness", ["copilot", "cursor"])
def test_the_registered_command_refuses_and_uninstall_leaves_nothing(harness, scope, project, home, shared_server):
    merge(".copilot/config.json", {"trustedFolders": [str(project.root)]})(home)
    install(harness, project, scope)
    checks = list(examine(site_at(str(project.root), {**os.environ, "PATH": bare_path(home)}), [harness]))
    assert [check for check in checks if check.level == "fail"] == []
    assert [check.level for check in checks if check.check in ("registration", "probe")] == ["ok", "ok"]
    uninstall(harness, project)
    folders = (home / ".copilot", home / ".cursor", project / ".github", project / ".cursor")
    assert [path.name for folder in folders for path in folder.rglob("*")] == ["config.json"]


def test_the_persons_own_hooks_stay(project, home):
    own = '{\r\n\t"version": 1, // mine\r\n\t"hooks": {"preToolUse": [{"command": "./mine.sh"}]}\r\n}'
    rewrite(CURSOR, lambda _: own)(home)
    install("cursor", project)
    once = (home / CURSOR).read_bytes()
    install("cursor", project)
    assert ((home / CURSOR).read_bytes(), b"./mine.sh" in once, b'"failClosed": true' in once) == (once, True, True)
    (sibling,) = (c for c in examine(site_at(str(project.root), os.environ), ["cursor"]) if c.check == "siblings")
    assert "./mine.sh" in sibling.detail
    uninstall("cursor", project)
    assert (home / CURSOR).read_bytes() == own.encode()


OFF = {"disableAllHooks": True}


@pytest.mark.parametrize(
    ("harness", "act", "check"),
    [
        ("copilot", merge("project/.github/copilot/settings.local.json", OFF), "switches"),
        ("copilot", merge("project/.claude/settings.json", OFF), "switches"),
        ("copilot", merge(COPILOT, OFF), "switches"),
        ("copilot", rewrite(COPILOT, lambda text: "\ufeff" + text), "settings"),
        ("copilot", replace(COPILOT, '"PreToolUse"', '"BeforeTool"'), "registration"),
        ("cursor", replace(CURSOR, '"failClosed"', '"matcher": "Shell", "failClosed"'), "registration"),
        ("cursor", rewrite(CURSOR, lambda text: text[:-9]), "settings"),
    ],
)
def test_doctor_names_a_way_of_being_off(harness, act, check, project, home):
    install(harness, project)
    site = site_at(str(project.root), os.environ)
    assert obstacles(harness, site) == []
    act(home)
    assert obstacles(harness, site)[0].check == check


def test_copilot_needs_trust_for_a_projects_hooks(project):
    install("copilot", project, "project")
    assert [check.check for check in obstacles("copilot", site_at(str(project.root), os.environ))] == ["folder-trust"]
    assert json.loads((project / ".github/mcp.json").read_text())["mcpServers"]["jackline"]["command"] == "sh"


def test_cursor_cannot_be_drilled(cli):
    done = cli("drill", "--harness", "cursor")
    assert (done.returncode, "cannot be drilled" in done.stderr) == (2, True)


@pytest.mark.parametrize(("harness", "refusals", "warned"), [("copilot", 9, 1), ("copilot", 8, 0), ("cursor", 9, 0)])
def test_doctor_warns_of_more_refusals_than_the_harness_honours(harness, refusals, warned, project, home):
    project.configure(f"[done]\nmax_refusals = {refusals}")
    checks = examine(site_at(str(project.root), {**os.environ, "PATH": bare_path(home)}), [harness])
    assert sum("max_refusals" in check.detail for check in checks) == warned
