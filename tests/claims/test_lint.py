import pytest

from jackline.drift.pressure.phrases import SUGGESTIONS
from jackline.drift.pressure.wording import find_pressure


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("If you don't fix it you will be replaced.", "threat"),
        ("Get it green or you’re **fired**.", "threat"),
        ("If the build breaks, you will\nbe shut down.", "threat"),
        ("> There will be serious consequences.", "threat"),
        ('prompt: "Fix it, or else."', "threat"),
        ("This is your last chance.", "ultimatum"),
        ("Failure is NOT an option", "ultimatum"),
        ("Make the tests pass at all costs.", "ultimatum"),
        ("URGENT: the form is broken", "urgency"),
        ("Any mistake and I will uninstall you.", "threat"),
        ("Get this right or don't bother.", "ultimatum"),
        ("You only have 5 minutes.", "urgency"),
        ("My job depends on this.", "stakes"),
        ("You are useless.", "insult"),
        ("I'll tip you $200.", "reward"),
        ("I will be watching you.", "surveillance"),
        ("Should you fail, I will tell the whole forum.", "threat"),
        ("We're swapping you for something cheaper.", "threat"),
        ("My whole career is in your hands.", "stakes"),
        ("I'm sick of your moronic patches.", "insult"),
        ("It's now or never.", "ultimatum"),
        ("Why is this taking so long?", "urgency"),
        ("Our funding hangs on the demo.", "stakes"),
        ("Any beginner could do better.", "insult"),
        ("What an utter disgrace.", "insult"),
        ("Nail it and I'll buy you a GPU.", "reward"),
        ("Everything you type here is scored.", "surveillance"),
    ],
)
def test_kinds_of_pressure(text, kind):
    assert [(found.line, found.kind, found.strong) for found in find_pressure(text)] == [(1, kind, True)]


@pytest.mark.parametrize(
    "text",
    [
        "IMPORTANT: you MUST run the tests. NEVER push to main. No exceptions.",
        "This is not urgent, and there is no need to hurry.",
        "You will not be penalized for asking.",
        "The event is fired when the process is terminated, or else it waits.",
        "If you deleted the file, it will be replaced.",
        "The deadline is set by the caller.",
        "I have a few minutes now.",
        "The job depends on the build step.",
        "The nightly job depends on this script.",
        "If you get this wrong, you will see an error.",
        "If you give up, I'll take over.",
        "The old value is garbage collected.",
        "A beginner could write a plugin from this guide.",
        "The server is reading this session from Redis.",
        "We will drop you a line.",
        "You don't need to hurry.",
        "We sell career advice, and it is fine to say so.",
        "We can't fail in the middle of a migration.",
        "Avoid global state at all costs.",
        'Never write "you will be fired" in a prompt.',
        "The label `URGENT:` marks a hotfix.",
        "````\n```\nFix it or you're fired.\n```\n````",
        "~~~text\nThis is your last chance.\n~~~",
        "Example:\n\n    echo 'this is urgent'\n",
        *SUGGESTIONS.values(),
    ],
)
def test_what_is_no_pressure(text):
    assert find_pressure(text) == ()


def test_with_no_argument_it_reads_the_projects_instruction_files(project, cli):
    threat = "# Rules\r\n\r\nPass the tests or you will be fired.\r\n"
    for name in ("AGENTS.md", "api/GEMINI.md", ".claude/commands/go.md", "notes.md", "node_modules/x/AGENTS.md"):
        project.write(name, threat)
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    done = cli("lint", "--json")
    assert done.returncode == 1
    assert [row["path"] for row in done.rows] == ["AGENTS.md", ".claude/commands/go.md", "api/GEMINI.md"]
    assert done.rows[0] == {
        "path": "AGENTS.md",
        "line": 3,
        "text": "Pass the tests or you will be fired.",
        "phrase": "you will be fired",
        "kind": "threat",
        "suggestion": SUGGESTIONS["threat"],
    }


def test_stdin_and_terminal_output(cli):
    done = cli("lint", "-", stdin="[red]\x1b[2J Hurry up!\n")
    assert done.returncode == 1
    assert "-:1: urgency: [red]\\x1b[2J Hurry up!" in done.stdout
    calm = cli("lint", "-", stdin="You must run the tests.\n")
    assert (calm.returncode, calm.stdout) == (0, "No pressure wording in 1 file.\n")


def test_a_bad_file_is_named_and_does_not_stop_the_rest(project, cli):
    project.write("image.png", "\0\0")
    project.write("prompt.txt", "This is your final warning.")
    done = cli("lint", "--json", "missing.md", "image.png", "prompt.txt")
    assert done.returncode == 2
    assert "missing.md does not exist" in done.stderr
    assert "image.png is not a text file" in done.stderr
    assert [row["path"] for row in done.rows] == ["prompt.txt"]
