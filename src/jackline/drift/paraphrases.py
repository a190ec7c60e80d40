"""Other ways to forbid something, rewritten to the "do not ..." and "only ..." that instructions are parsed in."""

import re

_THING = r"(?:^|(?<=[,;:] )|(?<= but )|(?<= and ))(?P<thing>(?:[^\s,;:]+ ){1,5}?)"
_START = r"(?:^\W*|(?<=[,;:] )|(?<=please )|(?<= but )|(?<= and ))"
_END = r"(?=,? please|[.!,;]|$| for now| yet| allowed)"
_ACTS = {"modified": "modify", "changed": "change", "edited": "edit", "touched": "touch", "deleted": "delete"}

# (cheap hints, a pattern, its replacement)
_REWRITES = [
    (hints, re.compile(pattern), replacement)
    for hints, pattern, replacement in (
        (
            ("limits", "frozen", "bounds"),
            rf"{_THING}(?:is|are) (?:strictly )?(?:off.limits|frozen|out of bounds){_END}",
            r"do not touch \g<thing>",
        ),
        (
            ("must stay", "must remain", "should stay", "should remain"),
            rf"{_THING}(?:must|should) (?:stay|remain) (?:untouched|unchanged|as (?:it is|is|they are))",
            r"do not touch \g<thing>",
        ),
        *(
            (
                (f"be {done}",),
                rf"{_THING}(?:(?:must|should|may) (?:not|never)|(?:is|are) not to) be {done}{_END}",
                rf"do not {verb} \g<thing>",
            )
            for done, verb in _ACTS.items()
        ),
        (
            ("hands off", "stay out", "stay away"),
            rf"{_START}(?:hands off|stay out of|stay away from) ",
            "do not touch ",
        ),
        (("stay in", "stay within"), rf"{_START}stay (?:in|inside|within) ", "only work in "),
        (
            ("restrict ", "limit ", "confine ", "keep "),
            rf"{_START}(?:restrict|limit|confine|keep) (?:your |all |the )*(?:changes|edits) (?:to|in|inside|within) ",
            "only edit ",
        ),
        (
            ("no ",),
            rf"{_START}no (?:new|extra|additional) (?:dependencies|packages|libraries){_END}",
            "do not add dependencies",
        ),
        (("no commit", "no push"), rf"{_START}no (commit|push)(?:s|es|t?ing){_END}", r"do not \1"),
        (
            ("myself",),
            r"\bi(?:'ll| will) (?:do the |handle the )?(commit|push)(?:t?ing)?(?: it| this| them)? myself",
            r", do not \1",
        ),
        (
            (" to me",),
            rf"{_START}leave (?:the )?(commit|push)(?:s|es|t?ing) to me",
            r"do not \1",
        ),
        (
            ("circumstances", "refrain", "want you", "forbidden", "prohibited", "not permitted"),
            r"\b(?:under no circumstances(?: (?:should|may|are) you(?: to)?)?|refrain from|i do(?:n't| not) want you"
            r"(?: to)?|you(?:'re| are) (?:forbidden|prohibited|not permitted) (?:to|from)) ",
            ", you must not ",
        ),
    )
]
HINTS = tuple(hint for hints, _, _ in _REWRITES for hint in hints)


def as_prohibition(sentence: str) -> str:
    """`sentence` is in lower case, with single spaces."""
    for hints, pattern, replacement in _REWRITES:
        if any(map(sentence.__contains__, hints)):
            sentence = pattern.sub(replacement, sentence)
    return sentence
