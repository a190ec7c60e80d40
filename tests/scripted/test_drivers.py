import sys

import pytest

from jackline.harnesses.driver import merge_json
from jackline.harnesses.opencode.driver import OpenCode1Driver
from jackline.scripted.steps import Edit, Mcp, Read, Shell, Subagent, Write
from tests.support import mcp_echo
from tests.support.harnesses import VARIANTS

pytestmark = pytest.mark.harness


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_step_takes_effect_and_the_session_resumes(drive, project, variant):
    driver = drive(variant)
    add_mcp_server(driver, "demo", [sys.executable, "-S", mcp_echo.__file__])
    first = driver.run(
        Shell("echo $((6 * 7))x; touch from-shell"),
        Write("notes.txt", "one\n"),
        Read("notes.txt"),
        Edit("notes.txt", "one", "two"),
        Subagent([Write("from-subagent", "child\n"), "Reported."]),
        Mcp("demo", "echo", {"text": "quiet words"}),
        "First answer.",
        folder="inner",
    )
    assert (first.returncode, first.unplayed) == (0, 0), first.stderr
    assert (project / "inner/from-shell").exists()
    assert (project / "notes.txt").read_text() == "two\n"
    assert (project / "from-subagent").read_text() == "child\n"
    assert "42x" in first.heard
    assert "QUIET WORDS" in first.heard

    second = driver.run(resume=True, folder="inner")
    assert second.session == first.session != ""
    assert "First answer." in second.heard


def assert_the_person_decides(conversation, project):
    refused = conversation.turn(Write("refused.txt"), answer="no")
    allowed = conversation.turn(Write("allowed.txt"))
    assert (len(refused.questions), len(allowed.questions)) == (1, 1)
    assert not (project / "refused.txt").exists()
    assert (project / "allowed.txt").exists()


def assert_it_compacts(conversation):
    conversation.turn(Read("README.md"), "Words. " * 500)
    conversation.compact()
    after = conversation.turn(Read("README.md"))
    assert "SCRIPTED-SUMMARY" in after.heard
    assert after.unplayed == 0


@pytest.mark.parametrize("variant", ["claude-code", "codex", "opencode", "opencode1"])
def test_a_conversation_asks_the_person_and_compacts(drive, project, variant):
    with drive(variant).converse() as conversation:
        assert_the_person_decides(conversation, project)
        assert_it_compacts(conversation)


@pytest.mark.parametrize("variant", ["deepseek", "gemini"])
def test_a_full_window_brings_on_a_compaction(drive, variant):
    with drive(variant).converse(asking=False) as conversation:
        assert_it_compacts(conversation)


def test_gemini_asks_the_person_in_its_editor_mode(drive, project):
    with drive("gemini").converse() as conversation:
        assert_the_person_decides(conversation, project)


def add_mcp_server(driver, name, argv):
    server, local = {"command": argv[0], "args": argv[1:]}, {"type": "local", "command": argv}
    match driver.harness.name:
        case "claude-code":
            merge_json(
                driver.box, driver.box.home / ".claude.json", {"mcpServers": {name: {**server, "alwaysLoad": True}}}
            )
            driver.configure({"permissions": {"allow": [f"mcp__{name}"]}})
        case "codex":
            driver.configure({"mcp_servers": {name: {**server, "default_tools_approval_mode": "approve"}}})
        case "copilot":
            driver.box.write(driver.folder / "mcp-config.json", {"mcpServers": {name: {**server, "tools": ["*"]}}})
        case "deepseek":
            config = {"serverName": name, "transport": "stdio", **server}
            driver.add_rows(
                {"insert": [{"id": f"mcp-{name}", "name": "@deepseek-ai/dsh-mcp-client", "config": config}]}
            )
        case "gemini":
            driver.configure({"mcpServers": {name: server}})
        case "opencode" if isinstance(driver, OpenCode1Driver):
            driver.configure({"mcp": {name: local}})
        case "opencode":
            driver.configure({"mcp": {"servers": {name: {**local, "codemode": False}}}})
