"""A real transcript of Copilot CLI."""

from jackline.events import Call, Prompt, Result, Stop, Usage
from tests.support.captures import events_of, main_transcript

TOUR = main_transcript("copilot/tour")


def test_each_call_has_its_kind_and_its_ending():
    endings = {result.call_id: (result.outcome, result.exit_code) for result in events_of(TOUR, Result)}
    assert [(call.kind, bool(call.agent), *endings[call.id]) for call in events_of(TOUR, Call)] == [
        *[("shell", False, "refused", None)] * 3,
        ("shell", False, "error", 3),
        ("edit", False, "ok", None),
        ("read", False, "error", None),
        ("other", False, "error", None),
        ("agent", False, "ok", None),
        ("shell", True, "ok", 0),
    ]
    assert {(each.tokens, each.window) for each in events_of(TOUR, Usage)} == {(1005, 128_000)}


def test_a_refused_stop_is_no_word_of_the_persons():
    assert [each.source for each in events_of(TOUR, Prompt) if not each.agent] == ["person", "machine"]
    stops = [(each.message, each.continued) for each in events_of(TOUR, Stop) if not each.agent]
    assert stops == [("Done.", False), ("Really.", True)]
