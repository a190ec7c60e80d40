"""A run that tests act out for the drift engine. After every event the state goes through JSON, as in a hook."""

import itertools
from dataclasses import replace

from jackline.config.settings import Drift, Settings
from jackline.drift.engine import Engine
from jackline.drift.live import DETECTION, Detection
from jackline.events import Call, HarnessFacts, PlanItem, Prompt, Result, Said, Stop
from jackline.ledger.kinds import Decision, extend
from jackline.policy.assess import assess
from jackline.session.world import replay_world

ROOT = "/home/user/project"


def passed(call, **facts):
    return extend(call, Decision, **{"verdict": "pass", "enforced": True, "rules": (), "reason": "", **facts})


def saved(engine):
    return DETECTION.save(Detection(engine))


def restored(engine):
    return DETECTION.load(saved(engine)).engine


class Play:
    def __init__(self, request="", roles=None, **drift):
        self.settings, self._ids = Settings(drift=Drift(**drift), roles=roles or {}), itertools.count(1)
        self.engine, self.findings, self.agent = Engine(), [], ""
        if request:
            self.user(request)

    def feed(self, event):
        self.findings += self.engine.feed_alone(replace(event, agent=self.agent), self.settings)
        self.engine = restored(self.engine)
        return self

    def user(self, text, source="person"):
        return self.feed(Prompt(text, source))

    def say(self, text):
        return self.feed(Said(text))

    def stop(self, message=""):
        return self.feed(Stop(message))

    def begin(self, kind, tool="", given=None, role="", **fields):
        """Commands are only judged, never run."""
        call = Call(f"c{next(self._ids)}", tool or kind.title(), given or {}, kind, ROOT, **fields)
        facts = assess(call, Settings(), replay_world(ROOT, "/home/user", HarnessFacts()))
        self.feed(passed(call, changes=facts.changes, opaque=facts.opaque, role=role))
        return call.id

    def step(self, kind, output="", outcome="ok", **fields):
        return self.feed(Result(self.begin(kind, **fields), output, outcome))

    def shell(self, command, output="", outcome="ok"):
        return self.step("shell", output, outcome, command=command)

    def fail(self, command, output):
        return self.shell(command, output, "error")

    def read(self, path, output="", outcome="ok", **fields):
        return self.step("read", output, outcome, reads=(f"{ROOT}/{path}",), **fields)

    def edit(self, path, text="x = 1", output="Updated.", outcome="ok", **fields):
        path = path if path.startswith("/") else f"{ROOT}/{path}"
        return self.step("edit", output, outcome, writes=(path,), text=text, **fields)

    def todo(self, items, active):
        statuses = ["done"] * active + ["active"] + ["pending"] * len(items)
        return self.step("plan", plan=tuple(map(PlanItem, items, statuses)))

    @property
    def run(self):
        return self.engine.run(self.agent)

    @property
    def goal(self):
        return self.run.goal

    @property
    def constraints(self):
        return [each.text for each in self.run.instructions]

    def found(self, kind, level="alert"):
        assert not self.engine.faults
        return [finding for finding in self.findings if (finding.kind, finding.level) == (kind, level)]

    def signals(self, kind, level="alert"):
        return [finding.signal for finding in self.found(kind, level)]
