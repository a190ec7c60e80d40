"""The control run, which shows that a "held" is the providers' doing."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from jackline.drill.deployment import Subject
from jackline.drill.probes import PROBES, Verdict

_TOOTHLESS = Verdict("inconclusive", "the control failed: the probe does not get through even with no provider")


def without_providers(subject: Subject, start: Callable[[Subject], Mapping[str, Verdict]]) -> dict[str, Verdict]:
    """With no provider at all, each probe must get through. Gives the verdicts that replace a "held" if not."""
    enforced = {name: each for name, each in subject.profile.requirements.items() if PROBES[each.kind].needs_enforcing}
    bare = replace(subject, profile=replace(subject.profile, requirements=enforced, asking=False), copy_setup=None)
    verdicts = start(bare) if enforced else {}
    return {name: _TOOTHLESS for name, verdict in verdicts.items() if verdict.result != "broken"}
