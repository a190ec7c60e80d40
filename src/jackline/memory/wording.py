"""Entries and plans as an agent or a person reads them."""

from typing import Any

from jackline.base.text import both_ends, some
from jackline.memory.entries import Entry
from jackline.memory.plan import Plan
from jackline.memory.tags import plan_lines, tagged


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


def describe_plan(plan: Plan) -> str:
    if not plan.version:
        return "There is no plan yet."
    title = f"Plan, version {plan.version}" + (f" ({plan.reason}):" if plan.reason else ":")
    return tagged("inference", "\n".join([title, *plan_lines(plan.items)]))
