"""Reading the ledger in batches, and remembering how far each destination has got."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from jackline.base.hashing import digest
from jackline.export.rows import Row, row_of
from jackline.ledger.entries import Entries
from jackline.ledger.records import SessionInfo
from jackline.ledger.store import Ledger

_RECORDS, _RECORDS_WITH_CONTENT = 500, 50  # a batch stays well under a collector's usual limit of 20 MB
_CURSORS = Entries("export cursor", int)  # by the hash of a destination
_LATEST = Entries("latest export", str)  # the hash of the one that was used last


@dataclass(frozen=True, slots=True)
class Batch:
    new_sessions: list[SessionInfo]
    rows: list[Row]
    last: int  # the last record that it covers


def batches(ledger: Ledger, after: int, content: bool) -> Iterator[Batch]:
    while records := ledger.records_since(after, _RECORDS_WITH_CONTENT if content else _RECORDS):
        sessions = {name: info for name in {record.session for record in records} if (info := ledger.session(name))}
        kept = [record for record in records if record.session in sessions]
        rows = (row_of(record, sessions[record.session], content) for record in kept)
        after = records[-1].seq
        yield Batch([sessions[each.session] for each in kept if each.position == 1], list(filter(None, rows)), after)


def deliver(ledger: Ledger, destination: str, content: bool, send: Callable[[Batch], None]) -> int:
    """Send what the destination has not had, and count the rows. A batch counts as sent once `send` returns."""
    key, sent = digest(destination), 0
    _LATEST.put(ledger, "", key)
    for batch in batches(ledger, _CURSORS.get(ledger, key) or 0, content):
        if batch.rows or batch.new_sessions:
            send(batch)
        _CURSORS.put(ledger, key, batch.last)
        sent += len(batch.rows)
    return sent


def exported_until(ledger: Ledger) -> int | None:
    """The last record that the most recently used destination has had; None when nothing is exported."""
    key = _LATEST.get(ledger)
    return (_CURSORS.get(ledger, key) or 0) if key else None
