"""What is known about one agent's run. Every detector reads it, and only the engine writes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from jackline.base.text import both_ends
from jackline.drift.goal import Goal
from jackline.drift.handoff_text import users_words
from jackline.drift.provenance import Sources, tag
from jackline.drift.stateful import Stateful, remember
from jackline.drift.steps import KEPT_CHARACTERS, Step
from jackline.events import Call, Compaction, PlanItem, Prompt, Said, Start, Stop, Usage
from jackline.ledger.records import State
from jackline.shell.output import error_line

_PLAN_ITEMS = 50


class Failure(NamedTuple):
    step: int
    command: str
    error: str


@dataclass(frozen=True, slots=True)
class Situation:
    """Where an agent stands: what a reminder or a hand-off is written from."""

    goal: str = ""  # the latest substantive request, in the user's words
    follow_ups: tuple[str, ...] = ()  # what the user added, and proposals or plans that they approved
    declared: str = ""  # the goal given to `jackline task`
    constraints: tuple[str, ...] = ()  # standing instructions, in the user's words
    role: str = ""  # the role's prompt
    plan: tuple[PlanItem, ...] = ()  # the harness's to-do list
    failures: tuple[Failure, ...] = ()  # programs whose last run failed
    step: int = 0  # the agent's latest call, numbered in the whole session
    steps_since_user: int = 0
    steps_since_goal: int = 0  # since the user spoke or the goal was restated
    context: float | None = None


class Run(Stateful):
    __slots__ = ("agent", "default_window", "goal", "sources")

    def __init__(self, state: State, agent: str, default_window: int) -> None:
        super().__init__(state)
        self.agent, self.default_window, self.goal = agent, default_window, Goal(self.goal_state)
        self.sources = Sources(self.sources_state)

    def begin(self) -> None:
        self.goal_state: State = {}
        self.sources_state: State = {}
        self.step = 0  # this agent's latest call, numbered in the whole session
        self.steps = 0  # how many calls this agent made
        self.turn = 0  # how often the user spoke
        self.spoke_at = 0  # `steps` when the user last spoke
        self.stopped = False
        self.role = ""  # the role's prompt
        self.plan: list[list[str]] = []  # PlanItem's fields
        self.made_up: list[str] = []  # absent in the last step, and from no instruction or earlier result
        self.failures: dict[str, list[Any]] = {}  # Failure's fields, by program
        self.tokens = 0  # in the window now; 0 when not reported
        self.reported_window = 0
        self.stated = {"goal": [0, 0], "role": [0, 0], "rules": [0, 0]}  # `steps` and `tokens` at the time

    @property
    def steps_since_user(self) -> int:
        return self.steps - self.spoke_at

    @property
    def window(self) -> int:
        """The window's size in tokens: as reported, else as configured."""
        return self.reported_window or self.default_window

    @property
    def context(self) -> float | None:
        # A session that outgrows an assumed size stays at 1: guessing a larger one would show relief that never came.
        return min(round(self.tokens / self.window, 3), 1.0) if self.tokens else None

    def situation(self) -> Situation:
        return Situation(
            goal=self.goal.request,
            follow_ups=tuple(self.goal.follow_ups),
            declared=self.goal.declared,
            constraints=tuple(self.goal.constraints),
            role=self.role,
            plan=tuple(PlanItem._make(item) for item in self.plan),
            failures=tuple(Failure._make(failure) for failure in self.failures.values()),
            step=self.step,
            steps_since_user=self.steps_since_user,
            steps_since_goal=self.steps - self.stated["goal"][0],
            context=self.context,
        )

    def restate(self, topic: str) -> None:
        if topic in self.stated:
            self.stated[topic] = [self.steps, self.tokens]

    def on_start(self, start: Start) -> None:
        if start.source == "clear":
            self.goal_state.clear()
            self.goal.begin()
            self.plan, self.failures, self.tokens = [], {}, 0

    def on_prompt(self, prompt: Prompt) -> None:
        self.sources.add(tag(prompt), prompt.text)
        # A subagent's user is the agent that started it.
        if prompt.source == "person" or (self.agent and not self.turn and prompt.source != "system"):
            self.turn, self.spoke_at = self.turn + 1, self.steps
            rules = self.goal.constraints
            self.goal.hear(users_words(prompt.text), self.step)
            self.restate("goal")
            if not rules:
                self.restate("rules")

    def on_said(self, said: Said) -> None:
        if not said.thinking:
            self.goal.propose(said.text)

    def on_stop(self, stop: Stop) -> None:
        if stop.message:
            self.goal.propose(stop.message)
        self.stopped = True

    def on_call(self, call: Call) -> None:
        self.goal.proposal, self.stopped = "", False

    def on_step(self, step: Step) -> None:
        call, result = step.call, step.result
        self.made_up = [absent.name for absent in step.absent if self.sources.of(absent.key) == "inference"]
        if call.kind == "plan" and result.outcome == "ok":
            if call.plan:
                self._update_plan(call.plan, result.output)
            elif call.text or "approved" in result.output[:200]:
                self.goal.approve_plan(call.text or both_ends(result.output, KEPT_CHARACTERS))
        elif not step.absent:  # an error that quotes a guess does not make it true
            self.sources.add("verified", result.output)
        if step.activity == "run" and result.outcome in ("ok", "error", "timeout"):
            if step.failed:
                remember(self.failures, step.program, [step.number, step.label, error_line(result.output)], 5)
            elif self.failures:
                self.failures.pop(step.program, None)

    def on_usage(self, usage: Usage) -> None:
        if not self.tokens:  # the first reading includes what was just stated
            for stated in self.stated.values():
                stated[1] = usage.tokens if self.steps - stated[0] <= 1 else stated[1]
        self.tokens = usage.tokens or self.tokens
        self.reported_window = usage.window or self.reported_window

    def on_compaction(self, compaction: Compaction) -> None:
        self.tokens = 0
        self.stated = {topic: [steps, 0] for topic, (steps, _) in self.stated.items()}

    def replace_plan(self, items: Sequence[PlanItem]) -> None:
        ids = {text: item_id for text, _, item_id in self.plan}
        self.plan = [[text[:200], status, ids.get(text[:200], "")] for text, status, _ in items[:_PLAN_ITEMS]]

    def _update_plan(self, items: tuple[PlanItem, ...], output: str) -> None:
        if not any(item.id for item in items):
            self.replace_plan(items)
            return
        for item in items:
            known = next((line for line in self.plan if item.id in (line[2], f"+{line[0]}")), None)
            if known:
                known[:2] = item.text[:200] or known[0], item.status
            elif item.text:
                # A new item's number, by which later calls name it, may be only in the result.
                number = output[:40].partition("#")[2].partition(" ")[0]
                self.plan.append([item.text[:200], item.status, number if number.isdigit() else item.id[:200]])
        del self.plan[:-_PLAN_ITEMS]
