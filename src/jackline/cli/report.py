"""`jackline report`."""

import os
from typing import Annotated

import typer

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.text import count
from jackline.cli.output import say
from jackline.ledger.store import Ledger, ledger_path
from jackline.report.page import write_report
from jackline.report.recorded import review_recorded
from jackline.session.lookup import find_session


def command(
    sessions: Annotated[
        list[str] | None,
        typer.Argument(metavar="SESSION", help="Ids, or their first characters. Default: this project's."),
    ] = None,
    html: Annotated[str, typer.Option(metavar="FILE", help="Where to write.")] = "jackline-report.html",
    everywhere: Annotated[bool, typer.Option("--all", help="Take every project's sessions.")] = False,
) -> None:
    """Write recorded sessions as one HTML page: gauges, findings, refusals, finish outcomes and audit gaps.

    Example: `jackline report --html report.html`
    """
    root = places.project_root(os.getcwd())
    with Ledger(ledger_path(os.environ)) as ledger:
        if sessions:
            found = list(dict.fromkeys(filter(None, (find_session(ledger, root, wanted) for wanted in sessions))))
        else:
            found = ledger.sessions(None if everywhere else root)
            if not found and not places.is_project(root):
                found = ledger.sessions()
        if not found:
            where, other = ("", "") if everywhere else (" for this project", "Try --all. ")
            raise JacklineError(f"No session is recorded{where}. {other}`jackline scan --html FILE` reads transcripts.")
        reviews = [review_recorded(ledger, info, os.environ) for info in found]
    write_report(html, reviews, recorded=True)
    say(f"Wrote {html}: {count(len(reviews), 'session')}, {count(sum(each.steps for each in reviews), 'step')}.")
