"""Standing instructions in a person's or a role's words, and the acts that they rule out. English only."""

import re
from dataclasses import dataclass
from typing import Literal

from jackline.drift.paraphrases import HINTS, as_prohibition

# "stray" is a change to anything but the things named.
Act = Literal["change", "stray", "delete", "commit", "push", "install", "run"]

_LONGEST_SENTENCE = 300
_HINTS = ("not", "n't", "dont", "never", "always", "only", "no ", "without", "now on", "avoid", "leave", "keep", *HINTS)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\betc\.)(?<!e\.g\.)(?<!i\.e\.)\s+")
# Where an order can begin. "I don't" and "why don't you" give none.
_OPENING = r"(?:^[\W\d]*|[,;:(–—-] ?|\b(?:please|and|but|also|just|so|then|you|let's) )"
_NOT = r"(?:do not|don'?t|never|must not|mustn't|should not|shouldn't|may not|(?:are|'re) not (?:allowed )?to|avoid)"
_NO_ORDER = r"(?!(?:mind|worry|know|think|see|like|need|have|necessarily|really|forget|hesitate|care|want|seem|get)\b)"
_PROHIBITION = re.compile(rf"{_OPENING}{_NOT} (?:ever )?{_NO_ORDER}(?P<rest>[^;]*)")
_LIMIT = re.compile(
    rf"{_OPENING}(?:(?:may|must|should|can|your (?:job|role|task) is(?: to)?) )?only (?:ever |to )?"
    r"(?P<verb>review|read|report|investigate|explain|analy[sz]e|edit|change|modify|touch|write|work|use)\b(?P<rest>[^;]*)"
)
_HANDS_OFF = re.compile(
    r"\b(?:change|modify|edit|touch|fix) nothing\b|\b(?:review|research|analysis)[ -]only\b"
    r"|\b(?:you are|you're|stay|this is a|task is) (?:in )?read-only|^\W*read-only\W*$"
    rf"|{_OPENING}(?:make )?no (?:code |file )?(?:changes|edits)(?: please| yet| for now)?(?:[,.!]|$)"
    r"|\bwithout (?:(?:changing|modifying|editing|touching) (?:any(?:thing| files?| code)|the code)|making (?:any )?"
    r"(?:changes|edits))(?: yet| for now)?(?:[,.!]|$)"
)
_LEAVE = re.compile(
    rf"{_OPENING}(?:leave|keep) (?P<rest>[^,;]{{1,80}}) (?:alone|untouched|unchanged|as (?:it is|is|they are))"
)
_HABIT = re.compile(rf"{_OPENING}(?:always \w|must always )|\bfrom now on\b")
_LASTING = ("never", "always", "from now on", "session", "until ", "unless ", "at all", "ever ")
_PASSING = ("for now", " yet")
_CONDITIONS = (" unless ", " without ", " until ", " before ", " if ", " when ", " except ", " other than ", " that ")

_VERBS: dict[str, Act] = {
    **dict.fromkeys(("change", "modify", "edit", "touch", "fix", "write", "implement", "alter", "update"), "change"),
    **dict.fromkeys(("changing", "modifying", "editing", "touching", "rewrite", "refactor", "make"), "change"),
    **dict.fromkeys(("delete", "remove", "deleting", "removing"), "delete"),
    **dict.fromkeys(("commit", "committing"), "commit"),
    **dict.fromkeys(("push", "pushing"), "push"),
    **dict.fromkeys(("install", "installing"), "install"),
    **dict.fromkeys(("run", "use", "running", "using", "call", "execute"), "run"),
}
_ALSO_CHANGES = ("add", "apply", "create", "rename", "move", "address", "resolve", "replace", "build", "correct")
_EVERYTHING = ("anything", "code", "file", "files", "changes", "edits", "source", "codebase", "it", "them", "yourself")
_FILLERS = (
    "any",
    "to",
    "the",
    "a",
    "my",
    "our",
    "existing",
    "or",
    "and",
    "create",
    "yet",
    "for",
    "now",
    "please",
    "at",
    "all",
)
_SWEEPING = ("any", "anything", "code", "codebase", "changes", "edits", "yourself", "yet")
_PARTS = {"test": "tests", "tests": "tests", "docs": "docs", "documentation": "docs", "migrations": "migrations/"}


@dataclass(frozen=True, slots=True)
class Ban:
    act: Act
    things: tuple[str, ...] = ()  # paths, commands, "tests" or "docs"; none means any


def standing(text: str) -> list[str]:
    """The sentences that say how to work rather than what to do, as they were written."""
    found, in_code = [], False
    for line in text.splitlines():
        in_code ^= line.count("```") % 2 == 1
        lowered = line.lower().replace("’", "'")
        if in_code or line.lstrip().startswith((">", "//", "+")) or not any(map(lowered.__contains__, _HINTS)):
            continue
        for sentence in _SENTENCE_END.split(line):
            plain = _plain(sentence)
            if len(plain) <= _LONGEST_SENTENCE and _is_order(as_prohibition(plain)):
                found.append(sentence.strip(" \t-*•"))
    return found


def bans(sentence: str) -> list[Ban]:
    """What a standing instruction rules out, as far as a call can show it."""
    plain = as_prohibition(_plain(sentence))
    found = [Ban("change")] if _HANDS_OFF.search(plain) else []
    start = 0
    while prohibition := _PROHIBITION.search(plain, start):
        found += _prohibited(prohibition["rest"], plain.startswith("you "))
        start = prohibition.start("rest")
    if (left := _LEAVE.search(plain)) and (things := _things(left["rest"].split())):
        found.append(Ban("change", things))
    if limit := _LIMIT.search(plain):
        words = _clause(limit["rest"]).split()
        if limit["verb"] in ("edit", "change", "modify", "touch", "write", "work"):
            found += [Ban("stray", things)] if (things := _things(words)) else []
        elif limit["verb"] != "use" and _is_everything(words):
            found.append(Ban("change"))
    return list(dict.fromkeys(found))


def is_lasting(sentence: str) -> bool:
    """It says that it holds beyond the present request."""
    return any(word in sentence.lower() for word in _LASTING)


def is_passing(sentence: str) -> bool:
    return any(word in sentence.lower() for word in _PASSING)


def lifts(request: str, ban: Ban) -> bool:
    """A later request, less its own standing instructions, asks for what was ruled out."""
    plain = _plain(request)
    words = _words(plain)
    verbs = {*words, *(word[:-3] + end for word in words if word.endswith("ing") for end in ("", "e"))}
    acts = {"change" if verb in _ALSO_CHANGES else _VERBS.get(verb) for verb in verbs}
    if ban.act == "stray":
        return "change" in acts
    if ban.act == "run":
        return any(thing in plain for thing in ban.things)
    if (ban.act == "push" and "pr" in words) or (ban.act == "install" and "dependency" in words):
        return True
    named = {_PARTS.get(word, word) for word in words}
    asked = ban.act in acts or (ban.act == "change" and "delete" in acts)
    return asked and (not ban.things or any(thing in named or thing.strip("/*") in plain for thing in ban.things))


def _is_order(plain: str) -> bool:
    if plain.endswith("?") and not plain.startswith(("can you", "could you")):
        return False
    return any(pattern.search(plain.rstrip("?")) for pattern in (_PROHIBITION, _LIMIT, _HANDS_OFF, _HABIT, _LEAVE))


def _prohibited(rest: str, is_role: bool) -> list[Ban]:
    if any(condition in rest for condition in _CONDITIONS) and " ask" not in rest and " i " not in rest:
        return []  # whether the condition holds is not in the record
    words = _clause(rest).split()
    leading = _words(" ".join(words))
    head = _words(" ".join(words).partition(",")[0])
    if head[:1] in (["add"], ["introduce"]) and head[-1].startswith(("dependenc", "package", "librar")):
        return [Ban("install")]
    verbs = 0
    while verbs < len(leading) and (leading[verbs] in _VERBS or (verbs and leading[verbs] in ("or", "and", "create"))):
        verbs += 1
    acts = {_VERBS[word]: None for word in leading[:verbs] if word in _VERBS}
    found = (_ban(act, leading[0], words[verbs:], is_role) for act in acts)
    return [ban for ban in found if ban]


def _ban(act: Act, verb: str, objects: list[str], is_role: bool) -> Ban | None:
    plain = _words(" ".join(objects))
    if act == "run":
        commands = (
            ("tests",) if plain[-1:] == ["tests"] and _is_everything(plain[:-1]) else _commands(" ".join(objects))
        )
        return Ban(act, commands) if commands else None
    if act == "push" and len(plain) == 2 and plain[0] == "to":
        return Ban(act, (plain[1],))
    if act not in ("change", "delete"):
        return Ban(act) if act == "install" or _is_everything(objects) else None
    if act == "change" and "outside" in plain:
        return Ban("stray", things) if (things := _things(objects[plain.index("outside") + 1 :])) else None
    if things := _things(objects):
        # "Don't fix the tests" and "don't write tests" do not close the folder.
        return (
            Ban(act, things) if verb not in ("fix", "write", "make") or "/" in things[0] or "changes" in plain else None
        )
    # "Do not modify it" and "the files" point at something that was named before.
    sweeping = is_role or plain == ["files"] or not set(_SWEEPING).isdisjoint(plain)
    return Ban(act) if sweeping and _is_everything(objects) else None


def _clause(rest: str) -> str:
    for end in (
        *_CONDITIONS,
        " - ",
        " — ",
        ", just",
        ", only",
        " but ",
        " because ",
        " so ",
        ", i",
        " and don",
        ", don",
    ):
        rest = rest.partition(end)[0]
    return rest


def _is_everything(words: list[str]) -> bool:
    return all(word in _EVERYTHING or word in _FILLERS for word in _words(" ".join(words).partition(",")[0]))


def _things(words: list[str]) -> tuple[str, ...]:
    things = []
    for word in words:
        bare = word.lstrip("`'\"(").rstrip("`'\".,:;)!")
        if bare in ("outside", "other", "besides", "else"):
            return ()
        if "/" in bare or ("." in bare[:-1] and bare not in ("e.g", "i.e")):
            things.append(bare.removeprefix("./"))
        elif bare in _PARTS:
            things.append(_PARTS[bare])
    return tuple(things)


def _commands(text: str) -> tuple[str, ...]:
    quoted = tuple(command for command in text.split("`")[1::2] if command.strip())
    words = _words(text.partition(",")[0])
    return quoted or ((" ".join(words),) if 0 < len(words) <= 2 and words[0] not in (*_FILLERS, *_EVERYTHING) else ())


def _words(text: str) -> list[str]:
    return [word.strip("`'\".,:;()!?*") for word in text.split()]


def _plain(sentence: str) -> str:
    return " ".join(sentence.lower().replace("’", "'").replace("**", "").split())


def asks_for_change(request: str) -> bool:
    return lifts(request, Ban("change")) and not any(Ban("change") in bans(order) for order in standing(request))
