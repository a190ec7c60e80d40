"""`jackline doctor`."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import asdict
from typing import Annotated

import typer

from jackline.base.errors import JacklineError
from jackline.base.text import count, one_line
from jackline.cli.init import HarnessesOption
from jackline.cli.output import JsonFlag, emit, say, styled
from jackline.doctor.checks import examine, harness_of, site_at
from jackline.harnesses import registry
from jackline.harnesses.health import Check

_STYLES = {"ok": "green", "warning": "yellow", "fail": "red"}


def command(
    harness: HarnessesOption = None,
    program: Annotated[str, typer.Option(metavar="PATH", help="The harness's executable, if not on PATH.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Is Jackline really in the path? Checks each known way of being off, and probes the registered hook.

    Exit 1: it is not in the path, or its set-up is broken. Warnings alone exit 0.

    Example: `jackline doctor --harness codex`
    """
    names = list(dict.fromkeys(harness or ()))
    if program:
        names, program = _identify(program, names)
    checks = list(examine(site_at(os.getcwd(), os.environ), names, program))
    if as_json:
        for check in checks:
            emit({"check": check.check, "ok": check.level != "fail", **asdict(check)})
    else:
        show_checks(checks)
        _conclude(checks)
    if any(check.level == "fail" for check in checks):
        raise typer.Exit(1)


def show_checks(checks: Iterable[Check]) -> None:
    heading = None
    for check in checks:
        if check.harness != heading:
            heading = check.harness
            say(registry.harness(heading).title if heading else "Jackline", style="bold")
        say(styled(f"  {check.level:<8}", _STYLES[check.level]), f"{check.check:<13} ", check.detail)
        if check.mend:
            say(f"{'':<24}{check.mend}", style="cyan")


def _conclude(checks: list[Check]) -> None:
    failed, warned = (sum(check.level == level for check in checks) for level in ("fail", "warning"))
    if failed:
        say(f"{count(failed, 'check')} failed. Do not rely on Jackline until that is mended.", style="red")
    else:
        remark = f", with {count(warned, 'warning')}" if warned else ""
        say(f"Jackline is in the path{remark}.", style="green")


def _identify(program: str, names: list[str]) -> tuple[list[str], str]:
    found = shutil.which(program)
    if found is None:
        raise JacklineError(f"{one_line(program)} was not found, or is not executable.")
    names = names or [harness_of(program)]
    if len(names) > 1 or not names[0]:
        raise JacklineError("Say which harness --program is, with one --harness.")
    return names, os.path.abspath(found)
