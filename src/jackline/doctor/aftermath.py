"""What a run really achieved, whatever the harness's exit code says."""

import signal
from collections.abc import Iterator
from dataclasses import dataclass, replace

from jackline.audit.audits import audit_session, audit_stored
from jackline.audit.results import Audit, SessionAudit
from jackline.audit.session import version_remarks
from jackline.base.text import count, some
from jackline.doctor.running import Ending, Launch
from jackline.finish.evaluate import Evaluation, evaluate_session
from jackline.harnesses import registry
from jackline.harnesses.health import capabilities_at
from jackline.ledger.kinds import Decision, Finished, RunStarted
from jackline.ledger.records import SessionInfo
from jackline.ledger.store import Ledger
from jackline.session.lookup import reopen

_FINISHED = ("done", "unchanged")


@dataclass(frozen=True, slots=True)
class Aftermath:
    audit: Audit
    evaluation: Evaluation | None
    shortfalls: list[str]
    signal: int = 0

    @property
    def exit_code(self) -> int:
        if self.signal:
            return 128 + self.signal
        return 1 if self.shortfalls else self.audit.exit_code


def judge_run(ledger: Ledger, launch: Launch, began: float, ending: Ending) -> Aftermath:
    """The first session is the run's own, and must be done. Those that it started are only audited."""
    env, evaluation = launch.site.env, None
    sessions, shortfalls = _sessions_of(ledger, launch, began), list(_of_ending(ending))
    if sessions:
        audits = [audit_session(ledger, env, info.id) for info in sessions]
        reports = tuple(_with_version(launch, _since(began, report)) for each in audits for report in each.sessions)
        audit = Audit(reports, tuple(error for each in audits for error in each.errors))
        shortfalls += _of_last_stop(ledger, sessions[0], launch, began)
        if not ending.signal:  # whoever sent it does not want to wait for checks
            evaluation = evaluate_session(reopen(ledger, sessions[0], env, registry.facts(env, sessions[0].harness)))
            shortfalls += [f"not done: {some(evaluation.unmet)}"] * (not evaluation.done)
    else:
        stored = audit_stored(ledger, env, launch.site.root, began).sessions
        audit = Audit(tuple(_since(began, report) for report in stored if report.harness == launch.harness))
        shortfalls.append("no hook of Jackline's fired in this run, so nothing shows that it was guarded")
    if audit.gaps:
        shortfalls.append(f"{count(len(audit.gaps), 'call')} ran outside the policy")
    if any(report.damage for report in audit.sessions):
        shortfalls.append("the ledger's hash chain is broken")
    return Aftermath(audit, evaluation, shortfalls, ending.signal)


def _sessions_of(ledger: Ledger, launch: Launch, began: float) -> list[SessionInfo]:
    """By the mark that the hook leaves, since other sessions may be at work in the same project."""
    marks = [
        (record.seq, info)
        for info in ledger.sessions()
        if info.updated >= began
        for record in ledger.records(info.id, RunStarted)
        if record.body.run == launch.id
    ]
    return list(dict.fromkeys(info for _, info in sorted(marks)))


def _since(began: float, report: SessionAudit) -> SessionAudit:
    """A resumed session's earlier calls are not this run's."""
    return replace(report, calls=tuple(each for each in report.calls if not 0 < each.call.time < began))


def _with_version(launch: Launch, report: SessionAudit) -> SessionAudit:
    """Not every transcript states its harness's version, but the program that was started did."""
    if report.harness != launch.harness:
        return report
    doubts, notes = version_remarks([(launch.harness, launch.site.version)])
    return replace(
        report,
        doubts=tuple(dict.fromkeys([*report.doubts, *doubts])),
        notes=tuple(dict.fromkeys([*report.notes, *notes])),
    )


def _of_ending(ending: Ending) -> Iterator[str]:
    if number := ending.signal or max(-ending.exit_code, 0):
        yield f"the run was ended by signal {number} ({signal.strsignal(number)})"
    elif ending.exit_code:
        yield f"the harness ended with exit {ending.exit_code}"


def _of_last_stop(ledger: Ledger, info: SessionInfo, launch: Launch, began: float) -> Iterator[str]:
    last = None
    for record in ledger.records(info.id, Finished, Decision):
        if record.time >= began and not record.agent:
            last = record.body
    if isinstance(last, Finished):
        if last.outcome not in _FINISHED:
            yield f"the agent's last stop was recorded as {last.summary}"
    elif capabilities_at(launch.harness, launch.site).refuse_stop:
        yield "the run ended before the agent stopped by itself, as at a limit of turns or after an error"
