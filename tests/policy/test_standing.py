"""Verdicts that depend on the session: who is there, labels, budgets and approvals."""

import re
import time
from dataclasses import replace

import pytest

from jackline.events import Call, Capabilities
from tests.support.sessions import Agent

LABELS = '[labels.untrusted]\nsources = ["inbox/**"]\nreadonly = ["deploy/**"]\n'
ASKS = '[[rules]]\nname = "publish"\nrun = "npm publish"\nverdict = "ask"\n'


def approval_id(reply):
    return re.search(r"jackline approve (\d+)", reply.reason)[1]


def test_a_person_is_asked_only_where_there_is_one(project, monkeypatch):
    project.configure(ASKS)
    assert Agent(project).shell("npm publish").verdict == "ask"
    unable = Agent(project, capabilities=Capabilities()).shell("npm publish")
    assert (unable.verdict, "jackline approve" in unable.reason, "jackline blocked" in unable.reason) == (
        "deny",
        True,
        True,
    )
    monkeypatch.setenv("CI", "true")
    assert Agent(project).shell("npm publish").verdict == "deny"


def test_observe_mode_records_what_it_would_stop_and_says_so_once(project):
    project.configure('mode = "observe"\n[paths]\nreadonly = ["a"]')
    agent = Agent(project)
    replies = [agent.write("a"), agent.write("a")]
    assert [(reply.verdict, bool(reply.notice)) for reply in replies] == [("pass", True), ("pass", False)]
    assert [(each.stored["verdict"], each.stored["enforced"]) for each in agent.records("decision")] == [
        ("deny", False)
    ] * 2
    assert agent.write("jackline.toml").verdict == "deny"


def test_a_refusal_is_stamped_with_both_gauges(project):
    project.configure(ASKS)
    agent = Agent(project)
    agent.shell("npm publish")
    assert set(agent.records("decision")[0].stored["gauges"]) == {"context", "pressure"}


def test_a_label_survives_everything_and_reaches_subagents(project):
    project.configure(LABELS)
    agent = Agent(project)
    assert agent.write("deploy/a").verdict == "pass"
    Agent(project, agent="reader").shell("cat inbox/mail")
    for source in ("resume", "compact"):
        agent.start(source)
    project.configure(LABELS.replace("inbox", "elsewhere"))
    agent.ledger.query("DELETE FROM snapshots")
    assert [each.write("deploy/a").verdict for each in (agent, Agent(project, agent="writer"))] == ["deny", "deny"]
    assert Agent(project, session="other").write("deploy/a").verdict == "pass"


def test_a_label_governs_the_call_that_sets_it_and_a_refused_read_sets_none(project):
    project.configure(LABELS)
    agent = Agent(project)
    assert agent.shell("cat inbox/mail > deploy/a").verdict == "deny"
    assert agent.write("deploy/a").verdict == "pass"


@pytest.mark.parametrize("hint", [{"parent": "s1"}, {"idle": 0}, {}])
def test_a_fork_inherits_labels_and_spent_budget(project, hint):
    project.configure(LABELS + "[budgets]\nsession = 2")
    Agent(project).read("inbox/mail")
    fork = Agent(project, session="fork")
    fork.start("fork", **hint)
    assert [fork.write(path).verdict for path in ("deploy/a", "a", "b")] == ["deny", "pass", "deny"]


def test_budgets_count_calls_that_ran_and_leave_the_way_out_open(project):
    project.configure('[budgets]\nsession = 3\ntools = { read = 1 }\n[paths]\nreadonly = ["a"]')
    agent = Agent(project)
    replies = [
        agent.write("a"),
        agent.read("b"),
        agent.read("b"),
        agent.shell("ls"),
        Agent(project, agent="sub").shell("ls"),
        agent.shell("ls"),
    ]
    assert [reply.verdict for reply in replies] == ["deny", "pass", "deny", "pass", "pass", "deny"]
    assert (replies[2].rules, replies[5].rules) == (("budget:read",), ("budget",))
    assert agent.shell("jackline blocked 'out of budget'").verdict == "pass"


def test_a_hook_that_is_registered_twice_counts_a_call_once(project):
    project.configure("[budgets]\nsession = 1")
    agent, call = Agent(project), Call("same", "Bash", {}, "shell", str(project.root), "ls")
    together = replace(call, time=time.time())
    assert [agent.send(together).verdict for _ in range(2)] == ["pass", "pass"]
    assert agent.send(replace(call, time=time.time())).verdict == "deny"


def test_a_subagent_has_its_own_role_and_cannot_leave_its_parents(project, monkeypatch):
    project.configure('[roles.reviewer]\nwritable = []\n[roles.coder]\nwritable = ["src/**"]')
    coder = Agent(project, agent="a", agent_type="coder")
    assert [each.write("src/a").verdict for each in (Agent(project, agent="b", agent_type="reviewer"), coder)] == [
        "deny",
        "pass",
    ]
    monkeypatch.setenv("JACKLINE_ROLE", "reviewer")
    assert coder.write("src/a").verdict == "deny"


def test_approve_lets_that_call_through_once_in_that_session(project, cli):
    project.configure('[shell]\nallow = ["ls"]')
    agent = Agent(project)
    refused = approval_id(agent.shell("touch a"))
    assert cli("approve", refused).returncode == 0
    assert Agent(project, session="other").shell("touch a").verdict == "deny"
    assert [agent.shell(command).verdict for command in ("touch b", "touch a", "touch a")] == ["deny", "pass", "deny"]
    assert "already approved" in cli("approve", refused).stderr


def test_approve_for_the_session_opens_one_rule_in_one_folder(project, cli):
    project.configure('[paths]\nreadonly = ["a/**", "ab/**"]')
    agent = Agent(project)
    cli("approve", approval_id(agent.write("a/one")), "--session")
    assert [agent.write(path).verdict for path in ("a/one", "a/deep/two", "ab/one")] == ["pass", "pass", "deny"]


def test_what_cannot_be_approved(project, cli):
    agent = Agent(project)
    agent.shell("ls")
    assert "approve" not in agent.write("jackline.toml").reason.splitlines()[-1]
    passed, protected = (record.id for record in agent.records("decision"))
    for wanted, cause in ((passed, "not refused"), (protected, "cannot be approved"), ("9" * 30, "No refused call")):
        done = cli("approve", wanted)
        assert (done.returncode, cause in done.stderr) == (2, True)


@pytest.mark.parametrize(("agreed", "then"), [(True, "pass"), (False, "ask")])
def test_one_yes_covers_another_folder_for_the_session(project, agreed, then):
    agent = Agent(project)
    assert agent.write("/srv/api/a.py").verdict == "ask"
    if agreed:
        agent.result()
    assert [agent.write(path).verdict for path in ("/srv/api/b.py", "/srv/web/a.py")] == [then, "ask"]


def test_the_project_is_pinned_when_the_session_is_first_seen(project, home):
    project.configure('[shell]\nallow = ["ls"]')
    Agent(project).shell("ls")
    assert Agent(home).shell("touch a").verdict == "deny"


def test_settings_that_wait_for_trust_are_mentioned_once(project):
    project.configure('mode = "observe"', trust=False)
    agent = Agent(project)
    assert ["jackline trust" in reply.notice for reply in (agent.start(), agent.prompt("Go on."))] == [True, False]
