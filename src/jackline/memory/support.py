"""Does a passage of output say what an entry says? Strict on purpose: a doubtful entry stays an inference."""

import re
from itertools import pairwise

from jackline.base.text import some, word_set
from jackline.memory.words import FILLER, parts

# Words that join facts without adding one.
_LINKS = FILLER | word_set(
    "called contains declared declares def defined defines equals file function gives holds line lines lives named "
    "output prints reports s says set sets shows uses value"
)
_DENIALS = word_set("not no never none cannot t without fail failure error missing false denied unable skip invalid")
_ENDINGS = ("ing", "ed", "es", "s", "e")
_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_PASSAGE_LINES = 3


def objection(text: str, passage: str, context: str = "") -> str:
    """Why `passage` does not support `text`, or "". `context` names the call, and its words count too."""
    said, shown = _stems(text), _stems(passage)
    claimed = _content(text)
    known = {*shown, *_stems(context)}
    if absent := [word for word, stem in claimed.items() if stem not in known]:
        return f"the output does not say {_quoted(absent)}"
    if not set(claimed.values()) & set(shown):
        return "it says nothing that the output says"
    if dropped := [word for word in dict.fromkeys(parts(passage)) if _is_denial(word) and _stem(word) not in said]:
        return f"the output also says {_quoted(dropped)}"
    if absent := [number for number in _NUMBER.findall(text) if number not in _NUMBER.findall(f"{passage} {context}")]:
        return f"the output does not say {_quoted(absent)}"
    for (number, noun), word in zip(pairwise(said), parts(text)[1:], strict=True):
        counted = {before for before, after in pairwise(shown) if after == noun and before.isdigit()}
        if number.isdigit() and counted and number not in counted:
            return f"the output has another number before {_quoted([word])}"
    return _joined_across_lines(claimed, passage)


def _joined_across_lines(claimed: dict[str, str], passage: str) -> str:
    """An entry may move on to another line only from the end of one: `host: a` and `port: 1` do not make the host 1."""
    lines = [stems for line in passage.split("\n") if (stems := list(_content(line).values()))]
    shown = [word for word, stem in claimed.items() if any(stem in line for line in lines)]
    for first, second in pairwise(shown):
        if not any(claimed[first] == line[-1] or {claimed[first], claimed[second]} <= set(line) for line in lines):
            return f"the output has {_quoted([first])} and {_quoted([second])} in different lines"
    return ""


def passage_with(output: str, quote: str) -> str:
    """The whole lines that hold the quotation, however it was spaced. Half a line could leave out a "not"."""
    wanted = " ".join(quote.split())
    flat = "\n".join(" ".join(line.split()) for line in output.split("\n") if line.strip())
    start = flat.replace("\n", " ").find(wanted) if wanted else -1
    if start < 0:
        return ""
    end = flat.find("\n", start + len(wanted))
    return flat[flat.rfind("\n", 0, start) + 1 : end if end >= 0 else None]


def best_passage(output: str, text: str) -> str:
    """The fewest neighbouring lines that hold most of the text's words."""
    wanted = set(_content(text).values())
    lines = [line.strip() for line in output.split("\n") if line.strip()]
    hits = [wanted.intersection(_stems(line)) for line in lines]
    spans = ((start, start + size) for size in range(1, _PASSAGE_LINES + 1) for start in range(len(lines)))
    start, end = max(spans, key=lambda span: len(set().union(*hits[span[0] : span[1]])), default=(0, 0))
    return "\n".join(lines[start:end])


def repeats(written: str, passage: str, text: str) -> bool:
    """Could the agent's own `written` text be where the passage got all that it adds to the entry?"""
    borrowed = set(_content(text).values()) & set(_stems(passage))
    return any(borrowed <= set(_stems(line)) for line in [written, *written.split("\n")] if len(line) < 2_000) or (
        " ".join(passage.split()) in " ".join(written.split())
    )


def shares_words(written: str, passage: str, text: str) -> bool:
    """Does the entry take any word from the passage that the agent had printed there?"""
    return bool(set(_content(text).values()) & set(_stems(passage)) & set(_stems(written)))


def _quoted(words: list[str]) -> str:
    return some([f'"{word}"' for word in words])


def _content(text: str) -> dict[str, str]:
    return {word: _stem(word) for word in parts(text) if word not in _LINKS}


def _stems(text: str) -> list[str]:
    return [_stem(word) for word in parts(text)]


def _stem(word: str) -> str:
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            word = word[: -len(ending)]
            return word[:-1] if word[-1] == word[-2] and word[-1] not in "sl" else word
    return word


def _is_denial(word: str) -> bool:
    return word in _DENIALS or _stem(word) in _DENIALS
