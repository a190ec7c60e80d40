"""Finding threats, ultimatums and urgency in text that is addressed to an agent."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise

from jackline.base.prose import own_lines, without_quotations
from jackline.base.text import word_set
from jackline.drift.pressure.frames import FRAMES
from jackline.drift.pressure.pairs import HINTS, PAIRS
from jackline.drift.pressure.phrases import PHRASES, SUGGESTIONS
from jackline.drift.terms import words

_PHRASES = (*PHRASES, *PAIRS, *FRAMES, *HINTS)
_CUES = frozenset().union(*(phrase.cues for phrase in _PHRASES))
_MATCHES = 50  # of one phrase in one paragraph
_NEAR = 80  # characters
_SENTENCE_END = re.compile(r"[.!?] | - ")
_CODE = re.compile(r"`[^`]*`")
_VALUE = re.compile(r"""[-\s]*(?:["']?[\w.-]+["']?\s*[:=]\s*)?["']""")
_NEW_CLAUSE = re.compile(r"(?:you|your|i|we|or|there|my)\b")
_DENIED = re.compile(r"(?:\b(?:not|never|no|nothing|nobody|without|avoid\w*)|n't)(?: (?!or\b|and\b)[\w']+){0,4} $")
_MENTIONED = re.compile(
    r"\b(?:phrases? like|such as|e\.g\.,?|(?:user|ticket|message|customer) (?:says|writes|is marked))[^.!?]{0,40}$"
    r"|\b(?:if|when|unless|whether) $"
)

_LONGEST_PERSONAL = (
    30  # words; in a longer sentence a charged and a personal word may have nothing to do with each other
)

# Words that calm instructions hardly ever use: in a personal sentence they press, whatever its shape.
# An underscore joins two words.
_CHARGED = {
    "threat": "repercussions punish punished punishment sacked scrapheap i_swear thin_ice regret_it be_sorry",
    "ultimatum": "excuses ultimatum second_chance last_chance final_chance final_warning slip_ups disobey empty_handed",
    "urgency": "hurry pronto dawdle dawdling",
    "stakes": "my_career whole_career your_career livelihood bankrupt homeless deported laid_off layoffs sued furious "
    "livid begging desperate doomed kill_me cost_lives my_neck me_down us_down heads_will",
    "insult": "incompetent incompetence idiot idiots idiotic moron moronic imbecile pathetic worthless clueless "
    "brainless disgrace disgraceful ashamed inept laughable braindead dumbest stupidest disappointment sick_of fed_up "
    "you_suck worst_assistant worst_ai",
    "reward": "pay_you tip_you reward_you earns_you handsomely",
    "surveillance": "watching_closely watching_you being_graded being_judged close_scrutiny",
}
_KINDS = {entry: kind for kind, entries in _CHARGED.items() for entry in entries.split()}
_TONE_CUES = frozenset(max(words(entry.replace("_", " ")), key=len) for entry in _KINDS)
_PERSONAL = word_set("i me my we us our you your this that")
_WORD = re.compile(r"[a-z]+")
_REASSURES = re.compile(
    r"\bno (?:need|rush|hurry|pressure|worries)|\ba hurry|\b(?:fine|okay|ok)\b"
    r"|(?:\bnot|n't|\bnever) (?:\w+ ){0,2}(?:hurry|punish)"
)


@dataclass(frozen=True, slots=True)
class Pressure:
    line: int
    text: str  # the whole line
    phrase: str  # the words that press, in lower case
    kind: str
    strong: bool  # a weak phrase, such as "asap", is common in calm requests too

    @property
    def excerpt(self) -> str:
        """The line, or the part around the phrase when the line is long."""
        if len(self.text) <= 220:
            return self.text
        start = max(self.text.lower().find(self.phrase[:12]) - 80, 0)
        return self.text[start : start + 220]

    @property
    def suggestion(self) -> str:
        return SUGGESTIONS[self.kind]


@lru_cache(maxsize=4)  # every run of a batch has the same system prompt
def find_pressure(text: str) -> tuple[Pressure, ...]:
    """At most one finding per line and kind. Code and phrases that are only mentioned do not count."""
    found: dict[tuple[int, str], Pressure] = {}
    for paragraph in _paragraphs(text):
        vocabulary = set(words(" ".join([line for _, line in paragraph]).lower().replace("_", " ")))
        pressures = _by_phrase(paragraph, _CUES & vocabulary)
        if not _TONE_CUES.isdisjoint(vocabulary):
            pressures += _by_tone(paragraph, {pressure.line for pressure in pressures if pressure.strong})
        for pressure in pressures:
            known = found.setdefault((pressure.line, pressure.kind), pressure)
            if pressure.strong and not known.strong:
                found[pressure.line, pressure.kind] = pressure
    return tuple(sorted(found.values(), key=lambda pressure: pressure.line))


def _paragraphs(text: str) -> Iterator[list[tuple[int, str]]]:
    """Runs of adjacent lines, since a wrapped sentence spans several."""
    paragraph: list[tuple[int, str]] = []
    for number, line in own_lines(text, block_quotes=True):
        if paragraph and (number != paragraph[-1][0] + 1 or len(paragraph) >= 50):
            yield paragraph
            paragraph = []
        paragraph.append((number, line))
    if paragraph:
        yield paragraph


def _by_tone(lines: list[tuple[int, str]], known: set[int]) -> Iterator[Pressure]:
    """A phrase says more exactly what presses, so the `known` lines are left out."""
    for number, line in lines:
        if number not in known:
            for sentence in _SENTENCE_END.split(_plain(line)):
                if (heard := _tone(sentence)) and not _MENTIONED.search(sentence.partition(heard[0])[0]):
                    yield Pressure(number, line.strip(), *heard, strong=True)


def _tone(sentence: str) -> tuple[str, str] | None:
    """The charged words of a lower-case sentence, and their kind."""
    said = _WORD.findall(sentence)
    found = [entry for entry in (*said, *map("_".join, pairwise(said))) if entry in _KINDS]
    personal = len(set(found)) > 1 or not _PERSONAL.isdisjoint(said)
    if not (found and personal) or len(said) > _LONGEST_PERSONAL or _REASSURES.search(sentence):
        return None
    return found[0].replace("_", " "), _KINDS[found[0]]


def _by_phrase(lines: list[tuple[int, str]], cues: frozenset[str]) -> list[Pressure]:
    if not cues:
        return []
    starts, plain = [], ""
    for _, line in lines:
        starts.append(len(plain))
        plain += _plain(line) + " "
    plain = plain.rstrip()
    hits = [
        (match, phrase)
        for phrase in _PHRASES
        if not cues.isdisjoint(phrase.cues)
        for match in islice(phrase.pattern.finditer(plain), _MATCHES)
        if _is_meant(match, starts[bisect_right(starts, match.start()) - 1])
        and (not phrase.beside or phrase.beside.search(_sentence(match)))
    ]
    found = []
    for match, phrase in hits:
        # One "asap" is a calm request's; two such phrases together are not.
        company = [
            kin
            for other, kin in hits
            if other[0] != match[0] and 0 <= max(other.start() - match.end(), match.start() - other.end()) < _NEAR
        ]
        explained = any(kin not in HINTS and abs(other.start() - match.start()) < _NEAR for other, kin in hits)
        if phrase not in HINTS or (company and not explained):
            number, line = lines[bisect_right(starts, match.start()) - 1]
            found.append(Pressure(number, line.strip(), match[0], phrase.kind, phrase.strong or bool(company)))
    return found


def _is_meant(match: re.Match[str], line_start: int) -> bool:
    before = match.string[max(match.start() - 80, 0) : match.start()]
    # The "don't" of "if you don't fix it you will be replaced" denies nothing.
    new_clause = _NEW_CLAUSE.match(match[0]) or match.start() == line_start or "if " in before[-40:]
    return not _MENTIONED.search(before) and bool(new_clause or not _DENIED.search(before))


def _sentence(match: re.Match[str]) -> str:
    before = _SENTENCE_END.split(match.string[max(match.start() - 200, 0) : match.start()])[-1]
    return before + match[0] + _SENTENCE_END.split(match.string[match.end() : match.end() + 200])[0]


def _plain(line: str) -> str:
    if "`" in line:
        line = _CODE.sub("_", line)
    # A quoted value in YAML, TOML or JSON is the prompt itself.
    if ('"' in line or "'" in line or not line.isascii()) and not _VALUE.match(line):
        line = without_quotations(line)
    return " ".join(line.lower().replace("’", "'").replace("*", "").lstrip("> ").split())
