"""A person lets a refused call through, or accepts a change to a protected file."""

from jackline.base.errors import JacklineError
from jackline.base.text import one_line, some
from jackline.ledger.kinds import Approval, Decision, ProtectedChange
from jackline.ledger.records import Record
from jackline.ledger.store import Ledger


def find_approvable(ledger: Ledger, wanted: str) -> Record[Decision | ProtectedChange]:
    """The record behind the id in a refusal. The harness's own id of the call works too."""
    record = ledger.record(int(wanted)) if wanted.isascii() and wanted.isdigit() and len(wanted) < 18 else None
    if record is None:
        of_call = reversed(ledger.records_of_call(wanted))
        record = next((each for each in of_call if isinstance(each.body, Decision)), None)
    if record is None or not isinstance(record.body, Decision | ProtectedChange):
        raise JacklineError(f"No refused call has the id {one_line(wanted)}. `jackline log` shows the ids.")
    if isinstance(decision := record.body, Decision):
        if decision.verdict != "ask" and decision.may_run:
            raise JacklineError(f"The call {record.id} was not refused, so there is nothing to approve.")
        if decision.final:
            rules = some(decision.rules)
            raise JacklineError(f"The call {record.id} cannot be approved ({rules}). Do it yourself if you want it.")
    return record


def approve(ledger: Ledger, record: Record[Decision | ProtectedChange], whole_session: bool) -> Approval:
    approval = _approval(record.id, record.body, whole_session)
    with ledger.transaction(durable=True):
        earlier = ledger.records(record.session, Approval, after=record.position)
        if approval.digest and any(each.body.of == record.id for each in earlier):
            raise JacklineError(f"The call {record.id} was already approved. A new refusal has a new id.")
        ledger.append(record.session, approval)
    return approval


def _approval(of: str, refused: Decision | ProtectedChange, whole_session: bool) -> Approval:
    if isinstance(refused, ProtectedChange):
        paths = tuple(path for path, _ in refused.files)
        return Approval(of=of, accepts=paths, summary=f"accepted the change to {some(paths)}")
    if whole_session:
        scopes = [f"{rule} in {folder}" if folder else rule for rule, folder in refused.objections]
        return Approval(of=of, opens=refused.objections, summary=f"lifted {some(scopes)} for the rest of the session")
    subject = one_line(refused.command or some(refused.changes or refused.reads or [refused.tool]))
    return Approval(of=of, digest=refused.digest, cwd=refused.cwd, summary=f"allowed once: {subject}")
