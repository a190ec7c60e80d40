"""Taking a column from lines of text, which is how lists of files get from one program to the next."""

import re

from jackline.shell.effects import DOWNLOADED, UNKNOWN, unknown_like
from jackline.shell.invocation import Invocation
from jackline.shell.options import Options
from jackline.shell.programs.table import table

_AWK_COLUMN = re.compile(r"[^{}]{0,200}\{\s*print\s*\$(\d|NF)\s*;?\s*\}\s*")
_SED_START = re.compile(r"s([/|#,:])\^([\w ./?-]{0,80}?)\1([\w ./-]{0,200}?)\1g?")


def _field(line: str, separator: str | None, number: int) -> str:
    """Counted from 1; 0 is the last. A selection stands for whole paths, so it cannot be cut at a slash."""
    if UNKNOWN in line and separator in ("/", "."):
        return unknown_like(line)
    fields = line.split(separator)
    return fields[number - 1] if fields and number <= len(fields) else unknown_like(line)


def _joined(lines: list[str]) -> str:
    return "".join(line + "\n" for line in lines)


def _cut(run: Invocation) -> str:
    options = Options(run.args, "-d --delimiter -f --fields -c --characters -b --bytes")
    separator, fields = options.value("-d --delimiter") or "\t", options.value("-f --fields")
    inverted = options.has("--complement")
    names_only = (separator, fields) == ("=", "1") and not inverted
    text = run.read(*options.operands, manner="use" if names_only else "")
    start, dash, end = (fields or options.value("-c --characters -b --bytes")).partition("-")
    if inverted or end or not start.isdecimal() or len(start) > 3 or DOWNLOADED in text:
        return unknown_like(text)
    if fields:
        return _joined([_field(line, separator, int(start)) for line in text.splitlines()])
    skipped = int(start) - 1
    return _joined(
        [line[skipped:] if dash and UNKNOWN not in line[:skipped] else UNKNOWN for line in text.splitlines()]
    )


def awk_output(script: str, separator: str, text: str) -> str:
    """Of `{print $2}`. A condition in front is taken to hold for every line."""
    column = _AWK_COLUMN.fullmatch(script)
    if not column or len(separator) > 1 or DOWNLOADED in text:
        return unknown_like(text)
    if column[1] == "0":
        return text
    number = 0 if column[1] == "NF" else int(column[1])
    return _joined([_field(line, separator.strip() or None, number) for line in text.splitlines()])


def sed_output(script: str, text: str) -> str:
    """Of a replacement at the start of each line, as in `s/^...//` and `s#^#folder/#`."""
    replacement = _SED_START.fullmatch(script)
    if not replacement or DOWNLOADED in text:
        return unknown_like(text)
    old, new = replacement[2], replacement[3]

    def edited(line: str) -> str:
        if UNKNOWN in line[: len(old) + 1]:
            return UNKNOWN
        starts = len(line) >= len(old) and all(each in (".", line[at]) for at, each in enumerate(old))
        return new + line[len(old) :] if starts else line

    return _joined([edited(line) for line in text.splitlines()])


PROGRAMS = table({"cut": _cut})
