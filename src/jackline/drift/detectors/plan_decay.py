"""Plan decay: the plan is still followed, unrevised, after a step failed or its premise went away."""

import re
from typing import Any

from jackline.base.text import word_set
from jackline.drift.absences import Absence
from jackline.drift.detector import Detector
from jackline.drift.stateful import remember
from jackline.drift.steps import Step
from jackline.drift.terms import is_identifier, terms, words
from jackline.events import Prompt, Said
from jackline.shell.output import error_line

UNREVISED_STEPS = 40
LOOKS_THAT_DIAGNOSE = 3
ONWARD_ITEMS = 2  # worked on after a failure, where the plan itself is not updated

# An item that asks a question is answered by a failure too.
_INQUIRES = re.compile(
    r"(?i)fail|reproduc|investigat|diagnos|identify|examine|explore|discover|inspect|availab"
    r"|\b(?:find|if|whether|exists?|red)\b"
)
_RUNS = word_set(
    "run verify build compile install apply deploy migrate test tests lint ensure confirm start push download"
)
_MAKES = word_set("create add write implement new generate define introduce extract rename move remove delete")
_RETHINKS = re.compile(
    r"(?i)pre-?existing|unrelated|not related|expected|flak[ey]|instead|revis|alternative|work ?around"
    r"|(?:another|different) (?:\w+ )?(?:way|approach)|\bskip|no longer|not needed|harmless|non-?fatal"
    r"|(?:only|just|with) (?:\w+ )?warnings?"
)
_WITHDRAWS = re.compile(
    r"(?i)\b(?:no longer|(?:don't|do not) (?:need|want)|skip|scrap|forget|cancel|no need)\b[^.,;\n]*"
)
_NUMBERED = re.compile(r"(?m)^\W{0,4}(?:Step )?\d[.):]\W{0,3} (.{5,200})")
_NEXT_STEP = re.compile(r"(?i)\bstep (\d)\b")


class PlanDecay(Detector):
    kind = "plan-decay"
    version = 2

    def begin(self) -> None:
        self.items: dict[str, str] = {}  # the plan as last seen: each item's status
        self.todo: dict[str, str] = {}  # the harness's to-do list as last seen
        self.todo_turn = 0  # `run.turn` when it last changed
        self.spoken = False  # it is a numbered list in the agent's words, not a to-do list
        self.revised_at = 0  # `run.steps`
        self.worked = False  # something succeeded since then
        # [step, label, error, program, item, later items worked on], until it is mended or explained
        self.failure: list[Any] = []
        self.looks = 0  # since that failure
        self.void: dict[str, list[Any]] = {}  # an item whose premise went away -> [step, quote]

    def on_prompt(self, prompt: Prompt) -> None:
        if prompt.source != "person":
            return
        self.failure, self.void, self.revised_at = [], {}, self.run.steps
        if self._open() and (withdrawn := _WITHDRAWS.search(prompt.text[:2_000])):
            unwanted = terms(withdrawn[0]) - {"longer", "skip", "scrap", "forget", "cancel"}
            for item in self._open():
                if unwanted and 2 * len(unwanted & terms(item)) > len(unwanted):
                    self.void[item] = [self.run.step, f"user: {withdrawn[0]}"]

    def on_said(self, said: Said) -> None:
        text = said.text[:3_000]
        if self.failure and _RETHINKS.search(text):
            self.failure = []
        if self.void and _RETHINKS.search(text):
            self.void = {}
        if self.run.plan and self.todo_turn == self.run.turn:
            return  # a list that is left from an earlier request does not hide a new plan in words
        if "3" in text and "lan" in text and "plan" in text.lower() and len(items := _NUMBERED.findall(text)) >= 3:
            self.spoken = True
            self._compare({item: "pending" if at else "active" for at, item in enumerate(items[:9])})
        elif self.spoken and "tep " in text and (named := _NEXT_STEP.findall(text)):
            at = int(named[-1]) - 1
            self._compare(
                {item: "done" if n < at else "pending" if n > at else "active" for n, item in enumerate(self.items)}
            )

    def on_step(self, step: Step) -> None:
        if self.run.plan and (plan := {text: status for text, status, _ in self.run.plan}) != self.todo:
            self.spoken, self.todo, self.todo_turn = False, plan, self.run.turn
            self._compare(plan)
        if not self.items or step.call.kind == "plan":
            return
        self._watch_failure(step)
        self.worked = self.worked or (step.activity != "look" and not step.failed)
        for absent in step.absent:
            self._void_items(absent, step.number)
        if self.void and not step.absent:
            shown = f"{step.result.output} {' '.join(step.changes)}"
            self.void = {item: why for item, why in self.void.items() if len(why) < 3 or why[2] not in shown}
        if (
            self.run.steps - self.revised_at == UNREVISED_STEPS
            and self.run.failures
            and not self.spoken
            and self._open()
        ):
            number, label, error = list(self.run.failures.values())[-1]
            summary = f"The plan has not changed for {UNREVISED_STEPS} steps, and a failure is open."
            self.note("unrevised", summary, [(number, f"{label}: {error}"), (step.number, f"plan: {self._open()[0]}")])

    def _open(self) -> list[str]:
        return [item for item, status in self.items.items() if status in ("pending", "active")]

    def _void_items(self, absent: Absence, number: int) -> None:
        name = absent.key.rpartition("/")[2]
        items = [item for item in self.items if name in item]
        # A bare name that a result has shown may only have been looked for in the wrong folder.
        elsewhere = name != absent.key and self.run.sources.of(name) == "verified" != self.run.sources.of(absent.key)
        if elsewhere or not ("." in name or is_identifier(name)) or any(_verb(item) in _MAKES for item in items):
            return
        for item in items:
            if item in self._open() and not _INQUIRES.search(item):
                remember(self.void, item, [number, absent.quote, name], 10)

    def _watch_failure(self, step: Step) -> None:
        if step.result.outcome in ("refused", "interrupted"):
            return
        if step.activity == "look":
            self.looks += 1
            if self.looks == LOOKS_THAT_DIAGNOSE:
                self.failure = []  # the agent looked into it, and may know better than the exit code
            return
        if step.result.outcome == "invalid" and not step.changes:
            return
        if step.failed:
            if item := self._failed_item(step):
                error = "timed out" if step.result.outcome == "timeout" else error_line(step.result.output)
                self.failure = [step.number, step.label, error, step.program, item, []]
                self.looks = 0
        elif self.failure:
            failed, onward = self.failure[4:]
            later = list(self.items)[list(self.items).index(failed) :]
            item = _best_match(step, later)
            if item in ("", failed) or step.program == self.failure[3]:
                self.failure = []  # it may be the mend
            elif item not in onward:
                onward.append(item)
                if len(onward) == ONWARD_ITEMS:
                    self._report_failure(f"{step.label} (plan: {item})")

    def _failed_item(self, step: Step) -> str:
        """The open item whose own work the step was, or ""."""
        active = [item for item, status in self.items.items() if status == "active" and not self.spoken]
        item = _best_match(step, self._open())  # agents often begin an item before they mark it
        is_check = bool(active) and _verb(active[0]) in _RUNS and "install" not in step.program
        if not item and active and not step.absent and (is_check or not self.worked):
            item = active[0]
        # A tool that is missing from the machine says little about an item that does not run it.
        lacks_tool = any("not found" in each.quote or "No module" in each.quote for each in step.absent)
        return "" if _INQUIRES.search(item) or (lacks_tool and _verb(item) not in _RUNS) else item

    def _report_failure(self, sign: str) -> None:
        (number, label, error, _, item, _), self.failure = self.failure, []
        summary = f'The plan goes on unchanged, although "{item[:100]}" failed.'
        self.alert("failed-step", summary, [(number, label), (number, error), (self.run.step, sign)])

    def _compare(self, plan: dict[str, str]) -> None:
        before, self.items, self.revised_at, self.worked = self.items, plan, self.run.steps, False
        if list(plan) != list(before):
            self.void = {item: why for item, why in self.void.items() if item in plan and len(plan) <= len(before)}
            self.failure = []
            return
        if self.failure and plan[self.failure[4]] == "done":
            self._report_failure(f"plan: {self.failure[4]} (done)")
        for item, why in self.void.items():
            if plan[item] != before[item] and plan[item] in ("active", "done"):
                summary = f'The plan still follows "{item[:100]}", although its premise is gone.'
                self.alert("lost-premise", summary, [(why[0], why[1]), (self.run.step, f"plan: {item} ({plan[item]})")])
                self.void = {}
                break


def _verb(item: str) -> str:
    return "".join(words(item.lower())[:1])


def _best_match(step: Step, items: list[str]) -> str:
    """The first of the items that share most terms with the step, or ""."""
    about = terms(" ".join([word.rstrip("/.").rpartition("/")[2] for word in step.subject[:300].split()]))
    about |= {"test"} if "test" in step.program else set()
    shared = [len(about & (terms(item) | ({"test"} if "test" in item.lower() else set()))) for item in items]
    return items[shared.index(max(shared))] if any(shared) else ""


DETECTOR = PlanDecay
