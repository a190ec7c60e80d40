"""The audit that hooks run by themselves: of this session at a stop, and of the project's others at a start.

Only what was added since the last look is joined. That can raise a false suspicion, so a suspicion is
checked by a whole audit of the session before anyone is told.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from jackline.audit.audits import examine_session
from jackline.audit.executions import MTIME_SLACK, Gathering, Witness, changed, session_files
from jackline.audit.judgements import read_judgements
from jackline.audit.pairs import audited, audited_from_ledger, pair_up
from jackline.audit.results import AuditedCall, keep_times, store_gaps
from jackline.audit.scope import Watch
from jackline.base.bounded import keep_latest
from jackline.base.errors import JacklineError
from jackline.base.hashing import hash_of
from jackline.base.text import count, one_line
from jackline.events import SIGNATURE, Event, Reply, Start, Stop, combine
from jackline.harnesses import registry
from jackline.ledger.entries import Entries
from jackline.ledger.folds import Fold
from jackline.ledger.kinds import AuditCursor, Decision, Returned
from jackline.ledger.records import Record
from jackline.session.state import Session
from jackline.supervisor import failing_open
from jackline.transcripts.files import read_changed, stored_files

# What a start does not get to in this time is left for the next one.
START_SECONDS = 2.0

_FILES = 200
_AUDITED_UNTIL = Entries("audited until", float)  # by project


@dataclass
class _Progress:
    position: int = 0  # in the ledger
    looked: float = 0
    cursors: dict[str, int] = field(default_factory=dict)  # by transcript


def _advance(progress: _Progress, record: Record[AuditCursor]) -> _Progress:
    for path, cursor in record.body.cursors.items():
        keep_latest(progress.cursors, path, cursor, _FILES)
    return _Progress(record.body.position, record.body.looked, progress.cursors)


_PROGRESS = Fold("audit", 2, _Progress, _advance, [AuditCursor])


def with_audit(session: Session, event: Event, reply: Reply) -> Reply:
    """The supervisor's reply to an event, and the gaps that are found when the main agent starts or really stops."""
    if session.agent or reply.verdict != "pass" or not isinstance(event, Start | Stop):
        return reply
    return combine(reply, failing_open(session, "the audit", on_start if isinstance(event, Start) else on_stop))


def on_stop(session: Session) -> Reply:
    return _notice(_new_gaps(session, session.id, session.harness, session.transcript), "this session")


def on_start(session: Session) -> Reply:
    began, project = time.time(), hash_of(session.root)
    reached, gaps = began, []
    for time_of_change, other, harness, path in _changed_sessions(
        session, _AUDITED_UNTIL.get(session.ledger, project) or 0
    ):
        gaps += _new_gaps(session, other, harness, path)
        if time.time() - began > START_SECONDS:
            reached = time_of_change
            break
    _AUDITED_UNTIL.put(session.ledger, project, reached)
    return _notice(gaps, "earlier sessions of this project")


def _changed_sessions(session: Session, since: float) -> Iterator[tuple[float, str, str, str]]:
    """The project's other sessions whose files changed, the oldest change first."""
    watch = Watch(session.ledger, session.env, session.root)
    recorded = [info for info in session.ledger.sessions(session.root) if info.id != session.id]
    files = []
    for harness in registry.names("transcript"):
        began = [*watch.scopes(harness).values(), *(i.started for i in recorded if i.harness == harness)]
        if began:
            after = max(since, min(began)) - MTIME_SLACK
            files += [(at, path) for path in stored_files(harness, session.env) if (at := changed(path)) >= after]
    done = {session.id}
    for time_of_change, path in sorted(files):
        for other, harness in _sessions_in(path, since - MTIME_SLACK, watch):
            if other not in done:
                done.add(other)
                yield time_of_change, other, harness, path


def _sessions_in(path: str, since: float, watch: Watch) -> list[tuple[str, str]]:
    try:
        found = read_changed(path, since)
        return [(each.session, each.harness) for each in found if not each.agent and watch.covers(each)]
    except JacklineError:
        return []  # `jackline audit` names the files that cannot be read


def _new_gaps(current: Session, session: str, harness: str, transcript: str) -> list[AuditedCall]:
    ledger, began = current.ledger, time.time()
    info, progress = ledger.session(session), ledger.fold(session, _PROGRESS)
    gathering = Gathering(ledger.hash_key)
    if harness in registry.names("transcript"):
        files = session_files(harness, transcript, progress.looked or (info.started if info else 0), current.env)
        gathering.read_session(session, files, progress.cursors)
    witnesses = gathering.sessions().get(session, [])
    records = list(ledger.records(session, Decision, Returned, after=progress.position))
    gaps: list[AuditedCall] = []
    if _is_suspect(witnesses, records, ledger.hash_key):
        for report in examine_session(ledger, current.env, session, harness, transcript).sessions:
            gaps += store_gaps(report, ledger)
    if (records or any(each.executions for each in witnesses)) and (info := ledger.session(session)):
        position = records[-1].position if records else progress.position
        cursors = {each.path: each.cursor for each in witnesses}
        with ledger.transaction():
            ledger.append(session, AuditCursor(position=position, looked=began, cursors=cursors))
            keep_times(ledger, session, info.started, info.updated)
    return gaps


def _is_suspect(witnesses: list[Witness], records: list[Record], key: bytes) -> bool:
    judgements, orphans = read_judgements(records)
    if orphans or any(each.orphans for each in witnesses) or any(audited_from_ledger(j).is_gap for j in judgements):
        return True
    executions = [execution for each in witnesses for execution in each.executions]
    pairs = pair_up(executions, judgements)
    return any(
        audited(ran, judgements[pairs[place]] if place in pairs else None, key).is_gap
        for place, ran in enumerate(executions)
    )


def _notice(gaps: list[AuditedCall], where: str) -> Reply:
    if not gaps:
        return Reply()
    worst = max(gaps, key=lambda gap: gap.would_have in ("ask", "deny"))
    stopped = sum(gap.would_have in ("ask", "deny") for gap in gaps)
    verdicts = f" The policy would have stopped {stopped}." if stopped else ""
    return Reply(
        notice=f"{SIGNATURE}: {count(len(gaps), 'call')} in {where} ran outside the policy "
        f"({worst.status}: {one_line(worst.subject, 80)}).{verdicts} {worst.note} See `jackline audit`."
    )
