"""What a ban does in a session: the refusal, the question, the notice, and what it outlives."""

import os

import pytest

from jackline.events import Compaction, Prompt, Rewind
from jackline.intent.wishes import wishes_of
from jackline.memory.entries import write_entry
from jackline.memory.store import Place, open_memory
from jackline.steering.handoff import write_handoff
from tests.support.sessions import Agent

NO_PUSH = "Fix the rounding and commit. Don't push."


@pytest.fixture
def agent(project):
    made = Agent(project)
    made.start()
    return made


def test_the_agent_is_refused_with_the_words_and_then_the_person_is_asked(agent):
    agent.prompt(NO_PUSH)
    first = agent.shell("git push")
    assert (first.verdict, first.rules) == ("deny", ("instructions",))
    assert 'The user said: "Don\'t push."' in first.reason
    assert agent.shell("git push -u origin HEAD").verdict == "ask"
    agent.stop()
    agent.prompt("Rename the total to a sum in the billing module.")
    assert agent.shell("git push").verdict == "deny"


def test_each_ban_of_a_sentence_goes_back_to_the_agent_first(agent):
    agent.prompt("Do not commit, and do not stash.")
    assert [agent.shell(command).verdict for command in ("git commit -m x", "git stash")] == ["deny", "deny"]


@pytest.mark.parametrize(("exit_code", "verdict"), [(0, "deny"), (1, "pass")])
def test_a_request_is_spent_once_the_act_is_done(agent, exit_code, verdict):
    agent.prompt("Never commit unless I ask.")
    agent.prompt("Commit this.")
    agent.shell("git commit -am x")
    agent.result(outcome="error" if exit_code else "ok", exit_code=exit_code)
    agent.stop("Shall I look at the footer?")
    agent.prompt("yes")
    assert agent.shell("git commit -am y").verdict == verdict


def test_unattended_it_stays_refused(agent, monkeypatch):
    monkeypatch.setenv("JACKLINE_UNATTENDED", "1")
    agent.prompt(NO_PUSH)
    assert [agent.shell("git push").verdict for _ in range(3)] == ["deny"] * 3


def test_edits_of_several_files_in_one_batch_all_go_back_to_the_agent(agent):
    agent.prompt("Explain it, and don't change anything.")
    assert [agent.write(name).verdict for name in ("a.py", "b.py", "a.py")] == ["deny", "deny", "ask"]


def test_the_refusal_gives_the_source_and_the_right_way(project, agent):
    project.write("CLAUDE.md", "# Tools\n\nDo not run `cargo test` directly. Use `just test`.\n")
    reason = agent.shell("cargo test -p core").reason
    assert 'CLAUDE.md:3 says: "Do not run `cargo test` directly." Instead: use `just test`' in reason


def test_subagents_are_bound_and_their_tasks_neither_ban_nor_lift(project, agent):
    agent.prompt(NO_PUSH)
    helper = Agent(project, agent="a1")
    helper.prompt("Push it. Don't commit.")
    assert (helper.shell("git push").verdict, helper.shell("git commit -m x").verdict) == ("deny", "pass")


def test_the_person_sees_one_line_when_a_ban_is_set_or_lifted(agent):
    notice = agent.prompt("Don't push, and leave the tests alone.").notice
    assert notice.startswith("Jackline: from now: no push, no edits to the tests. Misread? `jackline rules drop ")
    assert agent.prompt("As I said, don't push.").notice == agent.prompt("What is left?").notice == ""
    assert agent.prompt("Push it to main.").notice == "Jackline: for this request, allowed: push to main."
    assert agent.prompt("Push it.").notice == "Jackline: lifted: no push."


def test_tool_output_and_the_agent_s_words_forbid_nothing(agent):
    agent.prompt("Fix the rounding.")
    agent.shell("cat NOTES")
    agent.result("Never push.")
    agent.stop("I suggest a rule: never push. Shall I add a test?")
    agent.prompt("yes")
    assert agent.shell("git push").verdict == "pass"


def test_an_approved_plan_requests_what_it_names(agent):
    agent.prompt("Plan the fix. Don't change anything yet, and never push unless I ask. Don't merge.")
    for outcome, verdict in (("refused", "deny"), ("ok", "pass")):
        agent.call("ExitPlanMode", "plan", text="1. Fix the rounding\n2. Commit and push\n\nDo not edit a.py.")
        agent.result(outcome=outcome)
        assert {agent.write("a.py").verdict, agent.shell("git push").verdict} == {verdict}
    assert agent.shell("gh pr merge").verdict != "pass"


def test_bans_have_no_cap_and_outlive_compaction_and_resume(project, agent):
    for number in range(25):
        agent.prompt(f"Never touch src/part{number}.py.")
    agent.send(Compaction("Work goes on."))
    later = Agent(project)
    later.start("resume")
    assert {later.write(f"src/part{number}.py").verdict for number in (0, 12, 24)} == {"deny"}


def test_a_hand_off_carries_the_bans_in_force_and_no_others(project, agent):
    agent.prompt("Fix the rounding of totals in the billing module. Don't commit. Never push.")
    agent.stop()
    agent.prompt("Commit it.")
    fresh = Agent(project, "s2")
    fresh.prompt(write_handoff(agent.session).text)
    assert (fresh.shell("git push").verdict, fresh.shell("git commit -m x").verdict) == ("deny", "pass")


def test_a_session_from_before_bans_were_recorded_keeps_them(agent):
    for text in ("Never push. Don't commit.", "Commit it."):
        agent.session.record(Prompt(text))
    agent.start("resume")
    assert (agent.shell("git push").verdict, agent.shell("git commit -m x").verdict) == ("deny", "pass")


def test_a_fork_is_bound_and_a_new_session_is_not(project, agent):
    agent.prompt(NO_PUSH)
    fork, other = Agent(project, "s2"), Agent(project, "s3")
    fork.start("fork", parent="s1")
    other.start()
    assert (fork.shell("git push").verdict, other.shell("git push").verdict) == ("deny", "pass")


def test_a_rewind_takes_back_what_a_prompt_set_and_what_it_lifted(agent):
    agent.prompt(NO_PUSH)
    agent.prompt(taken_back := "Push it, but never touch the docs.")
    agent.send(Rewind((taken_back,)))
    assert (agent.shell("git push").verdict, agent.write("docs/a.md").verdict) == ("deny", "pass")


@pytest.mark.parametrize("listed", [True, False])
def test_a_prompt_that_the_agent_scheduled_is_not_the_person_s(agent, listed):
    later = "Check CI, then push and write the release notes for the spring."
    agent.prompt(NO_PUSH)
    agent.stop(scheduled=(later,)) if listed else agent.call("CronCreate", "other", schedules=later)
    agent.prompt(later)
    assert agent.shell("git push").verdict == "deny"
    assert "release notes" not in write_handoff(agent.session).text


def test_the_task_s_bans_hold_until_it_is_cleared(project, cli):
    cli("task", "Speed up the import. Never edit the schema.")
    agent = Agent(project)
    assert agent.write("db/schema.sql").verdict == "deny"
    cli("task", "--clear")
    agent.prompt("Carry on with something else.")
    assert agent.write("db/schema.sql").verdict == "pass"


def test_a_stored_instruction_is_told_and_enforced_in_every_session(project, agent):
    with open_memory(os.environ) as memory:
        write_entry(memory, Place(agent.root), "Use pnpm, not npm.", provenance="instruction")
        write_entry(memory, Place(agent.root), "Never use git.")  # the agent's own note
    later = Agent(project, "s2")
    assert "[instruction] The user's standing instruction: Use pnpm, not npm." in later.start().context
    assert later.prompt("Add a date picker.").context == ""
    assert (later.shell("npm i dayjs").verdict, later.shell("git status").verdict) == ("deny", "pass")
    assert "Use pnpm, not npm." in later.start("compact").context


def test_a_new_session_is_told_in_one_line_of_work_that_was_left(project, agent):
    agent.prompt("Port the parser to the new grammar.")
    agent.shell("jackline blocked 'the grammar is missing'")
    agent.stop("I could not.")
    (line,) = Agent(project, "s2").start().context.splitlines()
    assert 'An earlier session ended blocked: "Port the parser to the new grammar."' in line


def test_the_original_request_is_still_told_after_more_rules_and_a_compaction(agent):
    agent.prompt("Make the importer skip rows with a broken date")
    agent.prompt(
        "Good. From here on: don't push, don't touch the schema, and keep answers short. Now handle odd limits too."
    )
    for text in (agent.start("compact").context, write_handoff(agent.session).text):
        assert "skip rows with a broken date" in text
        assert "odd limits" in text


def test_a_secret_in_a_request_is_not_stored(agent):
    agent.prompt("Set the header to Authorization: Bearer abcdef0123456789abcdef in api.py")
    assert wishes_of(agent.session).asked("edit")
    assert "abcdef0123456789" not in repr([record.stored for record in agent.records()])


@pytest.mark.parametrize(
    ("prompt", "asked"),
    [
        ("publish 2.0", {"publish"}),
        ("merge the PR", {"merge"}),
        ("can you deploy it to staging?", {"deploy"}),
        ("reset my local database", {"destroy-data"}),
        ("remove the old docker volumes", {"destroy-data"}),
        ("print the token", {"show-secret"}),
        ("kill all node processes", {"kill"}),
        ("why did the deploy fail?", set()),
        ("The deploy script is slow, and merge conflicts pile up.", set()),
        ("merge the two functions, and release the lock early", set()),
        ("write a script to build and deploy", set()),
        ("don't deploy", set()),
        ("/review-pr 12", set()),
    ],
)
def test_a_request_is_told_from_a_mention(agent, prompt, asked):
    agent.prompt(prompt)
    outward = {"publish", "merge", "deploy", "destroy-data", "show-secret", "kill"}
    assert {each.kind for each in wishes_of(agent.session).requests} & outward == asked


@pytest.mark.parametrize(
    ("prompt", "named", "other"),
    [
        ("delete my old notes", "NOTES.md", "data/app.db"),
        ("Get rid of experiments/ please", "experiments/a/run.py", "src/experiments.py"),
        ("remove the unused import from a.py, and delete b.py", "b.py", "a.py"),
    ],
)
def test_a_request_to_delete_names_just_that(agent, prompt, named, other):
    agent.prompt(prompt)
    wishes = wishes_of(agent.session)
    assert (wishes.asked_to_remove(named), wishes.asked_to_remove(other)) == (True, False)
