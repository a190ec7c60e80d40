"""`jackline blocked`."""

import os
from typing import Annotated

import typer

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.cli.output import say
from jackline.finish.blocked import declare_unless_recorded
from jackline.ledger.store import Ledger, ledger_path

CONTEXT_SETTINGS = {"ignore_unknown_options": True}  # a reason may quote a flag


def command(reason: Annotated[list[str], typer.Argument(help="What is in the way.", show_default=False)]) -> None:
    """For the agent: say that the work cannot be finished, and why. Its next stop passes, and the user is told.

    Example: `jackline blocked "The tests need a database that is not running"`
    """
    text = " ".join(reason).strip()
    if not text:
        raise JacklineError('Give the reason, as in `jackline blocked "The tests need a database"`.')
    path = ledger_path(os.environ)
    # The hook has recorded the call. A sandbox may well keep this process from the ledger.
    try:
        if os.access(path, os.W_OK):
            declare_unless_recorded(Ledger(path), places.project_root(os.getcwd()), os.environ, text)
    except JacklineError:
        pass
    say("Blocked. You can stop now; say in your closing message what is done and what is in the way.")
