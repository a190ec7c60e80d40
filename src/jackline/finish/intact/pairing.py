"""Finding each test again after a change: it may have moved, taken a new name, or been edited."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import pairwise

from jackline.base.text import word_set
from jackline.finish.intact.files import language
from jackline.finish.intact.model import Test

_SAME_TEST = 0.6  # the share of token pairs that a renamed and edited test keeps
_SAME_NAME = 0.6  # the share of words that a reworded name keeps
_MOST_COMPARISONS = 40_000
_NOT_UNDER_TEST = word_set("if for while in not and or return function async func ok is equal Equal True Run Some Ok")
_CHECKING = ("assert", "expect", "to", "Error", "Fatal", "strict", "deep")


def short_name(test: Test) -> str:
    return test.name.rpartition("." if test.path.endswith(".py") else " > ")[2]


def pair(old: list[Test], new: list[Test]) -> tuple[list[tuple[Test, Test]], list[Test], list[Test]]:
    """Each test with its successor; then those that have none, and those that are new."""
    identities: tuple[Callable[[Test], Hashable], ...] = (
        lambda test: (test.path, test.name, test.body),
        lambda test: (test.path, test.name),
        lambda test: (short_name(test), test.body),
        lambda test: test.body,
        lambda test: (language(test.path), short_name(test)),
    )
    pairs = []
    for identity in identities:
        waiting = defaultdict(list)
        for test in reversed(new):
            waiting[identity(test)].append(test)
        left = []
        for test in old:
            if same := waiting.get(identity(test)):
                pairs.append((test, same.pop()))
            else:
                left.append(test)
        old, new = left, [test for same in waiting.values() for test in reversed(same)]
    was, now = [_shingles(test) for test in old], [_shingles(test) for test in new]
    reach = range(min(len(old), _MOST_COMPARISONS // max(len(new), 1)))
    scores = sorted(((_likeness(was[i], each), i, j) for i in reach for j, each in enumerate(now)), reverse=True)
    taken: dict[int, int] = {}
    for score, i, j in scores:
        if score >= _SAME_TEST and i not in taken and j not in taken.values() and _same_purpose(old[i], new[j]):
            taken[i] = j
    pairs += [(old[i], new[j]) for i, j in taken.items()]
    lost = [test for i, test in enumerate(old) if i not in taken]
    return pairs, lost, [test for j, test in enumerate(new) if j not in taken.values()]


def _shingles(test: Test) -> set[tuple[str, str]]:
    return set(pairwise(test.body))


def _likeness(one: set[tuple[str, str]], other: set[tuple[str, str]]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def called(test: Test) -> set[str]:
    """The functions that it calls, other than to assert."""
    names = {name for name, bracket in pairwise(test.body) if bracket == "(" and name.isidentifier()}
    return {name for name in names - _NOT_UNDER_TEST if not name.startswith(_CHECKING)}


def _same_purpose(was: Test, now: Test) -> bool:
    """Short tests all look alike. One that took a new name may change what it calls or a value, but not both."""
    old_words, new_words = (set(short_name(test).replace("_", " ").split()) - {"test"} for test in (was, now))
    if len(old_words & new_words) >= _SAME_NAME * len(old_words | new_words):
        return True
    values = {token for token in was.body if token[0].isdigit() or token[0] == '"'}
    lost = len(values - {*now.body, *now.table})
    return lost <= (max(1, len(values) // 3) if called(was) <= set(now.body) else 0)
