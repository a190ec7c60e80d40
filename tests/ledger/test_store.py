import contextlib
import sqlite3
import stat
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jackline.base.errors import JacklineError
from jackline.events import Call, PlanItem, Prompt, Result, Stop
from jackline.ledger.records import Fold, event_data, event_name, to_event
from jackline.ledger.store import Ledger

SUM = Fold("sum", 1, lambda: {"sum": 0}, lambda state, record: state.update(sum=state["sum"] + record.data["n"]), (), 3)


@pytest.fixture
def ledger(home):
    with Ledger(str(home / "state" / "ledger.db")) as opened:
        opened.open_session("s", "test", "/project")
        yield opened


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(["add", "add", "fold", "forget"]), st.sampled_from("ab"), st.integers(0, 9))))
def test_it_agrees_with_a_plain_list(tmp_path_factory, steps):
    plain = {"a": [], "b": []}
    with Ledger(str(tmp_path_factory.mktemp("ledger") / "ledger.db")) as ledger:
        for action, session, number in steps:
            ledger.open_session(session, "test", "/project")
            if action == "add":
                ledger.append(session, "number", {"n": number})
                plain[session].append(number)
            elif action == "forget":
                ledger.query("DELETE FROM snapshots")
            else:
                assert ledger.fold(session, SUM) == {"sum": sum(plain[session])}
        for session, numbers in plain.items():
            assert [record.data["n"] for record in ledger.records(session)] == numbers
            assert ledger.first_damage(session) is None


@pytest.mark.parametrize(
    "event",
    [
        Prompt("caf\u00e9 \ud800 '; DROP TABLE records; --"),
        Call("c", "Edit", {"a": [1]}, "edit", "/p", writes=("x",), plan=(PlanItem("one", "done"),)),
        Result("c", "out", "timeout", 124),
        Stop("Done.", continued=True),
    ],
    ids=event_name,
)
def test_an_event_comes_back_as_it_went_in(ledger, event):
    ledger.append("s", event_name(event), event_data(event), "c")
    assert replace(to_event(next(ledger.records("s"))), time=0) == event


def test_it_is_private_and_in_wal_mode(ledger, home):
    ledger.append("s", "number", {"n": 1})
    assert ledger.query("PRAGMA journal_mode") == [("wal",)]
    paths = [home / "state", *(home / "state").iterdir()]
    assert [stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths] == [0] * len(paths)


@pytest.mark.parametrize("statement", ["UPDATE records SET data = '{}'", "DELETE FROM records"])
def test_it_is_append_only(ledger, statement):
    ledger.append("s", "number", {"n": 1})
    with pytest.raises(JacklineError, match="append-only"):
        ledger.query(statement)


@pytest.mark.parametrize(
    ("statement", "position"),
    [
        ("UPDATE records SET data = '{\"n\":7}' WHERE position = 2", 2),
        ("DELETE FROM records WHERE position = 2", 2),
        ("DELETE FROM records WHERE position = 3", 3),
    ],
)
def test_the_chain_finds_damage(ledger, statement, position):
    for number in range(3):
        ledger.append("s", "number", {"n": number})
    ledger.query("DROP TRIGGER records_never_change")
    ledger.query("DROP TRIGGER records_go_with_their_session")
    ledger.query(statement)
    assert ledger.first_damage("s") == position


def test_a_broken_snapshot_is_rebuilt(ledger):
    for number in range(5):
        ledger.append("s", "number", {"n": number})
    ledger.fold("s", SUM)
    ledger.query("UPDATE snapshots SET state = 'nonsense'")
    assert ledger.fold("s", SUM) == {"sum": 10}


def test_a_failed_transaction_leaves_nothing(ledger):
    with contextlib.suppress(ZeroDivisionError), ledger.transaction():
        ledger.append("s", "number", {"n": 1})
        ledger.append("s", "number", {"n": 1 / 0})
    assert (list(ledger.records("s")), ledger.first_damage("s")) == ([], None)


def test_a_newer_format_is_refused_untouched(home):
    path = home / "ledger.db"
    Ledger(str(path)).close()
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    with pytest.raises(JacklineError, match=r"format 99.*Upgrade"):
        Ledger(str(path))
    assert path.read_bytes() == before
