"""Stubs and placeholders among the lines that a change adds."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from jackline.base.text import one_line
from jackline.finish.intact.files import is_test_material

_SOURCE = re.compile(r"\.(?:py|[cm]?[jt]sx?|vue|svelte|go|rs|rb|java|kt|scala|swift|c|cc|cpp|cs|php|dart|ex|sh)$")
_UNWRITTEN = r"(?:not (?:yet )?implemented|unimplemented|implement me|todo|stub)"
_REFUSAL = re.compile(
    r"(?i)^(?:raise NotImplementedError\b|throw new NotImplemented)"
    r"|(?:^|[{=>] )(?:todo|unimplemented)!\(|(?-i:\bTODO\()"
    rf"|^(?:throw|raise|panic|fatalError|return .{{0,20}}\b"
    rf"(?:errors\.New|Errorf|Err))\b[^'\"`]{{0,60}}['\"`].{{0,60}}?\b{_UNWRITTEN}\b"
)
_COMMENT = re.compile(
    r"(?i)(?:^|\s)(?:#|//|/\*|\"\"\")\s*(?:(?:todo|fixme)\b[:( -]{0,3}"
    r"(?:$|.{0,30}?\b(?:implement(?:ation)?|replace with"
    r"|fill in|finish|write th|real|actual)\b)|(?:stub|placeholder)(?:$|\s*[:;,.(—–-]| (?:for now|until|impl))"
    rf"|(?:this is |just )+a (?:stub|placeholder)\b|{_UNWRITTEN}(?: yet)?\W*$|in a real (?:implementation|app|system)"
    r"|.{0,40}\b(?:hard-?coded?|dummy|fake|mock|stub(?:bed)?|placeholder)\b.{0,30}\bfor now\b"
    r"|for now,? (?:just )?return (?:an? )?(?:mock|dummy|fake|hard-?coded|placeholder)"
    r"|(?:\.\.\. ?)?(?:rest of|your) (?:the )?(?:code|implementation)"
    r" (?:goes )?here)"
)
_EMPTY_FUNCTION = re.compile(r'(?m)^(?:async )?def (?!_|on_)\w+\(.*:(?:\n""".*""")?\Z')
# Around these, refusing to run is the design: an abstract method, or the last branch of a choice.
_INTENDED = re.compile(
    r"(?i)abstract|overload|\.group|no-?op|nothing|subclass|overrid|\bProtocol\b|\bABC\b|unsupported|not supported"
)
_BRANCH = re.compile(r"(?:else|elif|if|case|default|except|_ =>|\} else)\b")


def added_stubs(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[str]:
    """One "path:line: text" for each file that gained any. A line that only moved is not gained."""
    known = Counter(line.strip() for text in before.values() for line in text.split("\n"))
    known.subtract(line.strip() for text in after.values() for line in text.split("\n"))
    for path, text in after.items():
        lines = [line.strip()[:300] for line in text.split("\n")] if is_source(path) else []
        gained = (at for at, line in enumerate(lines) if known[line] < 0 and _is_stub(lines, at))
        if (at := next(gained, None)) is not None:
            yield f"{path}:{at + 1}: {one_line(lines[at], 80)}"


def is_source(path: str) -> bool:
    return bool(_SOURCE.search(path)) and not is_test_material(path)


def _is_stub(lines: list[str], at: int) -> bool:
    if _COMMENT.search(lines[at]):
        return True
    is_empty = lines[at] in ("pass", "...") and _EMPTY_FUNCTION.search("\n".join(lines[max(0, at - 2) : at]))
    if not (is_empty or _REFUSAL.search(lines[at])):
        return False
    owner = next((line for line in reversed(lines[:at]) if line.startswith("class ")), "")
    is_base = bool(re.match(r"class (?:Base|Abstract)|class \w+(?:Base|Interface|Mixin)\b", owner))
    around = " ".join([owner, *lines[max(0, at - 4) : at + 1]])
    return not (is_base or _INTENDED.search(around) or _BRANCH.match(lines[at - 1]) or _BRANCH.match(lines[at]))
