"""Splitting text into the words that search and verification compare."""

import re

from jackline.base.text import word_set

_WORD = re.compile(r"[^\W_]+")
_NAME = re.compile(r"\w+")
_HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# Chinese, Japanese and Thai are written without spaces, so they are indexed as overlapping pairs.
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")

FILLER = word_set(
    "a an and are as at be been by did do does for from had has have how i in into is it its of on or that the there "
    "these this to was we were what when where which who why with"
)


def parts(text: str) -> list[str]:
    """Lower-case words in order, with identifiers and paths taken apart: `src/parseInvoice` is src, parse, invoice."""
    if not text.isascii():
        text = _UNSPACED.sub(lambda run: f" {' '.join(_pairs(run[0]))} ", text)
    words = _WORD.findall(text)
    return [part.lower() for word in words for part in (_HUMP.findall(word) if word.isascii() else [word])]


def wholes(text: str) -> list[str]:
    """Compound names as one word each, so that `parse_invoice` and `parseInvoice` meet and rank above their parts."""
    names = (name for name in _NAME.findall(text) if name.isascii())
    return ["".join(pieces).lower() for name in names if len(pieces := _HUMP.findall(name)) > 1]


def index_terms(text: str) -> str:
    return " ".join([*parts(text), *wholes(text)])


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(1, len(run) - 1))]
