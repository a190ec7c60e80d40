"""The assertions and skips inside one test's body, in JavaScript, Go and Rust."""

from collections.abc import Iterator
from dataclasses import replace

from jackline.base.text import word_set
from jackline.finish.intact.model import BOUNDED, EXACT, EXPECTED_TO_FAIL, PRESENT, SKIPPED, SOMETIMES, Assertion
from jackline.finish.intact.tokens import Code

Span = tuple[int, int]

_HELPER_DEPTH = 3
_RUNNER_OBJECTS = frozenset(("t", "tb", "f", "this", "ctx", "context", "test"))
_GO_FAILURES = frozenset(("Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"))
# Of `t` in ava, tap and node:test.
_METHODS = word_set(
    "is not true false truthy falsy like regex snapshot assert ok notOk equal notEqual deepEqual strictEqual same"
    " notSame strictSame match has hasStrict type error throws throwsAsync notThrows doesNotThrow rejects resolves fail"
)
_RETHROWS = frozenset(("throw", "fail", "done", "reject"))
_CONSTANTS = frozenset(("true", "false", "null", "nil", "undefined", "None"))
_ANY_VALUE = (("expect", ".", "anything"), ("expect", ".", "any"))
_LOOSE = frozenset(("toBeDefined", "toBeTruthy", "ok", "NotNil", "NotEmpty", "NotZero", "is_some", "is_ok", "anything"))


class Body:
    def __init__(self, language: str, code: Code) -> None:
        self.language, self.code = language, code
        self.all_functions = list(self._functions())
        self.functions = dict(self.all_functions)
        self._of_helpers: dict[str, list[Assertion]] = {}

    def read(self, start: int, end: int, skips: tuple[str, ...]) -> tuple[tuple[Assertion, ...], tuple[str, ...]]:
        return tuple(self._assertions(start, end, 0)), (*skips, *self._skips(start, end))

    def _functions(self) -> Iterator[tuple[str, Span]]:
        code = self.code
        for at, token in enumerate(code.tokens):
            name = at + 1
            if token == "func" and code[name] == "(" and at in code.line_starts:  # a method
                name = code.close(name) + 1
            is_arrow = token == "const" and code[name + 1] == "=" and code[name + 2] in ("(", "async")
            if (token in ("func", "fn", "function") or is_arrow) and code[name].isidentifier():
                position = name
                for _ in range(40):
                    if code[position] == "{" and code[position - 1] not in ("struct", "interface"):
                        yield code[name], (position + 1, code.close(position))
                        break
                    if code[position] == ";" or (is_arrow and position > name and position in code.line_starts):
                        break
                    position = code.close(position) + 1

    def _skips(self, start: int, end: int) -> Iterator[str]:
        code = self.code
        own_level = set(self._own_level(start, end))
        first_check = next((at for at in range(start, end) if self._checks(at)), start)
        for at in sorted(own_level):
            if code[at] == "if" and at < first_check and self._only_returns(at, end):
                yield SOMETIMES
        for at in range(start, end):
            if code[at - 1] != "." or code[at + 1] != "(":
                continue
            if code[at] in ("Skip", "Skipf", "SkipNow", "skip", "fixme", "todo") and (
                code[at - 2] in _RUNNER_OBJECTS or code[at - 4] == "T"
            ):
                yield SKIPPED if at in own_level else SOMETIMES
            elif code[at] == "test" and code[at + 4] == "{" and code[at + 5] in ("skip", "todo"):  # a subtest
                yield SOMETIMES
            elif code[at] == "fail" and code[at - 2] == "test":
                yield EXPECTED_TO_FAIL

    def _checks(self, at: int) -> bool:
        return self.code[at] in _GO_FAILURES or self._starts_assertion(at)

    def _only_returns(self, at: int, end: int) -> bool:
        """Is the `if` at this position a way round the rest of the test?"""
        code = self.code
        branch = code.close(at + 1) + 1 if self.language == "script" else self._block_after(at, end)
        return code[branch + (code[branch] == "{")] == "return"

    def _own_level(self, start: int, end: int) -> list[int]:
        """The body's own statements. A script's span also holds the head of its callback."""
        code = self.code
        level = code.level(start, end)
        if self.language == "script" and code[start] == ",":
            blocks = [at for at in level if code[at] == "{" and code[at - 1] in ("=>", ")")]
            return code.level(blocks[-1] + 1, code.close(blocks[-1])) if blocks else level
        return level

    def _dead_spans(self, start: int, end: int) -> Iterator[Span]:
        """Where a failure can never show: after a return, under `if false`, or in a `try` whose catch is silent."""
        code = self.code
        for at in self._own_level(start, end):
            is_statement = at in code.line_starts or code[at - 1] in ("{", ";")
            is_bare = code[at + 1] in (";", "}", "Ok") or at + 1 in code.line_starts
            if code[at] == "return" and is_statement and is_bare:
                yield at, end
        for at in range(start, end):
            if code[at] == "if":
                block = self._block_after(at, end)
                condition = [word for word in self._condition(at, block) if word not in "()"]
                if condition == ["false"] or condition[:2] == ["false", "&&"] or condition[-2:] == ["&&", "false"]:
                    yield at, code.close(block)
            elif code[at] == "try" and code[stop := code.close(at + 1) + 1] == "catch":
                handler = self._block_after(stop, end)
                inside = range(handler, code.close(handler))
                if not any(code[each] in _RETHROWS or self._checks(each) for each in inside):
                    yield at, stop

    def _condition(self, at: int, block: int) -> tuple[str, ...]:
        """Of the `if` at this position, without the statement that Go allows before it."""
        code = self.code
        after_set_up = max((each for each in code.level(at, block) if code[each] == ";"), default=at) + 1
        return code.words(after_set_up, block)

    def _block_after(self, at: int, end: int) -> int:
        code = self.code
        for _ in range(200):
            if at >= end or code[at] == "{":
                break
            at = code.close(at) + 1
        return at

    def _assertions(self, start: int, end: int, depth: int) -> Iterator[Assertion]:
        code, dead, at = self.code, list(self._dead_spans(start, end)), start
        condition: tuple[str, ...] = ()
        stated = ""
        while at < end:
            token, found, stop = code[at], [], at
            if token == "if":
                block = self._block_after(at, end)
                condition, stated = self._condition(at, block), code.text(at + 1, block)
            elif token in self.functions and code[at + 1] == "(" and code[at - 1] not in (".", "fn", "function"):
                found = self._helper(token, depth)
            elif token in _GO_FAILURES and code[at - 1] == "." and code[at - 2] in _RUNNER_OBJECTS:
                found = [_failure_under(condition, stated)]
            elif self._starts_assertion(at):
                stop = self._chain_end(at)
                found = [self._assertion(at, stop + 1)] if stop > at else []
            is_dead = bool(found) and any(first <= at < last for first, last in dead)
            yield from (replace(each, trivial=True) if is_dead else each for each in found)
            at = stop + 1

    def _helper(self, name: str, depth: int) -> list[Assertion]:
        if name not in self._of_helpers:
            self._of_helpers[name] = []
            if depth < _HELPER_DEPTH:
                self._of_helpers[name] = list(self._assertions(*self.functions[name], depth + 1))[:100]
        return self._of_helpers[name]

    def _starts_assertion(self, at: int) -> bool:
        code, token = self.code, self.code[at]
        if code[at - 1] == ".":
            return self.language == "script" and (
                token in ("should", "expect") or (code[at - 2] == "t" and token in _METHODS)
            )
        if self.language == "rust":
            return code[at + 1] == "!" and ("assert" in token or token in ("panic", "unreachable"))
        if token == "require":
            return self.language == "go" and code[at + 1] == "."
        if token in ("assert", "expect", "Expect"):
            return code[at + 1] in ("(", ".")
        return token.startswith(("assert", "expect", "verify")) and token[6:7].isupper() and code[at + 1] == "("

    def _chain_end(self, at: int) -> int:
        code = self.code
        at += code[at + 1] == "!"
        while code[at + 1] in ("(", "."):
            at = at + 2 if code[at + 1] == "." else max(code.close(at + 1), at + 1)
        return at

    def _assertion(self, start: int, end: int) -> Assertion:
        code = self.code
        level = code.level(start, end)
        spans = [span for at in level if code[at] == "(" for span in code.items(at)]
        operands = [words for words in (code.words(*span) for span in spans) if words != ("t",)]
        names = {code[at] for at in level}
        first = operands[0] if operands else ()
        negated = any(name.lower().startswith("not") or name.endswith("_ne") for name in names)
        is_single = code[start] == "assert" and (code[start + 1] != "." or code[start + 2] in ("ok", "True"))
        always_fails = code[start] in ("panic", "unreachable") or not names.isdisjoint(("fail", "Fail", "FailNow"))
        subject_is_elsewhere = code[start - 1] == "." or code[start + 2] == "assertions"
        constant = bool(operands) and all(map(_is_constant, operands[: 1 if is_single else 2]))
        with_itself = len(operands) > 1 and first == operands[1] and not negated
        trivial = (constant or with_itself or _always_true(list(first))) and not (always_fails or subject_is_elsewhere)
        no_matcher = code[start] == "expect" and len(level) == 2 and code[start - 1] != "."
        no_matcher |= code[start] == "expect" and code[end - 2] == "." and code[end - 1][2:3].isupper()  # not called
        loose = not _LOOSE.isdisjoint(names) or (is_single and not {"==", "===", "<", ">"} & set(first))
        loose |= first[:1] == ("typeof",) or any(words[:3] in _ANY_VALUE for words in operands[1:])
        bounded = any("Greater" in name or "Less" in name for name in names) or negated
        subject = first[:-4] if first[-3:-2] in (("is_some",), ("is_ok",)) else first
        if self.language == "rust" and code[start] == "assert":
            subject, operator, _ = _comparison(subject)
            loose |= not operator
            bounded |= operator != "=="
        elif is_single and not loose:
            subject, operator, _ = _comparison(subject)
            bounded |= operator in ("<", ">")
        strength = PRESENT if loose else BOUNDED if bounded else EXACT
        if self.language == "go" and not loose and not is_single and len(operands) > 1:
            subject = operands[1]  # testify puts the expected value first
        return Assertion(code.text(start, end), trivial or no_matcher, "".join(subject), strength)


def _comparison(words: tuple[str, ...]) -> tuple[tuple[str, ...], str, tuple[str, ...]]:
    """Both sides of the first comparison outside brackets, and its operator, which is "" when there is none."""
    depth = 0
    for at, word in enumerate(words):
        depth += (word in ("(", "[", "{")) - (word in (")", "]", "}"))
        if word == "<" and words[at - 1] == ":":  # Rust's `parse::<u8>()`
            break
        if not depth and word in ("==", "===", "!=", "!==", "<", ">"):
            return words[:at], word, words[at + 1 :]
    return words, "", ()


def _failure_under(condition: tuple[str, ...], stated: str) -> Assertion:
    """Go's `if got != want { t.Error(...) }`."""
    left, operator, right = _comparison(condition)
    is_simple = operator and "||" not in condition and "&&" not in condition
    strength = BOUNDED if is_simple and operator != "!=" else EXACT
    # `err != nil` and `err == nil` are opposite expectations, and neither is the looser one.
    subject = "".join(left) if is_simple and right != ("nil",) else ""
    return Assertion(f"if {stated}", operator == "!=" and left == right, subject, strength if subject else EXACT)


def _is_constant(words: tuple[str, ...]) -> bool:
    return all(word in _CONSTANTS or not word.isidentifier() for word in words)


def _always_true(words: list[str]) -> bool:
    middle = len(words) // 2
    with_itself = words[middle : middle + 1] in (["=="], ["==="]) and words[:middle] == words[middle + 1 :]
    return with_itself or words[:2] == ["true", "||"] or words[-2:] == ["||", "true"]
