"""`jackline done`."""

import os
from typing import Annotated

import typer

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.cli.output import JsonFlag, emit, say, styled
from jackline.config.load import load_settings
from jackline.finish.evaluate import Evaluation, describes_tree, evaluate_session, evaluate_tree
from jackline.harnesses import registry
from jackline.ledger.store import Ledger, ledger_path
from jackline.session.lookup import find_session, reopen
from jackline.session.state import ROLE_VARIABLE

_STYLES = {"met": "green", "unmet": "red", "declared": "yellow", "unverified": "yellow", "skipped": "dim"}


def command(
    since: Annotated[str | None, typer.Option(metavar="REV", help="Judge all that changed since this commit.")] = None,
    session: Annotated[str, typer.Option(metavar="ID", help="Judge this session's work.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Evaluate the definition of done now, and run its checks. Exit 0: done. Exit 1: not done.

    It judges the project's latest session while that is at work, or the tree is as it left it. Otherwise it judges
    the working tree against HEAD.

    Example: `jackline done --since origin/main`
    """
    if since is not None and session:
        raise JacklineError("Give --since or --session, not both.")
    evaluation = _evaluate(since, session)
    if as_json:
        rows = [
            {name: getattr(each, name) for name in ("name", "status", "evidence", "detail")}
            for each in evaluation.conditions
        ]
        emit({"done": evaluation.done, "unmet": evaluation.unmet, "basis": evaluation.basis, "conditions": rows})
    else:
        show(evaluation)
    if not evaluation.done:
        raise typer.Exit(1)


def show(evaluation: Evaluation) -> None:
    for each in evaluation.conditions:
        say(styled(f"{each.status:<11}", _STYLES[each.status]), f"{each.name:<13}", each.evidence)
        for line in each.detail.splitlines():
            say(f"    {line}", style="dim")
    say(f"{'Done' if evaluation.done else 'Not done'} (judged against {evaluation.basis}).", style="bold")


def _evaluate(since: str | None, wanted: str) -> Evaluation:
    env, root = os.environ, places.project_root(os.getcwd())
    if wanted or (since is None and _can_use_ledger()):
        ledger = Ledger(ledger_path(env))
        if info := find_session(ledger, root, wanted):
            session = reopen(ledger, info, env, registry.facts(env, info.harness))
            if wanted or describes_tree(session):
                return evaluate_session(session)
    settings = load_settings(root, env)
    return evaluate_tree(root, settings, env, since, env.get(ROLE_VARIABLE, ""))


def _can_use_ledger() -> bool:
    """An agent may run this command in a sandbox that cannot write Jackline's state."""
    return os.access(ledger_path(os.environ), os.W_OK)
