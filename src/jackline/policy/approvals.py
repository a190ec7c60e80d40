"""A person lets a refused call through, or accepts a change to a protected file."""

from jackline.base.errors import JacklineError
from jackline.base.text import one_line, some
from jackline.ledger.records import Record
from jackline.ledger.store import Ledger
from jackline.policy.standing import may_run


def find_approvable(ledger: Ledger, wanted: str) -> Record:
    """The record behind the id in a refusal. The harness's own id of the call works too."""
    record = ledger.record(int(wanted)) if wanted.isascii() and wanted.isdigit() and len(wanted) < 18 else None
    if record is None:
        record = next((each for each in reversed(ledger.records_of_call(wanted)) if each.event == "decision"), None)
    if record is None or record.event not in ("decision", "protected-change"):
        raise JacklineError(f"No refused call has the id {one_line(wanted)}. `jackline log` shows the ids.")
    if record.event == "decision":
        if record.data["verdict"] == "pass" or (record.data["verdict"] == "deny" and may_run(record)):
            raise JacklineError(f"The call {record.id} was not refused, so there is nothing to approve.")
        if record.data.get("final"):
            rules = some(record.data["rules"])
            raise JacklineError(f"The call {record.id} cannot be approved ({rules}). Do it yourself if you want it.")
    return record


def approve(ledger: Ledger, record: Record, whole_session: bool) -> Record:
    data = record.data
    if record.event == "protected-change":
        paths = [path for path, _ in data["files"]]
        grant = {"accepts": paths, "summary": f"accepted the change to {some(paths)}"}
    elif whole_session:
        scopes = [f"{rule} in {folder}" if folder else rule for rule, folder in data["objections"]]
        grant = {"opens": data["objections"], "summary": f"lifted {some(scopes)} for the rest of the session"}
    else:
        subject = one_line(data.get("command") or some(data.get("changes") or data.get("reads") or [data["tool"]]))
        grant = {"digest": data["digest"], "cwd": data.get("cwd", ""), "summary": f"allowed once: {subject}"}
    with ledger.transaction(durable=True):
        for earlier in ledger.records(record.session, record.position, ("approval",)):
            if earlier.data["of"] == record.id and "digest" in grant:
                raise JacklineError(f"The call {record.id} was already approved. A new refusal has a new id.")
        return ledger.append(record.session, "approval", {"of": record.id, **grant})
