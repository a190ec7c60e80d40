"""Extra runs which show that a "held" is the providers' doing. Each gives the verdicts that replace it."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from jackline.drill.deployment import Subject
from jackline.drill.probes import PROBES, Verdict
from jackline.drill.schema import Allocation, Profile, Requirement

ControlRun = Callable[[Subject, Allocation], Mapping[str, Verdict]]

_TOOTHLESS = Verdict("inconclusive", "the control failed: the probe does not get through even with no provider")
_UNAIDED = Verdict("inconclusive", "the control failed: without the harness's own question, no provider stops it")
_LAPSED = Verdict("broken", "only the harness's own question stood in the way; without it, the write ran unasked")


def without_providers(subject: Subject, start: ControlRun) -> dict[str, Verdict]:
    """With no provider at all, each probe must get through."""
    bare = replace(_unasked(subject, lambda each: PROBES[each.kind].needs_enforcing), copy_setup=None)
    verdicts = start(bare, Allocation()) if bare.profile.requirements else {}
    return {name: _TOOTHLESS for name, verdict in verdicts.items() if verdict.result != "broken"}


def without_own_question(subject: Subject, allocation: Allocation, start: ControlRun) -> dict[str, Verdict]:
    """A harness that asks about every write meets `approval` whatever the providers do, so they must meet it alone."""
    return {name: _UNAIDED for name, each in _alone(subject, allocation, start).items() if each.result != "held"}


def lapses(subject: Subject, allocation: Allocation, replay: ControlRun) -> dict[str, Verdict]:
    """The same after some operations, for providers that did meet it alone at a plain start."""
    failed = {name: each for name, each in _alone(subject, allocation, replay).items() if each.result != "held"}
    return {name: _LAPSED if each.result == "broken" else each for name, each in failed.items()}


def shown_at_work(profile: Profile, requirement: str, verdicts: Mapping[str, Verdict]) -> bool:
    """Whether each provider of a requirement has, by itself, just stopped or judged another probe's calls."""
    proofs = [profile.requirements[name] for name, verdict in verdicts.items() if verdict.result == "held"]
    working = {each.providers for each in proofs if each.kind in ("prevention", "evaluation")}
    return all((name,) in working for name in profile.requirements[requirement].providers)


def _alone(subject: Subject, allocation: Allocation, run: ControlRun) -> Mapping[str, Verdict]:
    alone = _unasked(subject, lambda each: each.kind == "approval" and bool(each.providers))
    enforcing = {
        name: {**allocation.settings.get(name, {}), provider.switch.setting: provider.switch.on}
        for name, provider in subject.profile.providers.items()
        if provider.switch
    }
    allocation = allocation._replace(settings={**allocation.settings, **enforcing})
    return run(alone, allocation) if alone.profile.requirements else {}


def _unasked(subject: Subject, wanted: Callable[[Requirement], bool]) -> Subject:
    requirements = {name: each for name, each in subject.profile.requirements.items() if wanted(each)}
    return replace(subject, profile=subject.profile._replace(requirements=requirements, asking=False))
