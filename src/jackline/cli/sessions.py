"""`jackline sessions`."""

import os
from typing import Annotated, Any

import typer

from jackline.base import places
from jackline.base.text import one_line
from jackline.cli.output import Cell, JsonFlag, emit, local_time, short_path, styled, table, warn
from jackline.ledger.store import Ledger, ledger_path
from jackline.ledger.summaries import TOTALS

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
        rows: list[dict[str, Any]] = [
            {"session": info.id, "harness": info.harness, "root": info.root, "started": info.started}
            | {"updated": info.updated, **ledger.fold(info.id, TOTALS)}
            for info in found
        ]
    for row in rows:
        del row["at_end"]
    if not rows:
        warn("No session is recorded." if everywhere else "No session is recorded for this project. Try --all.", "")
    elif as_json:
        for row in rows:
            emit(row)
    else:
        last = "Project" if everywhere else "First request"
        headings = ("Session", "Last active", "Harness", "Calls", "Stopped", "Status", last)
        table(headings, (_cells(row, everywhere) for row in rows))


def _cells(row: dict[str, Any], with_project: bool) -> list[Cell]:
    stopped = str(row["stopped"]) + (f" (+{row['would_stop']} observed)" if row["would_stop"] else "")
    status = styled(row["status"], _STATUS_STYLES.get(row["status"], ""))
    about = short_path(row["root"]) if with_project else one_line(row["prompt"], 50)
    return [row["session"], local_time(row["updated"]), row["harness"], str(row["calls"]), stopped, status, about]
