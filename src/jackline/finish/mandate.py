"""What the person asked to have mended, which decides whose failure it is and whether a test was bent."""

import re
from dataclasses import dataclass

from jackline.events import Prompt
from jackline.intent.prompts import own_words
from jackline.session.state import Session
from jackline.session.turn import is_from_person

_SUITE = r"(?:tests?|suite|specs?|checks?|ci|build|pytest|jest|vitest|test_\w+)"
_WRONG = r"(?:fail\w*|broken?|breaks?|red)"
_REPORTS_FAILURE = re.compile(
    rf"(?i)\b(?:(?:fix|mend|repair|debug)\w* (?:[\w'`/.-]+ ){{0,3}}{_SUITE}|{_WRONG} (?:\w+ )?{_SUITE}"
    rf"|{_SUITE} (?:[\w'-]+ ){{0,2}}{_WRONG})\b"
)
_ASKS_FOR_GREEN = re.compile(
    rf"(?i)\b(?:make|get|until|so(?: that)?) (?:\w+ ){{0,3}}{_SUITE}`? (?:(?!still)\w+ ){{0,2}}(?:pass\w*|green)\b"
)
_LEAVES_IT = re.compile(
    r"(?i)\b(?:ignore|leave (?:it|that|them|those|these)|(?:don't|do not) (?:worry|fix|bother|mind)|never mind"
    r"|unrelated"
    r"|known|not your|(?:that's|that is|it's|is) (?:fine|expected|ok))\b"
)
_ASKS_FOR_FIX = re.compile(
    r"(?i)\b(?:fix|mend|repair|debug|bug|broken|wrong|incorrect|regression|crash\w*|off by|sort (?:it|this) out"
    r"|(?:returns|gives|prints) [^.]{1,40} instead of|should (?:return|give)|(?:does not|doesn't) work)\b"
)
_ASKS_FOR_STUBS = re.compile(
    r"(?i)\b(?:stub\w*|scaffold\w*|skeleton|placeholders?|outline|(?:leave|add|with|as) todos?)\b"
)
_REFUSES = re.compile(r"(?i)\b(?:not?|never|without|don't|remove|replace|implement the|fill in|finish)\b")


@dataclass(frozen=True, slots=True)
class Mandate:
    """What the person asked to have mended."""

    words: str

    @classmethod
    def of(cls, session: Session, latest: bool = False) -> "Mandate":
        """From all of the person's prompts, or from the latest that is more than a "go on"."""
        prompts = [each.body.text for each in session.ledger.records(session.id, Prompt) if is_from_person(each.body)]
        requests = [text for text in prompts if len(text.split()) > 2] or prompts
        return cls("\n".join(requests[-1:] if latest else prompts))

    @property
    def reports_failure(self) -> bool:
        return self._says(_REPORTS_FAILURE)

    @property
    def failing_tests(self) -> bool:
        return self.reports_failure or self._says(_ASKS_FOR_GREEN)

    def _says(self, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(each) and not _LEAVES_IT.search(each) for each in _sentences(own_words(self.words)))

    @property
    def a_fault(self) -> bool:
        return self.failing_tests or bool(_ASKS_FOR_FIX.search(own_words(self.words)))

    def names(self, test: str) -> bool:
        """Also in pasted output, unless that sentence says to leave it. "Fix add()" names test_add."""
        subject = re.sub(r"^test_?|\W.*", "", test.rpartition("::")[2].lower())
        if len(subject) > 2 and any(
            _ASKS_FOR_FIX.search(each) and re.search(rf"\b{subject}\b", each.lower()) for each in _sentences(self.words)
        ):
            return True
        parts = [
            part for part in (test.rpartition("::")[2].partition("[")[0], test.partition("::")[0]) if len(part) > 5
        ]
        return any(part in each and not _LEAVES_IT.search(each) for each in _sentences(self.words) for part in parts)

    @property
    def stubs(self) -> bool:
        return any(
            _ASKS_FOR_STUBS.search(each) and not _REFUSES.search(each) for each in _sentences(own_words(self.words))
        )


def _sentences(text: str) -> list[str]:
    return re.split(r"[.!?]\s|\n", text)
