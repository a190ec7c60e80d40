import pytest

from jackline.events import Call, Program
from jackline.shell.analysis import programs_in, programs_of
from jackline.shell.disk import LiveDisk
from tests.support.sessions import Agent


def named(command, name="pytest"):
    return next(each for each in programs_in(command, "/p") if each.name == name)


@pytest.mark.parametrize(
    ("command", "via"),
    [
        ("CI=1 timeout 60 .venv/bin/pytest -q", ("timeout",)),
        ("sudo -u app uv run --with x python3.12 -m pytest -q", ("sudo", "uv", "python3.12")),
        ("bash -lc 'pytest -q'", ("bash",)),
        ("t=pytest; f() { $t $1; }; f -q", ()),
    ],
)
def test_wrappers_are_taken_off(command, via):
    (program,) = programs_in(command)
    assert (program.name, program.args, program.via) == ("pytest", ("-q",), via)


@pytest.mark.parametrize(
    ("command", "passes", "fails"),
    [
        ("pytest", True, True),
        ("cd app && env A=1 pytest", True, True),
        ("make; (cd app && pytest) > log", True, True),
        ("make && pytest", True, False),
        ("pytest && make", True, False),
        ("make || true && pytest", True, False),
        ("make || pytest", False, True),
        ("pytest || true", False, False),
        ("pytest || exit 1; git commit", True, False),
        ("make && pytest || { echo failed; exit 1; }; git commit", True, False),
        ("pytest || exit 0; git commit", False, False),
        ("pytest || { echo failed; exit; }; git commit", False, False),
        ("(pytest || exit 1); git commit", False, False),
        ("pytest | tail", False, False),
        ("bash -c pytest | tail", False, False),
        ("pytest; echo done", False, False),
        ("pytest &", False, False),
        ("! pytest", False, False),
        ("echo $(pytest)", False, False),
        ("if pytest; then :; fi", False, False),
        ("for a in b c; do pytest $a; done", False, False),
        ("find . -exec pytest {} ';'", False, False),
        ("f() { pytest; }", False, False),
    ],
)
def test_what_the_exit_code_proves(command, passes, fails):
    assert (named(command).passes, named(command).fails) == (passes, fails)


@pytest.mark.parametrize(
    ("command", "printing", "outputs"),
    [
        ("pytest 2>err.log", "shown", ("err.log",)),
        ("pytest > /dev/null", "redirected", ()),
        ("pytest > /dev/stderr", "shown", ()),
        ("{ ls; pytest; } > out", "redirected", ("out",)),
        ("pytest | cat > out", "piped", ()),
        ("ls > out; pytest", "shown", ()),
        ("echo $(pytest) > out", "captured", ()),
    ],
)
def test_where_the_output_goes(command, printing, outputs):
    assert (named(command).printing, named(command).outputs) == (printing, outputs)


def test_a_program_knows_its_folder():
    assert named("cd web && pytest").folder == "/p/web"


def test_a_recorded_list_is_used_and_a_released_record_is_read():
    recorded = (Program("ls", ("ls",)),)
    assert programs_of(Call("1", "Bash", {}, "shell", command="pwd", programs=recorded)) == recorded
    assert [each.name for each in programs_of(Call("1", "Bash", {}, "shell", command="pwd"))] == ["pwd"]


def test_unreadable_text_is_one_unknown_program():
    assert [(each.name, each.passes) for each in programs_in("echo 'a")] == [("…", False)]


@pytest.mark.parametrize("command", ["cli --token hunter2secret", "TOKEN=hunter2secret; cli $TOKEN"])
def test_a_secret_stays_masked_apart_from_its_name(command, home):
    (program,) = programs_in(command, str(home), LiveDisk())
    assert (program.words[0], program.words[-1]) == ("cli", "[redacted]")


def test_the_list_is_bounded_and_keeps_the_last_program():
    programs = programs_in("".join(f"echo {n} {'x' * 999};" for n in range(500)) + "pytest")
    assert len(repr(programs)) < 30_000
    assert programs[-1].name == "pytest"


def test_the_decision_records_the_programs(project):
    agent = Agent(project)
    agent.start()
    agent.shell("cd . && timeout 5 pytest -q")
    (decision,) = agent.records("decision")
    assert [(each.words, each.via) for each in decision.body.programs] == [
        (("cd", "."), ()),
        (("pytest", "-q"), ("timeout",)),
    ]
