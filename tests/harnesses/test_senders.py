"""Harnesses that run the hooks in Claude Code's settings: each payload goes to its sender's adapter, once."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from jackline.hook import answer as hook
from jackline.ledger.store import Ledger, ledger_path

LOCKED = '[paths]\nreadonly = ["locked*"]\n'
PATCH = "*** Begin Patch\n*** Add File: {}\n+x\n*** End Patch\n"


@pytest.fixture
def send(project, monkeypatch):
    monkeypatch.setattr(hook, "_set_deadline", lambda seconds: None)
    project.configure(LOCKED + '[done]\nrequired = ["result"]\nmax_refusals = 20\n')

    def deliver(payload, registered="claude-code"):
        text = json.dumps(payload).replace("PROJECT", str(project.root))
        return hook._Request(registered).respond(lambda request: request.handle(text.encode()))

    return deliver


def recorded(event):
    with Ledger(ledger_path(os.environ)) as ledger:
        return [each.body for each in ledger.records(ledger.sessions()[0].id) if each.event == event]


def harness():
    with Ledger(ledger_path(os.environ)) as ledger:
        return ledger.sessions()[0].harness


def copilot(event, second=0, **fields):
    stamp = f"2026-01-01T00:00:{second:02}.000Z"
    return {"hook_event_name": event, "session_id": "s", "timestamp": stamp, "cwd": "PROJECT", **fields}


def cursor(event, **fields):
    common = {"conversation_id": "c", "generation_id": "g", "cursor_version": "1", "workspace_roots": ["PROJECT"]}
    return {"hook_event_name": event, **common, **fields}


def test_copilots_patch_is_read_as_one(send):
    assert send(copilot("PreToolUse", tool_name="Edit", tool_input=PATCH.format("open.txt"))).stdout == ""
    refused = send(copilot("PreToolUse", 1, tool_name="Edit", tool_input=PATCH.format("locked.txt")))
    assert json.loads(refused.stdout)["permissionDecision"] == "deny"
    assert (harness(), [each.tool for each in recorded("decision")]) == ("copilot", ["apply_patch"] * 2)


@pytest.mark.parametrize(
    ("text", "outcome", "code"),
    [
        ("1 failed\n<shellId: 1 completed with exit code 1>", "error", 1),
        ("<shellId: 0 completed with exit code 7>\n<shellId: 1 completed with exit code 0>", "ok", 0),
        ("<command started in background with shellId: 5>", "background", None),
        ("no word of an exit code", "ok", None),
    ],
)
def test_copilots_exit_code_is_taken_from_the_text(send, text, outcome, code):
    call = {"tool_name": "Bash", "tool_input": {"command": "pytest"}}
    for _ in range(2):
        send(copilot("PreToolUse", **call))
    for shown in (text, "as the first hook replaced it"):
        send(copilot("PostToolUse", 1, **call, tool_result={"result_type": "success", "text_result_for_llm": shown}))
    (decision,), (result,) = recorded("decision"), recorded("result")
    assert (result.call_id, result.outcome, result.exit_code, result.altered) == (decision.id, outcome, code, False)


def test_equal_calls_in_one_batch_are_two_calls(send, monkeypatch):
    payload = copilot("PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    with monkeypatch.context() as own_file:
        own_file.setenv("COPILOT_HOOK_DIR", "/hooks")
        send(payload, "copilot")
        send(payload, "copilot")
    send(payload)
    send(payload)
    assert len(recorded("decision")) == 2


def test_a_subagent_of_a_subagent_belongs_to_the_root_session(send):
    start = {"sessionId": "s", "timestamp": 1, "cwd": "PROJECT", "transcriptPath": "/state/s/events.jsonl"}
    assert send({**start, "agentName": "task", "agent_id": "outer", "agent_type": "task"}).exit_code == 0
    inner = {"session_id": "inner", "agent_id": "inner", "parent_agent_id": "outer"}
    send(copilot("PreToolUse", tool_name="Bash", tool_input={"command": "ls"}) | inner)
    with Ledger(ledger_path(os.environ)) as ledger:
        assert [info.id for info in ledger.sessions()] == ["s"]
    assert [each.agent for each in recorded("decision")] == ["inner"]


@pytest.mark.parametrize("registered", ["claude-code", "cursor"])
@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Shell", {"command": "touch locked", "cwd": ""}),
        ("Shell", {"command": "touch ../locked", "cwd": "PROJECT/sub"}),
        ("Write", {"file_path": "PROJECT/locked", "content": "x"}),
        ("Shell", {"command": "touch ../locked", "working_directory": "PROJECT/sub"}),
        ("Shell", {"command": "echo > hooks.json", "working_directory": "PROJECT/.cursor"}),
        ("EditNotebook", {"target_notebook": "PROJECT/locked.ipynb"}),
        ("NewTool", {"command": "touch locked"}),
        ("NewTool", {"patch": PATCH.format("locked")}),
        ("Delete", {"file_path": "locked"}),
        ("MCP:write_file", {"path": "PROJECT/locked"}),
        ("FetchMcpResource", {"uri": "a", "download_path": "locked"}),
        ("Shell", {"command": "echo > ~/.cursor/hooks.json"}),
        ("Write", {"file_path": "PROJECT/.cursor/hooks.json"}),
        ("Write", {"file_path": "PROJECT/.github/hooks/jackline.json"}),
        ("Write", {"file_path": "PROJECT/.github/copilot/settings.local.json"}),
        ("Shell", {"command": "rm -r ~/.copilot/hooks"}),
    ],
)
def test_cursor_is_refused_in_its_own_protocol(send, home, monkeypatch, registered, tool, given):
    monkeypatch.chdir(home)  # the user's hooks do not start in the project
    payload = cursor("preToolUse", tool_name=tool, tool_input=given, tool_use_id="1", cwd=given.get("cwd", ""))
    answer = json.loads(send(payload, registered).stdout)
    assert (answer["permission"], "refused" in answer["user_message"], harness()) == ("deny", True, "cursor")


def test_cursor_gets_an_answer_to_a_permitted_call(send):
    payload = cursor("preToolUse", tool_name="Shell", tool_input={"command": "ls"}, tool_use_id="1")
    assert (send(payload, "cursor").stdout, send(payload).stdout) == ("{}", "{}")


def test_hooks_that_start_together_judge_once_and_all_refuse(send, cli):
    payload = cursor("preToolUse", tool_name="Shell", tool_input={"command": "touch locked"}, tool_use_id="1")
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(send, [payload] * 3, ["cursor", "claude-code", "claude-code"]))
    assert [json.loads(each.stdout)["permission"] for each in answers] == ["deny"] * 3
    assert len(recorded("decision")) == 1


def test_a_turn_in_cursor(send, project, cli):
    call = {"tool_name": "Shell", "tool_input": {"command": "touch made"}, "tool_use_id": "1"}
    send(cursor("beforeSubmitPrompt", prompt="Make the result."))
    send(cursor("preToolUse", **call))
    project.write("made", "x")
    send(cursor("postToolUse", **call, tool_output=json.dumps({"output": "no", "exitCode": 1})))
    send(cursor("afterAgentResponse", text="Done."))
    assert send(cursor("stop", status="aborted", loop_count=0)).stdout == "{}"
    stop = cursor("stop", status="completed", loop_count=0)
    reason = json.loads(send(stop).stdout)["followup_message"]
    assert ("result" in reason, send(stop, "cursor").stdout) == (True, "{}")
    send(cursor("beforeSubmitPrompt", prompt=reason, generation_id="next"))
    assert [each.source for each in recorded("prompt")] == ["person", "machine"]
    assert [(each.outcome, each.exit_code) for each in recorded("result")] == [("error", 1)]
    assert [each.message for each in recorded("stop")] == ["Done."]
    audit = cli("audit")
    assert (audit.returncode, "gaps cannot show" in " ".join((audit.stdout + audit.stderr).split())) == (0, True)


@pytest.mark.parametrize(
    "fields",
    [
        {"hookEventName": "PreToolUse", "tool_name": "run_in_terminal", "tool_input": {"command": "touch FILE"}},
        {"hook_event_name": "PreToolUse", "tool_name": "run_in_terminal", "tool_input": {"command": "touch FILE"}},
        {"hookEventName": "PreToolUse", "tool_name": "editFiles", "tool_input": {"files": ["FILE"]}},
        {
            "hook_event_name": "PreToolUse",
            "timestamp": "2026-01-01T00:00:00Z",
            "tool_use_id": "FILE",
            "tool_name": "multi_replace_string_in_file",
            "tool_input": {"replacements": [{"filePath": "FILE", "newString": "x"}]},
        },
        {"hook_event_name": "beforeAction", "tool_name": "launch", "tool_input": {"cmd": "touch FILE"}},
        {"hook_event_name": "pre_tool", "tool_name": "put", "tool_input": {"path": "FILE", "content": ""}},
        {"hook_event_name": "BeforeTool", "timestamp": "FILE", "tool_name": "sh", "tool_input": {"cmd": "touch FILE"}},
        {
            "hookEventName": "PreToolUse",
            "tool_name": "create_and_run_task",
            "tool_input": {"task": {"command": "touch", "args": ["FILE"]}},
        },
        {"toolName": "bash", "toolArgs": '{"command": "touch FILE"}'},
    ],
)
def test_a_call_of_an_unknown_harness_is_judged_and_the_person_is_told(send, fields):
    def on(file):
        return send(json.loads(json.dumps({"sessionId": "s", "cwd": "PROJECT", **fields}).replace("FILE", file)))

    permitted, refused = on("open"), on("locked")
    assert (permitted.exit_code, refused.exit_code, "refused" in refused.stderr) == (0, 2, True)
    assert json.loads(refused.stdout)["permissionDecisionReason"] in refused.stderr
    assert "not one that Jackline knows" in json.loads(permitted.stdout)["systemMessage"]
    assert (harness(), len(recorded("fault"))) == ("unknown", 1)


def test_claude_codes_other_events_are_not_taken_for_a_strangers(send):
    payload = {"session_id": "s", "cwd": "PROJECT", "tool_name": "Bash", "tool_input": {"command": "touch locked"}}
    for event in ("PermissionRequest", "PostToolBatch", "PreCompact"):
        answer = send({"hook_event_name": event, **payload})
        assert (answer.exit_code, answer.stdout) == (0, "")


@pytest.mark.parametrize("sign", [{"permission_mode": "default"}, {"transcript_path": "/c/projects/p/s.jsonl"}])
def test_claude_code_stays_itself_when_its_payloads_gain_a_timestamp(send, sign):
    send({"hook_event_name": "SessionStart", "session_id": "s", "cwd": "PROJECT", "timestamp": "now", **sign})
    assert harness() == "claude-code"


@pytest.mark.parametrize(
    ("event", "fields"),
    [
        ("beforeShellExecution", {"command": "touch FILE"}),
        ("beforeMCPExecution", {"tool_name": "write_file", "tool_input": '{"path": "FILE"}', "command": "server"}),
        ("preToolUse", {"tool_name": "ApplyPatch", "tool_input": PATCH.format("FILE")}),
    ],
)
def test_cursors_other_ways_to_announce_a_call(send, event, fields):
    payloads = (json.loads(json.dumps(cursor(event, **fields)).replace("FILE", file)) for file in ("open", "locked"))
    assert [json.loads(send(each, "cursor").stdout).get("permission") for each in payloads] == [None, "deny"]
