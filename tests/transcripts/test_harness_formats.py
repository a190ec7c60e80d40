import json

import pytest

from jackline.events import Call, Compaction, Prompt, Result, Said, Stop, Usage
from jackline.harnesses import registry
from jackline.harnesses.codex.results import ending, typed_in
from jackline.transcripts.files import read_file, read_transcripts
from tests.support.captures import (
    CAPTURES,
    ClaudeTranscript,
    events_of,
    main_transcript,
    opencode_database,
    rows_of,
    write_rows,
)


def endings(path):
    return " ".join(
        f"{each.outcome}{'' if each.exit_code is None else each.exit_code}" for each in events_of(path, Result)
    )


def kinds(path):
    return " ".join(call.kind for call in events_of(path, Call))


@pytest.mark.parametrize(
    ("path", "called", "ended"),
    [
        (
            main_transcript("claude-code/tour"),
            "shell shell shell edit read edit edit mcp shell agent",
            "ok0 error3 refused ok ok ok invalid ok ok0 ok",
        ),
        (
            main_transcript("codex/tour"),
            "shell shell shell edit shell mcp shell plan shell stdin",
            "ok0 error3 refused ok0 ok0 ok ok0 ok background ok0",
        ),
        (
            main_transcript("codex/code-mode"),
            "code shell shell code code edit mcp agent other",
            "ok0 error3 ok refused ok ok ok ok ok",
        ),
        (
            main_transcript("gemini/tour"),
            "shell shell shell edit read edit mcp agent",
            "ok0 error3 refused ok ok ok ok ok",
        ),
        (
            CAPTURES / "deepseek/basic.history.jsonl",
            "read edit shell edit edit shell other other mcp",
            "ok ok ok0 error ok error3 invalid invalid ok",
        ),
        (CAPTURES / "deepseek/code-mode.history.jsonl", "code edit", "ok ok"),
        (
            CAPTURES / "opencode/basic.session_message.jsonl",
            "read edit shell edit edit edit shell other other mcp code mcp mcp",
            "ok ok ok0 refused ok error error3 invalid invalid ok ok ok ok",
        ),
    ],
)
def test_calls_and_how_they_ended(path, called, ended):
    assert (kinds(path), endings(path)) == (called, ended)


@pytest.mark.parametrize("harness", ["claude-code", "codex", "gemini"])
def test_a_turn_has_its_prompt_its_usage_and_its_stops(harness):
    path = main_transcript(f"{harness}/tour")
    assert next(each.text for each in events_of(path, Prompt) if each.source == "person") == "Write the notes. [[main]]"
    assert [stop.message for stop in events_of(path, Stop)] == ["All done.", "Finished."]
    assert events_of(path, Usage)[0].tokens == 1005


@pytest.mark.parametrize("folder", ["claude-code/tour", "codex/code-mode", "gemini/tour"])
def test_a_subagents_file_names_the_root_session(folder):
    found = [(each, list(each.events)) for each in read_transcripts([CAPTURES / folder])]
    assert len({each.session for each, _ in found}) == 1
    ((subagent, events),) = [(each, events) for each, events in found if each.agent]
    assert {event.agent for event in events} == {subagent.agent}
    assert "ls" in [event.command for event in events if isinstance(event, Call)]


@pytest.mark.parametrize("folder", ["claude-code/operations", "codex/operations"])
def test_a_compaction_is_one_event_and_no_prompt(folder):
    (compaction,) = events_of(main_transcript(folder), Compaction)
    assert compaction.summary
    assert compaction.summary not in [each.text for each in events_of(main_transcript(folder), Prompt)]


@pytest.mark.parametrize("harness", ["claude-code", "codex", "gemini"])
@pytest.mark.parametrize("chunk", [97, 1500])
def test_reading_as_the_file_grows_gives_each_text_once(harness, chunk, tmp_path):
    content, path = main_transcript(f"{harness}/tour").read_bytes(), tmp_path / "growing.jsonl"
    read_new, cursor, events = registry.part(harness, "transcript").read_new, 0, []
    assert read_new(str(path), 7) == ([], 7)
    for size in range(0, len(content) + chunk, chunk):
        path.write_bytes(content[:size])
        new, cursor = read_new(str(path), cursor)
        events += new
    assert cursor == len(content)
    assert [each.text for each in events if isinstance(each, Said)] == ["All done.", "Finished."]
    assert {type(each) for each in events} == {Said, Usage}


def test_words_typed_with_a_rejection_are_a_prompt_and_an_interruption_is_no_stop(home):
    file = ClaudeTranscript(home, "/p")
    file.call("c1", "Bash", command="rm x")
    file.result("c1", "The user doesn't want to proceed. To tell you how to proceed, the user said:\nKeep x.", True)
    file.add("assistant", "I will now")
    file.add("user", "[Request interrupted by user]")
    assert [(each.text, each.source) for each in events_of(file.path, Prompt, Stop)] == [
        ("Keep x.", "person"),
        ("[Request interrupted by user]", "machine"),
    ]


def test_a_task_update_finds_the_task_that_was_created(home):
    file = ClaudeTranscript(home, "/p")
    file.call("c1", "TaskCreate", subject="Test")
    file.result("c1", "Task #7 created successfully: Test")
    file.call("c2", "TaskUpdate", taskId="7", status="completed")
    assert [call.plan[0] for call in events_of(file.path, Call)] == [
        ("Test", "pending", "+Test"),
        ("Test", "done", "+Test"),
    ]


@pytest.mark.parametrize(
    ("script", "typed"),
    [
        ('await tools.write_stdin({session_id: 1, chars: "rm {x}\\n"})', ["rm {x}\n"]),
        ("tools.write_stdin({chars: '\\x03', session_id}); tools['write_stdin']({session_id: 1})", ["\x03", ""]),
        ('tools.write_stdin({chars: "" + text})', ['{chars: "" + text}']),
        ("tools.write_stdin(given)", ["write_stdin(given)"]),
        ('tools.exec_command({cmd: "grep write_stdin src"})', []),
    ],
)
def test_what_a_script_types(script, typed):
    assert typed_in(script) == typed


@pytest.mark.parametrize(
    ("text", "ended"),
    [
        ('{"output":"no","metadata":{"exit_code":2}}', ("no", "error", 2)),
        ("Exit code: 124\nWall time: 9 seconds\nOutput:\nslow", ("slow", "timeout", 124)),
        (
            "Chunk ID: a\nProcess exited with code 0\nOutput:\nProcess exited with code 1",
            ("Process exited with code 1", "ok", 0),
        ),
        ("Command: x\nOutput:\ny\nChunk ID: a\nProcess exited with code 1\nOutput:\nz", ("z", "error", 1)),
    ],
)
def test_codex_outputs_of_each_age(text, ended):
    assert ending(text) == ended


def test_an_early_rollout_has_bare_items(tmp_path):
    call = {"type": "function_call", "name": "shell", "call_id": "c", "arguments": '{"command":["bash","-lc","ls"]}'}
    path = write_rows(tmp_path / "r.jsonl", [{"id": "s", "timestamp": "", "instructions": None}, call])
    assert [call.command for call in events_of(path, Call)] == ["ls"]


def test_a_gemini_document_reads_like_its_lines(tmp_path):
    header, *rows = rows_of(main_transcript("gemini/tour"))
    messages = {row["id"]: row for row in rows if "id" in row}
    (tmp_path / "chat.json").write_text(json.dumps({**header, "messages": list(messages.values())}, indent=2))
    assert events_of(tmp_path / "chat.json", Call, Result) == events_of(main_transcript("gemini/tour"), Call, Result)


def test_opencode_2_database_with_a_subagent_and_the_users_own_command(tmp_path):
    rows = rows_of(CAPTURES / "opencode/subagent.session_message.jsonl")
    parent, child = dict.fromkeys(row["session_id"] for row in rows)
    sessions = [
        {"id": child, "parent_id": parent, "directory": "/p"},
        {"id": parent, "parent_id": None, "directory": "/p"},
    ]
    path = opencode_database(tmp_path / "a b?.db", session_message=rows, session_v2=sessions)
    found = {
        each.agent: (each.session, each.cwd, [event.tool for event in each.events if isinstance(event, Call)])
        for each in read_file(str(path))
    }
    assert found == {"": (parent, "/p", ["subagent"]), child: (parent, "/p", ["write", "write"])}


def test_opencode_1_reads_alike_from_a_database_an_export_and_a_tree(tmp_path):
    messages, parts = (rows_of(CAPTURES / f"opencode/basic.{name}.jsonl") for name in ("message", "part"))
    session = messages[0]["session_id"]
    database = opencode_database(tmp_path / "opencode.db", message=messages, part=parts)
    exported = [
        {"info": message["data"], "parts": [part["data"] for part in parts if part["message_id"] == message["id"]]}
        for message in messages
    ]
    export = write_rows(tmp_path / "export.json", [{"info": {"id": session}, "messages": exported}])
    for message in messages:
        write_rows(tmp_path / f"tree/message/{session}/{message['id']}.json", [message["data"] | {"id": message["id"]}])
    for part in parts:
        write_rows(tmp_path / f"tree/part/{part['message_id']}/{part['id']}.json", [part["data"]])
    (tree,) = [list(each.events) for each in read_transcripts([tmp_path / "tree"])]
    assert events_of(database) == events_of(export) == tree
    assert endings(database).startswith("ok ok ok0 error ok refused error3 invalid invalid error")


def test_the_users_own_command_in_opencode_1_is_no_step(tmp_path):
    def shell(command):
        part = {"type": "tool", "tool": "bash", "callID": command, "state": {"input": {"command": command}}}
        return {"info": {"role": "assistant"}, "parts": [part]}

    notice = {"type": "text", "text": "The following tool was executed by the user", "synthetic": True}
    rows = [{"info": {"role": "user"}, "parts": [notice]}, shell("mine"), shell("agents")]
    assert [call.command for call in events_of(write_rows(tmp_path / "messages", rows), Call)] == ["agents"]
