import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jackline.base.errors import JacklineError
from jackline.memory import archive, entries, plan
from jackline.memory.search import search
from jackline.memory.store import Memory, Place, forget_sessions, memory_path, open_memory

HERE = Place("/work/shop", "s1")
NOTES = (
    "parseInvoiceTotal lives in src/billing/invoice_parser.py",
    "We parse the total from the last line of each invoice",
    "Retrying the uploads fixed the flaky connections",
    "HTTPServer binds port 8443",
    "Le café est fermé",
    "数据库连接超时是三十秒",
)


@pytest.fixture
def memory():
    with open_memory(os.environ) as opened:
        for note in NOTES:
            entries.write_entry(opened, HERE, note)
        yield opened


def found(memory, query, place=HERE, limit=8):
    return [entry.text for entry in search(memory, place, entries.container_ids(memory, place), query, limit)]


@pytest.mark.parametrize(
    ("query", "note"),
    [
        ("parse_invoice_total", 0),
        ("parseInvoiceTotal", 0),
        ("billing/invoice_parser.py", 0),
        ("retry upload connection", 2),
        ("why were the connections flaky?", 2),
        ("http server", 3),
        ("httpserver", 3),
        ("8443", 3),
        ("cafe", 4),
        ("连接超时", 5),
    ],
)
def test_identifiers_paths_and_stems_find_the_right_entry_first(memory, query, note):
    assert found(memory, query)[0] == NOTES[note]


def test_an_empty_query_lists_the_newest_and_an_unknown_word_nothing(memory):
    assert found(memory, " ", limit=2) == [NOTES[5], NOTES[4]]
    assert found(memory, "kubernetes") == found(memory, "*") == []


@pytest.mark.parametrize("query", ['"8443', "8443 NOT port", "terms:8443*", "NEAR(8443, x", "8443'; DROP TABLE x--"])
def test_search_syntax_is_only_text(memory, query):
    assert found(memory, query) == [NOTES[3]]


def test_any_query_is_safe(memory):
    @settings(max_examples=150)
    @given(st.text(st.characters() | st.sampled_from("\"'*^():-\0\ud800 ANDOR"), max_size=12))
    def check(noise):
        assert NOTES[3] in found(memory, f"8443 {noise}")

    check()
    assert found(memory, "8443 " + "word " * 200_000) == [NOTES[3]]


def test_an_old_entry_is_found_among_many_newer_ones_that_share_its_common_words(memory):
    with memory.transaction():
        entries.write_entry(memory, HERE, "deploy timeout comes from the proxy")
        for number in range(900):
            entries.write_entry(memory, HERE, f"{('deploy', 'timeout')[number % 2]} note {number}")
    assert found(memory, "deploy timeout")[0] == "deploy timeout comes from the proxy"
    assert found(memory, "note proxy")[0] == "deploy timeout comes from the proxy"
    assert len(found(memory, "deploy kubernetes")) == 8


def test_each_container_is_seen_by_its_owners_alone(memory):
    writer = Place("/work/shop", "s1", "a1", task="t1")
    for container in entries.CONTAINERS:
        entries.write_entry(memory, writer, f"marker {container}", container)
    entries.write_entry(memory, replace(writer, role="reviewer"), "marker role", "agent")

    def seen(place):
        return {text.split()[1] for text in found(memory, "marker", place)}

    assert seen(writer) == {"project", "task", "session", "agent"}
    assert seen(replace(writer, agent="")) == {"project", "task", "session"}
    assert seen(replace(writer, session="s2")) == {"project", "task"}
    assert seen(Place("/work/shop", "s3", "a9", "reviewer")) == {"project", "role"}
    assert seen(replace(writer, root="/work/shop-2")) == set()
    for act in (entries.read_entry, entries.delete_entry):
        with pytest.raises(JacklineError, match="no entry '1'"):
            act(memory, Place("/work/shop-2"), "1", everyone=True)


def test_worktrees_share_their_projects_memory(memory, project, home):
    project.git("worktree", "add", "-q", str(home / "tree"))
    entries.write_entry(memory, Place(str(project.root)), "shared fact")
    assert found(memory, "shared", Place(str(home / "tree"))) == ["shared fact"]


def test_pruning_a_session_drops_its_share_and_keeps_the_projects(memory):
    other = replace(HERE, session="s2")
    for place in (HERE, other):
        entries.write_entry(memory, place, "passing thought", "session")
        plan.write_scratchpad(memory, place, "doing")
    name = archive.archive_output(memory, HERE, "long", "make")
    assert forget_sessions(os.environ, ["s1"]) == 3
    assert found(memory, "thought 8443") == [NOTES[3]]
    assert found(memory, "thought", other) == ["passing thought"]
    assert memory.query("SELECT count(*) FROM words") == [(len(NOTES) + 1,)]
    with pytest.raises(JacklineError, match="pruned"):
        archive.read_output(memory, HERE, name)


def test_a_file_in_format_1_still_opens(home):
    """The fixture was written by version 0.1.0. Never regenerate it: add one for each new format."""
    shutil.copy(Path(__file__).parents[1] / "fixtures/memory/format-1.db", home / "old.db")
    place = Place("/home/dev/proj", "s1")
    with Memory(str(home / "old.db")) as old:
        (entry,) = search(old, place, entries.container_ids(old, place), "port")
        assert (entry.text, entry.provenance, entry.labels) == ("The port is 8443", "verified", ("untrusted",))
        assert (entry.support.call, entry.changed) == ("call-1", ("config.yaml",))
        assert found(old, "roundHalfEven", place) == ["Try round_half_even next"]
        assert [item.text for item in plan.current_plan(old, place).open_items] == ["Fix the rounding"]
        assert plan.read_scratchpad(old, place) == "Objective: fix the rounding"
        assert archive.read_output(old, place, "out-1").lines == ["one", "two"]
        assert entries.write_entry(old, place, "new").id == 3


def test_a_newer_or_damaged_file_is_named_and_left_alone(memory):
    memory.query("PRAGMA user_version = 99")
    memory.close()
    with pytest.raises(JacklineError, match="Upgrade Jackline"):
        open_memory(os.environ)
    Path(memory_path(os.environ)).write_text("not a database" * 100)
    with pytest.raises(JacklineError, match=r"memory\.db is corrupt"):
        open_memory(os.environ)
