"""The whole of each output that was digested."""

import json
import re
import time
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

from jackline.base.errors import JacklineError
from jackline.memory.store import Memory, Place

PREFIX = "out-"
LARGEST_OUTPUT = 16 << 20
PAGE = 12_000  # characters in one answer

_RANGE = re.compile(r"\s*(\d{1,9})(?:\s*([-:,])\s*(\d{1,9})?)?\s*")


@dataclass(frozen=True, slots=True)
class Output:
    id: str
    source: str
    labels: tuple[str, ...]
    lines: list[str]


def archive_output(memory: Memory, place: Place, text: str, source: str, labels: Iterable[str] = ()) -> str:
    """Keep text that is already redacted, and give its id."""
    deflated = zlib.compress(text.encode(errors="backslashreplace"), 1)
    number = memory.insert(
        "INSERT INTO outputs VALUES (NULL, ?, ?, ?, ?, ?, ?)",
        *(place.project, place.session, time.time(), source, json.dumps(sorted(labels)), deflated),
    )
    return f"{PREFIX}{number}"


def read_output(memory: Memory, place: Place, name: str) -> Output:
    sql = "SELECT source, labels, deflated FROM outputs WHERE id = ? AND project = ?"
    for source, labels, deflated in memory.query(sql, name.removeprefix(PREFIX), place.project):
        try:
            text = zlib.decompress(deflated).decode()
        except (zlib.error, UnicodeDecodeError) as error:
            raise JacklineError(f"The archived output {name} is damaged. Run the command again.") from error
        return Output(
            name, source, tuple(json.loads(labels)), text.replace("\r\n", "\n").removesuffix("\n").split("\n")
        )
    raise JacklineError(f"There is no archived output {name[:40]!r} in this project. It may have been pruned.")


def excerpt(output: Output, lines: str = "", pattern: str = "", offset: int = 0, page: int = PAGE) -> str:
    """Numbered lines in the range that hold the pattern. The pattern is plain text, so that none can run for long."""
    first, last = _line_range(lines, len(output.lines))
    wanted = [piece for piece in pattern.lower().split("|") if piece]
    text = "\n".join(
        f"{number}: {line}"
        for number, line in enumerate(output.lines[first - 1 : last], first)
        if not wanted or any(piece in line.lower() for piece in wanted)
    )
    if not text:
        return f"No line holds {pattern[:80]!r}. A pattern is plain text, with | between alternatives."
    end = offset + page
    if len(text) <= end:
        return text[offset:]
    return f"{text[offset:end]}\n[{len(text) - end:,} more characters: ask again with offset={end}]"


def _line_range(lines: str, total: int) -> tuple[int, int]:
    if not lines.strip():
        return 1, total
    match = _RANGE.fullmatch(lines)
    if match:
        first = int(match[1])
        last = int(match[3] or total) if match[2] else first
        if 1 <= first <= min(last, total):
            return first, last
    raise JacklineError(f"{lines[:40]!r} is not a range within lines 1-{total}. Write it as 40-80, 40- or 40.")
