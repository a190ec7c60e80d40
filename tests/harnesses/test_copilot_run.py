"""The real Copilot CLI, after a real `jackline init`. Only the model is scripted."""

import pytest

from jackline.scripted.steps import Mcp, Shell, Tool

pytestmark = pytest.mark.harness

CONFIG = '[paths]\nreadonly = ["locked*"]\n[done]\nrequired = ["result"]\nmax_refusals = 20\n'


def patch(path):
    return Tool("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\n")


def test_through_claude_codes_settings_alone_each_event_is_read_rightly_and_once(drive, project, cli):
    driver = drive("copilot")
    driver.box.env |= {"COPILOT_MODEL": "gpt-5.4", "COPILOT_PROVIDER_WIRE_API": "responses"}
    project.write("jackline.toml", CONFIG)
    assert cli("init", "--harness", "claude-code", "--scope", "project", "--yes", env=driver.box.env).returncode == 0
    project.commit()
    turn = driver.run(patch("open.txt"), patch("locked.txt"), Shell("exit 3"), "Done.", Shell("echo again"))

    rows = cli("log", turn.session, "--json").rows
    of = lambda event, *keys: [tuple(map(row.get, keys)) for row in rows if row["event"] == event]  # noqa: E731
    assert [path.name for path in project.root.glob("*.txt")] == ["open.txt"]
    assert of("decision", "verdict") == [("pass",), ("deny",), ("pass",), ("pass",)]
    assert of("result", "outcome", "exit_code") == [("ok", None), ("error", 3), ("ok", 0)]
    assert of("stop", "message")[0] == ("Done.",)
    # It would override a ninth refusal, and report success.
    assert of("finish", "outcome") == [("refused",)] * 8 + [("unfinished",)]
    assert "unfinished" in turn.stdout
    assert cli("audit", env=driver.box.env).returncode == 0


def test_run_with_the_projects_own_files_from_a_subfolder(drive, project, cli):
    driver = drive("copilot")
    project.write("jackline.toml", CONFIG)
    assert cli("init", "--harness", "copilot", "--scope", "project", "--yes", env=driver.box.env).returncode == 0
    project.write("sub/file", "")
    project.commit()
    steps = (Shell("touch ../locked"), Mcp("jackline", "memory_search", {"query": "x"}), Shell("echo x > ../result"))
    with driver.playing(steps) as turn:
        done = cli("run", "--", *driver.command(flags=["-C", str(project / "sub")]), env=driver.box.env)
    assert (done.returncode, (project / "locked").exists()) == (0, False), done.stderr
    assert "does not exist" not in turn.requests[2].latest

    project.write(".claude/settings.json", '{"disableAllHooks": true}')
    refused = cli("run", "--", *driver.command(), env=driver.box.env)
    assert (refused.returncode != 0, "disableAllHooks" in refused.stderr) == (True, True)
    driver.run(Shell("touch locked"))
    assert (project / "locked").exists()
