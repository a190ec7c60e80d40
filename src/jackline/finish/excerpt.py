"""The part of a check's output that explains its failure."""

import re

from jackline.base.hashing import digest
from jackline.base.text import printable

EXCERPT_CHARACTERS = 2400
_LINE, _TAIL = 240, 8

_COLOURS = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_FAILURE = re.compile(
    r"^E {2,}|^>\s{3}|\bFAIL(?:ED|URE)?\b|\bERROR\b|\b[Ee]rror(?:\[\w+\]| TS\d+)?:|\w(?:Error|Exception)\b|^not ok\b"
    r"|\bpanic(?:ked at|:)|^\s*[●✕✖×✗] |^\s*(?:Expected|Received|expected|actual|left|right):|^\s*\d+:\d+\s+error\b"
    r"|^\s*(?:--> )?[\w./-]+\.\w+:\d+(?::\d+)?(?::|$)"
)
_HARMLESS = re.compile(r"\bPASS(?:ED)?\b|\.\.\. ok$|^\s*(?:ok\b|[✓✔]|=== RUN)|[Ww]arning\b")
_FAILED_TEST = re.compile(r"^\s*(?:(?:--- )?FAIL(?:ED)?:?|ERROR:?|[●✕✖×✗]|not ok \d+ -?) +(.+?)(?: - .*| \(.*)?$")
_VARYING = re.compile(r"0x[0-9a-f]+|/tmp/\S+|\d+(?:\.\d+)?")


def explain_failure(output: str) -> str:
    """All of a short output. Of a long one: its end, the lines that name a failure, then their neighbours."""
    shown = (line.rstrip().rpartition("\r")[2] for line in _COLOURS.sub("", output).split("\n"))
    lines = [printable(line[:_LINE]) for line in shown if line.strip()]
    failures = [n for n, line in enumerate(lines) if _FAILURE.search(line) and not _HARMLESS.search(line)]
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
    names = {match[1] for line in excerpt.split("\n") if (match := _FAILED_TEST.match(line))}
    return sorted({digest(name.split("\t")[0]) for name in names}) or [digest(_VARYING.sub("", excerpt))]
