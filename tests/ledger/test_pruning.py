import os
import time

from jackline.events import Said
from jackline.harnesses.claude_code.stand_in import StandIn
from jackline.ledger.store import Ledger, ledger_path
from jackline.scripted.steps import Shell
from tests.support.projects import JACKLINE

DAY = 86_400


def fill(idle_days):
    """One session of about 1 MB for each age."""
    with Ledger(ledger_path(os.environ)) as ledger:
        for days in idle_days:
            ledger.open_session(f"idle-{days}", "test", "/project")
            for _ in range(40):
                ledger.append(f"idle-{days}", Said("x" * 25_000))
            ledger.query("UPDATE sessions SET updated = ? WHERE id = ?", time.time() - days * DAY, f"idle-{days}")


def left(cli):
    return [row["session"] for row in cli("sessions", "--all", "--json").rows]


def test_by_age_then_by_size_and_the_file_shrinks(cli):
    fill([0, 1, 2, 3, 100])
    assert [row["session"] for row in cli("prune", "--dry-run", "--json").rows] == ["idle-100"]
    done = cli("prune", "--max-size", "2.5", "--json")
    assert [(row["session"], row["reason"]) for row in done.rows] == [
        ("idle-100", "age"),
        ("idle-3", "size"),
        ("idle-2", "size"),
    ]
    assert (done.returncode, left(cli)) == (0, ["idle-0", "idle-1"])
    assert os.path.getsize(ledger_path(os.environ)) < 2.5 * 2**20
    assert cli("log", "idle-1").returncode == 0


def test_a_session_that_may_be_running_is_not_removed_for_size(cli):
    fill([0])
    assert (cli("prune", "--max-size", "0").returncode, left(cli)) == (1, ["idle-0"])


def test_what_the_export_has_not_had_stays(cli, home):
    fill([100])
    cli("export", "--file", home / "out.jsonl")
    fill([200])
    assert (cli("prune").returncode, left(cli)) == (1, ["idle-200"])
    assert (cli("prune", "--unexported").returncode, left(cli)) == (0, [])


def test_pruning_makes_no_false_gap_and_hides_no_later_one(project, cli, shared_server):
    harness = StandIn(project.root, os.environ, JACKLINE)

    def statuses_after_a_call():
        harness.before(Shell("ls"))
        harness.after(Shell("ls"), "README.md", 0)
        return [row["status"] for row in cli("audit", harness.transcript, "--json").rows]

    assert statuses_after_a_call() == ["covered"]
    cli("prune", "--older-than", "0")
    assert statuses_after_a_call() == ["exempt", "covered"]
    cli("prune", "--older-than", "0")
    harness._launcher = ()
    assert statuses_after_a_call() == ["exempt", "exempt", "unchecked"]
