"""Looking at what a supervisor of the Python API left in the ledger."""

import os

from jackline.audit.audits import audit_session
from jackline.ledger.store import Ledger, ledger_path


def records(supervisor, *events):
    with Ledger(ledger_path(os.environ)) as ledger:
        return [record.stored for record in ledger.records(supervisor.session) if not events or record.event in events]


def audited(supervisor):
    """The audit's exit code, and the status of each call."""
    with Ledger(ledger_path(os.environ)) as ledger:
        audit = audit_session(ledger, os.environ, supervisor.session)
    return audit.exit_code, [call.status for call in audit.sessions[0].calls]
