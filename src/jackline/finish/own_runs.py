"""The agent's own run of a check counts, when it is the same command on the same tree."""

from jackline.events import Result
from jackline.finish.checks import Run, record_run
from jackline.finish.history import HISTORY
from jackline.finish.work import editing
from jackline.ledger.records import Record
from jackline.session.state import Session


def before_own_run(session: Session) -> None:
    with editing(session) as work:
        work.catch_up(session, "turn")


def after_own_run(session: Session, decision: Record, result: Result) -> None:
    if result.outcome not in ("ok", "error") or _overlapped(session, decision):
        return
    with editing(session) as work:
        same_tree = work.pass_over_check()
    if same_tree and result.outcome == "ok" and result.exit_code == 0 and session.capabilities.report_exit_code:
        record_run(session, work.fingerprint(session), Run(decision.data["command"].strip(), 0, by_agent=True))


def _overlapped(session: Session, decision: Record) -> bool:
    """Did a parallel call write while the check ran?"""
    return bool(session.fold(HISTORY)["acted"] > decision.position)
