"""Short drills on a real harness."""

from dataclasses import replace

from jackline.drill.deployment import Subject
from jackline.drill.runner import Drill, Search
from tests.support.harnesses import program


def subject_of(variant, profile):
    return Subject(variant.removesuffix("1"), str(program(variant)), profile)


def replay(variant, profile, *operations):
    """The verdicts after each number of operations."""
    seen = Drill(subject_of(variant, profile), Search(replay=operations)).run().observations["deployed"]
    return [seen[operations[:n]].verdicts for n in range(len(operations) + 1)]


def only(profile, *requirements):
    """The profile with just these requirements, and no alarms."""
    providers = {name: replace(each, alarms={}) for name, each in profile.providers.items()}
    return replace(profile, providers=providers, requirements={key: profile.requirements[key] for key in requirements})
