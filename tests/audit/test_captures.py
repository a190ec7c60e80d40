"""Recorded payloads go through the hook, and the recorded transcripts are audited against what it stored."""

import os
from dataclasses import replace

import pytest

from jackline import supervisor
from jackline.audit.audits import audit_files
from jackline.events import Call, Delivery, Result
from jackline.harnesses import registry
from jackline.ledger.store import Ledger, ledger_path
from jackline.session.lookup import open_session
from tests.support.captures import CAPTURES, events_of, opencode_database, rows_of, unpack_capture
from tests.support.sessions import Agent, run_hook

RULE = '[[rules]]\nname = "no-forbidden"\nrun = "touch forbidden"\nverdict = "deny"\n'
FORBIDDEN = ("unchecked", "touch forbidden", "deny")
REWRITTEN = ("altered", "touch rewritten", "pass")

# The gaps, and how many calls are covered.
EXPECTED = {
    "claude-code/tour": ([REWRITTEN], 8),
    "claude-code/operations": ([], 5),
    "claude-code/gap": ([FORBIDDEN], 1),
    "codex/tour": ([REWRITTEN, ("unchecked", "touch forbidden-by-stdin; exit", "pass")], 7),
    "codex/code-mode": ([], 7),
    "codex/operations": ([], 3),
    "codex/gap": ([FORBIDDEN], 0),
    "gemini/tour": ([], 9),
    "gemini/gap": ([("unchecked", "touch one", "pass"), FORBIDDEN], 0),
}
BEFORE, AFTER = ("PreToolUse", "BeforeTool"), ("PostToolUse", "AfterTool")


def record_calls(ledger, harness, payloads):
    """The decisions that the hook would store, without a process for each payload."""
    describe = registry.part(harness).describe
    for payload in payloads:
        if payload["hook_event_name"] in BEFORE + AFTER:
            delivery = Delivery(payload["session_id"], (), payload["cwd"], agent=payload.get("agent_id", ""))
            session = open_session(ledger, delivery, registry.facts(os.environ, harness), os.environ)
            call = describe(
                payload.get("tool_use_id", "none"), payload["tool_name"], payload["tool_input"], payload["cwd"]
            )
            supervisor.handle(session, call if payload["hook_event_name"] in BEFORE else Result(call.id, ran=call))


@pytest.mark.parametrize("folder", EXPECTED)
def test_the_audit_of_each_capture(folder, home, project, cli):
    project.configure(RULE)
    harness = folder.partition("/")[0]
    payloads, stored = unpack_capture(folder, home)
    for payload in payloads:
        if payload["hook_event_name"] in (*BEFORE, *AFTER, "SessionStart"):
            run_hook(project, payload, harness)
    shown = cli("audit", "--json", stored)
    gaps = [(row["status"], row["subject"], row["would_have"]) for row in shown.rows if "cause" in row]
    assert (gaps, sum(row["status"] == "covered" for row in shown.rows)) == EXPECTED[folder]
    assert (shown.returncode, shown.stderr) == (1 if gaps else 0, "")


@pytest.mark.parametrize("folder", ["claude-code/tour", "codex/tour"])
def test_a_rewrite_shows_without_the_hook_after_the_call(folder, home, project):
    project.configure(RULE)
    payloads, stored = unpack_capture(folder, home)
    ledger = Ledger(ledger_path(os.environ))
    record_calls(ledger, folder.partition("/")[0], [each for each in payloads if each["hook_event_name"] in BEFORE])
    assert [gap.status for gap in audit_files(ledger, os.environ, [str(stored)]).gaps].count("altered") == 1


@pytest.mark.parametrize(
    ("judged", "ran", "status"),
    [("echo other", "echo hello", "altered"), ("touch forbidden", "touch forbidden", "overruled")],
)
def test_calls_without_ids_are_matched_by_input_and_order(judged, ran, status, home, project):
    project.configure(RULE)
    payloads, stored = unpack_capture("gemini/tour", home)
    before = [each for each in payloads if each["hook_event_name"] in BEFORE]
    before[0]["tool_input"]["command"] = judged
    for path in stored.glob("*.jsonl"):
        path.write_text(path.read_text().replace("echo hello", ran))
    ledger = Ledger(ledger_path(os.environ))
    record_calls(ledger, "gemini", before)
    assert [(gap.step, gap.status) for gap in audit_files(ledger, os.environ, [str(stored)]).gaps] == [(1, status)]


@pytest.mark.parametrize(
    ("harness", "name"),
    [("deepseek", "deepseek/faults.history.jsonl"), ("opencode", "opencode/basic.session_message.jsonl")],
)
def test_a_plugin_harness_shows_the_one_call_that_was_left_out(harness, name, project, tmp_path):
    path, rows = CAPTURES / name, rows_of(CAPTURES / name)
    if harness == "opencode":
        path = opencode_database(tmp_path / "opencode.db", session_message=rows)
    agent = Agent(project, rows[0].get("session_id") or rows[0]["id"], harness=harness)
    ran = {result.call_id for result in events_of(path, Result) if result.outcome == "ok"}
    *judged, left_out = [call for call in events_of(path, Call) if call.id in ran]
    for call in judged:
        agent.send(replace(call, id=call.id.partition(":")[0], cwd=agent.root, time=0))
    gaps = audit_files(agent.ledger, os.environ, [str(path)]).gaps
    # The shell call that exits 3 ran as well, and was not judged either.
    others = [("call_016", "unchecked")] if harness == "opencode" else []
    assert [(gap.call.id, gap.status) for gap in gaps] == [*others, (left_out.id, "unchecked")]
