"""`jackline approve`."""

import os
from typing import Annotated

import typer

from jackline.cli.output import say
from jackline.ledger.kinds import Decision
from jackline.ledger.store import Ledger, ledger_path
from jackline.policy.approvals import approve, find_approvable


def command(
    id: Annotated[str, typer.Argument(metavar="ID", help="The number in the refusal, or in `jackline log`.")],
    session: Annotated[
        bool, typer.Option("--session", help="Lift the call's rule, in its folder, for the rest of that session.")
    ] = False,
) -> None:
    """Let one refused call through once, or accept a change to a protected file.

    Example: `jackline approve 12`
    """
    with Ledger(ledger_path(os.environ)) as ledger:
        record = find_approvable(ledger, id)
        approval = approve(ledger, record, session)
    say(f"In session {record.session}, {approval.summary}")
    if isinstance(record.body, Decision):
        say("Tell the agent to make the same call again.")
