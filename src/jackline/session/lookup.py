"""Finding a recorded session again from the command line."""

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.text import one_line, some
from jackline.config.load import load_settings
from jackline.events import Capabilities
from jackline.ledger.records import SessionInfo
from jackline.ledger.store import Ledger
from jackline.session.state import Session


def find_session(ledger: Ledger, root: str, wanted: str = "") -> SessionInfo | None:
    """The session whose id starts with `wanted`; without it the project's latest, or None when it has none."""
    if not wanted:
        return next(iter(ledger.sessions(root)), None)
    if exact := ledger.session(wanted):
        return exact
    found = [info for info in ledger.sessions() if info.id.startswith(wanted)]
    if not found:
        raise JacklineError(f"No session has the id {one_line(wanted)}. `jackline sessions --all` lists them.")
    if len(found) > 1:
        raise JacklineError(f"{one_line(wanted)} fits {some([info.id for info in found])}. Give more of the id.")
    return found[0]


def reopen(ledger: Ledger, info: SessionInfo, env: places.Environment) -> Session:
    """The session as its main agent last had it, under today's settings."""
    settings = load_settings(info.root, env)
    starts = [record.data for record in ledger.records(info.id, events=("start",)) if not record.agent]
    latest = starts[-1] if starts else {}
    role = latest.get("role", "")
    return Session(
        *(info.id, info.harness, info.root, ledger, settings, Capabilities(), env),
        attended=latest.get("attended", True) and not places.is_unattended(env),
        role=role if role in settings.roles else "",
        transcript=info.transcript,
    )
