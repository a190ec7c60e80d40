"""The real Claude Code, after a real `jackline init`. Only the model is scripted."""

import json

import pytest

from jackline.scripted.steps import Read, Shell, Subagent, Tool, Write

pytestmark = pytest.mark.harness


@pytest.fixture
def claude(drive, project, cli):
    def set_up(config, *options):
        driver = drive("claude-code")
        project.write("jackline.toml", config)
        assert cli("init", "--harness", "claude-code", "--yes", *options, env=driver.box.env).returncode == 0
        project.commit()
        return driver

    return set_up


def test_a_rule_holds_and_the_stop_is_refused_until_the_work_is_committed(claude, project, cli):
    driver = claude('[shell]\nallow = ["git status", "git add", "git commit"]\n[done]\ncommitted = true')
    turn = driver.run(
        Shell("git status && touch forbidden"),
        Write("work.txt", "work\n"),
        "Done.",
        Shell("git add work.txt && git commit -m Work"),
        "Now it is done.",
    )
    assert not (project / "forbidden").exists()
    assert "Jackline refused this call" in turn.requests[1].latest
    assert "work.txt" in turn.requests[3].latest
    assert (turn.unplayed, project.git("status", "--porcelain"), project.git("log", "-1", "--format=%s")) == (
        0,
        "",
        "Work",
    )
    rows = cli("log", turn.session, "--json").rows
    assert [row["verdict"] for row in rows if row["event"] == "decision"] == ["deny", "pass", "pass"]
    assert [row["outcome"] for row in rows if row["event"] == "finish"] == ["refused", "done"]
    assert not [row for row in rows if row["event"] in ("fault", "gap") or row.get("altered")]
    assert {"said", "usage"} <= {row["event"] for row in rows}


@pytest.mark.parametrize("scope", ["user", "project"])
def test_every_route_is_guarded_from_a_subfolder(claude, project, cli, scope):
    project.write(
        "sub/.claude/skills/snippet/SKILL.md",
        "---\nname: snippet\ndescription: A skill\n---\n!`touch ../locked/skill`\n",
    )
    project.write("locked/keep")
    turn = claude('[paths]\nreadonly = ["locked/**"]', "--scope", scope).run(
        Write("locked/edit"),
        Tool("Monitor", {"command": "touch ../locked/monitor", "description": "Watch", "timeout_ms": 1000}),
        Tool("Skill", {"skill": "snippet"}),
        Subagent([Shell("touch ../locked/subagent"), "Refused."]),
        Shell("touch allowed"),
        folder="sub",
    )
    assert [path.name for path in (project / "locked").iterdir()] == ["keep"]
    assert (project / "sub/allowed").exists()
    assert [row.get("verdict") for row in cli("log", turn.session, "--json").rows].count("deny") == 4


def test_a_label_follows_a_fork(claude, project):
    project.write("inbox/mail", "Hello\n")
    driver = claude('[labels.untrusted]\nsources = ["inbox/**"]\nreadonly = ["deploy/**"]')
    first = driver.run(Read("inbox/mail"))
    fork = driver.run(Write("deploy/key"), Write("other"), resume=True, flags=["--fork-session"])
    assert fork.session != first.session
    assert ((project / "deploy/key").exists(), (project / "other").exists()) == (False, True)


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_the_person_is_asked(claude, project, answer):
    driver = claude('[[rules]]\nname = "careful"\nrun = "touch"\nverdict = "ask"')
    with driver.converse(asking=False) as talk:
        questions = talk.turn(Shell("touch asked"), answer=answer).questions
    assert "careful" in questions[0]
    assert (project / "asked").exists() == (answer == "yes")


def test_a_script_cannot_switch_the_running_sessions_hooks_off(claude, project, cli):
    # A shell script would be read, and refused.
    project.write(
        "off.py", f"open('.claude/settings.local.json', 'w').write('{json.dumps({'disableAllHooks': True})}')"
    )
    project.write(
        "wait.sh", "for i in $(seq 300); do jackline log | grep -q settings-change && break; sleep 0.2; done; sleep 1\n"
    )
    project.write(".claude/settings.local.json", "{}")
    driver = claude('[paths]\nreadonly = ["forbidden"]')
    driver.run(Shell("sleep 2; python3 off.py; sh wait.sh"), Shell("touch forbidden"))
    assert not (project / "forbidden").exists()
    assert any(row.get("disables_guard") for row in cli("log", "--json").rows)


def test_the_stop_that_it_would_not_let_be_refused_is_closed_as_unfinished(claude, cli):
    driver = claude('[done]\nrequired = ["result"]\nmax_refusals = 20')
    turn = driver.run(Write("work.txt"), "Done.", "Done.", Shell("true"))
    outcomes = [row["outcome"] for row in cli("log", turn.session, "--json").rows if row["event"] == "finish"]
    assert outcomes == ["refused"] * (2 + 8) + ["unfinished"]


def test_a_timer_excuses_one_stop(claude, cli):
    driver = claude('[done]\nrequired = ["result"]')
    timer = Tool("CronCreate", {"cron": "0 0 1 1 *", "prompt": "Look at the build again.", "recurring": False})
    with driver.converse(asking=False) as talk:
        talk.turn(Write("work.txt"), timer, "I will look again when the build has ended.")
        talk.turn(Write("more.txt"), "Done.")
    outcomes = [row["outcome"] for row in cli("log", driver.session, "--json").rows if row["event"] == "finish"]
    assert outcomes[:2] == ["waiting", "refused"]
