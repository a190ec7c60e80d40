"""Shortening a command's output to its errors, its summary and both ends, unless the agent asked to read it."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from jackline.base.text import word_set
from jackline.events import Call, Program
from jackline.shell.analysis import programs_of
from jackline.shell.output import displayed_lines, gives_totals, mentions_trouble

_SHARE = 0.4  # of the original
_LONGEST = 12_000
_LINE = 400
_GAP_COST = 24  # the marker that a kept line may bring with it

_NAME = re.compile(r"[\w./-]{4,200}")
_NO_DIGITS = str.maketrans("", "", "0123456789")

_READERS = word_set(
    """cat tac bat nl less more head tail sed awk gawk cut sort uniq column od xxd hexdump strings zcat base64 jq yq
    xmllint pdftotext grep egrep fgrep zgrep rg ag ack ast-grep find fd locate ls tree diff sdiff difft cmp comm
    show log logs blame reflog shortlog range-diff format-patch cat-file ls-files ls-tree status list search
    view api describe inspect doc pydoc man help --help -h curl wget sqlite3 psql mysql objdump readelf nm
    journalctl"""
)
_INTERPRETERS = ("python", "pypy", "node", "deno", "bun", "tsx", "ruby", "perl", "php", "ssh", "docker")
_READING_CODE = (".read(", ".readlines(", ".read_text(", "readFile", "getsource(", "open(", "print(", "console.log(")


def asked_to_read(call: Call) -> bool:
    """Then the output is never shortened or changed. In doubt, the agent did."""
    if call.kind != "shell":
        return True
    programs = [each for each in programs_of(call) if each.printing != "redirected"]
    runs_code = any(each.name in _INTERPRETERS for each in programs)
    return any(map(_shows, programs)) or (runs_code and any(mark in call.command for mark in _READING_CODE))


def _shows(program: Program) -> bool:
    if not program.words:
        return bool(program.inputs)  # $(<file)
    # Any word counts, and the words inside a quoted one: `ssh` and `docker exec` run their arguments.
    words = " ".join(program.args).replace(";", " ").split()
    return program.name == "…" or not _READERS.isdisjoint([*program.name.split("_"), *words])


def digest_lines(text: str) -> str:
    """Some of the lines in their order, with a marker for each gap. Line numbers are those of `text`."""
    whole = displayed_lines(text)
    lines = [line if len(line) <= _LINE else f"{line[: _LINE // 2]} [cut] {line[-_LINE // 2 :]}" for line in whole]
    budget = min(int(len(text) * _SHARE), _LONGEST)
    choice = _Choice(lines)
    last = len(lines) - 1
    choice.take(range(last, -1, -1), budget * 0.2)
    choice.take(range(len(lines)), budget * 0.08)
    fresh = list(_first_of_each_shape(lines))
    errors = [n for n in fresh if mentions_trouble(lines[n])]
    summaries = [n for n in reversed(fresh) if gives_totals(lines[n])]
    choice.take(summaries, budget * 0.08)
    choice.take(_from_both_ends(errors), (budget - choice.spent) * 0.6)
    around = (near for n in _from_both_ends(errors) for near in (n + 1, n - 1, n + 2) if 0 <= near <= last)
    choice.take(around, (budget - choice.spent) * 0.3)
    names = choice.missing_names((whole[n] for n in chain(errors, fresh)), budget - choice.spent)
    choice.take(_from_both_ends(errors), budget - choice.spent - len(names))
    return choice.text() + (f"\n[Names in what was left out: {names}]" if names else "")


class _Choice:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._kept: set[int] = set()
        self.spent = 0

    def take(self, numbers: Iterable[int], allowance: float) -> None:
        """Keep these lines, as far as the allowance goes."""
        limit = self.spent + allowance
        for number in numbers:
            if number not in self._kept:
                joins = number - 1 in self._kept or number + 1 in self._kept
                cost = len(self._lines[number]) + 1 + (0 if joins else _GAP_COST)
                if self._kept and self.spent + cost > limit:
                    return
                self._kept.add(number)
                self.spent += cost

    def missing_names(self, lines: Iterable[str], allowance: float) -> str:
        """Paths and identifiers that no kept line shows, so that the agent knows what to ask the archive for."""
        shown = {name for number in self._kept for name in _names(self._lines[number])}
        missing = []
        for name in (name for line in lines for name in _names(line)):
            if name not in shown:
                allowance -= len(name) + 1
                if allowance < 0:
                    break
                shown.add(name)
                missing.append(name)
        return " ".join(missing)

    def text(self) -> str:
        shown, previous = [], -1
        for number in [*sorted(self._kept), len(self._lines)]:
            if number > previous + 1:
                shown.append(f"[lines {previous + 2}-{number} left out]")
            shown += self._lines[number : number + 1]
            previous = number
        return "\n".join(shown)


def _first_of_each_shape(lines: list[str]) -> Iterator[int]:
    """Lines that differ only in their numbers count as one, but for the first few."""
    seen: dict[str, int] = {}
    for number, line in enumerate(lines):
        shape = line.translate(_NO_DIGITS)
        seen[shape] = seen.get(shape, 0) + 1
        if line and seen[shape] <= 3:
            yield number


def _from_both_ends(numbers: list[int]) -> Iterator[int]:
    return (numbers[turn // 2 if turn % 2 == 0 else -1 - turn // 2] for turn in range(len(numbers)))


def _names(line: str) -> Iterator[str]:
    for found in _NAME.findall(line):
        name = found.strip(".-")
        compound = "_" in name or "/" in name or "." in name or not (name[1:].islower() or name.isupper())
        if compound and sum(map(str.isalpha, name)) > max(3, len(name) // 2):
            yield name
