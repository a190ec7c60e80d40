"""Instruction files: which are read, when, and who can change what they enforce."""

import pytest

from jackline.intent import files
from tests.support.sessions import Agent

RULE = "- Never push.\n"


def pushes(agent):
    return agent.shell("git push").verdict == "pass"


def edited_by(agent, path, text):
    agent.write(path, text or "")
    path.write_text(text) if text is not None else path.unlink()
    return agent.result()


@pytest.mark.parametrize(
    "name",
    [
        "AGENTS.md",
        "CLAUDE.local.md",
        "GEMINI.md",
        ".claude/rules/git.md",
        "../.claude/CLAUDE.md",
        "../.codex/AGENTS.md",
        "../CLAUDE.md",
    ],
)
def test_the_project_s_and_the_user_s_files_are_read(project, name):
    project.write(name, RULE)
    assert not pushes(Agent(project))


@pytest.mark.parametrize(
    "name", ["README.md", ".claude/skills/ship/SKILL.md", ".claude/commands/review.md", "web/AGENTS.md"]
)
def test_other_files_are_not(project, name):
    project.write(name, RULE)
    assert pushes(Agent(project))


def test_imports_are_followed_but_not_in_code_or_in_circles(project):
    project.write("CLAUDE.md", "See @docs/a.md, and mind `@docs/c.md`.\n")
    project.write("docs/a.md", "@b.md\n@../CLAUDE.md\n")
    project.write("docs/b.md", RULE)
    project.write("docs/c.md", "Never commit.\n")
    agent = Agent(project)
    assert "docs/b.md:1" in agent.shell("git push").reason
    assert agent.shell("git commit -m x").verdict == "pass"


def test_a_nested_file_holds_in_its_folder_alone(project):
    project.write("web/AGENTS.md", "Use pnpm, not npm. Never edit `dist/`.\n")
    agent = Agent(project)
    assert agent.shell("cd web/src && npm install").verdict == agent.write("web/dist/a.js").verdict == "deny"
    assert agent.shell("npm install").verdict == agent.write("dist/a.js").verdict == "pass"


def test_a_file_for_certain_paths_forbids_no_command(project):
    project.write(".claude/rules/api.md", "---\npaths:\n  - api/**\n---\nNever push. Never edit `api/gen/`.\n")
    agent = Agent(project)
    assert pushes(agent)
    assert "api.md:5" in agent.write("api/gen/a.py").reason


@pytest.mark.parametrize("text", ["Push freely.\n", None])
def test_the_agent_cannot_lift_a_rule_by_changing_the_file(project, text):
    path, agent = project.write("AGENTS.md", RULE), Agent(project)
    agent.prompt("Fix the rounding.")
    assert (
        '"Never push." left AGENTS.md while an agent worked, so it still holds' in edited_by(agent, path, text).notice
    )
    agent.stop()
    agent.prompt("Now fix the tax.")
    later = Agent(project, "s2")
    later.start()
    assert not pushes(agent)
    assert not pushes(later)


def test_nor_by_committing_that_and_changing_the_branch_in_one_call(project):
    path, agent = project.write("AGENTS.md", RULE), Agent(project)
    project.commit()
    agent.prompt("Add the test command to AGENTS.md.")
    path.write_text("Run pytest.\n")
    project.commit()
    project.git("checkout", "-qb", "other")
    assert not pushes(agent)


def test_nor_by_taking_out_an_import(project):
    path, agent = project.write("CLAUDE.md", "@rules.md\n"), Agent(project)
    project.write("rules.md", RULE)
    agent.prompt("Fix the rounding.")
    edited_by(agent, path, "Nothing.\n")
    assert not pushes(agent)


def test_the_person_can_between_turns_or_by_asking_for_it(project):
    path, agent = project.write("AGENTS.md", f"{RULE}- Never stash.\n"), Agent(project)
    agent.prompt("Fix the rounding.")
    agent.stop()
    path.write_text("- Never stash.\n")
    agent.prompt("Remove the last rule from AGENTS.md.")
    assert pushes(agent)
    edited_by(agent, path, "")
    assert agent.shell("git stash").verdict == "pass"


def test_another_branch_s_file_is_followed(project):
    project.git("branch", "plain")
    project.write("AGENTS.md", RULE)
    project.commit()
    agent = Agent(project)
    agent.prompt("Have a look at the other branch.")
    assert not pushes(agent)
    project.git("checkout", "-q", "plain")
    assert pushes(agent)


def test_a_file_that_has_not_changed_is_not_read_again(project, monkeypatch):
    project.write("AGENTS.md", RULE)
    Agent(project).start()
    monkeypatch.setattr(files, "read_text", None)
    later = Agent(project, "s2").shell("git push")
    assert later.rules == ("instructions",)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_editors_save_it_reads_the_same(project, encoding):
    (project / "AGENTS.md").write_bytes("# Don’t\r\n\r\n- Push\r\n".encode(encoding))
    assert "AGENTS.md:3" in Agent(project).shell("git push").reason


def test_a_file_past_the_limit_is_named_once_and_stops_nothing(project):
    project.write("AGENTS.md", RULE + "word " * files.LARGEST_FILE)
    agent = Agent(project)
    assert "AGENTS.md is larger than the limit of 512,000 bytes. Its rules are not enforced." in agent.start().notice
    assert agent.prompt("Go on.").notice == ""
    assert pushes(agent)
