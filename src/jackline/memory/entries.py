"""Entries in their containers."""

import json
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.hashing import file_hash
from jackline.base.redact import redact
from jackline.base.secrets import project_secrets
from jackline.base.text import both_ends, some
from jackline.events import Provenance
from jackline.memory.store import Memory, Place, memory_path, open_memory
from jackline.memory.tags import tagged
from jackline.memory.words import index_terms

Container = Literal["project", "task", "session", "agent"]
CONTAINERS: tuple[Container, ...] = ("project", "task", "session", "agent")

_INSTRUCTIONS = 500
LONGEST_ENTRY = 8_000
_SELECT = """SELECT entries.id, kind, time, text, provenance, call, source, quote, files, labels
FROM entries JOIN containers ON containers.id = container"""


@dataclass(frozen=True, slots=True)
class Support:
    """What verifies an entry."""

    call: str = ""
    source: str = ""  # the call, as one line
    quote: str = ""
    # path (from the root, where inside it) -> hash of its content
    files: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Entry:
    id: int
    container: Container
    time: float
    text: str
    provenance: Provenance
    support: Support
    labels: tuple[str, ...]
    changed: tuple[str, ...]  # files behind a verified entry that differ now, which makes it stale


def container_ids(memory: Memory, place: Place, only: Container | None = None, everyone: bool = False) -> list[int]:
    """The containers that `place` sees. A person sees `everyone`'s in the project."""
    project = place.project
    if everyone:
        sql = "SELECT id FROM containers WHERE project = ?1 AND (?2 IS NULL OR kind = ?2)"
        return [row[0] for row in memory.query(sql, project, only)]
    sql = "SELECT id FROM containers WHERE project = ? AND kind = ? AND owner = ? AND session = ?"
    kinds = (only,) if only else CONTAINERS
    return [row[0] for kind in kinds for row in memory.query(sql, project, kind, *_owner(place, kind))]


def write_entry(
    memory: Memory,
    place: Place,
    text: str,
    container: Container = "project",
    provenance: Provenance = "inference",
    support: Support | None = None,
    labels: Iterable[str] = (),
) -> Entry:
    if not text.strip():
        raise JacklineError("The entry is empty. Give the text to remember.")
    if len(text) > LONGEST_ENTRY:
        raise JacklineError(f"The entry has {len(text):,} characters, and the limit is {LONGEST_ENTRY:,}. Split it.")
    text, support = redact(text.strip(), project_secrets(place.root)), support or Support()
    key = (place.project, container, *_owner(place, container))
    with memory.transaction(durable=True):
        found = container_ids(memory, place, container)
        holder = found[0] if found else memory.insert("INSERT INTO containers VALUES (NULL, ?, ?, ?, ?)", *key)
        number = memory.insert(
            "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(holder, time.time(), text, provenance, support.call, support.source, support.quote),
            *(json.dumps(dict(support.files)), json.dumps(sorted(labels))),
        )
        memory.query("INSERT INTO words (rowid, terms) VALUES (?, ?)", (holder << 32) + number, index_terms(text))
    return entries_by_id(memory, place, [number])[0]


def read_entry(memory: Memory, place: Place, name: str, everyone: bool = False) -> Entry:
    number = name.strip().removeprefix("#")
    if number.isascii() and number.isdigit() and len(number) < 18:
        holder = memory.query("SELECT container FROM entries WHERE id = ?", int(number))
        if holder and holder[0][0] in container_ids(memory, place, everyone=everyone):
            return entries_by_id(memory, place, [int(number)])[0]
    raise JacklineError(f"There is no entry {name[:40]!r} here. A search gives each entry's id.")


def delete_entry(memory: Memory, place: Place, name: str, everyone: bool = False, by_person: bool = False) -> Entry:
    with memory.transaction(durable=True):
        entry = read_entry(memory, place, name, everyone)
        if entry.provenance == "instruction" and not by_person:
            raise JacklineError(
                f"Entry {entry.id} is the user's instruction. Only the user, at a terminal, deletes it."
            )
        memory.query("DELETE FROM entries WHERE id = ?", entry.id)
    return entry


def latest_entries(
    memory: Memory, place: Place, containers: Sequence[int], limit: int, provenance: Provenance | None = None
) -> list[Entry]:
    sql = "SELECT id FROM entries WHERE container = ?1 AND (?2 IS NULL OR provenance = ?2) ORDER BY id DESC LIMIT ?3"
    numbers = [row[0] for holder in containers for row in memory.query(sql, holder, provenance, limit)]
    return entries_by_id(memory, place, sorted(numbers, reverse=True)[:limit])


def persons_instructions(env: places.Environment, place: Place) -> list[str]:
    """What the person stored with `jackline memory add`, oldest first."""
    if not os.path.exists(memory_path(env)):
        return []
    with open_memory(env) as memory:
        entries = latest_entries(memory, place, container_ids(memory, place), _INSTRUCTIONS, "instruction")
    return [entry.text for entry in reversed(entries)]


def entries_by_id(memory: Memory, place: Place, numbers: Sequence[int]) -> list[Entry]:
    rows = (row for number in numbers for row in memory.query(f"{_SELECT} WHERE entries.id = ?", number))
    return [_entry(row, place.root) for row in rows]


def describe_entry(entry: Entry, limit: int | None = None) -> str:
    text = entry.text if limit is None else both_ends(entry.text, limit)
    if entry.support.quote and limit is None:
        text += f"\nOutput of call {entry.support.call}: {entry.support.quote}"
    if entry.changed:
        line = tagged("inference", text, f"stale, {some(entry.changed, 2)} changed")
    else:
        line = tagged(entry.provenance, text, entry.support.source)
    return f"#{entry.id} ({', '.join([entry.container, *(f'label {name}' for name in entry.labels)])}) {line}"


def entry_row(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.id,
        "container": entry.container,
        "time": entry.time,
        "text": entry.text,
        "provenance": entry.provenance,
        "call": entry.support.call,
        "source": entry.support.source,
        "quote": entry.support.quote,
        "stale": bool(entry.changed),
        "changed": entry.changed,
        "labels": entry.labels,
    }


def _entry(row: Sequence[Any], root: str) -> Entry:
    number, container, written, text, provenance, call, source, quote, files, labels = row
    support = Support(call, source, quote, json.loads(files))
    changed = tuple(path for path, seen in support.files.items() if file_hash(os.path.join(root, path)) != seen)
    return Entry(number, container, written, text, provenance, support, tuple(json.loads(labels)), changed)


def _owner(place: Place, container: Container) -> tuple[str, str]:
    """A container's owner, and the session that it ends with. A role's notes pass to the next agent in that role."""
    if container == "project":
        return "", ""
    if container == "task":
        return (place.task, "") if place.task else ("", place.session)
    if container == "agent":
        return (f"role {place.role}", "") if place.role else (f"agent {place.agent}", place.session)
    return "", place.session
