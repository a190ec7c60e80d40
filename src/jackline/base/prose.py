"""The sentences of a Markdown text that are its author's own words: no code blocks and no quotations."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

_LONGEST_SENTENCE = 600
_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\.\.\.)(?<!\d\.)\s+|(?<=[\w`]\d\.)\s+|(?<= \d\.)\s+(?=[A-Z])")
_QUOTED = re.compile(r"\"[^\"]{0,400}\"|“[^”]{0,400}”|(?<!\w)['‘][^'‘’]{0,200} [^'‘’]{0,200}['’](?!\w)|~~[^~]{0,400}~~")
_PLAN_HEADING = re.compile(
    r"(?i)\b(?:next|to.?do|plan|remaining|criteria|checklist|goals?|expected|steps|will|would|should|'ll|once|when|if"
    r"|example|scenario|flow|before|said|says|to (?:verify|check|test))\b"
)


@dataclass(frozen=True, slots=True)
class Sentence:
    line: int
    text: str
    unquoted: str  # with each quotation blanked out
    heading: str  # for an item of a list: the line that introduces the list
    planned: bool  # an unticked box, or an item of a list under a heading such as "Next steps"


def own_lines(text: str, block_quotes: bool = False) -> Iterator[tuple[int, str]]:
    """Each line outside code blocks, with its number."""
    fence, last_prose, indented = "", "", False
    after_blank = False
    for number, line in enumerate(text.split("\n"), 1):
        stripped = line.strip()
        # Indentation after a blank line starts a code block, unless it continues a list or a key's value.
        deep = line.startswith(("    ", "\t"))
        indented = deep and (indented or (after_blank and not _continues(last_prose))) if stripped else indented
        after_blank = not stripped
        if fence:
            if stripped.startswith(fence) and not stripped.strip(fence[0]):
                fence = ""
        elif stripped.startswith(("```", "~~~")) and "```" not in stripped.lstrip("`"):
            fence = stripped[: len(stripped) - len(stripped.lstrip(stripped[0]))]
        elif stripped and not indented and (block_quotes or stripped[0] != ">"):
            last_prose = line
            yield number, line.rstrip()


def _continues(line: str) -> bool:
    return not line or line[0] in " \t-*+<" or line[0].isdigit() or line.rstrip().endswith(("|", ">", '"""'))


def without_quotations(line: str) -> str:
    """The same length as `line`, so that positions in one hold in the other."""
    if '"' in line or "'" in line or "~~" in line or not line.isascii():
        return _QUOTED.sub(lambda match: "_" * len(match[0]), line)
    return line


def sentences(text: str, hints: Collection[str] = ("",)) -> Iterator[Sentence]:
    """To save time, a line that holds none of the lower-case `hints` is left out, unless it is under a heading."""
    heading = ""
    for number, line in own_lines(text):
        line = line.strip()
        listed = line.startswith(("- ", "* ", "+ ", "• ")) or line.partition(".")[0].isdigit()
        if not listed:
            is_heading = line.startswith("#") or line.endswith((":", ":**")) or line[:2] == line[-2:] == "**"
            heading = line[-120:].rpartition(". ")[2] if is_heading else ""
        if not (listed and heading) and not any(map(line.lower().__contains__, hints)):
            continue
        planned = listed and ("[ ]" in line[:8] or bool(heading and _PLAN_HEADING.search(heading)))
        unquoted, start = without_quotations(line), 0
        ends = [match.end() for match in _END.finditer(unquoted)] if " " in line else []
        for end in [*ends, len(line)]:
            cut = slice(start, min(end, start + _LONGEST_SENTENCE))
            yield Sentence(number, line[cut].strip(), unquoted[cut].strip(), heading if listed else "", planned)
            start = end
