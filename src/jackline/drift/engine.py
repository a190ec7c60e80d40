"""Feeds events to the detectors. It does no I/O, so a hook and a scan run the same code."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from jackline.base.hashing import digest
from jackline.base.text import one_line
from jackline.config.settings import Drift
from jackline.drift import detectors, steps
from jackline.drift.detector import Detector
from jackline.drift.run import Run, Situation
from jackline.drift.stateful import remember
from jackline.drift.steps import Judged
from jackline.events import Call, Compaction, Event, Finding, PlanItem, Prompt, Result, Said, Start, Stop, Usage
from jackline.ledger.records import State

VERSION = 6  # of the state outside the detectors
MAX_SUBAGENTS = 12
MAX_PENDING_CALLS = 32

_HANDLERS = {
    Start: "on_start",
    Prompt: "on_prompt",
    Said: "on_said",
    Usage: "on_usage",
    Compaction: "on_compaction",
    Stop: "on_stop",
}


@cache
def built_in() -> tuple[dict[str, type[Detector]], dict[str, str]]:
    """The detectors by name, and why any could not be loaded."""
    loaded, faults = {}, {}
    files = sorted(os.listdir(detectors.__path__[0]))
    for name in [file[:-3] for file in files if file.endswith(".py") and file[0] not in "_."]:
        try:
            loaded[name] = __import__(f"{detectors.__name__}.{name}", fromlist=["DETECTOR"]).DETECTOR
        except Exception as error:
            faults[name] = _describe(error)
    return loaded, faults


def chosen(config: Drift) -> dict[str, type[Detector]]:
    """The detectors to run. One that is switched off still runs for its gauge."""
    known = {**built_in()[0], **{f"{extra.__module__}.{extra.__qualname__}": extra for extra in config.extra}}
    return {name: kind for name, kind in known.items() if kind.kind not in config.off or kind.gauge_name}


def state_version(config: Drift) -> int:
    """Differs whenever a saved state would not fit."""
    return int(digest(repr([VERSION, *((name, kind.version) for name, kind in chosen(config).items())]))[:12], 16)


class Engine:
    """One session's detectors. `state` is plain JSON, changes in place, and continues the session in a new engine."""

    def __init__(
        self, config: Drift | None = None, roles: Mapping[str, str] | None = None, state: State | None = None
    ) -> None:
        """`roles` gives each role's prompt by its name."""
        self._config, self._roles = config or Drift(), roles or {}
        self._kinds = chosen(self._config)
        self._agents: dict[str, _Agent] = {}
        self._found: list[Finding] = []
        self.state: State = {} if state is None else state
        version = state_version(self._config)
        if self.state.get("version") != version:
            self.state.update(version=version, step=0, agents={}, pending={}, faults=dict(built_in()[1]))

    @property
    def step(self) -> int:
        """The number of the latest call."""
        return int(self.state["step"])

    @property
    def faults(self) -> dict[str, str]:
        """The first fault of each detector that had one. It starts afresh, and the others are not affected."""
        return dict(self.state["faults"])

    def feed(self, event: Event, judged: Judged | None = None) -> list[Finding]:
        """Take the next event. Without `judged`, a shell call counts as running an unknown program."""
        if isinstance(event, Call):
            self._begin_call(event, judged)
        elif isinstance(event, Result):
            self._end_call(event)
        elif handler := _HANDLERS.get(type(event)):
            if isinstance(event, Start):
                self._take_role(event.agent, event.agent_type)
            self._agent(event.agent).tell(handler, event)
        return self._take_findings() if self._found else []

    def refuse_stop(self, reason: str, agent: str = "") -> list[Finding]:
        self._agent(agent).tell("on_refused_stop", reason)
        return self._take_findings()

    def declare_task(self, goal: str, scope: Iterable[str] = (), keep: Iterable[str] = ()) -> None:
        self._agent("").run.goal.declare(goal, list(scope), list(keep))

    def declare_role(self, prompt: str, agent: str = "") -> None:
        self._agent(agent).run.role = prompt[:2_000]

    def declare_plan(self, items: Sequence[PlanItem], agent: str = "") -> None:
        """The plan was replaced by other means than the harness's to-do tool."""
        self._agent(agent).run.replace_plan(items)

    def restate(self, topics: Iterable[str], agent: str = "") -> None:
        """The agent was reminded of its "goal", "role" or "rules"."""
        for topic in topics:
            self._agent(agent).run.restate(topic)

    def gauges(self, agent: str = "") -> dict[str, float | None]:
        """Context load and pressure now, each from 0 to 1, or None when not measured. Cheap enough for every step."""
        return self._agent(agent).gauges()

    def situation(self, agent: str = "") -> Situation:
        return self._agent(agent).run.situation()

    def _begin_call(self, call: Call, judged: Judged | None) -> None:
        agent = self._agent(call.agent)
        self.state["step"] = agent.run.step = self.state["step"] + 1
        agent.run.steps += 1
        if not call.agent and len(states := self.state["agents"]) > 1:
            for name in [name for name in states if name and states[name]["run"]["stopped"]]:
                self._forget(name)
        if judged and judged.role:
            self._take_role(call.agent, judged.role)
        remember(self.state["pending"], call.id, steps.begun(agent.run.step, call, judged), MAX_PENDING_CALLS)
        agent.tell("on_call", call)
        if judged and judged.refusal:
            self._end_call(Result(call.id, judged.refusal, "refused", agent=call.agent, time=call.time))

    def _end_call(self, result: Result) -> None:
        if pending := self.state["pending"].pop(result.call_id, None):
            step = steps.finished(pending, result)
            self._agent(step.call.agent).tell("on_step", step)

    def _take_role(self, agent: str, name: str) -> None:
        if name in self._roles:
            self.declare_role(self._roles[name], agent)

    def _take_findings(self) -> list[Finding]:
        found = [finding for finding in self._found if finding.kind not in self._config.off]
        self._found.clear()
        return found

    def _forget(self, subagent: str) -> None:
        del self.state["agents"][subagent]
        self._agents.pop(subagent, None)

    def _agent(self, name: str) -> "_Agent":
        agent = self._agents.get(name)
        if agent is None:
            states = self.state["agents"]
            if name not in states and len(states) > MAX_SUBAGENTS:
                self._forget(min(filter(None, states), key=lambda other: states[other]["run"]["step"]))
            state = states.setdefault(name, {"run": {}, "detectors": {}})
            run = Run(state["run"], name, self._config.window)
            agent = _Agent(run, state["detectors"], self._found, self.state["faults"])
            agent.add(self._kinds, self._config.extra)
            self._agents[name] = agent
        return agent


class _Agent:
    """One agent's run and detectors, each shielded from the others' faults."""

    def __init__(self, run: Run, states: State, found: list[Finding], faults: dict[str, str]) -> None:
        self.run, self._states, self._found, self._faults = run, states, found, faults
        self._detectors: dict[str, Detector] = {}
        self._handlers: dict[str, list[tuple[str, Callable[[Any], object]]]] = {}
        self._gauges: list[tuple[str, Detector]] = []
        self._foreign: list[str] = []

    def add(self, kinds: Mapping[str, type[Detector]], extra: Sequence[type[Detector]]) -> None:
        for name, kind in kinds.items():
            try:
                self._detectors[name] = kind(self._states.setdefault(name, {}), self.run, self._found)
            except Exception as error:
                self._states[name].clear()
                self._faults.setdefault(name, _describe(error))
        self._gauges = [(name, detector) for name, detector in self._detectors.items() if detector.gauge_name]
        self._foreign = [name for name in self._detectors if kinds[name] in extra]

    def tell(self, handler: str, value: object) -> None:
        listeners = self._handlers.get(handler)
        for name, listen in self._listeners(handler) if listeners is None else listeners:
            try:
                listen(value)
            except Exception as error:
                self._restart(name, error)
        for name in self._foreign:
            try:
                json.dumps(self._states[name])  # one unsavable state would lose everyone's
            except (TypeError, ValueError) as error:
                self._restart(name, error)

    def gauges(self) -> dict[str, float | None]:
        readings = {"context": self.run.context, "pressure": None}
        for name, detector in self._gauges:
            try:
                readings[detector.gauge_name] = detector.gauge()
            except Exception as error:
                self._restart(name, error)
        return readings

    def _listeners(self, handler: str) -> list[tuple[str, Callable[[Any], object]]]:
        listeners = [("run", getattr(self.run, handler))] if hasattr(self.run, handler) else []
        for name, detector in self._detectors.items():
            if getattr(type(detector), handler) is not getattr(Detector, handler):
                listeners.append((name, getattr(detector, handler)))
        self._handlers[handler] = listeners
        return listeners

    def _restart(self, name: str, error: Exception) -> None:
        self._faults.setdefault(name, _describe(error))
        if name in self._detectors:
            self._states[name].clear()
            try:
                self._detectors[name].begin()
                json.dumps(self._states[name])
            except Exception:
                self._states[name].clear()


def _describe(error: Exception) -> str:
    return one_line(f"{type(error).__name__}: {error}", 200)
