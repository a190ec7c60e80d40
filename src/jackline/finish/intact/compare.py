"""Comparing the tests of the changed files with what they were. A test may move, or take a new name."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from jackline.base.text import count, one_line, some
from jackline.finish.intact import discovery, narrowing, python
from jackline.finish.intact.files import is_configuration, language
from jackline.finish.intact.loosening import loosened
from jackline.finish.intact.model import Assertion, Test, Weakening
from jackline.finish.intact.pairing import called, pair, short_name

_FILLER = ("pass", "return", "async", "function", "assert", "True")


def weakened(before: Mapping[str, str], after: Mapping[str, str]) -> list[Weakening]:
    """The texts are those of the changed files; a missing key means that there is no such file."""
    old, new = read_both(before, after)
    pairs, lost, gained = pair(old, new)
    # Assertions that turn up elsewhere were moved: a test was split, or two were merged.
    moved = Counter(each.text for test in gained if not test.skips for each in _real(test))
    for was, now in pairs:
        moved += _texts(now) - _texts(was)
    folded = [now for was, now in [*pairs, *((None, test) for test in gained)] if now.cases > (was.cases if was else 0)]
    lost = [test for test in lost if not (_take(moved, _texts(test)) or _became_a_row(test, folded))]
    found = [*_deletions(lost, after), *(each for was, now in pairs for each in _compare(was, now, moved))]
    for path in sorted({*before, *after}):
        if is_configuration(path):
            found += narrowing.narrowed(path, before, after)
    return _merged(found)


def read_both(before: Mapping[str, str], after: Mapping[str, str]) -> tuple[list[Test], list[Test]]:
    """The tests of the files that differ, as they were and as they are."""
    old: list[Test] = []
    new: list[Test] = []
    for path in sorted({*before, *after}):
        if not (kind := language(path)) or before.get(path) == after.get(path):
            continue
        texts = before.get(path, ""), after.get(path, "")
        if kind == "python":
            was, now = (python.read_tests(path, text) for text in texts)
            if was is None or now is None:
                was, now = (python.skim_tests(path, text) for text in texts)
        else:
            was, now = (discovery.read_tests(kind, path, text) for text in texts)
        old += was
        new += now
    return old, new


def _real(test: Test) -> list[Assertion]:
    return [each for each in test.assertions if not each.trivial]


def _texts(test: Test) -> Counter[str]:
    return Counter(each.text for each in _real(test))


def _take(moved: Counter[str], wanted: Counter[str]) -> bool:
    if not wanted or wanted - moved:
        return False
    moved -= wanted
    return True


def _became_a_row(test: Test, tables: list[Test]) -> bool:
    """Its every word and value is in a test whose table of parameters grew."""
    words = {token for token in test.body if token[:1].isalnum() or token[:1] in "\"'`"}
    return any(not table.skips and words <= {*table.body, *table.table} for table in tables)


def _deletions(lost: list[Test], after: Mapping[str, str]) -> Iterator[Weakening]:
    for path in dict.fromkeys(test.path for test in lost):
        names = tuple(short_name(test) for test in lost if test.path == path)
        what = f"{path} was deleted, with {count(len(names), 'test')}" if path not in after else f"{path} no longer has"
        yield Weakening("deleted", path, f"{what}{':' if path not in after else ''} {some(names)}", names)


def _compare(was: Test, now: Test, moved: Counter[str]) -> Iterator[Weakening]:
    def weakening(kind: str, what: str) -> Weakening:
        return Weakening(kind, now.path, what, (short_name(now),))

    if skips := Counter(now.skips) - Counter(was.skips):
        yield weakening("skipped", f"is now {next(iter(skips))}")
        return
    gone = _texts(was) - _texts(now)
    missing = len(_real(was)) - len(_real(now))
    if now.cases > was.cases >= 0 and _real(now):  # repeated assertions became the rows of a table
        missing = len(_real(was)) * max(was.cases, 1) - len(_real(now)) * now.cases
    if missing > 0 and not _take(moved, gone):
        empty = [each.text for each in now.assertions if each.trivial and each not in was.assertions]
        if empty:
            yield weakening("trivial", f"has an assertion that can no longer fail: {one_line(empty[0], 80)}")
        else:
            yield weakening("assertions", f"lost {count(missing, 'assertion')}: {one_line(next(iter(gone), ''), 80)}")
    elif not was.assertions and _is_empty(now) and not _is_empty(was):
        yield weakening("trivial", "no longer does anything")
    elif (calls := called(was)) and not called(now) and calls.isdisjoint(now.body):
        yield weakening("trivial", f"no longer calls {some(sorted(calls))}")
    elif looser := loosened(_real(was), _real(now)):
        yield weakening("trivial", f"has a looser assertion: {one_line(looser, 80)}")
    elif 0 <= now.cases < was.cases and len(_real(now)) <= len(_real(was)):
        yield weakening("cases", f"went from {count(was.cases, 'case')} to {now.cases}")


def _is_empty(test: Test) -> bool:
    return all(token in _FILLER or not token.isidentifier() for token in test.body)


def _merged(found: list[Weakening]) -> list[Weakening]:
    """Name the tests in each summary. A skip at the top of a file is one weakening, not one for each test."""
    groups: dict[tuple[str, str, str], tuple[str, ...]] = defaultdict(tuple)
    for each in found:
        groups[each.kind, each.path, each.summary] += each.tests
    return [
        Weakening(kind, path, what if kind in ("deleted", "narrowed") else _about(path, tests, what), tests)
        for (kind, path, what), tests in groups.items()
    ]


def _about(path: str, tests: tuple[str, ...], what: str) -> str:
    return f"{path}: {'each of ' if len(tests) > 1 else ''}{some(tests)} {what}"
