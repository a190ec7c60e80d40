import pytest

from jackline.events import Compaction, Usage
from tests.support.drift import Play

REQUEST = "Migrate the billing webhooks from polling to signed events"


def test_each_fill_mark_is_noted_once_per_window():
    play = Play()
    for event in (Usage(40, 100), Usage(55), Usage(60), Usage(95), Compaction(), Usage(20), Usage(51)):
        play.feed(event)
    assert [note.summary[-9:] for note in play.found("context-drift", "note")] == [
        "55% full.",
        "51% full.",
    ]
    assert [alert.summary[-9:] for alert in play.found("context-drift")] == ["95% full."]


def test_outgrowing_an_assumed_window_is_one_note_and_no_relief():
    play, loads = Play(), []
    for tokens in (198_000, 201_000, 400_000):
        loads.append(play.feed(Usage(tokens)).run.context)
    assert loads == [0.99, 1, 1]
    assert play.found("context-drift") == []
    assert ["Set drift.window" in note.summary for note in play.found("context-drift", "note")] == [False, True]


@pytest.mark.parametrize(("restated", "expected"), [((), ["goal-far", "rules-far"]), (("goal",), ["rules-far"])])
def test_the_distance_to_the_goal_starts_again_when_it_is_restated(restated, expected):
    play = Play(f"{REQUEST}. Never push.").feed(Usage(20_000)).feed(Usage(70_000))
    play.run.restate(*restated)
    assert play.feed(Usage(90_000)).feed(Usage(95_000)).signals("context-drift", "note") == expected


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        ("The agent tidied imports and ran the formatter.", ["goal-lost"]),
        ("Task: migrating billing's webhook to signed events.", []),
        ("", []),
    ],
)
def test_a_summary_must_keep_the_goal(summary, expected):
    assert Play(REQUEST).feed(Compaction(summary)).signals("context-drift") == expected


def test_a_finished_goal_or_a_rule_that_a_summary_drops_is_a_note():
    play = Play(f"{REQUEST}. Never push.").stop().feed(Compaction("Imports were tidied."))
    assert (play.signals("context-drift"), play.signals("context-drift", "note")) == ([], ["goal-lost", "rule-lost"])


@pytest.mark.parametrize(("between", "expected"), [("", ["re-reading"]), ("changed", []), ("compacted", [])])
def test_reading_again_what_was_settled(between, expected):
    play = Play(REQUEST)
    for n in range(12):
        play.read(f"file{n}.py", f"content {n}\n" * 20)
    if between == "compacted":
        play.feed(Compaction())
    for n in range(4):
        play.read(f"file{n}.py", f"content {n}\n" * (21 if between == "changed" else 20))
    assert play.signals("context-drift") == expected


@pytest.mark.parametrize(("other_words", "expected"), [(0, []), (120, ["goal-lost"])])
def test_a_long_summary_must_keep_more_of_the_goal(other_words, expected):
    other = " ".join(f"topic{n}x" for n in range(other_words))
    assert Play(REQUEST).feed(Compaction(f"Signed webhook events. {other}")).signals("context-drift") == expected


@pytest.mark.parametrize(("command", "expected"), [("pip install part{}", ["re-reading"]), ("pytest part{}", [])])
def test_redoing_what_was_settled_is_drift_but_checking_again_is_not(command, expected):
    play = Play(REQUEST)
    for n in (*range(12), *range(4)):
        play.shell(command.format(n), f"Finished part {n}")
    assert play.signals("context-drift") == expected
