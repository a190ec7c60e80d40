"""Following a session between its stops. An ordinary call costs one look-up in the ledger, and never runs git."""

import os

from jackline.events import Call, Event, Prompt, Result, Start
from jackline.finish.checks import Run, record_run
from jackline.finish.task import adopt_task
from jackline.finish.work import editing, entered_by, has_baseline, places_of
from jackline.session.state import Session
from jackline.session.turn import TURN, is_from_person


def track(session: Session, event: Event) -> None:
    if isinstance(event, Result):
        _after_call(session, event)
    elif isinstance(event, (Start, Prompt, Call)):
        if not has_baseline(session):
            _take_baseline(session)
        elif isinstance(event, Prompt) and not event.agent:
            _begin_turn(session, is_from_person(event))
        if isinstance(event, Call):
            _before_call(session, event)


def _take_baseline(session: Session) -> None:
    with editing(session):
        if not session.worktree:
            adopt_task(session)


def _begin_turn(session: Session, from_person: bool) -> None:
    interrupted = session.fold(TURN).interrupted
    if interrupted and not from_person:
        return
    for place in places_of(session):
        with editing(place) as work:
            work.catch_up(place, "interrupted" if interrupted else "idle")
            if from_person and not place.worktree and adopt_task(place):
                work.before_task = {path: work.version(path) for path in work.before}


def _before_call(session: Session, call: Call) -> None:
    for place in entered_by(session, call):
        if not has_baseline(place):
            _take_baseline(place)
    if _is_check(session, call):
        with editing(session) as work:
            work.catch_up(session, "turn")


def _after_call(session: Session, result: Result) -> None:
    """The agent's own run of a check counts, when it is the same command on the same tree."""
    if result.exit_code is None or result.outcome not in ("ok", "error"):
        return
    if not session.settings.done_for(session.role).checks or (result.ran and not _is_check(session, result.ran)):
        return
    decision = session.ledger.decision_on(session.id, result.call_id)
    if decision is None or not _is_check(session, call := decision.body):
        return
    altered = result.ran and result.ran.command.strip() != call.command.strip()
    overlapped = session.fold(TURN).calls.last_write > decision.position  # a parallel call wrote meanwhile
    if altered or overlapped:
        return
    with editing(session) as work:
        same_tree = work.pass_over_check()
    if same_tree and result.outcome == "ok" and result.exit_code == 0 and session.capabilities.report_exit_code:
        record_run(session, work.fingerprint(session), Run(call.command.strip(), 0, by_agent=True))


def _is_check(session: Session, call: Call) -> bool:
    checks = map(str.strip, session.settings.done_for(session.role).checks)
    return call.command.strip() in checks and os.path.realpath(call.cwd or session.root) == session.root
