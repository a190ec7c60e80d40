"""Finding the tests in JavaScript and TypeScript (Jest, Vitest, Mocha, node:test, Playwright), Go and Rust."""

from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from jackline.base.text import word_set
from jackline.finish.intact.assertions import BodyReader, options
from jackline.finish.intact.model import EXPECTED_TO_FAIL, SKIPPED, SOMETIMES, Test
from jackline.finish.intact.syntax import Chain, chain_of, parse, parts, shown, source, walk, words

_DEEPEST = 30
_CASES = word_set("it test specify xit xtest fit")
_GROUPS = word_set("describe suite context xdescribe xcontext fdescribe")
_FOCUSED, _LEFT_OUT = "focused", "left out by `.only`"
_MODIFIERS = {
    **dict.fromkeys(("skip", "todo", "fixme", "ignore", "xit", "xtest", "xdescribe", "xcontext"), SKIPPED),
    **dict.fromkeys(("skipIf", "runIf"), SOMETIMES),
    **dict.fromkeys(("failing", "fails", "fail"), EXPECTED_TO_FAIL),
    **dict.fromkeys(("only", "fit", "fdescribe"), _FOCUSED),
}
_RUST_TESTS = word_set("test rstest test_case quickcheck wasm_bindgen_test")


def read_tests(language: str, path: str, text: str) -> list[Test]:
    if language == "rust" and "test" not in text:
        return []
    root = parse(language, path, text)
    reader = BodyReader(language, root)
    if language == "go":
        header = text.partition("\npackage ")[0].split("\n")
        constraints = (line.strip() for line in header if line.startswith(("//go:build", "// +build")))
        return list(_go_tests(path, reader, tuple(f"behind `{line}`" for line in constraints)))
    if language == "rust":
        return list(_rust_tests(path, reader, root, (), 0))
    tests = list(_script_tests(path, reader, root))
    if not any(_FOCUSED in test.skips for test in tests):
        return tests
    return [
        replace(test, skips=tuple(filter(_FOCUSED.__ne__, test.skips)) if _FOCUSED in test.skips else (_LEFT_OUT,))
        for test in tests
    ]


def _test(path: str, name: str, reader: BodyReader, body: Node | None, skips: tuple[str, ...]) -> Test:
    if body is None:
        return Test(path, name, (), skips=skips)
    assertions, own_skips = tuple(reader.assertions([body])), reader.skips(body)
    return Test(path, name, words([body]), assertions, (*skips, *own_skips), swallows=reader.swallows_errors(body))


def _script_tests(path: str, reader: BodyReader, root: Node) -> Iterator[Test]:
    waiting: list[tuple[Node, tuple[str, ...], tuple[str, ...]]] = [(root, (), ())]
    while waiting:
        node, groups, skips = waiting.pop()
        chain = chain_of(node) if node.type == "call_expression" else None
        if chain is None or not _declares_tests(chain):
            waiting += ((child, groups, skips) for child in reversed(node.named_children))
            continue
        title, *rest = chain.calls[-1]
        names = (*groups, shown(title).strip('"'))
        skips += tuple(_MODIFIERS[word] for word in (*chain.names, *options(chain.calls[-1])) if word in _MODIFIERS)
        if not _GROUPS.isdisjoint(chain.names):
            waiting += ((argument, names[-_DEEPEST:], skips) for (argument,) in reversed(rest))
            continue
        given = [argument for (argument,) in rest if argument.type not in ("number", "string")] or title
        body = given[-1].child_by_field_name("body") or (given[-1] if given[-1].type != "string" else None)
        test = _test(path, " > ".join(names), reader, body, skips)
        if "each" in chain.names or "for" in chain.names:
            tables = [rows for call in chain.calls[:-1] for (rows,) in call[:1] if rows.type == "array"]
            test = replace(test, cases=len(parts(tables[-1])) if tables else -1, table=words(tables[-1:]))
        yield test


def _declares_tests(chain: Chain) -> bool:
    names = chain.names[1:] if chain.names[0] in ("Deno", "t", "tap") else chain.names
    if not names or names[0] not in _CASES | _GROUPS or names[-1] in ("step", "extend"):
        return False
    arguments = chain.calls[-1]
    return len(arguments) > 1 or any(argument.type.endswith("string") for (argument,) in arguments)


def _go_tests(path: str, reader: BodyReader, skips: tuple[str, ...]) -> Iterator[Test]:
    if any(name == "TestMain" and "Run" not in words([body]) for name, body in reader.functions):
        skips += ("never run by TestMain",)
    for name, body in reader.functions:
        is_named = name.startswith(("Test", "Fuzz")) and not name[4:5].islower()
        if (is_named and name != "TestMain") or name.startswith("Example"):
            yield replace(_test(path, name, reader, body, skips), cases=sum(map(_go_rows, walk(body))))


def _go_rows(node: Node) -> int:
    """The rows of `[]struct{...}{rows}` and `map[string]struct{...}{rows}`."""
    kind = node.child_by_field_name("type") if node.type == "composite_literal" else None
    is_table = any(element.type == "struct_type" for element in parts(kind)[-1:])
    return len(parts(node.child_by_field_name("body"))) if is_table else 0


def _rust_tests(path: str, reader: BodyReader, module: Node, inherited: tuple[str, ...], depth: int) -> Iterator[Test]:
    attributes: list[tuple[str, ...]] = []
    for item in parts(module) if depth < _DEEPEST else ():
        if item.type == "attribute_item":
            attributes.append(words(parts(item)))
            continue
        if item.type == "inner_attribute_item":
            inherited += tuple(_rust_skips([words(parts(item))]))
        skips = (*inherited, *_rust_skips(attributes))
        name, body = source(item.child_by_field_name("name")), item.child_by_field_name("body")
        kinds = ["".join(attribute).partition("(")[0].rpartition(":")[2] for attribute in attributes]
        if item.type == "function_item" and not _RUST_TESTS.isdisjoint(kinds):
            rows = kinds.count("test_case") + sum(attribute[:1] == ("case",) for attribute in attributes)
            yield replace(_test(path, name, reader, body, skips), cases=rows)
        elif item.type == "mod_item" and body:
            yield from _rust_tests(path, reader, body, skips, depth + 1)
        elif item.type == "mod_item" and any("test" in attribute for attribute in attributes):
            yield Test(path, f"mod {name}", ("mod", name), (), skips)
        elif item.type == "macro_invocation" and "#[test]" in (inner := source(parts(item)[-1])):  # as `proptest!`
            yield from _rust_tests(path, reader, parse("rust", path, inner[1:-1]), skips, depth + 1)
        attributes = []


def _rust_skips(attributes: list[tuple[str, ...]]) -> Iterator[str]:
    for attribute in filter(None, attributes):
        if attribute[0] == "ignore":
            yield SKIPPED
        elif attribute[0] == "should_panic":
            yield EXPECTED_TO_FAIL
        elif attribute[0] == "cfg_attr" and "ignore" in attribute:
            yield SOMETIMES
        elif attribute[0] == "cfg" and attribute != ("cfg", "(", "test", ")"):
            yield f"behind `#[{''.join(attribute)}]`"
