"""Whatever goes wrong before a call is a refusal with its cause, in the form that the harness obeys."""

import contextlib
import json
import os
import resource
import signal
import sqlite3
import subprocess
import sys

import pytest

from jackline.ledger.store import Ledger, ledger_path
from tests.support.forked import run_forked
from tests.support.projects import Output
from tests.support.sessions import bash_payload, claude_payload, run_hook

_IMPORTS = """
import time
from jackline import supervisor
from jackline.base import database
from jackline.hook import answer as hook
"""


def decisions(cli):
    rows = [row for row in cli("log", "--json").rows if row["event"] == "decision"]
    return [(row["verdict"], *row["rules"], row["reason"]) for row in rows]


def refusal(done):
    assert "Traceback" not in done.stderr
    if done.returncode == 2:
        return done.stderr
    answer = json.loads(done.stdout)["hookSpecificOutput"]
    assert (answer["hookEventName"], answer["permissionDecision"]) == ("PreToolUse", "deny")
    return answer["permissionDecisionReason"]


def patched_hook(patch):
    return [sys.executable, "-c", f"{_IMPORTS}\n{patch}\nhook.serve('claude-code')"]


def run_patched(patch, payload):
    arguments = ["hook", "claude-code"]
    return Output(arguments, *run_forked(arguments, ".", json.dumps(payload), dict(os.environ), 120, _IMPORTS + patch))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ('{"hook_event_name": "PreTo', "not whole JSON"),
        ("[]", "not a JSON object"),
        ("{}", "hook_event_name"),
        ("[" * 100_000, "nested"),
    ],
    ids=["empty", "cut-off", "list", "no-event", "deep"],
)
def test_a_malformed_payload(project, text, cause):
    assert cause in refusal(run_hook(project, text))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"tool_input": None}, "tool_input"),
        ({"tool_input": {"command": 7}}, "command"),
        ({"session_id": 1}, "session_id"),
        ({"tool_name": ""}, "tool_name"),
    ],
)
def test_a_malformed_call(project, change, cause):
    assert cause in refusal(run_hook(project, bash_payload(project, "ls") | change))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("echo " + "$(echo " * 5000 + ")" * 5000, "nest"),
        ("echo " + "x" * (2 << 20), "1,000,000"),
        ("x" * (17 << 20), "16 MB"),
        ("echo 'open", "quot"),
    ],
    ids=["deep", "long", "huge", "unparsable"],
)
def test_a_command_past_a_limit(project, command, cause):
    assert cause in refusal(run_hook(project, bash_payload(project, command)))


def test_a_huge_result_is_stored_cut(project, cli):
    done = run_hook(project, bash_payload(project, "ls", "PostToolUse", tool_response={"stdout": "x " * (9 << 20)}))
    assert (done.returncode, done.stderr) == (0, "")
    assert "characters cut" in next(row for row in cli("log", "--json").rows if row["event"] == "result")["output"]


def test_a_mistyped_config_is_refused_and_recorded(project, cli):
    project.write("jackline.toml", "[paths]\nreadonyl = []")
    reason = refusal(run_hook(project, bash_payload(project, "ls")))
    assert all(word in reason for word in ("jackline.toml", "paths.readonyl", "paths.readonly"))
    assert [(row["verdict"], row["rules"]) for row in cli("log", "--json").rows] == [("deny", ["cannot-judge"])]


def test_an_unknown_role(project):
    project.configure("[roles.reviewer]\nwritable = []")
    assert "reviewer" in refusal(run_hook(project, bash_payload(project, "ls"), env={"JACKLINE_ROLE": "reveiwer"}))


def test_a_corrupt_ledger(project):
    os.makedirs(os.path.dirname(ledger_path(os.environ)))
    with open(ledger_path(os.environ), "w") as file:
        file.write("not a database" * 100)
    assert "corrupt" in refusal(run_hook(project, bash_payload(project, "ls")))


def test_a_locked_ledger(project):
    Ledger(ledger_path(os.environ)).close()
    with contextlib.closing(sqlite3.connect(ledger_path(os.environ), isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        assert "locked" in refusal(run_patched("database.LOCK_WAIT_SECONDS = 0.1", bash_payload(project, "ls")))


def test_a_full_disk(project):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1, 1))

    Ledger(ledger_path(os.environ)).close()
    done = subprocess.run(
        patched_hook("pass"),
        input=json.dumps(bash_payload(project, "ls")),
        capture_output=True,
        text=True,
        preexec_fn=limit_file_size,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert "disk is full" in refusal(done)


def test_a_missed_deadline(project):
    pipes = dict.fromkeys(("stdin", "stderr"), subprocess.PIPE)
    with subprocess.Popen(patched_hook("hook.DEADLINE_SECONDS = 0.1"), text=True, **pipes) as process:
        assert process.wait(60) == 2  # its input never ends
        assert "deadline" in process.stderr.read()


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ("supervisor.assess = None", "internal error"),
        ("supervisor.reply_to = None", "internal error"),
        ("import jackline.harnesses.claude_code.hooks as adapter; adapter.decode = None", "internal error"),
        ("hook.DEADLINE_SECONDS = 0.5; supervisor.assess = lambda *_, **__: time.sleep(60)", "deadline"),
        ("hook.DEADLINE_SECONDS = 0.5; supervisor.tracking.track = lambda *_: time.sleep(60)", "deadline"),
        ("hook.DEADLINE_SECONDS = 0.5; supervisor.reply_to = lambda *_: time.sleep(60)", "deadline"),
    ],
    ids=["rules-crash", "reply-crashes", "adapter-crashes", "rules-late", "tracking-late", "reply-late"],
)
def test_a_crash_or_a_deadline_is_recorded_as_the_refusal_that_it_was(project, cli, patch, cause):
    assert cause in refusal(run_patched(patch, bash_payload(project, "ls")))
    [(verdict, rule, reason)] = decisions(cli)
    assert (verdict, rule, cause in reason) == ("deny", "cannot-judge", True)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [(lambda text: text[:-20], "not whole JSON"), (lambda text: text.replace('"ls', '"' + "x " * (9 << 20)), "16 MB")],
    ids=["cut-off", "huge"],
)
def test_a_call_that_cannot_be_read_is_recorded_as_refused(project, cli, spoil, cause):
    assert cause in refusal(run_hook(project, spoil(json.dumps(bash_payload(project, "ls")))))
    [(verdict, rule, reason)] = decisions(cli)
    assert (verdict, rule, cause in reason) == ("deny", "cannot-judge", True)


def test_observe_mode_only_warns(project):
    project.configure('mode = "observe"')
    done = run_hook(project, "{")
    assert done.returncode == 0
    assert list(json.loads(done.stdout)) == ["systemMessage"]


def test_unknown_events_and_fields_are_fine(project):
    for payload in (claude_payload(project, "Novelty", cwd=5), bash_payload(project, "ls", novelty={"a": [1]})):
        done = run_hook(project, payload)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_stop_with_a_broken_config_is_let_go_and_reported(project):
    project.write("jackline.toml", "[done")
    done = run_hook(project, claude_payload(project, "Stop", last_assistant_message="Done."))
    answer = json.loads(done.stdout)
    assert (done.returncode, list(answer)) == (0, ["systemMessage"])
    assert "could not check whether the work is done" in answer["systemMessage"]


def test_a_bug_in_the_gate_lets_the_agent_stop(project, cli):
    done = run_patched("from jackline.finish import gate; gate.on_stop = None", claude_payload(project, "Stop"))
    assert (done.returncode, list(json.loads(done.stdout))) == (0, ["systemMessage"])
    assert "fault" in [row["event"] for row in cli("log", "--json").rows]


def test_a_bug_in_a_detector_is_shown_once_and_blocks_nothing(project):
    after = bash_payload(project, "ls", "PostToolUse", tool_response={"stdout": ""})
    answers = [run_patched("from jackline.drift import live; live.observe = None", after) for _ in range(2)]
    assert [done.returncode for done in answers] == [0, 0]
    assert ["drift detector failed" in done.stdout for done in answers] == [True, False]


def test_an_unknown_harness(project):
    done = run_hook(project, "{}", harness="claude")
    assert done.returncode == 2
    assert "claude-code" in done.stderr


@pytest.mark.parametrize("event", ["Stop", "SubagentStop", "UserPromptSubmit", "PostToolUse"])
def test_a_cut_off_payload_holds_up_nothing_but_a_call(project, event):
    fields = {"effort": {"hook_event_name": "PreToolUse"}, "hook_event_name": event, "text": "cut here"}
    done = run_hook(project, json.dumps(fields, indent=1)[:-8])
    assert (done.returncode, list(json.loads(done.stdout))) == (0, ["systemMessage"])
    assert "not whole JSON" in done.stdout


def test_a_cut_off_call_cannot_pose_as_a_stop(project):
    text = '{"tool_input": {"hook_event_name": "Stop"}, "cwd": "/'
    assert "not whole JSON" in refusal(run_hook(project, text))
