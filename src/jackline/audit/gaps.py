"""Keeping each gap in the ledger, once, for `log`, `report` and `export`."""

from collections import Counter

from jackline.audit.outcomes import AuditedCall, SessionAudit
from jackline.base.hashing import digest
from jackline.ledger.kinds import Gap
from jackline.ledger.store import Ledger


def store_gaps(report: SessionAudit, ledger: Ledger) -> list[AuditedCall]:
    """Returns those that were not known before."""
    if not report.gaps:
        return []
    new, repeats = [], Counter[str]()
    with ledger.transaction():
        before = ledger.session(report.session)
        known = {record.body.gap for record in ledger.records(report.session, Gap)}
        ledger.open_session(report.session, report.harness, report.root)
        for gap in report.gaps:
            name = f"{gap.status} {gap.call.agent} {gap.call.id}"
            repeats[name] += 1
            if (identity := digest(f"{name} {repeats[name]}")) not in known:
                body = Gap(**gap.facts(), gap=identity, summary=f"{gap.status}: {gap.subject}")
                ledger.append(report.session, body, call=gap.call.id, agent=gap.call.agent)
                new.append(gap)
        times = [each.call.time for each in report.calls if each.call.time]
        if before:
            keep_times(ledger, report.session, before.started, max([before.updated, *times]))
        elif times:
            keep_times(ledger, report.session, min(times), max(times))
    return new


def keep_times(ledger: Ledger, session: str, started: float, updated: float) -> None:
    """Being audited is no activity: an old session must not become the project's latest."""
    ledger.query("UPDATE sessions SET started = ?, updated = ? WHERE id = ?", started, updated, session)
