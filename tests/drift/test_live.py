import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from jackline.drift.detector import Detector
from jackline.drift.live import gauges, observe, situation, stored_finding
from jackline.events import Usage
from jackline.ledger.store import Ledger, ledger_path
from tests.support.sessions import Agent


class Crashing(Detector):
    kind = "role-drift"

    def on_prompt(self, prompt):
        raise ValueError("broken")


def record_loop(session):
    for n in range(3):
        session.record(
            "decision",
            {
                "tool": "Bash",
                "input": {},
                "kind": "shell",
                "command": "make",
                "verdict": "pass",
                "enforced": True,
                "rules": [],
                "reason": "",
            },
            f"c{n}",
        )
        session.record("result", {"output": "error: no compiler", "outcome": "error"}, f"c{n}")


def test_the_supervisor_stores_a_finding_with_its_evidence(project):
    agent = Agent(project.root)
    for _ in range(3):
        agent.shell("make")
        agent.result("error: no compiler", "error", 2)
    (finding,) = (stored_finding(record) for record in agent.records("finding") if record.data["level"] == "alert")
    assert (finding.kind, finding.level, finding.step, finding.steps) == ("tool-drift", "alert", 3, (1, 2, 3))
    assert finding.evidence[-1] == "step 3: output: error: no compiler"


def test_a_finding_is_stored_once_when_the_snapshot_is_deleted(project):
    agent = Agent(project.root)
    record_loop(agent.session)
    assert "repeat" in [finding.signal for finding in observe(agent.session)]
    stored = agent.records("finding")
    agent.ledger.query("DELETE FROM snapshots")
    assert observe(agent.session) == []
    assert agent.records("finding") == stored


def test_a_finding_is_stored_and_returned_once_by_parallel_hooks(project):
    agent = Agent(project.root)
    session = agent.session
    record_loop(session)

    def hook(_):
        with Ledger(ledger_path(os.environ)) as ledger:
            return observe(replace(session, ledger=ledger))

    with ThreadPoolExecutor(6) as pool:
        returned = [finding for found in pool.map(hook, range(6)) for finding in found]
    assert [finding.signal for finding in returned].count("repeat") == 1
    assert list(map(stored_finding, agent.records("finding"))) == returned


def test_reading_the_gauges_does_not_swallow_a_finding(project):
    session = Agent(project.root).session
    record_loop(session)
    gauges(session)
    assert "repeat" in [finding.signal for finding in observe(session)]


def test_a_fault_is_recorded_once_and_the_rest_still_report(project):
    agent = Agent(project.root)
    session = agent.session
    session = replace(
        session, settings=replace(session.settings, drift=replace(session.settings.drift, extra=(Crashing,)))
    )
    session.record("prompt", {"text": "Build it"})
    record_loop(session)
    assert observe(session)
    observe(session)
    (fault,) = agent.records("fault")
    assert "ValueError: broken" in fault.data["summary"]


def test_the_situation_follows_tasks_remedies_and_plans(project):
    agent = Agent(project.root)
    agent.prompt("Speed up the importer for large files. Never edit the schema.")
    agent.send(Usage(100_000))
    session = agent.session
    record_loop(session)
    assert (situation(session).steps_since_goal, gauges(session)["context"]) == (3, 0.5)
    session.record("task", {"goal": "Import 1 GB in a minute", "scope": ["src/**"], "keep": []})
    session.record("remedy", {"remedy": "anchor", "cause": "", "summary": "", "text": "", "restates": ["goal"]})
    session.record("plan", {"version": 1, "open": 1, "items": [["Profile", "active", ""]]})
    now = situation(session)
    assert (now.declared, now.constraints) == ("Import 1 GB in a minute", ("Never edit the schema.",))
    assert (now.steps_since_goal, now.steps_since_user, now.plan[0].text) == (0, 3, "Profile")


def test_a_subagent_is_held_to_its_role(project):
    project.write("jackline.toml", '[roles.reviewer]\nprompt = "You review code. You do not change it."\n')
    agent = Agent(project.root, agent="a1", agent_type="reviewer")
    agent.write(project.root / "app.py", "x = 1")
    agent.result()
    (finding,) = map(stored_finding, agent.records("finding"))
    assert (finding.kind, finding.level, finding.agent) == ("role-drift", "alert", "a1")
