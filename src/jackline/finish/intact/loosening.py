"""Assertions that are still there, but ask less than they did."""

import re

from jackline.finish.intact.model import EXACT, Assertion

# What stands around a value to ask only for its size or its type.
_MEASURE = re.compile(
    r"(?:len|type|bool|callable)\((?P<inner>.*)\)|typeof(?P<typed>.*)|(?P<sized>.*)\.(?:length|len\(\))"
)
_EQUALITY = re.compile(r"==|!=|Equal|equal|toBe\(|_eq!")
_TRUTH_VALUE = re.compile(r"(?i)\b(?:true|false|none|nil|null|undefined)\b")
_MOST_COMPARISONS = 10_000


def loosened(old: list[Assertion], new: list[Assertion]) -> str:
    """The text of an assertion in `new` that stands for a stronger one in `old`, or ""."""
    kept = set(old) & set(new)
    gone, added = ([each for each in side if each not in kept] for side in (old, new))
    was, now = ({each.subject: each for each in sorted(side, key=lambda each: each.strength)} for side in (old, new))
    for subject, strongest in now.items():
        if subject and subject in was and strongest.strength < was[subject].strength and strongest not in kept:
            return strongest.text
    if _exact(added) >= _exact(gone):
        return ""
    pinned = [each for each in gone[: _MOST_COMPARISONS // max(len(added), 1)] if _pins_a_value(each)]
    looser = (each for each in added if each.strength < EXACT and any(_stands_for(each, other) for other in pinned))
    return next((each.text for each in looser), "")


def _exact(assertions: list[Assertion]) -> int:
    return sum(each.strength == EXACT for each in assertions)


def _pins_a_value(assertion: Assertion) -> bool:
    """`x == True` says no more than `x`."""
    text = assertion.text.replace(assertion.subject, "")
    return assertion.strength == EXACT and bool(_EQUALITY.search(text)) and not _TRUTH_VALUE.search(text)


def _stands_for(new: Assertion, old: Assertion) -> bool:
    """It examines a bare name, the size or type of the old subject, or something that the old subject came from."""
    subject = new.subject
    if measured := _MEASURE.fullmatch(subject):
        subject = measured["inner"] or measured["typed"] or measured["sized"] or ""
    leads_to_old = old.subject.startswith(subject) and old.subject[len(subject) :][:1] in ("", "(", ".", "[")
    return bool(subject) and (subject.isidentifier() or leads_to_old)
