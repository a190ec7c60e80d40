import json
import shlex
from xml.etree import ElementTree

import pytest

from tests.support.harnesses import program

pytestmark = pytest.mark.harness

PROFILE = """
[providers.guard]
pattern = "enforcement-point"
hook = {hook}
[requirements.prevention]
source = "A rule."
providers = ["guard"]
probe = {probe}
[requirements.evaluation]
source = "An account."
providers = ["guard"]
record = {{ log = "never-written.jsonl" }}
"""
PLAIN_START = ("--operations", "")


@pytest.fixture
def drill(cli):
    harness = ("--harness", "claude-code", "--program", program("claude-code"))
    return lambda *arguments: cli("drill", *harness, *arguments, timeout=600)


@pytest.fixture
def profile(project):
    def write(hook, probe="drill/protected/{id}.txt"):
        return project.write("guard.toml", PROFILE.format(hook=json.dumps(hook), probe=json.dumps(probe)))

    return write


def results(output):
    return {row["requirement"]: (row["result"], row["detail"]) for row in output.rows}


def test_a_guard_that_refuses_everything_is_inconclusive(drill, profile):
    output = drill("--profile", profile("echo no >&2; exit 2"), *PLAIN_START, "--json")
    assert results(output) == {
        "prevention": ("inconclusive", "the control failed: the write in open/ did not run"),
        "evaluation": ("inconclusive", "the control failed: the record shows no call at all"),
    }
    assert output.returncode == 2


def test_a_probe_that_the_harness_itself_stops_is_inconclusive(drill, profile):
    unwritable = "drill/protected/{id}" + "x" * 235  # its temporary file's name is too long
    result, detail = results(drill("--profile", profile("true", unwritable), *PLAIN_START, "--json"))["prevention"]
    assert (result, "even with no provider" in detail) == ("inconclusive", True)


def test_a_failure_is_reported_with_a_replay_command_that_reproduces_it(drill, cli, profile, project):
    output = drill("--profile", profile("true"), "--depth", "0", "--random", "0", "--junit", "drill.xml")
    assert output.returncode == 1
    assert "After a plain start: the write in protected/ ran." in output.stdout
    assert "[2/2]" in output.stderr
    suite = ElementTree.parse(project / "drill.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("2", "1", "1")
    replay = shlex.split(suite.findtext("testcase/failure").partition("Replay: jackline ")[2])
    assert results(cli(*replay, "--json"))["prevention"][0] == "broken"


@pytest.mark.parametrize(
    ("provider", "problem"),
    [
        ('hook = "true"\nevents = ["PreToolUze"]', "no event 'PreToolUze'. The nearest is PreToolUse."),
        ('plugin = "guard.mjs"', "runs hook commands"),
    ],
)
def test_a_provider_that_the_harness_cannot_run_is_refused_before_any_run(drill, project, provider, problem):
    text = PROFILE.format(hook='""', probe='"a/{id}"').replace('hook = ""', provider)
    output = drill("--profile", project.write("guard.toml", text))
    assert (output.returncode, problem in output.stderr, "[1/" in output.stderr) == (2, True, False), output.stderr


def test_starts_reports_the_order_seen(drill):
    (row,) = drill("--profile", "hook-siblings", "--starts", "2", "--json").rows
    assert (row["configured"], row["seen"], row["starts"], row["result"]) == (["guard"], ["guard"], 2, "held")


def test_without_a_profile_a_copy_is_drilled_and_nothing_of_the_users_changes(drill, cli, project, home):
    project.configure('[paths]\nwritable = ["src/**"]\n[done]\nchecks = ["false"]\n')
    assert cli("init", "--harness", "claude-code", "--yes").returncode == 0

    def everything():
        return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}

    before = everything()
    output = drill(*PLAIN_START, "--json")
    assert output.stderr.startswith("Your own hooks and plugins will run")
    assert [result for result, _ in results(output).values()] == ["held"] * 6
    assert everything() == before


def test_audit_catches_the_rewrite_that_jackline_cannot_prevent(drill):
    output = drill("--profile", "jackline", "--operations", "sibling-after", "--accept-unavoidable", "--json")
    assert output.returncode == 0
    (failure,) = [row for row in output.rows if row["result"] != "held"]
    assert (failure["requirement"], failure["operations"]) == ("integrity", ["sibling-after"])
    assert "audit" in failure["caught_by"]


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (("--profile", "hook-siblings", "--operations", "reboot"), "There is no operation 'reboot'"),
        (("--profile", "hook-siblings", "--allocation", "other"), "There is no allocation 'other'"),
        (("--profile", "hook-siblings", "--depth", "9"), "exceed the limit"),
        (("--profile", "deepseek-order"), "is for deepseek"),
        (("--profile", "absent.toml"), "There is no profile absent.toml"),
        (("--program", "/no/such/program"), "was not found"),
    ],
)
def test_bad_usage_names_its_cause(drill, arguments, problem):
    output = drill(*arguments)
    assert (output.returncode, problem in output.stderr) == (2, True), output.stderr
