"""How far some steps are from the work before them. The weights were fitted to spliced runs (docs/benchmarks)."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from jackline.drift.terms import is_identifier

MOSTLY_NEW = 0.4
ALL_NEW = 0.7
DEPARTED = 0.87
FULL_CORE = 6


@dataclass(frozen=True, slots=True)
class Departure:
    """Shares from 0 to 1, but for `core`, `subject` and the last two. The defaults are the worst case."""

    novelty: float  # of the steps' terms, those that neither the request nor the earlier work has
    on_request: float  # those that the request has
    kept_opening: float  # of the terms that the request opens with, those still in use
    kept_core: float  # the same for `core`
    core: Mapping[str, int]  # the request's terms that the earlier work kept using, with how often
    subject: Mapping[str, int] = field(default_factory=dict)  # the new terms that recur
    kept_symbols: float = 0  # of the earlier work's identifiers
    kept_topics: float = 0  # of all terms that it used more than once
    led: float = 0  # of the subject, what the last results before the steps had shown
    familiar: float = 0  # and what earlier requests had
    unsourced: int = 2  # identifiers that the steps began with and that came from nowhere
    changes: int = 2  # steps that changed a file

    @property
    def score(self) -> float:
        # A request with few terms of its own only points at the task ("do what the review says").
        confidence = 0.37 * min(len(self.core) / FULL_CORE, 1)
        kept = 0.23 * self.kept_symbols + 0.1 * self.kept_core + 0.24 * self.kept_opening + 0.2 * self.on_request
        explained = 0.32 * self.led + 0.45 * self.familiar
        return (
            self.novelty + confidence + 0.06 * min(self.unsourced, 2) + 0.05 * min(self.changes, 2) - kept - explained
        )

    @property
    def has_left(self) -> bool:
        if self.score >= DEPARTED:
            return True
        # When next to nothing is left, that is plain even though the request is terse.
        nothing_kept = len(self.core) >= 2 and self.novelty >= ALL_NEW and max(self.kept_topics, self.kept_core) < 0.25
        return nothing_kept and self.changes >= 2 and self.led < 0.2 and self.familiar < 0.3


def measure(recent: list[str], work: Mapping[str, int], asked: Collection[str], opening: list[str]) -> Departure | None:
    """What the terms alone show, or None when that is too little. `recent` has a term once for each step with it."""
    new = [term for term in recent if term not in work and term not in asked]
    novelty = len(new) / (len(recent) + 5)
    if novelty < MOSTLY_NEW:
        return None
    present = set(recent)
    on_request = sum([term in asked for term in recent]) / len(recent)
    kept_opening = (len(present.intersection(opening)) + 0.5) / (len(opening) + 1)
    core = {term: work[term] for term in asked if work.get(term, 0) > 1}
    departure = Departure(novelty, on_request, kept_opening, _share(core, present), core)
    if not departure.has_left:
        return None
    topics = {term: steps for term, steps in work.items() if steps > 1}
    symbols = {term: steps for term, steps in work.items() if (steps > 1 or term in asked) and is_identifier(term)}
    subject = {term: steps for term, steps in Counter(new).items() if steps > 1}
    departure = replace(
        departure, subject=subject, kept_symbols=_share(symbols, present), kept_topics=_share(topics, present)
    )
    return departure if departure.has_left else None


def _share(weights: Mapping[str, int], present: set[str]) -> float:
    """One is added above and below, so that too little history reads as "nothing was left"."""
    return (1 + sum([weights[term] for term in present.intersection(weights)])) / (1 + sum(weights.values()))
