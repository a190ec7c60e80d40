"""Syntax trees of JavaScript, TypeScript, Go and Rust, from tree-sitter, and what is read alike in all of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import tree_sitter_go
import tree_sitter_rust
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

# One node, or in a Rust macro the tokens between two commas.
Expression = Sequence[Node]

_GRAMMARS = {
    "go": Language(tree_sitter_go.language()),
    "rust": Language(tree_sitter_rust.language()),
    "typescript": Language(tree_sitter_typescript.language_typescript()),
    "script": Language(tree_sitter_typescript.language_tsx()),  # also reads JavaScript and JSX
}
_QUOTED = ("string", "template_string")
_LITERALS = ("regex", "interpreted_string_literal", "raw_string_literal", "string_literal", "char_literal")
_MEMBERS = ("member_expression", "selector_expression", "field_expression", "scoped_identifier")
_LONGEST_CHAIN = 40
_SHOWN_WORDS = 400
_SPACED = ("==", "===", "!=", "!==", "&&", "||")


def parse(language: str, path: str, text: str) -> Node:
    grammar = "typescript" if path.endswith((".ts", ".mts", ".cts")) else language
    return Parser(_GRAMMARS[grammar]).parse(text.rstrip().encode(errors="replace") + b"\n").root_node


def source(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def parts(node: Node | None) -> list[Node]:
    """Its children, without punctuation and comments."""
    return [child for child in node.named_children if not child.type.endswith("comment")] if node else []


def walk(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


def words(expression: Expression) -> tuple[str, ...]:
    """Its tokens, without those that a formatter adds, removes or requotes."""
    found: list[str] = []
    waiting = list(reversed(expression))
    while waiting:
        node = waiting.pop()
        if node.type in _QUOTED and node.is_named:
            found.append(f'"{source(node)[1:-1]}"')
        elif node.type.endswith("comment"):
            continue
        elif node.child_count and node.type not in _LITERALS:
            waiting += reversed(node.children)
        elif (word := source(node).strip()) not in ("", ";"):
            if word in (")", "]", "}") and found[-1:] == [","]:
                found.pop()
            found.append(word)
    return tuple(found)


def shown(expression: Expression) -> str:
    spaced = (f" {word} " if word in _SPACED else word for word in words(expression)[:_SHOWN_WORDS])
    return "".join(spaced).replace(",", ", ")


@dataclass(frozen=True, slots=True)
class Chain:
    """`expect(a).not.toBe(b)` has the names expect, not and toBe, and two calls."""

    names: list[str]
    calls: list[list[Expression]]  # the arguments of each


def chain_of(node: Node) -> Chain:
    names: list[str] = []
    calls: list[list[Expression]] = []
    for _ in range(_LONGEST_CHAIN):
        inner = parts(node)
        if node.type == "call_expression" and inner:
            calls.append([[argument] for argument in parts(node.child_by_field_name("arguments"))])
        elif node.type == "macro_invocation" and inner:
            calls.append(_between_commas(inner[-1].children[1:-1]))
        elif node.type in _MEMBERS and inner:
            names.append(source(inner[-1]))
        elif node.type != "await_expression" or not inner:
            break
        node = inner[0]
    names.append("" if node.named_child_count else source(node))
    return Chain(names[::-1], calls[::-1])


def _between_commas(tokens: list[Node]) -> list[Expression]:
    items: list[list[Node]] = [[]]
    for token in tokens:
        if token.type == ",":
            items.append([])
        else:
            items[-1].append(token)
    return [item for item in items if item]


def comparison(expression: Expression) -> tuple[Expression, str, Expression]:
    """Both sides and the operator, which is "" when the expression compares nothing."""
    tokens = expression[0].children if [node.type for node in expression] == ["binary_expression"] else expression
    for operators in (("==", "===", "!=", "!=="), ("<", ">", "<=", ">=")):
        for at, token in enumerate(tokens):
            if token.type == "<" and tokens[at - 1].type == "::":  # Rust's `parse::<u8>()`
                break
            if token.type in operators:
                return tokens[:at], token.type, tokens[at + 1 :]
    return expression, "", ()
