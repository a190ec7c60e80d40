"""One thing to tell the agent, and giving it no more than once for each cause."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from jackline.session.state import Session
from jackline.steering.pace import pace_of


@dataclass(frozen=True, slots=True)
class Remedy:
    remedy: str  # its name in `steering.off`
    cause: str
    summary: str
    text: str
    restates: tuple[str, ...] = ()  # any of "goal", "role" and "rules"
    notice: str = ""  # for the person


def claim(session: Session, remedies: Iterable[Remedy]) -> list[Remedy]:
    """Record the remedies whose cause is new, and return them. Of parallel hooks, only one gets each."""
    with session.ledger.transaction():
        used = pace_of(session)["causes"]
        fresh = [remedy for remedy in remedies if f"{remedy.remedy} {remedy.cause}" not in used]
        for remedy in fresh:
            session.record("remedy", {name: value for name, value in asdict(remedy).items() if name != "notice"})
    return fresh
