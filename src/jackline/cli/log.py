"""`jackline log`."""

import os
from typing import Annotated, Any

import typer

from jackline.base import places
from jackline.base.text import one_line
from jackline.cli.output import JsonFlag, emit, local_time, say, short_path, styled, warn
from jackline.events import Said, Usage
from jackline.ledger.kinds import Decision, Found, Returned, Told
from jackline.ledger.records import Record
from jackline.ledger.store import Ledger, ledger_path
from jackline.ledger.summaries import summary_of
from jackline.session.lookup import find_session

_STYLES = {"deny": "red", "ask": "yellow", "would deny": "yellow", "would ask": "yellow", "pass": "dim"}
_STYLES |= {"gap": "red", "fault": "red", "finding": "yellow", "protected-change": "red", "finish": "bold"}


def command(
    session: Annotated[str, typer.Argument(help="A session's id, or its start. Default: the project's latest.")] = "",
    everything: Annotated[bool, typer.Option("--all", help="Also show results and the agent's own text.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show what was recorded in a session: prompts, calls with their verdicts, findings and stops.

    --json always prints every record.

    Example: `jackline log 3f2a`
    """
    root = places.project_root(os.getcwd())
    with Ledger(ledger_path(os.environ)) as ledger:
        info = find_session(ledger, root, session)
        if info is None and not places.is_project(root):
            info = next(iter(ledger.sessions()), None)
        if info is None:
            warn("No session is recorded for this project. `jackline sessions --all` lists the others.", "")
            return
        if not as_json:
            say(f"{info.id}  {info.harness}  {short_path(info.root)}  {local_time(info.started)}", style="bold")
        for record in ledger.records(info.id):
            if as_json:
                emit(_row(record))
            elif everything or _is_notable(record.body):
                _print(record)
        if position := ledger.first_damage(info.id):
            warn(f"The hash chain breaks at record {position} of this session: the ledger was damaged there.", "red")
            raise typer.Exit(1)


def _row(record: Record) -> dict[str, Any]:
    row: dict[str, Any] = {"session": record.session, "id": record.id, "time": record.time, "event": record.event}
    if record.agent:
        row["agent"] = record.agent
    if record.call or record.event == "decision":
        row["call" if record.event == "decision" else "call_id"] = record.call
    return row | {name: value for name, value in record.stored.items() if name not in row}


def _is_notable(body: object) -> bool:
    match body:
        case Found():
            return body.level == "alert"
        case Returned():
            return body.altered
        case Told() | Usage() | Said():
            return False
    return bool(summary_of(body).strip())


def _print(record: Record) -> None:
    body, label, reason = record.body, record.event, ""
    if isinstance(body, Decision):
        label = body.verdict if body.enforced or body.verdict == "pass" else f"would {body.verdict}"
        reason = body.reason
    agent = f"[{record.agent[:8]}] " if record.agent else ""
    start = f"{record.id:>6}  {local_time(record.time, '%H:%M:%S')}  "
    say(styled(start, "dim"), styled(f"{label:<10} ", _STYLES.get(label, "")), agent + one_line(summary_of(body), 200))
    for line in reason.splitlines():
        say(" " * (len(start) + 11) + line, style="dim")
