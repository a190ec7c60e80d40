"""`jackline handoff`."""

import os
from dataclasses import replace
from typing import Annotated

import typer

from jackline.base.errors import JacklineError
from jackline.cli.output import JsonFlag, emit
from jackline.ledger.store import Ledger, ledger_path
from jackline.memory_server.callers import shell_caller
from jackline.session.lookup import find_session, reopen
from jackline.steering.handoff import estimate_tokens, write_handoff


def command(
    session: Annotated[str, typer.Argument(help="A session's id or its start. Default: the project's latest.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Print a first prompt for a fresh session: the goal, constraints, plan, verified facts and open failures.

    A session that starts with this text also takes over the plan and the labels.

    Example: `jackline handoff > next-prompt.txt`
    """
    with shell_caller("handoff") as caller, Ledger(ledger_path(os.environ)) as ledger:
        info = find_session(ledger, caller.place.root, session)
        if info is None:
            raise JacklineError("This project has no recorded session. Run `jackline init`, then work with an agent.")
        if caller.session and caller.place.project != replace(caller.place, root=info.root).project:
            raise JacklineError(f"The session {info.id} belongs to another project. Ask the user for its hand-off.")
        handoff = write_handoff(reopen(ledger, info, os.environ))
        caller.take_labels(handoff.labels, f"the hand-off of session {info.id}")
    if as_json:
        emit(
            {
                "session": info.id,
                "text": handoff.text,
                "tokens": estimate_tokens(handoff.text),
                "labels": handoff.labels,
            }
        )
    else:
        print(handoff.text)
