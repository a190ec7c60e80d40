"""Checking an entry against the recorded call that it cites."""

import glob
import json
import os
import re
from dataclasses import dataclass
from itertools import islice

from jackline.base.redact import redact
from jackline.base.text import one_line
from jackline.ledger.records import Record
from jackline.memory.commands import command_words
from jackline.memory.entries import Support
from jackline.memory.support import best_passage, objection, passage_with, repeats, shares_words
from jackline.policy.manifest import content_hash
from jackline.session.state import Session

_RECENT_RECORDS = 1_000
_LONGEST_PASSAGE = 1_000
_MOST_FILES = 20
_MOST_STARS = 2  # more could walk a whole disk
_RELAYED = "that output repeats what an agent wrote"
_PATH = re.compile(r"[\w./@+-]{1,300}")
_OWN_COMMAND = re.compile(r"\bjackline\s+(?:memory|handoff|log)\b")


@dataclass(frozen=True, slots=True)
class Checked:
    support: Support | None
    doubt: str = ""  # why there is none


def check_citation(session: Session, text: str, quote: str, call: str) -> Checked:
    """Find the output that `quote` or `call` names in the session's record, and see whether it supports `text`."""
    info = session.ledger.session(session.id)
    start = max(0, (info.length if info else 0) - _RECENT_RECORDS)
    records = list(session.ledger.records(session.id, start, ("decision", "result")))
    text, quote = redact(text), redact(quote)
    doubts = []
    for decision, result in _cited(records, call):
        output = str(result.data.get("output", ""))
        passage = passage_with(output, quote) if quote else best_passage(output, text)
        if not passage:
            continue
        doubt = _doubt_about(decision, result, passage) or objection(text, passage, _context(decision))
        doubt = doubt or _own_words(records, result, passage, text)
        if not doubt:
            files = _files_behind(session.root, decision, result, f"{text} {passage}")
            return Checked(Support(result.call, _label(decision, 80), passage, files))
        doubts.append(doubt)
    # An answer of memory's own often holds the quotation too, and is seldom the call that was meant.
    return Checked(None, min(doubts, key=_RELAYED.__eq__, default="no recent call of this session has that output"))


def _cited(records: list[Record], call: str) -> list[tuple[Record, Record]]:
    """Finished calls, the latest first."""
    decisions: dict[str, Record] = {}
    finished: list[tuple[Record, Record]] = []
    for record in records:
        if record.event == "decision":
            decisions[record.call] = record
        elif record.call in decisions and call in ("", record.call):
            finished.append((decisions[record.call], record))
    return finished[::-1]


def _doubt_about(decision: Record, result: Record, passage: str) -> str:
    data = decision.data
    if result.data.get("outcome") in ("refused", "invalid"):
        return "that call did not run"
    relayed = data.get("kind") in ("agent", "plan", "edit", "code") or data.get("own_tool")
    if relayed or _OWN_COMMAND.search(data.get("command", "")):
        return _RELAYED
    if len(passage) > _LONGEST_PASSAGE:
        return f"the lines that hold the quotation are longer than {_LONGEST_PASSAGE:,} characters"
    return ""


def _own_words(records: list[Record], result: Record, passage: str, text: str) -> str:
    """`echo` and a file that the agent wrote both give output that says whatever the agent likes."""
    for record in records:
        if record.event == "decision" and record.position < result.position:
            data = record.data
            writes = data.get("kind") == "edit" or data.get("changes") or data.get("writes")
            if record.call == result.call or writes:
                own = data.get("command") or data.get("text") or json.dumps(data.get("input", ""))
                printed = command_words(data.get("command", "")).printed if record.call == result.call else []
                if repeats(own, passage, text) or shares_words(" ".join(printed), passage, text):
                    return f"that output repeats the agent's own words in `{_label(record, 60)}`"
    return ""


def _context(decision: Record) -> str:
    command = decision.data.get("command")
    return command_words(command).names if command else _label(decision, 2_000)


def _label(decision: Record, limit: int) -> str:
    data = decision.data
    names = (data.get("tool", ""), *data.get("reads", ()), *data.get("writes", ()), *data.get("urls", ()))
    inside = data.get("cwd", "").rstrip("/") + "/"
    return one_line(data.get("command") or " ".join(name.removeprefix(inside) for name in names), limit)


def _files_behind(root: str, decision: Record, result: Record, text: str) -> dict[str, str]:
    data = decision.data
    cwd, arguments = data.get("cwd") or root, command_words(data.get("command", "")).arguments
    named = [*data.get("reads", ()), *arguments, *_PATH.findall(f"{data.get('command', '')} {text}")]
    # After `cd api` or `git -C api`, a name is relative to that folder.
    entered = [folder for word in arguments if word and os.path.isdir(folder := os.path.join(cwd, word))]
    folders = dict.fromkeys((cwd, root, *entered[:_MOST_FILES]))
    for pattern in (word for word in arguments if "*" in word and word.count("*") <= _MOST_STARS):
        named += (name for folder in folders for name in islice(glob.iglob(pattern, root_dir=folder), _MOST_FILES))
    paths = dict.fromkeys(os.path.join(folder, name.rstrip(".")) for name in named for folder in folders)
    files = [os.path.realpath(path) for path in paths if os.path.isfile(path)][:_MOST_FILES]
    # A file that changed between the call and now has no hash that could match.
    return {
        path.removeprefix(root + "/"): content_hash(path) if os.path.getmtime(path) <= result.time else "changed"
        for path in files
    }
