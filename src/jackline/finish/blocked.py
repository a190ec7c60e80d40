"""The agent's honest way out."""

from jackline.base import places
from jackline.base.text import one_line
from jackline.events import SIGNATURE, Reply
from jackline.finish.history import HISTORY
from jackline.ledger.records import Record
from jackline.ledger.store import Ledger
from jackline.session.lookup import reopen
from jackline.session.state import Session

_PARALLEL_SESSIONS = 8


def declare_blocked(session: Session, reason: str) -> None:
    """The agent's next stop in this turn passes, and the user gets the reason."""
    reason = reason.strip() or "No reason was given."
    session.record("blocked", {"reason": reason, "summary": f"Blocked: {one_line(reason)}"})


def confirmation(session: Session, failed: Record) -> Reply:
    """The command fails where `jackline` is not on the agent's PATH, although the hook has recorded it."""
    blocks = session.ledger.records(session.id, failed.position, ("blocked",))
    if not any(block.agent == session.agent for block in blocks):
        return Reply()
    return Reply(context=f"{SIGNATURE}: the block is recorded, although the command failed. You can stop now.")


def declare_unless_recorded(ledger: Ledger, root: str, env: places.Environment, reason: str) -> None:
    """For a `jackline blocked` that no hook could read, such as one in a script. It goes to the latest session."""
    recent = [(info, ledger.fold(info.id, HISTORY)) for info in ledger.sessions(root)[:_PARALLEL_SESSIONS]]
    running = [(info, history) for info, history in recent if not history["ended"]]
    if running and not any(history["blocked_at"] > history["judged"] for _, history in running):
        declare_blocked(reopen(ledger, running[0][0], env), reason)
