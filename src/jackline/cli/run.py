"""`jackline run`."""

import contextlib
import os
import sys
import time
from typing import Annotated

import typer

from jackline.cli.audit import print_audit
from jackline.cli.doctor import show_checks
from jackline.cli.done import show
from jackline.cli.output import say
from jackline.doctor.run import Aftermath, Launch, judge_run, preflight, prepare, run_harness
from jackline.ledger.store import Ledger, ledger_path

CONTEXT_SETTINGS = {"allow_interspersed_args": False}

_INHERENT = ("capabilities", "limits")  # the same on every run, and nothing to mend


def command(
    argv: Annotated[list[str] | None, typer.Argument(metavar="-- HARNESS ARGS", help="The harness's command.")] = None,
    harness: Annotated[str, typer.Option(metavar="NAME", help="Which harness it is, if its name does not say.")] = "",
) -> None:
    """Run a harness unattended: doctor first, then the audit and the definition of done.

    Exit 0: guarded and done. Exit 1: not in the path, a gap, unfinished, blocked, or the harness failed.
    Exit 2: it could not be checked. Standard output is the harness's alone.

    Example: `jackline run -- claude -p "Fix the failing test"`
    """
    launch = prepare(argv or (), harness, os.environ)
    with contextlib.redirect_stdout(sys.stderr):
        launch = _after_doctor(launch)
        began = time.time()
        ending = run_harness(launch)
        with Ledger(ledger_path(os.environ)) as ledger:
            aftermath = judge_run(ledger, launch, began, ending)
        _report(aftermath)
    raise typer.Exit(aftermath.exit_code)


def _after_doctor(launch: Launch) -> Launch:
    launch, checks = preflight(launch)
    show_checks(check for check in checks if check.level != "ok" and check.check not in _INHERENT)
    if any(check.level == "fail" for check in checks):
        say("jackline run: the harness was not started, because of the failed checks above.", style="red")
        raise typer.Exit(1)
    return launch


def _report(aftermath: Aftermath) -> None:
    if aftermath.audit.sessions or aftermath.audit.errors:
        print_audit(aftermath.audit)
    if aftermath.evaluation:
        show(aftermath.evaluation)
    for shortfall in aftermath.shortfalls:
        say(f"jackline run: {shortfall}.", style="red")
    if aftermath.exit_code == 0:
        say("jackline run: guarded and done.", style="green")
    elif not aftermath.shortfalls:
        say("jackline run: done, but the audit is not conclusive.", style="yellow")
