"""However a file was saved, packed or damaged."""

import codecs
import gzip
import io
import json
import os
import sys

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from jackline.base.errors import JacklineError
from jackline.events import Call, Compaction, Prompt, Result, Said
from jackline.transcripts import json_values
from jackline.transcripts.files import NotATranscript, list_files, read_file, read_transcripts
from tests.support import runs
from tests.support.captures import CAPTURES, events_of, main_transcript, opencode_database, rows_of, unpack_capture

SAMPLES = [
    *(main_transcript(f"{harness}/tour") for harness in ("claude-code", "codex", "gemini")),
    CAPTURES / "deepseek/basic.history.jsonl",
    CAPTURES / "opencode/basic.session_message.jsonl",
]
SAVED = {
    "bom": (lambda data: codecs.BOM_UTF8 + data, 0),
    "crlf": (lambda data: data.replace(b"\n", b"\r\n"), 0),
    "utf-16": (lambda data: data.decode().encode("utf-16"), 0),
    "blank lines": (lambda data: b"\n" + data.replace(b"\n", b"\n \n"), 0),
    "no last newline": (bytes.rstrip, 0),
    "unknown records": (lambda data: b'{"type":"novel"}\n' + data.replace(b"\n", b'\n{"type":"novel"}\n'), 0),
    "cut-off last line": (lambda data: data + b'{"type":"us\xc3', 1),
    "banner": (lambda data: b"[info] starting\n" + data, 1),
    "damaged first line": (lambda data: b'{"type":\n' + data, 1),
    "deep nesting": (lambda data: data + b"[" * 100_000 + b"\n", 1),
    "pretty-printed": (lambda data: b"\n".join(map(_indented, data.splitlines())), 0),
    "pretty-printed, cut off": (lambda data: b"\n".join(map(_indented, data.splitlines())) + b'\n{\n  "ty', 1),
    "one array": (lambda data: b"[\n" + b",\n".join(data.splitlines()) + b"\n]", 0),
    "gzip": (gzip.compress, 0),
    "unfinished gzip": (lambda data: gzip.compress(data)[:-6], 0),
    "zstd frames": (lambda data: b"".join(map(zstandard.compress, data.splitlines(keepends=True))), 0),
}


def _indented(line):
    return json.dumps(json.loads(line), indent=2).encode()


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name[:12])
def test_the_way_of_saving_changes_nothing(sample, how, tmp_path):
    change, skipped = SAVED[how]
    (tmp_path / "file").write_bytes(change(sample.read_bytes()))
    ((transcript, events),) = [(each, list(each.events)) for each in read_file(str(tmp_path / "file"))]
    assert (events, transcript.skipped) == (events_of(sample), skipped)


@pytest.mark.parametrize(
    "value",
    [
        rb'"half a pair \ud83d"',
        b'"a raw\ttab"',
        b'"bad \xff UTF-8"',
        b"[NaN, Infinity, -Infinity, 1e999, -0.0]",
        b"123456789012345678901234567890",
        b'{"twice": 1, "twice": 2}',
        b"[" * 300 + b"]" * 300,
    ],
    ids=lambda value: ascii(value[:12]),
)
@pytest.mark.parametrize("gap", [b"", b"\n"], ids=["line", "document"])
def test_unusual_json_is_read_as_the_standard_library_reads_it(value, gap):
    data = b'{%s"value": %s}\n' % (gap, value)
    expected = json.loads(data.decode(errors="replace"), strict=False)
    assert repr(list(json_values.Values(io.BytesIO(data), "file"))) == repr([expected])


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(SAMPLES[0].read_bytes()))))
    assert events_of("-") == events_of(SAMPLES[0])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is not a transcript: it is empty"),
        (b"\x89PNG\x00\xff\n", "is not a transcript: it is not JSON"),
        (b'{"name": "package", "messages": ["a"]}', "is not a transcript: its records are of no known format"),
        (b"[1, 2]", "is not a transcript: its records are of no known format"),
        (b'{\n "messages": [\n', "its JSON is broken, cut off"),
        (b"\x1f\x8b" + b"x" * 40, "is damaged"),
        (b"\x28\xb5\x2f\xfd" + b"\xff" * 40, "is damaged"),
        (json_values.SQLITE + b"x" * 200, "Cannot read the database"),
    ],
)
def test_a_bad_file_is_named_and_does_not_stop_the_rest(content, message, tmp_path):
    (tmp_path / "bad").write_bytes(content)
    errors = []
    found = read_transcripts([tmp_path / "bad", tmp_path / "absent", SAMPLES[0]], on_error=errors.append)
    assert [each.format for each in found] == ["claude-code"]
    assert message in str(errors[0])
    assert str(tmp_path / "bad") in str(errors[0])
    assert "No such file" in str(errors[1])


def test_another_programs_database_is_no_transcript(tmp_path):
    with pytest.raises(NotATranscript, match="database of another program"):
        events_of(opencode_database(tmp_path / "x.db", notes=[{"text": "a"}]))


@pytest.mark.parametrize(
    ("limit", "content", "message"),
    [
        ("LINE_LIMIT", b"{}\n" + b"x" * 2000, "line 2: longer than"),
        ("DOCUMENT_LIMIT", b"[\n" + b"1,\n" * 999, "larger than"),
    ],
)
def test_limits(limit, content, message, tmp_path, monkeypatch):
    monkeypatch.setattr(json_values, limit, 1000)
    (tmp_path / "large").write_bytes(gzip.compress(content))
    with pytest.raises(JacklineError, match=message):
        events_of(tmp_path / "large")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_cursor_leaves_out_what_was_read(pack, tmp_path):
    path, lines = tmp_path / "file", SAMPLES[1].read_bytes().splitlines(keepends=True)
    path.write_bytes(pack(b"".join(lines[:30]) + lines[30][:20]))
    ((first, before),) = [(each, list(each.events)) for each in read_file(str(path))]
    path.write_bytes(pack(b"".join(lines)))
    ((second, after),) = [(each, list(each.events)) for each in read_file(str(path), cursor=first.cursor())]
    assert second.session == first.session
    said = [[event for event in part if isinstance(event, Said | Prompt)] for part in (before, after)]
    assert all(said)
    assert said[0] + said[1] == events_of(SAMPLES[1], Said, Prompt)


def test_with_no_path_the_harnesses_own_folders_are_listed(home):
    for folder in ("claude-code/tour", "codex/code-mode", "gemini/tour"):
        unpack_capture(folder, home)
    opencode_database(home / ".local/share/opencode/opencode.db", session_message=rows_of(SAMPLES[4]))
    history = home / ".dsh/sessions/--p--/s/session.v4.jsonl.zstd"
    history.parent.mkdir(parents=True)
    history.write_bytes(zstandard.compress(SAMPLES[3].read_bytes()))
    found = [each.harness for each in read_transcripts([])]
    assert found == [*["claude-code"] * 2, *["codex"] * 2, "deepseek", *["gemini"] * 2, "opencode"]


def test_a_folder_is_listed_by_suffix_without_pipes_links_in_circles_or_repeats(tmp_path):
    for name in ("a.jsonl.gz", "b.png", "c.TRAJ"):
        (tmp_path / name).touch()
    os.mkfifo(tmp_path / "pipe.jsonl")
    (tmp_path / "circle").symlink_to(tmp_path)
    listed = list_files([tmp_path, tmp_path / "circle/c.TRAJ", tmp_path / "b.png"], {})
    assert [os.path.basename(path) for path in listed] == ["a.jsonl.gz", "c.TRAJ", "b.png"]


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


@settings(max_examples=300)
@given(
    st.sampled_from([*map(rows_of, SAMPLES), [runs.ATIF], [runs.MINI], runs.OPENHANDS, runs.OPENAI]),
    st.randoms(use_true_random=True),
)
def test_values_of_the_wrong_type_give_well_typed_events_or_a_clear_error(tmp_path_factory, rows, random):
    rows = json.loads(json.dumps(rows))
    places = list(_places(rows))
    for holder, key in random.sample(places, 1 + len(places) // 25):
        holder[key] = random.choice([None, 3, -1.5, float("nan"), True, "", "x", [], [None], {}, {"type": []}])
    path = tmp_path_factory.getbasetemp() / "mutated.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    try:
        events = events_of(path)
    except NotATranscript:
        return
    texts = {Call: ("id", "tool", "cwd", "command", "text"), Result: ("call_id", "output"), Compaction: ("summary",)}
    for event in events:
        names = texts.get(type(event), ("text",) if isinstance(event, Said | Prompt) else ())
        assert all(isinstance(getattr(event, name), str) for name in (*names, "agent"))
