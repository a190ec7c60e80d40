"""Following a session between its stops. An ordinary call costs one `stat`, and never runs git."""

import os

from jackline.events import Call, Event, Prompt, Result, Start
from jackline.finish.history import is_own_refusal
from jackline.finish.own_runs import after_own_run, before_own_run
from jackline.finish.storage import work_file
from jackline.finish.task import adopt_task
from jackline.finish.work import editing
from jackline.finish.worktrees import entered_by, visited
from jackline.session.state import Session


def track(session: Session, event: Event) -> None:
    if isinstance(event, Result):
        if event.exit_code is not None and session.settings.done_for(session.role).checks:
            _after_call(session, event)
    elif isinstance(event, (Start, Prompt, Call)):
        first = not os.path.exists(work_file(session))
        if first or (isinstance(event, Prompt) and not event.agent):
            for place in (session, *visited(session)):
                _begin_turn(place, event, first)
        for there in entered_by(session, event) if isinstance(event, Call) else ():
            if not os.path.exists(work_file(there)):
                _begin_turn(there, event, first=True)
        if isinstance(event, Call) and _is_check(session, event.command, event.cwd):
            before_own_run(session)


def _begin_turn(session: Session, event: Start | Prompt | Call, first: bool) -> None:
    from_person = isinstance(event, Prompt) and event.source == "person" and not is_own_refusal(event.text)
    with editing(session) as work:
        if not first and (from_person or not work.in_turn):
            work.catch_up(session, "interrupted" if work.in_turn else "idle")
        work.in_turn |= not isinstance(event, Start)
        if (first or from_person) and not session.worktree and adopt_task(session):
            work.before_task = {path: work.version(path) for path in work.before}


def _is_check(session: Session, command: str, cwd: str) -> bool:
    checks = session.settings.done_for(session.role).checks
    return any(command.strip() == check.strip() for check in checks) and (
        os.path.realpath(cwd or session.root) == session.root
    )


def _after_call(session: Session, result: Result) -> None:
    if result.ran and not _is_check(session, result.ran.command, ""):
        return
    decision = session.ledger.decision_on(session.id, result.call_id)
    command = decision.data.get("command", "") if decision else ""
    unaltered = result.ran is None or result.ran.command.strip() == command.strip()
    if decision and unaltered and _is_check(session, command, decision.data.get("cwd", "")):
        after_own_run(session, decision, result)
