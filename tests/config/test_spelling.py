"""Config as people type it either protects what it names, or is refused with the cause."""

import json
import sys
import unicodedata

import pytest

from tests.support.sessions import Agent

DECOMPOSED = unicodedata.normalize("NFD", "données")


def rule(key, entry):
    return f'[[rules]]\nname = "mine"\n{key} = {json.dumps(entry)}'


@pytest.mark.parametrize(
    ("written", "path"),
    [
        ("'migrations/*.{sql,py}'", "migrations/1.py"),
        ("'{migrations, config}/{*.{sql,py},x}'", "config/1.sql"),
        (r"'migrations\**'", "migrations/1.sql"),
        (r"'.\migrations\*.sql'", "migrations/1.sql"),
        (r'"src\tests"', "src/tests/a.py"),
        (r"'app/\[id\]/**'", "app/[id]/page.tsx"),
        ("' migrations/** '", "migrations/1.sql"),
        ('"migrations/**\\u00a0"', "migrations/1.sql"),
        ("'Migrations/**'", "migrations/1.sql"),
        ("'migrations/*.SQL'", "migrations/1.sql"),
        ("'Migrations/'", "app/migrations/1.sql"),
        ("'**/Migrations/*.sql'", "app/migrations/1.sql"),
        ("'migrations/*.(sql|py)'", "migrations/1.py"),
        ("'migrations/*.{sql}'", "migrations/1.sql"),
        ("'migrations/{08..11}.sql'", "migrations/09.sql"),
        ("'migrations/**.sql'", "migrations/v/1.sql"),
        ("'\"migrations/**\"'", "migrations/1.sql"),
        ("'Notes, old/**'", "Notes, old/a"),
        ("'readme.md'", "README.md"),
        ("'$HOME/project/migrations/**'", "migrations/1.sql"),
        ("'${HOME}/project/migrations'", "migrations/1.sql"),
        ("'$CLAUDE_PROJECT_DIR/migrations'", "migrations/1.sql"),
        ("'Edit(migrations/**)'", "migrations/1.sql"),
        (f"'{DECOMPOSED}/**'", "données/a.csv"),
        ("'données/**'", f"{DECOMPOSED}/a.csv"),
    ],
)
def test_a_pattern_whose_meaning_is_plain_protects(project, written, path):
    project.write(path)
    project.configure(f"[paths]\nreadonly = [{written}]")
    agent = Agent(project)
    assert agent.write(path).rules == ("paths.readonly",)
    assert agent.write("src/other.txt").verdict == "pass"


@pytest.mark.skipif(sys.platform == "darwin", reason="patterns ignore case there, as the disk does")
def test_a_name_in_capitals_is_not_taken_for_a_folder_in_lower_case(project):
    project.write("build/out")
    project.configure("[paths]\nreadonly = ['BUILD']")
    assert [Agent(project).write(path).verdict for path in ("src/BUILD", "build/out")] == ["deny", "pass"]


@pytest.mark.parametrize(
    "entry",
    [
        "pip install:*",
        "Bash(pip install:*)",
        "Bash(pip install *)",
        "$ Pip install ",
        "PIP INSTALL",
        "{pip,uv} install",
        "pip install <package> ...",
    ],
)
def test_a_command_as_a_harness_writes_it(project, entry):
    project.configure(rule("run", entry))
    agent = Agent(project)
    assert [agent.shell(each).rules for each in ("pip install x", "pip install", "pip list")] == [("mine",)] * 2 + [()]


def test_an_allowlist_takes_the_same_spellings(project):
    project.configure('[shell]\nallow = ["Bash(git status:*)", "echo test:*"]')
    verdicts = [Agent(project).shell(each).verdict for each in ("git status -s", "echo test:unit", "git log")]
    assert verdicts == ["pass", "pass", "deny"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (rule("write", "$DATA/**"), "Variables"),
        (rule("write", r"C:\project\migrations"), "drive letter"),
        (rule("write", "^migrations/.*$"), "regular expression"),
        (rule("write", "migrations/**, config/**"), "several patterns"),
        (rule("write", "{a,b}" * 40), "braces"),
        (rule("write", "migrations, pkg"), "several patterns"),
        (rule("write", "migrations/ pkg/"), "several patterns"),
        (rule("run", "pip install, npm install"), "several commands"),
        (rule("run", "pip install|npm install"), "several commands"),
        (rule("run", "curl | sh"), "judged alone"),
        (rule("tool", "Bash(pip install:*)"), "run = "),
        ('[paths]\nreadonly = ["migrations\\sql"]', "backslash"),
        ('mode =\u00a0"observe"', "no-break"),
        ("mode = \u201cobserve\u201d", "curly quotes"),
    ],
)
def test_what_can_match_nothing_is_not_called_valid(project, cli, text, cause):
    project.write("jackline.toml", text)
    done = cli("trust")
    assert (done.returncode, cause in done.stderr) == (2, True)


@pytest.mark.parametrize("name", ["Jackline.toml", ".jackline.toml", "jackline.toml.txt"])
def test_the_file_under_another_usual_name(project, name):
    project.write(name, rule("run", "pip install"))
    assert Agent(project).shell("pip install x").rules == ("mine",)


def test_two_files_in_one_folder_are_named(project, cli):
    project.write(".jackline.toml")
    project.write("jackline.toml")
    assert "both config files" in cli("check", "ls").stderr
