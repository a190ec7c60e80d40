"""The agent's own text and token use are not in hook payloads, so they are read from the transcript."""

from jackline.harnesses.base import Hooks, Payload
from jackline.ledger.records import Fold, Record, State, event_data, event_name
from jackline.session.state import Session

_TRANSCRIPTS = 100


def _move(state: State, record: Record) -> None:
    kept = [(path, offset) for path, offset in state.items() if path not in record.data["offsets"]]
    state.clear()
    state.update([*kept, *record.data["offsets"].items()][-_TRANSCRIPTS:])


_CURSORS = Fold("cursors", 1, dict, _move, ("cursor",))


def catch_up(session: Session, hooks: Hooks, payload: Payload) -> None:
    cursors = session.fold(_CURSORS)
    events, moved = hooks.catch_up(payload, cursors)
    if not moved:
        return
    with session.ledger.transaction():
        now = session.fold(_CURSORS)
        if any(now.get(path) != cursors.get(path) for path in moved):
            return  # a parallel hook has read the same lines
        for event in events:
            session.record(event_name(event), event_data(event))
        session.record("cursor", {"offsets": moved})
