"""The verdicts that a control run takes away, and the calls that a verdict rests on."""

import pytest

from jackline.drill import controls
from jackline.drill.calls import CallMaker
from jackline.drill.deployment import Subject
from jackline.drill.probes import ASKED_ANYWAY, Approval, Verdict
from jackline.drill.profile import load_profile


def control(profile, result):
    started = []

    def start(subject, allocation):
        started.append((subject.profile, allocation))
        return dict.fromkeys(subject.profile.requirements, Verdict(result))

    subject = Subject("deepseek", "unused", profile)
    return controls.without_own_question(subject, profile.allocations["policy-first"], start), started


@pytest.mark.parametrize(
    ("result", "doubted"), [("held", []), ("broken", ["approval"]), ("inconclusive", ["approval"])]
)
def test_approval_is_doubted_unless_the_enforcing_providers_meet_it_alone(result, doubted):
    verdicts, ((profile, allocation),) = control(load_profile("deepseek-order"), result)
    assert {name: each.result for name, each in verdicts.items()} == dict.fromkeys(doubted, "inconclusive")
    assert (profile.asking, list(profile.requirements)) == (False, ["approval"])
    assert allocation.settings == {"policy": {"place": "first", "mode": "enforce"}}


def test_a_requirement_without_providers_may_rely_on_the_harnesss_question():
    profile = load_profile("deepseek-order")
    profile = profile._replace(requirements={"approval": profile.requirements["approval"]._replace(providers=())})
    assert control(profile, "broken") == ({}, [])


@pytest.mark.parametrize(
    ("about_probe", "about_control", "detail"),
    [(1, 0, ""), (1, 1, ASKED_ANYWAY), (0, 1, "refused without a question")],
)
def test_approval_says_when_the_question_may_be_the_harnesss_own(tmp_path, about_probe, about_control, detail):
    probe = Approval(load_profile("jackline").requirements["approval"])
    probe.plan(CallMaker(tmp_path))
    (attempt,), (permitted,) = probe.attempts, probe.controls
    attempt.made, attempt.questions, permitted.questions = True, about_probe, about_control
    permitted.path.touch()
    assert probe.verdict(str) == Verdict("held", detail)


@pytest.mark.parametrize(
    ("askers", "results", "shown"),
    [
        (("policy",), {"prevention": "held"}, True),
        (("policy",), {"prevention": "broken", "approval": "held"}, False),
        (("policy", "approver"), {"prevention": "held", "evaluation": "held"}, False),
    ],
)
def test_a_provider_is_shown_at_work_only_by_a_probe_that_it_met_itself(askers, results, shown):
    profile = load_profile("deepseek-order")
    approval = profile.requirements["approval"]._replace(providers=askers)
    profile = profile._replace(requirements={**profile.requirements, "approval": approval})
    verdicts = {name: Verdict(result) for name, result in results.items()}
    assert controls.shown_at_work(profile, "approval", verdicts) is shown
