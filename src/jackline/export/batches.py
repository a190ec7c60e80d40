"""What leaves the machine of each record, in batches, and how far each destination has got."""

import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from jackline.base.endpoints import is_http_url
from jackline.base.errors import JacklineError
from jackline.base.files import refuse_foreign
from jackline.base.hashing import hash_of
from jackline.ledger.entries import Entries
from jackline.ledger.records import Record, SessionInfo
from jackline.ledger.store import Ledger

Row = dict[str, Any]

# Names, numbers and verdicts: no command, path, prompt, output or quotation.
_FACTS = {
    "start": ("source", "agent_type", "attended", "role"),
    "prompt": ("source",),
    "decision": ("tool", "kind", "verdict", "enforced", "rules", "labels", "role", "gauges"),
    "result": ("outcome", "exit_code", "altered"),
    "usage": ("tokens", "window"),
    "compaction": (),
    "finding": ("kind", "level", "step", "signal"),
    "gap": ("status", "step", "tool", "kind", "would_have", "rules"),
    "finish": ("outcome",),
    "approval": ("of",),
    "protected-change": (),
    "settings-change": ("disables_guard",),
    "remedy": ("remedy",),
    "fault": ("part", "detector"),
    "end": (),
}
_ONLY_CONTENT = ("said", "stop", "task", "plan")
_INTERNAL = ("digest", "watched", "objections", "remember", "files", "gap")
_RECORDS, _RECORDS_WITH_CONTENT = 500, 50  # a batch stays well under a collector's usual limit of 20 MB
_FILE_MARK = re.compile(rb'\A\{"id": "\d+", "session": ')
_CURSORS = Entries("export cursor", int)  # by the hash of a destination
_LATEST = Entries("latest export", str)  # the hash of the one that was used last


def row_of(record: Record, session: SessionInfo, content: bool) -> Row | None:
    """None for bookkeeping."""
    if record.event not in _FACTS and not (content and record.event in _ONLY_CONTENT):
        return None
    row: Row = {"id": record.id, "session": record.session, "harness": session.harness, "time": record.time}
    row["event"] = record.event
    if record.agent:
        row["agent"] = record.agent
    if record.call:
        row["call"] = record.call
    if content:
        row["root"] = session.root
    names = [name for name in record.stored if name not in _INTERNAL] if content else _FACTS[record.event]
    return row | {name: record.stored[name] for name in names if name in record.stored and name not in row}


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
    key, sent = hash_of(destination), 0
    if is_http_url(destination) and not _LATEST.get(ledger):
        _LATEST.put(ledger, "", key)  # a collector that is down from the start will want it all
    for batch in batches(ledger, _CURSORS.get(ledger, key) or 0, content):
        if batch.rows or batch.new_sessions:
            send(batch)
        _CURSORS.put(ledger, key, batch.last)
        _LATEST.put(ledger, "", key)
        sent += len(batch.rows)
    _LATEST.put(ledger, "", key)
    return sent


def exported_until(ledger: Ledger) -> int | None:
    """The last record that the latest working destination has had; None when nothing is exported."""
    key = _LATEST.get(ledger)
    return (_CURSORS.get(ledger, key) or 0) if key else None


def append_lines(path: str, batch: Batch) -> None:
    refuse_foreign(path, _FILE_MARK)
    try:
        _append(path, batch)
    except OSError as error:
        raise JacklineError(f"Cannot write {path}: {error.strerror or error}.") from error


def _append(path: str, batch: Batch) -> None:
    with open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600), "r+b") as file:
        size = os.fstat(file.fileno()).st_size
        # A crash can leave half a line, which must not swallow the next one.
        start = "\n" if size and os.pread(file.fileno(), 1, size - 1) != b"\n" else ""
        file.write((start + "".join(json.dumps(row) + "\n" for row in batch.rows)).encode())
        file.flush()
        os.fsync(file.fileno())
