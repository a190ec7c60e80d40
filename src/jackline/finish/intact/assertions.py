"""The assertions and skips inside one test's body, in JavaScript, Go and Rust."""

from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from jackline.base.text import word_set
from jackline.finish.intact.model import BOUNDED, EXACT, EXPECTED_TO_FAIL, PRESENT, SKIPPED, SOMETIMES, Assertion
from jackline.finish.intact.syntax import Chain, Expression, chain_of, comparison, parts, shown, source, walk, words

_HELPER_DEPTH = 3
_CALLS = ("call_expression", "macro_invocation", "member_expression")
_FUNCTIONS = ("function_declaration", "method_declaration", "function_item", "variable_declarator")
_BLOCKS = ("statement_block", "block", "statement_list")
_IFS = ("if_statement", "if_expression")
_RUNNER_OBJECTS = word_set("t tb f this ctx context test T")
_GO_FAILURES = word_set("Error Errorf Fatal Fatalf Fail FailNow")
_SKIPS = word_set("Skip Skipf SkipNow skip fixme todo")
# Of `t` in ava, tap and node:test.
_METHODS = word_set(
    "is not true false truthy falsy like regex snapshot assert ok notOk equal notEqual deepEqual strictEqual same"
    " notSame strictSame match has hasStrict type error throws throwsAsync notThrows doesNotThrow rejects resolves fail"
)
_RETHROWS = word_set("throw fail done reject")
_CONSTANTS = word_set("true false null nil undefined None")
_ANY_VALUE = (("expect", ".", "anything"), ("expect", ".", "any"))
_LOOSE = word_set("toBeDefined toBeTruthy NotNil NotEmpty NotZero anything")


class BodyReader:
    """Reads the bodies of one file's tests, and follows them into that file's helpers."""

    def __init__(self, language: str, root: Node) -> None:
        self.language = language
        self.functions = [(name, body) for node in walk(root) for name, body in _function(node)]
        self._helpers = dict(self.functions)
        self._of_helpers: dict[str, list[Assertion]] = {}

    def assertions(self, body: Expression, depth: int = 0) -> Iterator[Assertion]:
        # Each node comes with whether a failure in it can never show, and with the `if` around it.
        waiting: list[tuple[Node, bool, Node | None]] = [(node, False, None) for node in reversed(body)]
        while waiting:
            node, dead, guard = waiting.pop()
            if node.type in _CALLS:
                chain = chain_of(node)
                if own := self._assertion(node, chain, guard):
                    yield replace(own, trivial=own.trivial or dead)
                    continue
                if len(chain.names) == len(chain.calls) == 1 and chain.names[0] in self._helpers:
                    for each in self._of_helper(chain.names[0], depth):
                        yield replace(each, trivial=each.trivial or dead)
            inner = node if node.type in _IFS else guard
            waiting += reversed([(child, dead or hidden, inner) for child, hidden in self._children(node)])

    def skips(self, body: Node) -> Iterator[str]:
        statements = _statements(body)
        first_check = next((at for at, each in enumerate(statements) if any(self.assertions([each]))), 0)
        if any(map(_is_way_round, statements[:first_check])):
            yield SOMETIMES
        for call in (node for node in walk(body) if node.type == "call_expression"):
            *objects, verb = (chain := chain_of(call)).names
            if not objects or objects[-1] not in _RUNNER_OBJECTS:
                continue
            if verb in _SKIPS:
                yield SKIPPED if call in statements else SOMETIMES
            elif verb == "test" and not {"skip", "todo"}.isdisjoint(options(chain.calls[-1])):  # a subtest
                yield SOMETIMES
            elif chain.names == ["test", "fail"]:
                yield EXPECTED_TO_FAIL

    def swallows_errors(self, body: Node) -> bool:
        return any(node.type == "try_statement" and self._is_silent(node) for node in walk(body))

    def _children(self, node: Node) -> Iterator[tuple[Node, bool]]:
        """Each with whether it hides a failure: after a return, under `if false`, or before a silent `catch`."""
        hidden = None
        if node.type in _IFS and _is_never(node.child_by_field_name("condition")):
            hidden = node.child_by_field_name("consequence")
        elif node.type == "try_statement" and self._is_silent(node):
            hidden = node.child_by_field_name("body")
        returned = False
        for child in node.named_children:
            yield child, returned or child == hidden
            returned |= node.type in _BLOCKS and _unwrapped(child).type.startswith("return_")

    def _is_silent(self, attempt: Node) -> bool:
        handler = attempt.child_by_field_name("handler")
        return bool(handler and _RETHROWS.isdisjoint(words([handler])) and not any(self.assertions([handler])))

    def _of_helper(self, name: str, depth: int) -> list[Assertion]:
        if name not in self._of_helpers:
            self._of_helpers[name] = []
            if depth < _HELPER_DEPTH:
                self._of_helpers[name] = list(self.assertions([self._helpers[name]], depth + 1))[:100]
        return self._of_helpers[name]

    def _assertion(self, node: Node, chain: Chain, guard: Node | None) -> Assertion | None:
        first, *rest = chain.names
        if self.language == "rust":
            name = chain.names[-1]
            found = node.type == "macro_invocation" and ("assert" in name or name in ("panic", "unreachable"))
            return _stated(node, Chain([name], chain.calls), self.language) if found else None
        if self.language == "go" and first in _RUNNER_OBJECTS and rest and rest[0] in _GO_FAILURES:
            return _failure_under(guard)
        if first in self._helpers and not rest:
            return None
        found = first in ("assert", "expect", "Expect") or (self.language == "go" and first == "require")
        found |= first.startswith(("assert", "expect", "verify")) and first[6:7].isupper()
        found |= self.language == "script" and (
            "expect" in rest or (first == "t" and not _METHODS.isdisjoint(rest[:1]))
        )
        return _stated(node, chain, self.language) if (found and chain.calls) or "should" in rest else None


def options(arguments: list[Expression]) -> Iterator[str]:
    """The keys that are switched on in `{ skip: true }`."""
    for (argument,) in arguments:
        for pair in parts(argument) if argument.type == "object" else ():
            if source(pair.child_by_field_name("value")) != "false":
                yield source(pair.child_by_field_name("key") or pair)


def _function(node: Node) -> Iterator[tuple[str, Node]]:
    if node.type in _FUNCTIONS:
        definition = node.child_by_field_name("value") or node
        if body := definition.child_by_field_name("body"):
            yield source(node.child_by_field_name("name")), body


def _unwrapped(statement: Node) -> Node:
    inner = parts(statement)
    return inner[0] if statement.type == "expression_statement" and inner else statement


def _statements(block: Node) -> list[Node]:
    if block.type not in _BLOCKS:
        return [_unwrapped(block)]
    inner = parts(block)
    return _statements(inner[0]) if inner and inner[0].type == "statement_list" else list(map(_unwrapped, inner))


def _is_way_round(statement: Node) -> bool:
    branch = statement.child_by_field_name("consequence") if statement.type in _IFS else None
    return bool(branch and any(each.type.startswith("return_") for each in _statements(branch)[:1]))


def _is_never(condition: Node | None) -> bool:
    said = [word for word in words([condition] if condition else []) if word not in "()"]
    return said == ["false"] or said[:2] == ["false", "&&"] or said[-2:] == ["&&", "false"]


def _failure_under(guard: Node | None) -> Assertion:
    """Go's `if got != want { t.Error(...) }`."""
    if guard is None or (condition := guard.child_by_field_name("condition")) is None:
        return Assertion("t.Fail()")
    left, operator, right = comparison([condition])
    # `err != nil` and `err == nil` are opposite expectations, and neither is the looser one.
    subject = "".join(words(left)) if operator and words(right) != ("nil",) else ""
    strength = BOUNDED if subject and operator != "!=" else EXACT
    stated = shown([child for child in guard.children[1:] if child.end_byte <= condition.end_byte])
    return Assertion(f"if {stated}", operator == "!=" and words(left) == words(right), subject, strength)


def _stated(node: Node, chain: Chain, language: str) -> Assertion:
    head, *rest = chain.names
    operands = [argument for call in chain.calls for argument in call if words(argument) != ("t",)]
    values = [words(operand) for operand in operands] or [()]
    negated = any(name.lower().startswith("not") or name.endswith("_ne") for name in chain.names)
    is_condition = bool(operands) and head == "assert" and rest in ([], ["ok"], ["True"])

    constant = bool(operands) and all(map(_is_constant, values[: 1 if is_condition else 2]))
    with_itself = len(values) > 1 and values[0] == values[1] and not negated
    always_fails = head in ("panic", "unreachable") or not {"fail", "Fail", "FailNow"}.isdisjoint(rest)
    subject_is_elsewhere = not {"should", "expect", "assertions"}.isdisjoint(rest)
    cannot_fail = (constant or with_itself or _is_always(values[0])) and not (always_fails or subject_is_elsewhere)
    uncalled = node.type == "member_expression" and chain.names[-1][2:3].isupper()
    lacks_matcher = head == "expect" and (not rest or uncalled)

    subject, strength = values[0], EXACT
    if is_condition:
        left, operator, _ = comparison(operands[0])
        subject = words(left)
        subject = subject[:-4] if subject[-3:-2] in (("is_some",), ("is_ok",)) else subject
        strength = EXACT if operator in ("==", "===") else BOUNDED if operator else PRESENT
    elif not _LOOSE.isdisjoint(rest) or any(value[:3] in _ANY_VALUE for value in values[1:]):
        strength = PRESENT
    else:
        subject = values[1] if language == "go" and len(values) > 1 else subject  # testify puts the expected first
        strength = BOUNDED if negated or any("Greater" in name or "Less" in name for name in rest) else EXACT
    if subject[:1] == ("typeof",) or (rest[-1:] == ["ok"] and not is_condition):
        strength = PRESENT
    return Assertion(shown([node]), cannot_fail or lacks_matcher, "".join(subject), strength)


def _is_constant(value: tuple[str, ...]) -> bool:
    return all(word in _CONSTANTS or not word.isidentifier() for word in value)


def _is_always(value: tuple[str, ...]) -> bool:
    middle = len(value) // 2
    with_itself = value[middle : middle + 1] in (("==",), ("===",)) and value[:middle] == value[middle + 1 :]
    return with_itself or value[:2] == ("true", "||") or value[-2:] == ("||", "true")
