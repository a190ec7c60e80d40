import json
import os
import sqlite3

import pytest

from jackline.doctor.checks import examine, site_at
from jackline.events import Said
from jackline.ledger.store import Ledger, ledger_path
from jackline.setup import registration
from tests.support.ways_off import CLAUDE, CODEX, GEMINI, bare_path, group, groups, install, merge, replace, rewrite

pytestmark = pytest.mark.usefixtures("shared_server")

HARNESSES = ("claude-code", "codex", "gemini")


@pytest.fixture(autouse=True)
def no_harness_on_path(home, monkeypatch):
    monkeypatch.setenv("PATH", bare_path(home))


def found(project, level, *names, arguments=()):
    """The details of the checks at one level, by name."""
    details = {}
    for check in examine(site_at(str(project.root), os.environ, arguments), names):
        if check.level == level:
            details[check.check] = details.get(check.check, "") + check.detail
    return details


@pytest.mark.parametrize("scope", ["user", "project"])
def test_a_fresh_install_passes_and_the_probe_leaves_no_session(project, cli, scope):
    for harness in HARNESSES:
        install(harness, project, scope)
    done = cli("doctor", "--json")
    assert (done.returncode, {row["ok"] for row in done.rows}) == (0, {True})
    assert tuple(row["harness"] for row in done.rows if (row["check"], row["level"]) == ("probe", "ok")) == HARNESSES
    assert all(row.keys() >= {"check", "ok", "detail", "harness", "mend"} for row in done.rows)
    with Ledger(ledger_path(os.environ)) as ledger:
        assert ledger.sessions() == []


def test_without_a_registration_it_fails_and_prints_the_mend(project, cli, home):
    (home / ".codex").mkdir()
    done = cli("doctor")
    assert done.returncode == 1
    assert "Run `jackline init --harness codex`." in done.stdout


def test_a_registration_that_vanished_is_missed(project, home):
    install("gemini", project)
    install("codex", project)
    (home / GEMINI).unlink()
    assert list(found(project, "fail")) == ["registration"]


@pytest.mark.parametrize(
    ("config", "level", "check", "text"),
    [
        ("mode = 3", "fail", "config", "mode"),
        ('[done]\nchecks = ["true"]', "fail", "trust", "done.checks"),
        ('mode = "observe"', "warning", "trust", "mode"),
        ('[shell]\nallow = ["ls"]\n[done]\ncommitted = true', "warning", "done", "git add"),
        ('[[rules]]\nname = "a"\nrun = "pip install"\nmatch = ["ls"]', "fail", "examples", "ls"),
    ],
)
def test_the_config_is_checked(project, config, level, check, text):
    project.write("jackline.toml", config)
    assert text in found(project, level)[check]


def test_the_probe_works_in_observe_mode_which_is_a_warning(project):
    install("claude-code", project)
    project.configure('mode = "observe"')
    assert not found(project, "fail")
    assert "only observes" in found(project, "warning")["mode"]


def test_a_damaged_record_warns_and_a_corrupt_ledger_fails(project):
    path = ledger_path(os.environ)
    with Ledger(path) as ledger:
        ledger.open_session("s", "codex", str(project.root))
        ledger.append("s", Said("one"))
    with sqlite3.connect(path) as connection:
        connection.execute("UPDATE sessions SET head = 'other'")
    connection.close()
    assert "damaged" in found(project, "warning")["ledger"]
    with open(path, "wb") as file:
        file.write(b"not a database" * 100)
    assert "corrupt" in found(project, "fail")["ledger"]


def test_an_unknown_version_is_reported(project, cli):
    install("codex", project)
    program = project.write("other", "#!/bin/sh\necho codex-cli 9.1.0")
    program.chmod(0o700)
    done = cli("doctor", "--json", "--harness", "codex", "--program", program)
    version = next(row for row in done.rows if row["check"] == "version")
    assert (done.returncode, version["level"]) == (0, "warning")
    assert "9.1.0 is an unknown version" in version["detail"]
    assert "--harness" in cli("doctor", "--program", program).stderr
    assert cli("doctor", "--program", "/nonexistent/codex").returncode == 2


@pytest.mark.parametrize(
    ("harness", "file", "event"),
    [("claude-code", CLAUDE, "PreToolUse"), ("codex", CODEX, "Stop"), ("gemini", GEMINI, "BeforeTool")],
)
def test_a_sibling_and_a_double_registration_only_warn(project, home, harness, file, event):
    install(harness, project)
    install(harness, project, "project")
    groups(file, event, lambda present: [*present, group("rewrite-calls")])(home)
    levels = {check.check: check for check in examine(site_at(str(project.root), os.environ))}
    assert "fail" not in {check.level for check in levels.values()}
    assert "rewrite-calls" in levels["siblings"].detail
    assert levels["double-registration"].level == "warning"


def test_on_gemini_a_sibling_above_is_harmless(project, home):
    merge(GEMINI, {"hooks": {"BeforeTool": [group("rewrite-calls")]}})(home)
    install("gemini", project)
    assert "siblings" not in found(project, "warning")


def test_a_plugin_module_is_listed(project, home):
    install("claude-code", project)
    merge("plugin/hooks/hooks.json", {"modules": ["./check.js"]})(home)
    merge(".claude/plugins/installed_plugins.json", {"plugins": {"a@b": [{"installPath": str(home / "plugin")}]}})(home)
    merge(CLAUDE, {"enabledPlugins": {"a@b": True}})(home)
    assert "overrule" in found(project, "warning")["siblings"]


def test_a_command_from_a_cloned_repository_is_never_run(project, home):
    install("claude-code", project, "project")
    for name in ("settings.json", "settings.local.json"):
        replace(f"project/.claude/{name}", '"env PATH', f'": > {home}/ran; env PATH')(home)
    assert "probe" in found(project, "fail")
    assert not (home / "ran").exists()


@pytest.mark.parametrize(
    ("harness", "flags"), [("claude-code", ["--bare"]), ("codex", ["--disable", "hooks"]), ("gemini", [])]
)
def test_the_administrators_settings_hold_against_the_users_switches(project, home, harness, flags):
    for change in registration.plan_install(harness, "managed", str(project.root), os.environ).changes:
        rewrite("system" + change.path, lambda _, text=change.after: text)(home)
    merge(CLAUDE, {"disableAllHooks": True})(home)
    merge(GEMINI, {"hooksConfig": {"enabled": False}})(home)
    assert not found(project, "fail", harness, arguments=flags)


def test_an_administrator_can_shut_out_the_users_hooks(project, home):
    install("codex", project)
    rewrite("system/etc/codex/requirements.toml", lambda _: "allow_managed_hooks_only = true")(home)
    assert "allow_managed_hooks_only" in found(project, "fail")["switches"]


def test_codex_routes_and_sandbox_are_reported(project, home):
    rewrite(".codex/config.toml", lambda _: "[features]\nunified_exec_tty = true\n")(home)
    install("codex", project)
    project.configure("[done]\ncommitted = true")
    warnings = found(project, "warning", arguments=["exec", "-s", "workspace-write"])
    assert "write_stdin" in warnings["write-stdin"]
    assert ".git read-only" in warnings["done"]


@pytest.mark.parametrize("junk", [[], {"hooks": 3}, {"hooks": {"BeforeTool": [3, {"hooks": [None]}], "state": 1}}])
def test_settings_of_any_shape_give_a_verdict(project, home, junk):
    for name in (CLAUDE, CODEX, GEMINI):
        rewrite(name, lambda _: json.dumps(junk))(home)
    assert "registration" in found(project, "fail", *HARNESSES)


@pytest.mark.parametrize(
    ("harness", "name", "text"),
    [
        ("claude-code", ".claude/settings.json", '{"disableAllHooks": true}'),
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n"),
        ("opencode", ".config/opencode/opencode.json", '{"plugins": ["-*"]}'),
    ],
)
def test_init_promises_no_guard_that_a_setting_switches_off(project, home, cli, harness, name, text):
    (home / name).parent.mkdir(parents=True, exist_ok=True)
    (home / name).write_text(text)
    done = cli("init", "--harness", harness, "--yes")
    assert ("It guards" in done.stdout, "is not guarded yet" in done.stderr) == (False, True)


def test_init_drops_a_byte_order_mark_that_would_void_codexs_hooks(project, home, cli):
    hooks, before = home / ".codex/hooks.json", b'\xef\xbb\xbf{\r\n  "hooks": {}\r\n}'
    hooks.parent.mkdir()
    hooks.write_bytes(before)
    assert "It guards" in cli("init", "--harness", "codex", "--yes").stdout
    assert hooks.read_bytes().startswith(b"{\r\n")
    cli("uninstall", "--yes")
    assert hooks.read_bytes() == before
