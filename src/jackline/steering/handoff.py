"""What a fresh session needs to go on: under 1,500 tokens, however long the old one was."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from jackline.base.text import one_line
from jackline.drift.handoff_text import CLOSING, OPENING
from jackline.drift.live import run_of
from jackline.memory.caller import place_of
from jackline.memory.entries import Entry, container_ids, latest_entries
from jackline.memory.store import open_memory
from jackline.memory.tags import tagged
from jackline.policy.history import labels_of
from jackline.session.state import Session
from jackline.steering import anchor

TOKEN_LIMIT = 1_400

_PIECE = re.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}|\d{1,2}|\s{2,}|\n|\S")


@dataclass(frozen=True, slots=True)
class Handoff:
    text: str
    labels: tuple[str, ...]


def estimate_tokens(text: str) -> int:
    """A high guess that needs no model's vocabulary: short pieces of words, and a token per byte outside ASCII."""
    return len(_PIECE.findall(text)) + len(text.encode(errors="replace")) - len(text)


def write_handoff(session: Session) -> Handoff:
    run, place = run_of(session, session.agent), place_of(session)
    plan, scratchpad = anchor.own_notes(session)
    with open_memory(session.env) as memory:
        visible = container_ids(memory, place)
        told = latest_entries(memory, place, visible, 5, "instruction")
        facts = [entry for entry in latest_entries(memory, place, visible, 30, "verified") if not entry.changed]
    # The next session takes this one's labels, so entries with any other label stay behind.
    labels = labels_of(session)
    told, facts = ([entry for entry in each if set(entry.labels) <= set(labels)] for each in (told, facts))
    failures = [
        tagged("verified", f"Still failing: {one_line(failure.error, 140)}", one_line(failure.command, 80))
        for failure in reversed(run.failures.values())
    ]
    # (tokens, lines). What one part leaves unused goes to the next.
    parts = (
        (160, anchor.role_lines(session, run)),
        (120, anchor.done_lines(session)),
        (420, anchor.goal_lines(session, run, 1_300)),
        (80, _entry_lines(told)),
        (220, [*anchor.plan_summary(plan, 600), *anchor.scratchpad_lines(scratchpad)]),
        (140, failures),
        (160, _entry_lines(facts)),
    )
    opening = f"{OPENING}{one_line(session.id, 100)}."
    lines, spare = [], TOKEN_LIMIT - estimate_tokens(opening + CLOSING) - sum(share for share, _ in parts)
    for share, part in parts:
        kept = _within(part, spare + share)
        spare += share - sum(estimate_tokens(line) + 1 for line in kept)
        lines += kept
    return Handoff("\n".join([opening, *lines, CLOSING]), labels)


def _entry_lines(entries: Iterable[Entry]) -> list[str]:
    lines = (tagged(entry.provenance, one_line(entry.text, 200), entry.support.source) for entry in entries)
    return list(dict.fromkeys(lines))


def _within(lines: list[str], tokens: int) -> list[str]:
    """As many lines as fit at 30 tokens each; the longest then lose their middles until all fit."""
    kept = lines[: max(0, tokens // 30)]
    limits = [len(line) for line in kept]
    while kept and sum(estimate_tokens(line) + 1 for line in kept) > tokens:
        longest = max(range(len(kept)), key=lambda number: estimate_tokens(kept[number]))
        limit = limits[longest] = limits[longest] * 4 // 5
        tag, _, text = lines[longest].partition("] ")
        if limit < 8:
            kept.pop()
        elif limit < len(text):
            kept[longest] = f"{tag}] {text[: limit * 3 // 4].rstrip()} … {text[-limit // 4 :].lstrip()}"
    return kept
