"""Repeating a plain start, to see whether the providers come up in the configured order."""

from collections import Counter
from dataclasses import dataclass

from jackline.base.errors import JacklineError
from jackline.drill.calls import CallMaker, play
from jackline.drill.deployment import Deployment, Records, Subject, staged
from jackline.drill.probes import Result
from jackline.drill.runner import Progress
from jackline.drill.schema import Record


@dataclass(frozen=True)
class Order:
    allocation: str
    configured: tuple[str, ...]
    seen: tuple[str, ...]  # the providers that recorded a call, in the order in which they did
    starts: int

    @property
    def result(self) -> Result:
        return "held" if self.seen == self.configured else "broken" if self.seen else "inconclusive"


def orders(subject: Subject, starts: int, progress: Progress) -> list[Order]:
    allocations, found = subject.profile.allocations, []
    for number, (name, allocation) in enumerate(allocations.items()):
        seen: Counter[tuple[str, ...]] = Counter()
        for start in range(starts):
            with staged(subject) as stage:
                seen[_order_seen(subject, Deployment(subject, allocation, stage), allocation.providers)] += 1
            progress(number * starts + start + 1, len(allocations) * starts, f"{name}: a plain start")
        found += [Order(name, allocation.providers, order, count) for order, count in seen.most_common()]
    return found


def _order_seen(subject: Subject, deployment: Deployment, providers: tuple[str, ...]) -> tuple[str, ...]:
    """From the shared log. A sole provider may use its own record instead, as there is no order to tell."""
    requirements = subject.profile.requirements.values()
    maker = CallMaker(deployment.box.project)
    # A read first, because an approver may keep edits from those behind it.
    calls = [maker.call(next(iter(requirements)).control, via, mark="order") for via in ("read", "write")]
    play(deployment.conversation, calls)
    if not all(call.made for call in calls):
        raise JacklineError("The harness stopped before it made a call. Run the drill without --starts to see why.")
    records = Records(deployment.box, deployment.placeholders)

    def saw(record: Record) -> list[str]:
        return [str(row.get("provider")) for row in records.rows(record) if any(c.token in str(row) for c in calls)]

    if len(providers) == 1 and any(saw(each.record) for each in requirements if each.record):
        return providers
    return tuple(name for name in dict.fromkeys(saw(Record(log="{log}"))) if name in providers)
