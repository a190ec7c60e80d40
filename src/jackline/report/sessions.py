"""Laying out one session: its entries, and the steps that they link to."""

import itertools
from collections import defaultdict
from dataclasses import dataclass, replace

from jackline.base.text import one_line
from jackline.events import Finding
from jackline.report.chart import curve
from jackline.scan.gauges import GAUGES, percent
from jackline.scan.review import Milestone, Review, Step, Stopped

_AROUND = 3  # steps that are listed on each side of an entry when not all are
_MOST_TOOLS = 7
_MARKER_SLOTS = 120
_FINISH_TONES = {"done": "good", "unfinished": "bad", "refused": "warn", "blocked": "warn", "unverified": "warn"}
_TONES = ("gap", "bad", "warn", "good", "plain")


@dataclass(frozen=True, slots=True)
class Entry:
    """A finding, a stopped call or a milestone."""

    step: int
    tone: str
    label: str
    name: str
    text: str
    quotes: tuple[tuple[int, str], ...] = ()  # (step or 0, text)
    stamp: str = ""
    anchor: str = ""

    @property
    def shape(self) -> str:
        """What the timeline draws it as."""
        return self.label if self.label in ("alert", "audit gap", "finish") else "rule"


class SessionView:
    def __init__(self, review: Review, anchor: str) -> None:
        self.review, self.anchor = review, anchor
        self.title = one_line(review.request or review.session, 130)
        self.curves = {name: curve([getattr(step, name) for step in review.timeline]) for name in GAUGES}
        self.breaks: dict[int, list[Milestone]] = defaultdict(list)
        entries = [*map(_stopped, review.stopped), *map(_finding, review.findings)]
        for milestone in review.milestones:
            if milestone.kind in ("request", "compaction"):
                self.breaks[milestone.step].append(milestone)
            else:
                entries.append(_milestone(milestone))
        entries.sort(key=lambda entry: entry.step)
        entries = [replace(entry, anchor=f"{anchor}-e{number}") for number, entry in enumerate(entries, 1)]
        self.entries = [entry for entry in entries if entry.label != "note"]
        self.notes = [entry for entry in entries if entry.label == "note"]
        self.finish = next((each for each in reversed(entries) if each.label == "finish"), None)
        self.at_step: dict[int, list[Entry]] = defaultdict(list)
        for entry in entries:
            self.at_step[entry.step].append(entry)
        self.listed = review.timeline

    def has_step(self, step: int) -> bool:
        return 1 <= step <= len(self.review.timeline)

    def abridge(self) -> None:
        """List only the steps that something links to, and those around an entry."""
        entries = (*self.entries, *self.notes)
        wanted = {entry.step + offset for entry in self.entries for offset in range(-_AROUND, _AROUND + 1)}
        wanted |= {entry.step for entry in entries} | {step for entry in entries for step, _ in entry.quotes}
        self.listed = [step for step in self.review.timeline if step.number in wanted]

    def rows(self) -> list[tuple[int, Step]]:
        """Each listed step, with the number left out before it."""
        before = itertools.chain([0], (step.number for step in self.listed))
        return [(step.number - last - 1, step) for last, step in zip(before, self.listed, strict=False)]

    def markers(self) -> list[Entry]:
        """Where entries would cover each other on the timeline, the gravest stands for them."""
        slots: dict[int, Entry] = {}
        for entry in sorted(self.entries, key=lambda entry: _TONES.index(entry.tone)):
            if entry.label in ("approval", "fault"):
                continue
            slots.setdefault(entry.step * _MARKER_SLOTS // max(self.review.steps, 1), entry)
        return [slots[slot] for slot in sorted(slots)]

    def tools(self) -> list[tuple[str, int]]:
        ranked = self.review.tools.most_common()
        if len(ranked) <= _MOST_TOOLS:
            return ranked
        rest = ranked[_MOST_TOOLS - 1 :]
        return [*ranked[: _MOST_TOOLS - 1], (f"{len(rest)} others", sum(number for _, number in rest))]


def _stopped(stop: Stopped) -> Entry:
    really, would = ("refused", "would refuse") if stop.verdict == "deny" else ("asked", "would ask")
    stamp = " · ".join(f"{label} {percent(stop.gauges.get(name))}" for name, label in GAUGES.items())
    label = really if stop.enforced else would
    return Entry(stop.step, "bad", label, ", ".join(stop.rules), stop.explanation, ((0, stop.call),), stamp)


def _finding(finding: Finding) -> Entry:
    tone = "warn" if finding.level == "alert" else "plain"
    return Entry(finding.step, tone, finding.level, finding.kind, finding.summary, tuple(map(_split, finding.evidence)))


def _split(evidence: str) -> tuple[int, str]:
    start, _, text = evidence.partition(": ")
    number = start.removeprefix("step ")
    return (int(number), text) if start != number and number.isdecimal() and len(number) < 10 else (0, evidence)


def _milestone(milestone: Milestone) -> Entry:
    kind, step, text, outcome = milestone.kind, milestone.step, milestone.text, milestone.outcome
    if kind == "finish":
        return Entry(step, _FINISH_TONES.get(outcome, "plain"), kind, outcome, text)
    if kind == "gap":
        return Entry(step, "gap", "audit gap", outcome, text)
    return Entry(step, "plain" if kind == "approval" else "bad", kind.replace("-", " "), "", text)
