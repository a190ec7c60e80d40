"""`jackline sessions`."""

import os
from dataclasses import asdict
from typing import Annotated, Any

import typer

from jackline.base import places
from jackline.base.text import one_line
from jackline.cli.output import Cell, JsonFlag, emit, local_time, short_path, styled, table, warn
from jackline.ledger.records import SessionInfo
from jackline.ledger.store import Ledger, ledger_path
from jackline.ledger.summaries import TOTALS, Totals

_STATUS_STYLES = {"done": "green", "unfinished": "red", "blocked": "yellow", "unverified": "yellow"}


def command(
    everywhere: Annotated[bool, typer.Option("--all", help="List every project's sessions.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List the recorded sessions of this project, the latest first. Outside a project, list them all.

    Example: `jackline sessions --all`
    """
    root = places.project_root(os.getcwd())
    with Ledger(ledger_path(os.environ)) as ledger:
        found = ledger.sessions(None if everywhere else root)
        if not found and not everywhere and not places.is_project(root):
            found, everywhere = ledger.sessions(), True
        rows = [(info, ledger.fold(info.id, TOTALS)) for info in found]
    if not rows:
        warn("No session is recorded." if everywhere else "No session is recorded for this project. Try --all.", "")
    elif as_json:
        for info, totals in rows:
            emit(_row(info, totals))
    else:
        last = "Project" if everywhere else "First request"
        headings = ("Session", "Last active", "Harness", "Calls", "Stopped", "Status", last)
        table(headings, (_cells(info, totals, everywhere) for info, totals in rows))


def _row(info: SessionInfo, totals: Totals) -> dict[str, Any]:
    row = {"session": info.id, "harness": info.harness, "root": info.root, "started": info.started}
    return row | {"updated": info.updated} | {name: value for name, value in asdict(totals).items() if name != "at_end"}


def _cells(info: SessionInfo, totals: Totals, with_project: bool) -> list[Cell]:
    stopped = str(totals.stopped) + (f" (+{totals.would_stop} observed)" if totals.would_stop else "")
    status = styled(totals.status, _STATUS_STYLES.get(totals.status, ""))
    about = short_path(info.root) if with_project else one_line(totals.prompt, 50)
    return [info.id, local_time(info.updated), info.harness, str(totals.calls), stopped, status, about]
