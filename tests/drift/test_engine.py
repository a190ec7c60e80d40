import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jackline.config.settings import Drift
from jackline.drift.detector import Detector
from jackline.drift.engine import MAX_SUBAGENTS, Engine
from jackline.drift.steps import Judged
from jackline.events import Call, Compaction, PlanItem, Prompt, Result, Said, Start, Stop, Usage
from tests.support.drift import Play


class Counting(Detector):
    kind = "tool-drift"

    def begin(self):
        self.seen = 0

    def on_step(self, step):
        self.seen += 1
        self.note("count", f"{self.seen} {step.result.outcome}", [(step.number, step.label)])


class Crashing(Detector):
    kind = "role-drift"

    def on_step(self, step):
        raise ValueError("broken")


class Unsavable(Detector):
    kind = "role-drift"

    def on_step(self, step):
        self.seen = {step.number}


def counts(play):
    return [(f.agent, f.step, f.summary) for f in play.findings if f.signal == "count"]


def test_steps_are_numbered_in_the_session_and_state_is_per_agent():
    play = Play(config=Drift(extra=(Counting,))).shell("ls")
    play.agent = "helper"
    play.shell("ls")
    play.agent = ""
    assert counts(play.shell("ls")) == [("", 1, "1 ok"), ("helper", 2, "1 ok"), ("", 3, "2 ok")]


@pytest.mark.parametrize(("faulty", "error"), [(Crashing, "ValueError: broken"), (Unsavable, "TypeError")])
def test_a_fault_is_reported_and_stops_no_other_detector(faulty, error):
    play = Play(config=Drift(extra=(faulty, Counting))).shell("ls").shell("pwd")
    assert len(counts(play)) == 2
    ((name, fault),) = play.engine.faults.items()
    assert name.endswith(faulty.__name__)
    assert fault.startswith(error)


def test_a_refused_call_ends_at_once_and_only_once():
    engine = Engine(Drift(extra=(Counting,)))
    found = engine.feed(Call("1", "Bash", {}, "shell", command="rm -r x"), Judged(refusal="No."))
    assert [finding.summary for finding in found] == ["1 refused"]
    assert engine.feed(Result("1", "No.", "refused")) == []


def test_a_kind_can_be_switched_off():
    for off, expected in (((), ["repeat"]), (("tool-drift",), [])):
        play = Play(config=Drift(off=off))
        for _ in range(3):
            play.fail("make", "error: no compiler")
        assert play.signals("tool-drift") == expected


def test_a_state_of_other_detectors_is_dropped():
    state = Play("Rename the parser module to syntax please").shell("ls").engine.state
    assert Engine(state=dict(state)).step == 1
    assert Engine(Drift(extra=(Counting,)), state=dict(state)).step == 0


def test_the_context_gauge():
    engine = Engine()
    assert engine.gauges()["context"] is None
    for event, load in (
        (Usage(50_000), 0.25),
        (Usage(300_000), 1),
        (Usage(200_000, 400_000), 0.5),
        (Compaction(), None),
    ):
        engine.feed(event)
        assert engine.gauges()["context"] == load


def test_open_failures_close_when_the_program_passes():
    play = Play().fail("cd app && pytest -q", "E  AssertionError: 1 != 2\n").fail("grep x y", "")
    play.shell("go test ./... | tail", "--- FAIL: TestParse")
    assert [(failure.step, failure.error) for failure in play.situation.failures] == [
        (1, "E AssertionError: 1 != 2"),
        (3, "--- FAIL: TestParse"),
    ]
    assert [failure.step for failure in play.shell("pytest", "3 passed").situation.failures] == [3]


@pytest.mark.parametrize("later_id", ["5", "+Parse"])
def test_a_plan_item_is_found_by_its_number_or_its_subject(later_id):
    play = Play().step("plan", "Task #5 created successfully: Parse", plan=(PlanItem("Parse", id="+Parse"),))
    play.step("plan", plan=(PlanItem("", "done", later_id),))
    assert [item[:2] for item in play.situation.plan] == [("Parse", "done")]


def test_the_state_stays_bounded():
    def size_after(steps):
        engine = Engine()
        for n in range(steps):
            if n % 100 == 0:
                engine.feed(Prompt(f"Never edit file{n}.py. Rework widget{n} and gadget{n} for client{n} today"))
            engine.feed(Said(f"`name_{n}` is in `file{n}.py`"))
            engine.feed(Call(f"lost{n}", "Bash", {}, "shell", command=f"run{n}"))
            engine.feed(Call(str(n), "Read", {}, "read", reads=(f"dir/file{n}.py",)))
            engine.feed(Result(str(n), f"name_{n + 1} " * 100))
        return len(json.dumps(engine.state))

    assert size_after(3_000) < 1.15 * size_after(1_200)


def test_subagents_are_forgotten_when_done_or_too_many():
    engine = Engine()
    for n in range(30):
        engine.feed(Call(str(n), "Read", {}, "read", agent=f"a{n}"))
    assert len(engine.state["agents"]) <= MAX_SUBAGENTS + 1
    engine.feed(Stop(agent="a29"))
    engine.feed(Call("x", "Read", {}, "read"))
    assert "a29" not in engine.state["agents"]
    assert "a28" in engine.state["agents"]


PIECES = [
    "never ",
    "edit ",
    "`a_b` ",
    "x/y.py",
    "\n",
    "```",
    "1. plan ",
    "step 3 ",
    ": No such file or directory",
    "\ud800",
    "yes",
    ". ",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join)
IDS = st.sampled_from("12")
PATHS = st.lists(TEXTS, max_size=2).map(tuple)
PLANS = st.lists(
    st.builds(PlanItem, TEXTS, st.sampled_from(["pending", "active", "done"]), st.sampled_from(["", "1"])), max_size=3
)
KINDS = st.sampled_from(["shell", "edit", "read", "search", "plan", "other"])
EVENTS = st.one_of(
    st.builds(
        Call, IDS, st.just("T"), st.just({}), KINDS, TEXTS, TEXTS, PATHS, PATHS, text=TEXTS, plan=PLANS.map(tuple)
    ),
    st.builds(Result, IDS, TEXTS, st.sampled_from(["ok", "error", "refused"]), st.none(), st.none(), st.just("")),
    *(TEXTS.map(kind) for kind in (Prompt, Said, Stop, Compaction)),
    st.integers(0, 300_000).map(Usage),
    st.just(Start("clear")),
)


@settings(max_examples=60)
@given(st.lists(EVENTS, min_size=8, max_size=25))
def test_any_events_give_the_same_findings_with_and_without_saving_the_state(events):
    events = [replace(event, agent="", time=0) for event in events]
    play, engine = Play(), Engine()
    for event in events:
        play.feed(event)
    assert [finding for event in events for finding in engine.feed(event)] == play.findings
    assert engine.faults == play.engine.faults == {}


@pytest.mark.parametrize("unit", ["a", "do not ", "` ", "1:", "never\n", "x: No such file or directory\n"])
def test_a_megabyte_of_text_leaves_a_small_state(unit):
    text, engine = unit * (1_000_000 // len(unit)), Engine()
    call = Call("1", "Bash", {}, "shell", command=text)
    for event in (Prompt(text), Said(text), call, Result("1", text, "error"), Compaction(text), Stop(text)):
        engine.feed(event)
    assert engine.faults == {}
    assert len(json.dumps(engine.state)) < 150_000
