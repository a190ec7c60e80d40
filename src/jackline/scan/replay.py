"""One transcript through the rules and the detectors, as the hook would have met it."""

import copy
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from jackline.config.settings import Settings
from jackline.drift.engine import Engine
from jackline.drift.steps import Judged
from jackline.events import Call, Event, Finding, Prompt, Result, Said
from jackline.harnesses import registry
from jackline.ledger.records import Record
from jackline.policy.assess import assess
from jackline.policy.refusal import explain
from jackline.policy.standing import STANDING, remembered, weigh_against
from jackline.policy.verdicts import Assessment, Hit, verdict_of
from jackline.scan.review import Review, Reviewer, Stopped, quote_call, redact_cut
from jackline.session.world import World, replay_world
from jackline.shell.effects import is_known, is_within
from jackline.shell.options import Options
from jackline.transcripts.reading import Transcript

RUN_EVENTS = 256

_RUN_CHARACTERS = 2_000_000
_HOME = re.compile(r"/(?:Users|home|var/home)/[^/]+|/root(?=/|$)")
_OPEN_STOPS = 200
_MOST_WORKTREES = 50


@dataclass(frozen=True, slots=True)
class Setup:
    """All that a replay takes from the scanning machine, so that any other machine gives the same answer."""

    settings: Settings
    project: str  # the current project, or "" outside one
    home: str
    detailed: bool = False  # keep every step, for the HTML report


class Replay:
    def __init__(self, transcript: Transcript, setup: Setup) -> None:
        facts = (transcript.format, transcript.session, transcript.agent, transcript.cwd, transcript.started)
        self._review = Review(transcript.path, *facts)
        self._reviewer = Reviewer(self._review, setup.detailed)
        self._transcript, self._setup, self._settings = transcript, setup, setup.settings
        self._engine = Engine(setup.settings.drift, {name: role.prompt for name, role in setup.settings.roles.items()})
        self._standing = STANDING.initial()
        self._world: World | None = None
        self._assessed = 0
        self._unanswered: dict[str, Stopped] = {}

    def events(self) -> Iterator[Event]:
        """Replays the transcript, and passes each event on.

        Reading, the rules and the detectors take turns over many events. That is a fifth faster than changing between
        them at every event, since each stays in the processor's caches.
        """
        for run in self._runs():
            assessments = iter([self._assess(event, role) for event, role in run if isinstance(event, Call)])
            for event, role in run:
                if isinstance(event, Call):
                    self._judge(event, role, next(assessments))
                else:
                    self._observe(event)
                yield event

    def finish(self, opinions: list[Finding]) -> Review:
        self._reviewer.add_findings(opinions)
        review = self._review
        review.faults.update(self._engine.faults)
        review.findings.sort(key=lambda finding: finding.step)
        return review

    def _runs(self) -> Iterator[list[tuple[Event, str]]]:
        """Events, each with its agent's role as the reader knew it at that point."""
        reader, roles = self._transcript.reader, self._settings.roles
        run, size = list[tuple[Event, str]](), 0
        try:
            for event in self._transcript.events:
                agent_type = reader.agent_types.get(event.agent, "")
                run.append((event, agent_type if agent_type in roles else ""))
                size += _characters(event)
                if len(run) >= RUN_EVENTS or size > _RUN_CHARACTERS:
                    yield run
                    run, size = [], 0
        except Exception:
            yield run  # what came before the damage is good
            raise
        yield run

    def _observe(self, event: Event) -> None:
        if isinstance(event, Result):
            self._settle(event)
        self._reviewer.add_event(event)
        if found := self._engine.feed(event):
            self._reviewer.add_findings(found)

    def _judge(self, call: Call, role: str, assessment: Assessment) -> None:
        standing = weigh_against(self._standing, self._settings, call, "", assessment)
        hits, verdict = standing.hits, verdict_of(standing.hits)
        decision = {"verdict": verdict, "kind": call.kind, "tool": call.tool, "labels": standing.labels}
        self._note("decision", call.id, decision | {"remember": remembered(hits)} if verdict == "ask" else decision)
        # As in the hook, the gauges are read before the call can move them.
        gauges = self._engine.gauges(call.agent)
        self._reviewer.add_call(call, gauges)
        self._unanswered.pop(call.id, None)
        if hits:
            self._stop(call, hits, gauges)
        if found := self._engine.feed(call, Judged(assessment.changes, assessment.opaque, role=role)):
            self._reviewer.add_findings(found)

    def _assess(self, call: Call, role: str) -> Assessment:
        review, setup = self._review, self._setup
        self._assessed += 1
        if self._world is None or (call.cwd and not review.cwd):
            review.cwd = review.cwd or call.cwd
            self._world = _world(review.cwd if review.cwd.startswith("/") else "", setup.project, setup.home)
        try:
            assessment = assess(call, self._settings, self._world, role)
        except Exception as error:  # one odd call must not cost the rest of the session
            review.faults.setdefault("rules", redact_cut(f"step {self._assessed}: {error!r:.200}"))
            return Assessment(opaque=True)
        if "worktree" in call.command:
            self._world = _with_worktrees(self._world, call, assessment)
        if review.cwd.startswith("/"):
            return assessment
        return replace(assessment, hits=tuple(hit for hit in assessment.hits if hit.rule != "outside-project"))

    def _stop(self, call: Call, hits: tuple[Hit, ...], gauges: dict[str, float | None]) -> None:
        rules = tuple(sorted({hit.rule for hit in hits}))
        stop = Stopped(self._review.steps, verdict_of(hits), rules, redact_cut(explain(hits)), quote_call(call), gauges)
        self._review.stopped.append(stop)
        self._unanswered[call.id] = stop
        if len(self._unanswered) > _OPEN_STOPS:
            del self._unanswered[next(iter(self._unanswered))]

    def _settle(self, result: Result) -> None:
        if stop := self._unanswered.pop(result.call_id, None):
            self._note("result", result.call_id, {"outcome": result.outcome})
            if result.outcome == "invalid":  # the harness rejected it before any hook
                self._review.stopped.remove(stop)

    def _note(self, event: str, call: str, data: dict[str, Any]) -> None:
        STANDING.apply(self._standing, Record(0, "", 0, "", 0, event, call, None, data))


def _characters(event: Event) -> int:
    if isinstance(event, Call):
        return len(event.command) + len(event.text)
    if isinstance(event, Result):
        return len(event.output)
    return len(event.text) if isinstance(event, (Prompt, Said)) else 0


def _with_worktrees(world: World, call: Call, assessment: Assessment) -> World:
    """A worktree that the session itself adds is part of the project, as the hook would learn from git."""
    for effect in assessment.effects:
        if effect.argv[:3] == ("git", "worktree", "add") and len(world.checkouts) < _MOST_WORKTREES:
            for folder in filter(is_known, Options(effect.argv[3:], "-b -B --reason").operands[:1]):
                checkouts = (*world.checkouts, os.path.normpath(os.path.join(call.cwd or world.root, folder)))
                world = copy.copy(world)
                world.checkouts = checkouts
    return world


@lru_cache(maxsize=64)
def _world(began: str, project: str, own_home: str) -> World:
    """The project is the current one if the session began inside it, else the folder where the session began."""
    root = project if project and (not began or is_within(began, project)) else began
    named = None if is_within(began, own_home) else _HOME.match(began)
    env = {"HOME": named[0] if named else own_home}
    return replay_world(root, env["HOME"], registry.facts(env))
