import json

import pytest

from jackline.events import Call, Prompt, Result, Stop, Usage
from jackline.transcripts.files import read_file
from tests.support.captures import events_of, write_rows
from tests.support.runs import (
    ANTHROPIC,
    ATIF,
    COMMAND,
    MINI,
    MINI_2,
    OPENAI,
    OPENHANDS,
    OUTPUT,
    RESPONSES,
    STREAM,
    SUMMARY,
    TASK,
)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    ("name", "document"),
    [
        ("messages", OPENAI),
        ("messages", RESPONSES),
        ("messages", {"system": "Be brief.", "messages": ANTHROPIC}),
        ("messages", {"input": OPENAI}),
        ("claude-code-stream", STREAM),
        ("atif", ATIF),
        ("mini-swe-agent", MINI),
        ("mini-swe-agent", MINI_2),
        ("openhands", OPENHANDS),
        ("openhands", {"history": OPENHANDS}),
    ],
)
def test_each_format_tells_the_same_story(name, document, indent, tmp_path):
    path = tmp_path / "no-telling-name"
    path.write_text(json.dumps(document, indent=indent))
    assert [each.format for each in read_file(str(path))] == [name]
    (call,), (result,), (stop,) = (events_of(path, kind) for kind in (Call, Result, Stop))
    assert [each.text for each in events_of(path, Prompt) if each.source == "person"] == [TASK]
    assert (call.kind, call.command, stop.message) == ("shell", COMMAND, SUMMARY)
    assert (result.call_id, result.outcome, result.exit_code) == (call.id, "error", 1)
    assert result.output.endswith(OUTPUT)
    if isinstance(document, list):
        assert events_of(write_rows(tmp_path / "lines", document)) == events_of(path)


def test_a_file_with_a_run_on_each_line(tmp_path):
    path = write_rows(tmp_path / "output.jsonl", [{"instance_id": name, "history": OPENHANDS} for name in "ab"])
    assert [(each.session, len(list(each.events))) for each in read_file(str(path))] == [("a", 7), ("b", 7)]


def test_a_malformed_reply_and_a_timeout_use_up_steps(tmp_path):
    messages = [
        {"role": "assistant", "content": "```bash\na\n```\n```bash\nb\n```"},
        {"role": "user", "content": "Please always provide EXACTLY ONE action."},
        {"role": "assistant", "content": "```bash\nsleep 99\n```"},
        {"role": "user", "content": "The last command <command>sleep 99</command> timed out and has been killed."},
    ]
    path = write_rows(tmp_path / "run.json", [MINI | {"messages": messages}])
    assert [call.command for call in events_of(path, Call)] == ["", "sleep 99"]
    assert [result.outcome for result in events_of(path, Result)] == ["invalid", "timeout"]
    assert events_of(path, Usage)[0].step_limit == 9


def test_swe_agent_edits_the_open_file(tmp_path):
    state = {"open_file": "/repo/a.py", "working_dir": "/repo"}
    actions = ["open 'a.py' 10", "edit 1:1\nx = 1\nend_of_edit", 'search_dir "a b" src', "python a.py", "submit"]
    run = {
        "history": [{"role": "user", "content": f"Here is the issue:\nISSUE:\n{TASK}\n\nINSTRUCTIONS:\nSolve it."}],
        "trajectory": [{"action": each, "thought": SUMMARY, "observation": "", "state": state} for each in actions],
    }
    path = write_rows(tmp_path / "run.traj", [run])
    assert [(call.kind, call.command, call.reads, call.writes) for call in events_of(path, Call)][:4] == [
        ("read", "", ("a.py",), ()),
        ("edit", "", (), ("/repo/a.py",)),
        ("search", "", ("src",), ()),
        ("shell", "python a.py", (), ()),
    ]
    assert events_of(path, Prompt)[-1] == Prompt(TASK)
    assert events_of(path, Stop) == [Stop(SUMMARY)]


def test_an_atif_step_from_an_unknown_source_keeps_its_calls_or_is_counted(tmp_path):
    steps = [step | {"source": "Assistant"} for step in ATIF["steps"][1:]]
    path = write_rows(tmp_path / "run.json", [ATIF | {"steps": steps}])
    assert [call.command for call in events_of(path, Call)] == [COMMAND]
    assert [each.skipped for each in read_file(str(path)) if list(each.events)] == [1]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("session", [OPENAI, {"messages": ANTHROPIC}, ATIF, MINI, {"history": OPENHANDS}])
def test_an_array_of_sessions_gives_each_of_them(session, indent, tmp_path):
    path = tmp_path / "runs.json"
    path.write_text(json.dumps([session] * 3, indent=indent))
    commands = [[event.command for event in each.events if isinstance(event, Call)] for each in read_file(str(path))]
    assert commands == [[COMMAND]] * 3


def test_calls_under_an_unknown_role_are_kept(tmp_path):
    call = {"id": "1", "function": {"name": "bash", "arguments": json.dumps({"command": "ls"})}}
    messages = [{"role": "user", "content": "List the files."}, {"role": "ai", "tool_calls": [call]}]
    (tmp_path / "run").write_text(json.dumps(messages))
    assert [each.command for each in events_of(tmp_path / "run", Call)] == ["ls"]
