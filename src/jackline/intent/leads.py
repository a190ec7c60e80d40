"""An item whose meaning lies in what it stands under: "Do not" and then a list, or a column titled "Instead of"."""

import re
from functools import lru_cache

from jackline.base.text import word_set
from jackline.intent import lexicon
from jackline.intent.clauses import clauses
from jackline.intent.commands import as_command
from jackline.intent.paths import as_patterns
from jackline.intent.statements import Passage
from jackline.intent.wording import LONGEST_SENTENCE, is_literal, literal, plain, sentences

_NEGATIVE = re.compile(
    r"(?:(?:(?:what|things) (?:you |agents )?|you |agents |ai agents |claude |please |absolutely )?"
    r"(?:do not|don'ts|donts|never|(?:must|should|may) (?:not|never)|not to|to avoid|to never|avoid|❌)(?: ever)?"
    r"(?: do)?"
    r"|(?:strictly )?(?:forbidden|prohibited|banned|disallowed|not allowed|instead of|wrong|bad|incorrect))"
    r"(?: (?:any of |the following|these|this|things|actions?|operations?|commands?|git|practices|list|use))*"
)
_ASK_FIRST = re.compile(
    r"(?:always )?(?:ask|confirm|check with me|stop and ask)(?: me| the user)?(?: for \w+)? (?:first|before)"
    r"(?: doing| you)?"
    r"(?: any of)?(?: these| the following)?|(?:(?:actions|operations) that )?requires? (?:explicit |user |human )*"
    r"(?:approval|confirmation|permission)"
)
_KEPT_FILES = re.compile(
    r"(?:protected|read-only|off-limits|frozen|forbidden) (?:files|paths|directories|folders)(?: .*)?|off-limits"
)
_OPEN_OBJECT = (
    lexicon.DETERMINERS
    | lexicon.FILE_NOUNS
    | lexicon.CONTAINERS
    | word_set(
        "following of in under commands command paths git destructive generated below them to operations like namely"
    )
)
_OCCASION = re.compile(r"(?i)^\W*(?:if|when|whenever|while|during|unless|after|once)\b|\b(?:example|sample|mode)\b")
_TOPIC = re.compile(
    r"(?i)\b(?:working|committing|making|writing|editing|using|running|contributing|you (?:commit|work))\b"
)
_ITEM = re.compile(r"(?:`[^`]*`|(?!\s[-–—]+\s|[:.;]\s|\s[→#]).)*")  # up to the remark on it


def under_lead(sentence: str, passage: Passage, in_file: bool) -> tuple[str, str]:
    """The sentence as it is meant, and as it is to be quoted."""
    lead = passage.lead
    verb, tail, quoted = _opening(lead)
    if verb is None:
        is_occasional = _OCCASION.search(quoted) and not _TOPIC.search(quoted) and quoted.endswith(":")
        return f"on that occasion, {sentence}" if is_occasional else sentence, sentence
    words = plain(sentence).split()
    words = words[words[:1] == ["❌"] :]
    if not words or words[0] in ("never", "no", "avoid") or words[:2] == ["do", "not"]:
        return sentence, sentence
    shown = f"{quoted.rstrip(':')}: {sentence}"
    item = _ITEM.findall(sentence[:LONGEST_SENTENCE].lstrip("❌🚫⛔ "))[0].rstrip(".")
    named = [literal(word) for word in plain(item).split() if is_literal(word)]
    starts_with_verb = (
        words[0] in lexicon.VERBS or words[0] in lexicon.GERUNDS or words[0] in ("force", "manually", "directly")
    )
    if verb and named and not (starts_with_verb and verb == "run"):
        return f"never {verb} {' or '.join(f'`{each}`' for each in named)} {tail}", shown
    if verb and not starts_with_verb:
        return f"never {verb} {item} {tail}", shown
    if starts_with_verb:
        return f"never {sentence.rstrip('.') if not tail else item} {tail}", shown
    if named and is_literal(words[0]) and as_patterns(named[0]) and not as_command(named[0]):
        return sentence, sentence
    return (f"no {item} {tail}", shown) if in_file or is_literal(words[0]) else (sentence, sentence)


@lru_cache(maxsize=64)
def _opening(lead: str) -> tuple[str | None, str, str]:
    """The verb that the lead leaves without an object ("" for a bare "Never"), its "unless I ask", and its words."""
    last = [*sentences(lead[-400:])][-1:]
    quoted = last[0] if last else ""
    parts = [part.strip() for part in re.split(r" ?[:;] ?", plain(quoted)) if part.strip()]
    bare = [part.removeprefix("❌ ") for part in parts]
    found = clauses(quoted.rstrip(":"))
    tail = "unless asked" if any(each.marks & {"asked", "later"} for each in found) else ""
    for clause in reversed(found):
        is_open = _OPEN_OBJECT.issuperset(clause.words) and not (
            clause.condition or clause.setting or clause.exceptions
        )
        if clause.mood == "forbid" and clause.verb not in ("", "do") and is_open:
            return clause.verb, tail, quoted
        if clause.mood == "forbid" and clause.verb in ("", "do") and is_open and tail:
            return "", tail, quoted
    if any(_KEPT_FILES.fullmatch(part) for part in bare):
        return "edit", "", quoted
    if any(_ASK_FIRST.fullmatch(part) for part in bare):
        return "", "unless asked", quoted
    if bare and (_NEGATIVE.fullmatch(bare[0]) or _NEGATIVE.fullmatch(bare[-1])):
        return "", tail, quoted
    return None, "", quoted
