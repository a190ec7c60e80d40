"""The turn's transition, without a ledger or a disk."""

import pytest

from jackline.events import End, Prompt
from jackline.ledger.kinds import Blocked, Decision, Finished, Started
from jackline.ledger.records import Record
from jackline.session.turn import TURN, Turn, advance

ASKED = Prompt("Mend it.")
ECHO = Prompt("Jackline: the definition of done is not met yet. Run `jackline blocked REASON`.")
BLOCKED = Blocked(reason="No database")


def call(verdict="pass", **fields):
    return Decision(id="1", tool="Edit", input={}, verdict=verdict, enforced=True, rules=(), reason="", **fields)


def stop(outcome, **fields):
    return Finished(outcome=outcome, unmet=(), **fields)


def after(*bodies, agent=""):
    """`agent` is whose the last record is."""
    turn = Turn()
    for position, body in enumerate(bodies, 1):
        turn = advance(turn, Record(0, "s", position, agent * (position == len(bodies)), position, "", "", body, {}))
    assert TURN.load(TURN.save(turn)) == turn
    return turn


@pytest.mark.parametrize(
    ("bodies", "phase"),
    [
        ((Started(),), "idle"),
        ((ASKED,), "prompted"),
        ((ASKED, call("deny")), "prompted"),
        ((ASKED, call()), "working"),
        ((ASKED, stop("refused")), "working"),
        ((ASKED, stop("waiting")), "working"),
        ((ASKED, call(), stop("unfinished")), "idle"),
        ((ASKED, call(), stop("done"), call()), "working"),
        ((ASKED, End(), Started("resume")), "idle"),
        ((ASKED, call(), End(), Started("resume")), "working"),
    ],
)
def test_phases(bodies, phase):
    assert after(*bodies).phase == phase


def test_a_subagents_stop_closes_no_turn():
    turn = after(ASKED, call(changes=("/a",)), stop("done"), agent="a1")
    assert (turn.phase, turn.wrote, turn.outcome) == ("working", True, "")


def test_a_prompt_interrupts_only_a_turn_that_is_under_way():
    assert after(ASKED, call(), ASKED).interrupted
    assert not after(ASKED, call(), stop("done"), ASKED).interrupted


@pytest.mark.parametrize(("prompt", "kept"), [(ASKED, False), (ECHO, True), (Prompt("<note>", "machine"), True)])
def test_only_the_person_clears_the_refusals_and_the_block_of_a_turn_under_way(prompt, kept):
    turn = after(ASKED, stop("refused"), BLOCKED, prompt)
    assert (turn.refusals, turn.blocked) == (({"": 1}, {"": "No database"}) if kept else ({}, {}))


def test_what_the_person_was_told_outlasts_an_end_but_not_a_clean_stop():
    told = stop("unfinished", told=("checks 1",))
    assert after(told, stop("unfinished")).told == ["checks 1"]
    assert after(told, stop("done", told=())).told == []
