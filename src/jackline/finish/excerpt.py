"""The part of a check's output that explains its failure."""

import re

from jackline.base.hashing import hash_of
from jackline.base.text import printable
from jackline.shell.output import displayed_lines, explains_failure, failing_test

EXCERPT_CHARACTERS = 2400
_LINE, _TAIL = 240, 8

_VARYING = re.compile(r"0x[0-9a-f]+|/tmp/\S+|\d+(?:\.\d+)?")


def explain_failure(output: str) -> str:
    """All of a short output. Of a long one: its end, the lines that name a failure, then their neighbours."""
    lines = [printable(line[:_LINE]) for line in displayed_lines(output) if line.strip()]
    failures = [n for n, line in enumerate(lines) if explains_failure(line)]
    backwards = range(len(lines) - 1, -1, -1)
    neighbours = [n + step for step in (1, -1, 2, 3) for n in failures[:20] if 0 <= n + step < len(lines)]
    is_short = sum(map(len, lines)) + len(lines) <= EXCERPT_CHARACTERS
    rest = backwards if is_short or not failures else ()
    chosen: set[int] = set()
    room = EXCERPT_CHARACTERS
    for number in [*backwards[:2], *failures[:6], *backwards[:_TAIL], *failures[:20], *neighbours, *failures, *rest]:
        if number not in chosen:
            room -= len(lines[number]) + 1
            if room < 0:
                break
            chosen.add(number)
    return "\n".join(("…\n" if n and n - 1 not in chosen else "") + lines[n] for n in sorted(chosen))


def failure_marks(excerpt: str) -> list[str]:
    """What makes two failures the same: the failing tests' names, else the text without its numbers."""
    names = filter(None, map(failing_test, excerpt.split("\n")))
    return sorted({hash_of(name) for name in names}) or [hash_of(_VARYING.sub("", excerpt))]
