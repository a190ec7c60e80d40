import contextlib
import sqlite3
import stat
from dataclasses import dataclass, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jackline.base.errors import JacklineError
from jackline.events import Call, PlanItem, Prompt, Result, Stop, Usage
from jackline.ledger.folds import Fold
from jackline.ledger.kinds import Decision, Returned, extend
from jackline.ledger.records import Unknown
from jackline.ledger.store import Ledger


@dataclass
class Sum:
    tokens: int = 0


SUM = Fold("sum", 1, Sum, lambda state, record: Sum(state.tokens + record.body.tokens), [Usage], snapshot_every=3)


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
                ledger.append(session, Usage(number))
                plain[session].append(number)
            elif action == "forget":
                ledger.query("DELETE FROM snapshots")
            else:
                assert ledger.fold(session, SUM) == Sum(sum(plain[session]))
        for session, numbers in plain.items():
            assert [record.body.tokens for record in ledger.records(session)] == numbers
            assert ledger.first_damage(session) is None


@pytest.mark.parametrize(
    "event",
    [
        Prompt("caf\u00e9 \ud800 '; DROP TABLE records; --"),
        extend(
            Call(
                "c", "Edit", {"a": [1], "\udcff": 1}, "edit", "/p", writes=("\udcff",), plan=(PlanItem("one", "done"),)
            ),
            Decision,
            verdict="ask",
            enforced=True,
            rules=("r",),
            reason="",
            objections=(("r", "/p"),),
        ),
        extend(Result("c", "out", "timeout", 124), Returned),
        Stop("Done.", continued=True),
    ],
    ids=lambda event: type(event).__name__,
)
def test_an_event_comes_back_as_it_went_in(ledger, event):
    ledger.append("s", event, call="c")
    assert replace(next(ledger.records("s")).body, time=0) == event


def test_it_is_private_and_in_wal_mode(ledger, home):
    ledger.append("s", Usage(1))
    assert ledger.query("PRAGMA journal_mode") == [("wal",)]
    paths = [home / "state", *(home / "state").iterdir()]
    assert [stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths] == [0] * len(paths)


@pytest.mark.parametrize("statement", ["UPDATE records SET data = '{}'", "DELETE FROM records"])
def test_it_is_append_only(ledger, statement):
    ledger.append("s", Usage(1))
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
        ledger.append("s", Usage(number))
    ledger.query("DROP TRIGGER records_never_change")
    ledger.query("DROP TRIGGER records_go_with_their_session")
    ledger.query(statement)
    assert ledger.first_damage("s") == position


def test_a_broken_snapshot_is_rebuilt(ledger):
    for number in range(5):
        ledger.append("s", Usage(number))
    ledger.fold("s", SUM)
    ledger.query("UPDATE snapshots SET state = 'nonsense'")
    assert ledger.fold("s", SUM) == Sum(10)


def test_a_failed_transaction_leaves_nothing(ledger):
    with contextlib.suppress(ZeroDivisionError), ledger.transaction():
        ledger.append("s", Usage(1))
        ledger.append("s", Usage(1 / 0))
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


def test_a_kind_that_this_release_lacks_is_kept_and_shown(ledger):
    ledger.append("s", Usage(1))
    ledger.query("DROP TRIGGER records_never_change")
    ledger.query('UPDATE records SET event = \'later\', data = \'{"summary":"new","more":1}\'')
    [record] = ledger.records("s")
    assert (record.event, record.body, record.stored["more"]) == ("later", Unknown("new"), 1)


def test_a_state_that_is_held_forgets_what_was_rolled_back(ledger):
    held = {}
    ledger.append("s", Usage(1))
    assert ledger.fold("s", SUM, held) == Sum(1)
    with contextlib.suppress(ZeroDivisionError), ledger.transaction():
        ledger.append("s", Usage(10))
        assert ledger.fold("s", SUM, held) == Sum(11)
        raise ZeroDivisionError
    ledger.append("s", Usage(2))
    assert ledger.fold("s", SUM, held) == Sum(3)


def test_a_snapshot_keeps_a_file_name_that_is_not_unicode(ledger):
    @dataclass
    class Names:
        seen: dict[str, tuple[str, ...]]

    fold, state = Fold("names", 1, Names, lambda state, _: state), Names({"\udcff": ("\udcff",)})
    assert fold.load(fold.save(state)) == state


def test_a_count_that_was_stored_as_a_fraction_is_read(ledger):
    ledger.append("s", Usage(1234.5, 2e5))
    assert [(record.body.tokens, record.body.window) for record in ledger.records("s")] == [(1234, 200_000)]
