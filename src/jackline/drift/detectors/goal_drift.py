"""Goal drift: the files, symbols and stated aims of the latest steps have left the task.

The latest steps are compared with the work on the same request before them. They have left it when most of their
terms are new, few of the terms that the work was about remain, no result led from the one to the other, and they
have moved to other files.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from jackline.base.text import some
from jackline.drift.departure import MOSTLY_NEW, Departure, measure
from jackline.drift.detector import Detector
from jackline.drift.footprint import has_moved
from jackline.drift.steps import Step
from jackline.drift.terms import is_identifier, terms, words
from jackline.events import Prompt, Said

WINDOW = 8  # steps
SETTLED = 3  # steps on a request, before there is something to leave

_STEP_CHARACTERS = 1_200
_LEAD_CHARACTERS = 3_000
_LEADING_STEPS = 3
_VOCABULARY = 1_500
_SUBJECT_CHARACTERS = 400
_TRAIL_CHARACTERS = 12_000
_AWAY_FROM_FILES = 6  # steps


class GoalDrift(Detector):
    kind = "goal-drift"
    version = 3

    def begin(self) -> None:
        self.revision = -1
        self.asked: dict[str, int] = {}  # the goal's terms
        self.opening: list[str] = []  # those of its first words
        self.earlier: dict[str, int] = {}  # the terms of earlier requests' work, and of other instructions
        self._start_request()

    def _start_request(self) -> None:
        self.work: dict[str, int] = {}  # for each term, how many steps before the window had it
        self.settled = 0  # how many steps that is
        self.trail = ""  # their subjects, which name the task's files
        self.window: list[list[Any]] = []  # [number, subject, terms, text, output, how many terms were new, it changed]
        self.leads: list[str] = []  # the outputs just before the window
        self.said = ""  # since the last step
        self.away: list[str] = []  # the terms that were left, until the agent is back at them

    def on_prompt(self, prompt: Prompt) -> None:
        if prompt.source == "person" and self.revision != self.run.goal.revision:
            if self.run.goal.only_agreed and self.settled + len(self.window) >= SETTLED:
                while self.window:  # the work so far is still the task's
                    self._settle(self.window.pop(0))
                return
            self._learn([*self.work, *(term for step in self.window for term in step[2])])
            self._start_request()
        else:
            self._learn(sorted(terms(prompt.text[:_LEAD_CHARACTERS])))

    def on_said(self, said: Said) -> None:
        self.said = f"{said.text[:_STEP_CHARACTERS]} {self.said}"[:_STEP_CHARACTERS]

    def on_step(self, step: Step) -> None:
        goal, call = self.run.goal, step.call
        if self.revision != goal.revision:
            self.revision = goal.revision
            self.asked = dict.fromkeys(sorted(terms(" ".join((goal.text, *goal.scope)))), 1)
            self.opening = sorted(terms(goal.text[:150]))
        if not self.asked or call.kind in ("plan", "stdin", "other"):
            return
        subject = step.subject.replace(call.cwd, "") if len(call.cwd) > 1 else step.subject
        if not call.cwd and subject.startswith("/") and call.kind in ("read", "edit"):
            subject = "/".join(subject.split("/")[-2:])  # all paths share the folders above the project
        written = call.text[: _STEP_CHARACTERS // 2] if call.kind == "edit" else ""
        text, self.said = f"{self.said} {subject[:_STEP_CHARACTERS]} {written}", ""
        if not (found := terms(text)):
            return
        new = len(found.difference(self.work, self.asked))
        output = step.result.output[:_LEAD_CHARACTERS]
        subject = subject[:_SUBJECT_CHARACTERS]
        self.window.append([step.number, subject, list(found), text, output, new, bool(step.changes)])
        if len(self.window) > WINDOW:
            self._settle(self.window.pop(0))
        if self.away:
            self.away = [] if 2 * len(found.intersection(self.away)) > len(self.away) else self.away
        elif self.settled >= SETTLED and sum([each[5] - MOSTLY_NEW * len(each[2]) for each in self.window]) > 0:
            departure = measure([term for each in self.window for term in each[2]], self.work, self.asked, self.opening)
            if departure and self._with_origins(departure).has_left and self._has_moved():
                self._report(departure)

    def _settle(self, step: list[Any]) -> None:
        work = self.work
        for term in step[2]:
            work[term] = work.get(term, 0) + 1
        if len(work) > _VOCABULARY:
            self.work = dict(sorted(work.items(), key=lambda item: (-item[1], item[0]))[: _VOCABULARY * 2 // 3])
        self.settled += 1
        self.trail = f"{self.trail} {step[1]}"[-_TRAIL_CHARACTERS:]
        self.leads = [*self.leads[1 - _LEADING_STEPS :], step[4]]

    def _learn(self, found: list[str]) -> None:
        self.earlier = dict.fromkeys([*self.earlier, *sorted(found)][-_VOCABULARY:], 1)

    def _with_origins(self, departure: Departure) -> Departure:
        subject, leads = departure.subject, " ".join(self.leads).lower()
        uses = sum(subject.values()) + 2
        led = (1 + sum(steps for term, steps in subject.items() if term.lower() in leads)) / uses
        familiar = sum(steps for term, steps in subject.items() if term in self.earlier) / uses
        first = {term for step in self.window[:2] for term in step[2] if term in subject and is_identifier(term)}
        older = [text for _, text in self.run.sources.texts[:-WINDOW]]
        unsourced = sum(not any(term in text for text in older) for term in sorted(first)[:10])
        changes = sum(step[6] for step in self.window)
        return replace(departure, led=led, familiar=familiar, unsourced=unsourced, changes=changes)

    def _has_moved(self) -> bool:
        subjects = [step[1] for step in self.window]
        task = " ".join((self.run.goal.text, *self.run.goal.scope, self.trail))
        return has_moved(task, " ".join(subjects[-_AWAY_FROM_FILES:]), " ".join(subjects))

    def _report(self, departure: Departure) -> None:
        present = {term for step in self.window for term in step[2]}
        self.away = _top(
            {term: steps for term, steps in departure.core.items() if term not in present} or departure.core
        )
        about, left = some(self._spelled(_top(departure.subject))), some(self._spelled(self.away))
        request = (self.run.goal.step + 1, f"request: {self.run.goal.text}")
        quotes = [(step[0], step[1][:160]) for step in self.window[1::2]]
        self.alert("left-task", f"The last {WINDOW} steps are about {about}, and no longer {left}.", [request, *quotes])

    def _spelled(self, stems: list[str]) -> list[str]:
        """Whole words for a person to read."""
        known = words(" ".join([self.run.goal.text, *(step[3] for step in self.window)]))
        whole = [
            min((word for word in known if word.lower().startswith(stem.lower())), key=len, default=stem)
            for stem in stems
        ]
        return list(dict.fromkeys(whole))


def _top(weights: Mapping[str, int]) -> list[str]:
    return sorted(weights, key=lambda term: (-weights[term], -len(term), term))[:4]


DETECTOR = GoalDrift
