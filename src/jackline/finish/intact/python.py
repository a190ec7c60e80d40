"""Tests in a Python file, as pytest and unittest find them."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace

from jackline.finish.intact.model import BOUNDED, EXACT, EXPECTED_TO_FAIL, PRESENT, SKIPPED, SOMETIMES, Assertion, Test

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_TOKEN = re.compile(r"\w+|[^\w\s]")
_SKIPS = {
    **dict.fromkeys(("skip", "skipTest", "SkipTest", "exit"), SKIPPED),
    **dict.fromkeys(("skipif", "skipIf", "skipUnless", "importorskip"), SOMETIMES),
    **dict.fromkeys(("xfail", "expectedFailure"), EXPECTED_TO_FAIL),
}
_SKIMMED_TEST = re.compile(
    r"(?m)^(?:[ \t]*+@.*\n){0,20}(?P<indent>[ \t]*+)(?:async )?def (?P<name>test\w*).*"
    r"(?P<body>(?:\n(?:(?P=indent)[ \t)].*|$))*+)"
)
_SKIMMED_SKIP = re.compile(r"(?:pytest|mark|unittest|self)\.(?:skip|xfail|expectedFailure)")
_CHECKING = ("assert", "check", "verify", "expect")
_PRESENCE = (" is not None", " != None", " == True", " is True", " == ANY", " == mock.ANY")
_CATCH_ALL = ("AssertionError", "Exception", "BaseException")


def read_tests(path: str, text: str) -> list[Test] | None:
    """None when this Python cannot parse the file."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            module = ast.parse(text)
        tests = {test.name: test for test in _File(path, module).tests(module.body, "", ())}
        withdrawn = _withdrawn(module)
        return [test for name, test in tests.items() if name.partition(".")[0] not in withdrawn]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


class _File:
    def __init__(self, path: str, module: ast.Module) -> None:
        self.path = path
        self.helpers: dict[str, _Function] = {}
        self.checked: dict[str, list[Assertion]] = {}  # by each helper
        self.aliases: dict[str, str] = {}
        self.values = {ast.unparse(node.targets[0]): node.value for node in module.body if isinstance(node, ast.Assign)}
        for node in ast.walk(module):
            if isinstance(node, _Function) and not node.name.startswith("test"):
                self.helpers[node.name] = node
            elif isinstance(node, ast.ImportFrom) and node.module in ("pytest", "unittest"):
                self.aliases.update({alias.asname or alias.name: alias.name for alias in node.names})
            elif isinstance(node, ast.Import):
                self.aliases.update({alias.asname: alias.name for alias in node.names if alias.asname})

    def tests(self, body: list[ast.stmt], prefix: str, skips: tuple[str, ...]) -> Iterator[Test]:
        for node in body:
            if isinstance(node, _Function):
                is_set_up = node.name.lower().replace("_", "").startswith("setup")
                if is_set_up or any("autouse=True" in ast.unparse(each) for each in node.decorator_list):
                    skips += tuple(self._skips_in(node.body))
            elif isinstance(node, ast.Assign):
                target, value = ast.unparse(node.targets[0]), node.value
                if target == "__test__" and _truth(value) is False:
                    skips += (SKIPPED,)
                elif target == "pytestmark" or "importorskip" in ast.unparse(value):
                    skips += tuple(self._marks([value]))
            elif not isinstance(node, ast.ClassDef):
                skips += tuple(self._skips_in([node]))
        for node in body:
            if isinstance(node, ast.ClassDef) and _holds_tests(node):
                yield from self.tests(node.body, f"{prefix}{node.name}.", (*skips, *self._marks(node.decorator_list)))
            elif isinstance(node, _Function) and node.name.startswith("test"):
                if not any("fixture" in ast.unparse(each).partition("(")[0] for each in node.decorator_list):
                    yield self._test(node, prefix, skips)
            elif isinstance(node, ast.If):
                yield from self.tests(node.body, prefix, (*skips, SKIPPED if _truth(node.test) is False else SOMETIMES))
                yield from self.tests(node.orelse, prefix, (*skips, SOMETIMES))
            elif isinstance(node, (ast.With, ast.Try, ast.For)):
                yield from self.tests(node.body, prefix, skips)

    def _test(self, node: _Function, prefix: str, skips: tuple[str, ...]) -> Test:
        body = node.body[ast.get_docstring(node) is not None :]
        assertions = tuple(self._assertions(body, False))
        skips += (*self._marks(node.decorator_list), *self._skips_in(body))
        first_check = next((n for n, each in enumerate(body) if any(self._assertions([each], False))), 0)
        if any(isinstance(each, ast.If) and isinstance(each.body[-1], ast.Return) for each in body[:first_check]):
            skips += (SOMETIMES,)
        tokens = _TOKEN.findall(" ".join(map(ast.unparse, body)))
        swallows = any(_hides_errors(each) for each in ast.walk(node))
        return Test(self.path, prefix + node.name, tuple(tokens), assertions, skips, *self._table(node), swallows)

    def _table(self, node: _Function) -> tuple[int, tuple[str, ...]]:
        cases, tokens = 0, []
        for mark in node.decorator_list:
            if isinstance(mark, ast.Call) and _last_name(mark.func) == "parametrize" and len(mark.args) > 1:
                rows = self.values.get(ast.unparse(mark.args[1]), mark.args[1])
                if not isinstance(rows, (ast.List, ast.Tuple)) or any(isinstance(r, ast.Starred) for r in rows.elts):
                    return -1, ()
                cases = (cases or 1) * len(rows.elts)
                tokens += _TOKEN.findall(ast.unparse(rows))
        for loop in node.body:
            if isinstance(loop, ast.For) and isinstance(loop.iter, (ast.List, ast.Tuple)):
                cases += len(loop.iter.elts)
        return cases, tuple(tokens)

    def _skip_kind(self, node: ast.AST) -> str:
        """Only the runner's own `skip`, not a method of that name on the thing under test."""
        if not isinstance(node, (ast.Name, ast.Attribute)):
            return ""
        first, *rest = ast.unparse(node).split(".")
        parts = [self.aliases.get(first, first), *rest]
        is_runners = parts[0] in ("pytest", "unittest", "mark") or parts[-1] == "skipTest"
        return _SKIPS.get(parts[-1], "") if is_runners or (not rest and first not in self.helpers) else ""

    def _marks(self, marks: list[ast.expr]) -> Iterator[str]:
        for mark in marks:
            for node in ast.walk(mark):
                inner = ast.walk(self.values[node.id]) if isinstance(node, ast.Name) and node.id in self.values else ()
                yield from filter(None, map(self._skip_kind, (node, *inner)))

    def _skips_in(self, body: list[ast.stmt]) -> Iterator[str]:
        for statement in body:
            for node in ast.walk(statement):
                named = node.func if isinstance(node, ast.Call) else node.exc if isinstance(node, ast.Raise) else None
                if named and (kind := self._skip_kind(named)):
                    yield SOMETIMES if kind == SKIPPED and not isinstance(statement, (ast.Expr, ast.Raise)) else kind

    def _assertions(self, body: list[ast.stmt], dead: bool) -> Iterator[Assertion]:
        for node in body:
            if isinstance(node, ast.Assert):
                for test in _demands(node.test):
                    yield Assertion(ast.unparse(test), dead or _truth(test) is True, *_subject(test))
            elif isinstance(node, ast.Raise) and "AssertionError" in ast.unparse(node):
                yield Assertion("raise AssertionError", dead)
            else:
                for part in ast.iter_child_nodes(node):
                    if isinstance(part, (ast.expr, ast.withitem)):
                        yield from self._calls(part, dead)
                guard = ast.unparse(node.test) if isinstance(node, ast.If) else ""
                for block, unreachable in _blocks(node):
                    for each in self._assertions(block, dead or unreachable):
                        yield replace(each, trivial=True) if each.text == guard else each
            dead = dead or isinstance(node, (ast.Return, ast.Continue, ast.Break))

    def _of_helper(self, name: str) -> list[Assertion]:
        if name not in self.checked:
            self.checked[name] = []
            self.checked[name] = list(self._assertions(self.helpers[name].body, False))[:100]
        return self.checked[name]

    def _calls(self, expression: ast.AST, dead: bool) -> Iterator[Assertion]:
        for call in ast.walk(expression):
            if not isinstance(call, ast.Call):
                continue
            name = _last_name(call.func)
            if name in self.helpers and ast.unparse(call.func) in (name, f"self.{name}"):
                yield from (replace(each, trivial=each.trivial or dead) for each in self._of_helper(name))
            elif name.lstrip("_").startswith(_CHECKING) or name in ("raises", "warns", "fail", "deprecated_call"):
                trivial = dead or _is_trivial_call(name, call.args)
                yield Assertion(ast.unparse(call), trivial, *_subject_of_call(name, call.args))


def _demands(test: ast.expr) -> list[ast.expr]:
    """`assert a and b` is two assertions."""
    return test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]


def _holds_tests(node: ast.ClassDef) -> bool:
    return (
        node.name.startswith("Test") or "Mixin" in node.name or any(_last_name(base) != "object" for base in node.bases)
    )


def _withdrawn(module: ast.Module) -> set[str]:
    """Names that are taken from the runner after their definition: `del test_a`, `test_a.__test__ = False`."""
    deleted = [target for node in module.body if isinstance(node, ast.Delete) for target in node.targets]
    unset = [node.targets[0] for node in module.body if isinstance(node, ast.Assign) and _truth(node.value) is False]
    return {ast.unparse(target).removesuffix(".__test__") for target in (*deleted, *unset)}


def _blocks(node: ast.stmt) -> Iterator[tuple[list[ast.stmt], bool]]:
    """The statement's blocks, and for each whether a failure in it can never show."""
    if isinstance(node, (ast.If, ast.While)):
        yield node.body, _truth(node.test) is False
        yield node.orelse, _truth(node.test) is True
    elif isinstance(node, (ast.Try, ast.TryStar)):
        yield node.body, any(map(_swallows, node.handlers))
        yield from ((block, False) for block in (*(each.body for each in node.handlers), node.orelse, node.finalbody))
    elif isinstance(node, (ast.With, ast.AsyncWith)):
        entered = [ast.unparse(item) for item in node.items]
        catches = [text for text in entered if "suppress(" in text or "raises(" in text]
        yield node.body, any(f"({name}" in text for text in catches for name in _CATCH_ALL)
    elif isinstance(node, (ast.For, ast.AsyncFor)):
        yield node.body, _truth(node.iter) is False
        yield node.orelse, False
    elif isinstance(node, ast.Match):
        yield from ((case.body, False) for case in node.cases)
    elif isinstance(node, _Function):
        yield node.body, False


def _swallows(handler: ast.ExceptHandler) -> bool:
    caught = {_last_name(node) for node in ast.walk(handler.type)} if handler.type else {"Exception"}
    fails = any(isinstance(node, (ast.Raise, ast.Assert)) or _last_name(node) == "fail" for node in ast.walk(handler))
    return not caught.isdisjoint(_CATCH_ALL) and not fails


def _hides_errors(node: ast.AST) -> bool:
    if isinstance(node, ast.ExceptHandler):
        return _swallows(node)
    is_suppress = isinstance(node, ast.Call) and _last_name(node.func) == "suppress"
    return is_suppress and any(_last_name(each) in _CATCH_ALL for each in ast.walk(node))


def _last_name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def _is_constant(node: ast.AST) -> bool:
    return not any(isinstance(each, (ast.Name, ast.Call)) for each in ast.walk(node))


def _truth(node: ast.expr) -> bool | None:
    """What an expression is whatever the code under test does, or None."""
    if isinstance(node, ast.Constant):
        return bool(node.value)
    if isinstance(node, (ast.Tuple, ast.List)):
        return bool(node.elts)
    if isinstance(node, (ast.Lambda, ast.GeneratorExp)):
        return True
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return None if (inner := _truth(node.operand)) is None else not inner
    if isinstance(node, ast.BoolOp):
        decisive, values = isinstance(node.op, ast.Or), [_truth(value) for value in node.values]
        return decisive if decisive in values else None if None in values else not decisive
    if isinstance(node, ast.Compare):
        left, operator, right = ast.unparse(node.left), node.ops[0], ast.unparse(node.comparators[0])
        with_itself = left == right and isinstance(operator, (ast.Eq, ast.Is, ast.GtE, ast.LtE))
        any_length = left.startswith("len(") and isinstance(operator, ast.GtE) and right == "0"
        return True if with_itself or any_length or _is_constant(node) else None
    return True if isinstance(node, ast.Call) and ast.unparse(node).endswith(", object)") else None


def _is_trivial_call(name: str, arguments: list[ast.expr]) -> bool:
    if not name.startswith("assert") or name.startswith(("assert_called", "assert_any", "assert_await", "assert_has")):
        return False
    if name in ("assertTrue", "assertFalse") and arguments:
        return _truth(arguments[0]) is (name == "assertTrue")
    if len(arguments) > 1 and ast.unparse(arguments[0]) == ast.unparse(arguments[1]):
        return "Not" not in name
    return name[6:7].isupper() and bool(arguments) and all(map(_is_constant, arguments))


def _subject(test: ast.expr) -> tuple[str, int]:
    """What an expression examines, and how closely."""
    if isinstance(test, ast.Compare):
        is_presence = ast.unparse(test).endswith(_PRESENCE) or ast.unparse(test.left).startswith("type(")
        is_exact = isinstance(test.ops[0], (ast.Eq, ast.Is))
        return ast.unparse(test.left), PRESENT if is_presence else EXACT if is_exact else BOUNDED
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or):
        subject, strength = _subject(test.values[0])
        return subject, min(strength, BOUNDED)
    if isinstance(test, ast.Call) and _last_name(test.func) == "isinstance" and test.args:
        return ast.unparse(test.args[0]), PRESENT
    return ast.unparse(test), PRESENT


def _subject_of_call(name: str, arguments: list[ast.expr]) -> tuple[str, int]:
    first = ast.unparse(arguments[0]) if arguments else ""
    if name in ("raises", "assertRaises"):
        return "raises", PRESENT if first in _CATCH_ALL[1:] else EXACT
    if name == "assertTrue" and arguments:
        return _subject(arguments[0])
    if name in ("assertIsNotNone", "assertIsInstance"):
        return first, PRESENT
    return first, BOUNDED if name.startswith(("assertGreater", "assertLess", "assertNot", "assertIn")) else EXACT


def skim_tests(path: str, text: str) -> list[Test]:
    """Line by line, for a file with an error or with syntax that is newer than this Python."""
    tests = []
    for match in _SKIMMED_TEST.finditer(text):
        lines = [line.strip() for line in match["body"].split("\n")]
        assertions = [line for line in lines if line.startswith(("assert", "self.assert", "with pytest.raises"))]
        skips = [SKIPPED for _ in _SKIMMED_SKIP.findall(match[0])]
        checks = tuple(Assertion(line, line in ("assert True", "assert 1")) for line in assertions)
        tests.append(Test(path, match["name"], tuple(_TOKEN.findall(match["body"])), checks, tuple(skips)))
    return tests
