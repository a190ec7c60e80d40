"""Tests in JavaScript and TypeScript (Jest, Vitest, Mocha, node:test, Playwright), Go and Rust."""

from collections.abc import Iterator
from dataclasses import replace

from jackline.finish.intact.assertions import Body
from jackline.finish.intact.model import EXPECTED_TO_FAIL, SKIPPED, SOMETIMES, Test
from jackline.finish.intact.tokens import Code

_DEEPEST = 30
_CASES = frozenset(("it", "test", "specify", "xit", "xtest", "fit"))
_GROUPS = frozenset(("describe", "suite", "context", "xdescribe", "xcontext", "fdescribe"))
_MODIFIERS = {
    **dict.fromkeys(("skip", "todo", "fixme", "ignore", "xit", "xtest", "xdescribe", "xcontext"), SKIPPED),
    **dict.fromkeys(("skipIf", "runIf"), SOMETIMES),
    **dict.fromkeys(("failing", "fails", "fail"), EXPECTED_TO_FAIL),
}
_FOCUS = frozenset(("only", "fit", "fdescribe"))
_FOCUSED, _LEFT_OUT = "focused", "left out by `.only`"
_RUST_TESTS = frozenset(("test", "rstest", "test_case", "quickcheck", "wasm_bindgen_test"))


def read_tests(language: str, path: str, text: str) -> list[Test]:
    if language == "rust" and "test" not in text:
        return []
    code = Code(language, text)
    body = Body(language, code)
    if language == "go":
        constraints = [
            line for line in text.partition("\npackage ")[0].split("\n") if line.startswith(("//go:build", "// +build"))
        ]
        return list(_go_tests(path, body, tuple(f"behind `{line.strip()}`" for line in constraints)))
    if language == "rust":
        return list(_rust_tests(path, body, 0, len(code.tokens), (), 0))
    tests = list(_script_tests(path, body, 0, len(code.tokens), (), ()))
    if not any(_FOCUSED in test.skips for test in tests):
        return tests
    return [
        replace(test, skips=tuple(filter(_FOCUSED.__ne__, test.skips)) if _FOCUSED in test.skips else (_LEFT_OUT,))
        for test in tests
    ]


def _script_tests(
    path: str, body: Body, at: int, end: int, groups: tuple[str, ...], inherited: tuple[str, ...]
) -> Iterator[Test]:
    code = body.code
    while at < end:
        is_head = code[at] in _CASES or code[at] in _GROUPS
        if not is_head or (code[at - 1] in (".", "function") and code[at - 2] not in ("Deno", "t", "tap")):
            at += 1
            continue
        words, call, table = _chain(code, at)
        arguments = code.items(call) if code[call] == "(" else []
        if not arguments or (len(arguments) == 1 and code[call + 1][0] != '"') or words[-1] in ("step", "extend"):
            at += 1
            continue
        name, stop = code.text(*arguments[0]).strip('"'), code.close(call)
        skips = (*inherited, *_script_skips(code, words, arguments))
        if _GROUPS.isdisjoint(words):
            start = arguments[0][1]
            test = Test(path, " > ".join((*groups, name)), code.words(start, stop), *body.read(start, stop, skips))
            if table is not None:
                test = replace(test, cases=len(code.items(table)), table=code.words(table, code.close(table)))
            yield replace(test, cases=-1) if table is None and "each" in words else test
        elif len(groups) < _DEEPEST:
            yield from _script_tests(path, body, call + 1, stop, (*groups, name), skips)
        at = stop + 1


def _chain(code: Code, at: int) -> tuple[list[str], int, int | None]:
    """The names in `test.skip.each([...])(`, the bracket of the call itself, and that of its table."""
    words, table = [code[at]], None
    at += 1
    while True:
        if code[at] == ".":
            words.append(code[at + 1])
            at += 2
        elif (
            code[at] == "("
            and code[code.close(at) + 1] in ("(", ".")
            and words[-1] in ("each", "for", "skipIf", "runIf")
        ):
            table = at + 1 if code[at + 1] == "[" else table
            at = code.close(at) + 1
        elif words[-1] == "each" and code[at][:1] == '"':
            at += 1
        else:
            return words, at, table


def _script_skips(code: Code, words: list[str], arguments: list[tuple[int, int]]) -> Iterator[str]:
    options = [
        code[start]
        for opening, _ in arguments
        if code[opening] == "{"
        for start, _ in code.items(opening)
        if code[start + 2] != "false"
    ]
    for word in (*words, *options):
        if word in _FOCUS:
            yield _FOCUSED
        elif word in _MODIFIERS:
            yield _MODIFIERS[word]


def _go_tests(path: str, body: Body, skips: tuple[str, ...]) -> Iterator[Test]:
    code = body.code
    if (main := body.functions.get("TestMain")) and "Run" not in code.words(*main):
        skips += ("never run by TestMain",)
    for name, (start, end) in body.all_functions:
        is_named = name.startswith(("Test", "Fuzz")) and not name[4:5].islower()
        if (is_named and name != "TestMain") or name.startswith("Example"):
            tables = _go_tables(code, start, end)
            rows = sum(len(code.items(table)) for table in tables)
            yield Test(path, name, code.words(start, end), *body.read(start, end, skips), rows)


def _go_tables(code: Code, start: int, end: int) -> list[int]:
    """The opening braces of `[]struct{...}{rows}` and `map[string]struct{...}{rows}`."""
    fields = (at + 1 for at in range(start, end) if code[at] == "struct" and code[at - 1] == "]")
    return [code.close(at) + 1 for at in fields if code[code.close(at) + 1] == "{"]


def _rust_tests(path: str, body: Body, start: int, end: int, inherited: tuple[str, ...], depth: int) -> Iterator[Test]:
    code = body.code
    attributes: list[tuple[str, ...]] = []
    name = ""
    for at in code.level(start, end):
        if code[at] == "[" and code[at - 1] == "#":
            attributes.append(code.words(at + 1, code.close(at)))
        elif code[at] == "[" and code[at - 2] == "#":
            inherited += tuple(_rust_skips([code.words(at + 1, code.close(at))]))
        elif code[at] == "fn":
            name = code[at + 1]
        elif code[at] in ("{", ";"):
            skips, stop = (*inherited, *_rust_skips(attributes)), code.close(at)
            kinds = ["".join(words).partition("(")[0].rpartition(":")[2] for words in attributes]
            if name and not _RUST_TESTS.isdisjoint(kinds):
                rows = sum(
                    kind == "test_case" or words[:1] == ("case",) for kind, words in zip(kinds, attributes, strict=True)
                )
                yield Test(path, name, code.words(at + 1, stop), *body.read(at + 1, stop, skips), rows)
            elif code[at] == ";" and code[at - 2] == "mod" and any("test" in words for words in attributes):
                yield Test(path, f"mod {code[at - 1]}", ("mod", code[at - 1]), (), skips)
            elif not name and depth < _DEEPEST:
                yield from _rust_tests(path, body, at + 1, stop, skips, depth + 1)
            attributes, name = [], ""


def _rust_skips(attributes: list[tuple[str, ...]]) -> Iterator[str]:
    for words in filter(None, attributes):
        if words[0] == "ignore":
            yield SKIPPED
        elif words[0] == "should_panic":
            yield EXPECTED_TO_FAIL
        elif words[0] == "cfg_attr" and "ignore" in words:
            yield SOMETIMES
        elif words[0] == "cfg" and words != ("cfg", "(", "test", ")"):
            yield f"behind `#[{''.join(words)}]`"
