"""Captured payloads through the Codex and Gemini CLI adapters, and the form of their replies."""

import json
import os
import subprocess
import unicodedata
from pathlib import Path

import pytest

from jackline.events import Reply
from jackline.harnesses import registry
from jackline.harnesses.install import Target
from jackline.hook import answer as hook
from jackline.ledger.store import Ledger, ledger_path

CAPTURES = Path(__file__).parents[1] / "fixtures" / "captures"
RULES = '[[rules]]\nname = "no"\nrun = "touch forbidden"\nverdict = "ask"\n'
BEFORE = {"codex": ("PreToolUse", "Bash"), "gemini": ("BeforeTool", "run_shell_command")}


@pytest.fixture
def send(project, monkeypatch):
    monkeypatch.setattr(hook, "_set_deadline", lambda seconds: None)

    def deliver(harness, payload):
        text = json.dumps({"session_id": "s", "cwd": str(project.root), **payload})
        answer = hook._Request(harness).respond(lambda request: request.handle(text.encode()))
        return json.loads(answer.stdout) if answer.stdout else answer.stderr or None

    return deliver


def captured(name, home):
    """The payloads, with their transcripts where they say."""
    for file in (CAPTURES / name / "transcripts").glob("*.jsonl"):
        (home / file.name).write_bytes(file.read_bytes())
    for line in (CAPTURES / name / "hooks.jsonl").read_text().splitlines():
        payload = json.loads(line.replace("/home/dev", str(home)))
        yield payload | {"transcript_path": str(home / os.path.basename(payload.get("transcript_path", "")))}


def recorded(*events):
    with Ledger(ledger_path(os.environ)) as ledger:
        return [each for each in ledger.records(ledger.sessions()[0].id) if each.event in events]


def shell(harness, command, event=""):
    name, tool = BEFORE[harness]
    return {"hook_event_name": event or name, "tool_name": tool, "tool_input": {"command": command}}


@pytest.mark.parametrize(
    ("name", "altered"), [("codex/tour", ["touch rewritten"]), ("codex/code-mode", []), ("gemini/tour", [])]
)
def test_a_captured_session(send, project, home, name, altered):
    project.configure(RULES)
    harness = name.partition("/")[0]
    answers = [json.dumps(send(harness, payload)) for payload in captured(name, home)]
    assert sum('"deny"' in answer and "jackline approve" in answer for answer in answers) == 1
    decisions, results = {each.call: each.stored for each in recorded("decision")}, recorded("result")
    assert [data["command"] for data in decisions.values() if data["verdict"] != "pass"] == ["touch forbidden"]
    assert all(decisions[result.call]["verdict"] == "pass" for result in results)
    assert [(each.stored["outcome"], each.stored["exit_code"]) for each in results[:2]] == [("ok", 0), ("error", 3)]
    assert [each.stored["ran_input"]["command"] for each in results if each.stored.get("altered")] == altered
    assert recorded("stop")[-1].stored["message"] == "Finished."
    assert not recorded("fault")


def test_codex_replies_hold_only_the_keys_that_it_accepts():
    encode, reply = registry.part("codex", "hooks").encode, Reply("ask", "", "More.", "Note.", "Short.")

    def answer(event):
        return json.loads(encode({"hook_event_name": event}, reply).stdout)

    refusal = {"permissionDecision": "deny", "permissionDecisionReason": "Jackline: refused."}
    assert answer("PreToolUse") == {
        "systemMessage": "Note.",
        "hookSpecificOutput": {"hookEventName": "PreToolUse", **refusal, "additionalContext": "More."},
    }
    assert answer("Stop") == {"systemMessage": "Note.", "decision": "block", "reason": "Jackline: refused."}
    assert answer("PostCompact") == {"systemMessage": "Note."}


def test_codex_output_is_replaced_only_where_that_works_and_hides_no_exit_code(project, home):
    decode = registry.part("codex", "hooks").decode

    def replaceable(name, **change):
        after = next(each for each in captured(name, home) if each["hook_event_name"] == "PostToolUse")
        return decode(after | change, os.environ).capabilities.replace_output

    assert replaceable("codex/tour")
    assert not replaceable("codex/tour", transcript_path="/nonexistent")
    assert not replaceable("codex/code-mode")


def test_gemini_results_find_their_own_call(send):
    for command in ("ls", "ls", "pwd", "date"):
        send("gemini", shell("gemini", command))
    for command in ("pwd", "ls", "ls", "rewritten"):
        send("gemini", shell("gemini", command, "AfterTool") | {"tool_response": {"llmContent": "Output: x"}})
    calls, results = [each.call for each in recorded("decision")], recorded("result")
    assert [calls.index(each.call) for each in results] == [2, 1, 0, 3]
    assert [bool(each.stored.get("altered")) for each in results] == [False, False, False, True]


def test_a_refusal_that_gemini_hands_back_does_not_reset_the_cap(send, project, monkeypatch):
    monkeypatch.setenv("CI", "1")
    project.configure('[done]\nrequired = ["result"]\nmax_refusals = 2')
    prompt, refusals = "Write the result.", 0
    for _ in range(5):
        send("gemini", {"hook_event_name": "BeforeAgent", "prompt": prompt})
        answer = send("gemini", {"hook_event_name": "AfterAgent", "prompt_response": "Done."})
        if "decision" not in answer:
            break
        prompt, refusals = f"{'Another hook objects too. ' * 20}\n{answer['reason']}", refusals + 1
    assert refusals == 2


@pytest.mark.parametrize("harness", BEFORE)
@pytest.mark.parametrize("change", [{"tool_input": None}, {"tool_input": {"command": 7}}, {"hook_event_name": 1}])
def test_a_malformed_call_is_refused(send, harness, change):
    assert send(harness, shell(harness, "ls") | change).startswith("Jackline could not judge this call")


@pytest.mark.parametrize("harness", BEFORE)
@pytest.mark.parametrize("failure", ["exit 1", "exit 2", "kill -9 $$", "/nonexistent"])
def test_a_hook_that_fails_refuses_a_call_but_never_a_stop(harness, failure):
    target = Target("user", "/", {}, ("sh", "-c", f"echo broken >&2; {failure}", "jackline"))

    def exit_code(event):
        command = registry.part(harness, "install").handler(target, event)["command"]
        return subprocess.run(["sh", "-c", command], capture_output=True).returncode

    assert exit_code(BEFORE[harness][0]) == 2
    assert exit_code("Stop" if harness == "codex" else "AfterAgent") == 1


@pytest.mark.parametrize("config", ["", "not toml", "hooks = 1", "hooks.state = []", "[hooks.state]"])
def test_a_codex_start_hook_that_runs_without_approval_gives_no_warning(send, cli, home, config):
    assert cli("init", "--harness", "codex", "--yes").returncode == 0
    (home / ".codex/config.toml").write_text(config)
    assert "approval" not in json.dumps(send("codex", {"hook_event_name": "SessionStart"}))
    assert [each.event for each in recorded("start", "fault")] == ["start"]


@pytest.mark.parametrize(
    ("edit", "source", "warned"),
    [
        (lambda groups: groups.insert(0, {"hooks": [{"type": "command", "command": "true"}]}), "resume", True),
        (lambda groups: groups.insert(0, {"hooks": [{"type": "command", "command": "true"}]}), "compact", False),
        (lambda groups: groups.append({"hooks": [{"type": "command", "command": "true"}]}), "startup", False),
        (lambda groups: groups[0]["hooks"][0].update(comment="Codex does not hash this."), "startup", False),
        (lambda groups: groups.clear(), "startup", False),
    ],
)
def test_a_codex_start_warns_only_of_a_hook_that_was_moved(send, cli, home, edit, source, warned):
    assert cli("init", "--harness", "codex", "--yes").returncode == 0
    settings = json.loads((home / ".codex/hooks.json").read_text())
    edit(settings["hooks"]["PreToolUse"])
    (home / ".codex/hooks.json").write_text(json.dumps(settings))
    answer = send("codex", {"hook_event_name": "SessionStart", "source": source}) or {}
    assert ("lost its approval" in answer.get("systemMessage", "")) is warned


def test_gemini_is_given_no_sign_that_it_would_escape():
    encode = registry.part("gemini", "hooks").encode
    answer = json.loads(encode({"hook_event_name": "BeforeAgent"}, Reply(context="Run `make 2>&1 <in`.")).stdout)
    first, legend = answer["hookSpecificOutput"]["additionalContext"].splitlines()
    assert (unicodedata.normalize("NFKC", first), {"<", ">"} & set(first + legend)) == ("Run `make 2>&1 <in`.", set())


def test_a_command_whose_output_gemini_replaced_still_counts_as_run():
    payload = shell("gemini", "make", "AfterTool") | {"tool_response": {"llmContent": "Output: x\nExit Code: 3"}}
    reason = json.loads(registry.part("gemini", "hooks").encode(payload, Reply(output="Short.")).stdout)["reason"]
    call = registry.part("gemini").describe("", "run_shell_command", {"command": "make"}, "/")
    assert registry.part("gemini", "transcript").ending(call, reason, "error") == ("Short.", "error", 3)
