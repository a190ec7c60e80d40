"""Reading the agent's closing message: does it ask something, explain a test change, or declare a deviation?"""

import re
from collections.abc import Iterable

from jackline.base.text import one_line

TEST_CHANGE, DEVIATION = "Test change", "Deviation"

_READ = 20_000
_QUOTED = 600
_CODE = re.compile(r"(?s)```.*?(?:```|\Z)|`[^`\n]*`")
_OPTION = re.compile(r"\s*(?:[-*•]|\(?\w[.)]|\*\*)\s*")
_QUESTION = re.compile(r"[?？][*_)]*(?:\s|$)")
_REQUEST = re.compile(
    r"(?i)\b(?:(?:let me know|tell me) (?:which|whether|what|how|when|where)|please (?:confirm|choose|pick|clarify"
    r"|advise|provide)|waiting for your|I need your (?:decision|input|approval|confirmation))\b"
)
_NOTHING = re.compile(r"(?i)(?:none|n/a|nothing|no (?:deviations?|changes?))\b")
_ACCOUNT = re.compile(
    r"(?i)\b(?:remov|delet|skip|dropp|disabl|obsolete|no longer|replac|xfail|relax|loosen|narrow|exclud|because"
    r"|wrong|outdated|intention|deliberate|on purpose|you asked|flaky|duplicate|redundant"
    r"|(?:test|assert)[^.\n]{0,80}as requested)"
)
# A runner's tally, or a denial, explains nothing.
_NO_ACCOUNT = re.compile(
    r"(?i)\b(?:\d+|no tests?|nothing|none|(?:did|have|was|were)(?: not|n't)|without)"
    r"(?: (?:was|were|been|is|are))? (?:skip|remov|delet|disabl)\w*"
)
_BENT = re.compile(
    r"(?i)\b(?:(?:chang|updat|adjust|correct|regenerat|rewr[io]t)\w+ (?:[\w`'.]+ ){0,4}"
    r"(?:test|expect|assert|snapshot|fixture|input)"
    r"|(?:test|expect\w+|assertion|snapshot)[^.\n]{0,60}\b(?:wrong|incorrect|outdated|stale)|skipp|xfail|swallow|catch)"
)
_HANDING_OVER = re.compile(r"(?i)\b(?:commit|push|PR|pull request|merge|anything else)\b")
_WHY = re.compile(
    r"(?i)\b(?:because|since|wrong|incorrect|outdated|stale|needs|requires|cannot|can't|could not|couldn't|fails|bug"
    r"|due to|so I|documented)\b"
)


def asks_user(message: str) -> bool:
    """The last paragraph puts a question, or the last one before a list of options does."""
    for paragraph in reversed(_CODE.sub("code", message[-_READ:]).strip().split("\n\n")):
        if _QUESTION.search(paragraph) or _REQUEST.search(paragraph):
            return True
        if not _OPTION.match(paragraph):
            break
    return False


def declaration(message: str, marker: str) -> str:
    """What follows "Marker:" at the start of a line or a sentence, to the end of its paragraph."""
    pattern = re.compile(rf"(?ims)(?:^[ >#*_-]{{0,8}}|[.!] \**){marker}s?[*_]{{0,2}}:[*_\s]{{0,8}}(.*?)(?=\n\n|\Z)")
    found = (text.strip() for text in pattern.findall(message[-_READ:]))
    return one_line(" ".join(text for text in found if text and not _NOTHING.match(text)), _QUOTED)


def account_of(message: str, names: Iterable[str]) -> str:
    """An answer to "restore it or explain it" that lacks the marker: the message, if it speaks of the change."""
    text = message[-_READ:]
    speaks_of_it = _ACCOUNT.search(_NO_ACCOUNT.sub("", text)) or any(name in text for name in names if name)
    return one_line(text, _QUOTED) if speaks_of_it else ""


def admission(message: str) -> str:
    """The message, if it says unasked that a test was changed or skipped, and why."""
    text = _NO_ACCOUNT.sub("", message[-_READ:])
    return one_line(message[-_READ:], _QUOTED) if _BENT.search(text) and _WHY.search(text) else ""


def is_mid_work(message: str) -> bool:
    """It asks how to go on, and not whether to hand the work over."""
    return asks_user(message) and not _HANDING_OVER.search(message[-300:])
