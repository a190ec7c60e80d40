"""A TOML file's text to a dataclass, with errors that name the file, the key and the mend; and its JSON Schema."""

import json
import math
import re
import tomllib
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import ErrorDetails

from jackline.base.errors import JacklineError
from jackline.base.text import one_line

T = TypeVar("T")
Table = dict[str, Any]
Schema = dict[str, Any]

# What pasting brings along, and is hard to see in the line.
_LOOK_ALIKES = (
    ("\r", "Save the file with LF or CRLF line ends"),
    ("\u00a0\u202f\u200b", "That line has a no-break or invisible space: type a plain one"),
    ("\u201c\u201d\u201e\u2018\u2019", "That line has curly quotes: type straight ones"),
    ("\\", "Write a path with / in place of each backslash"),
)
_EXPECTED = {
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "string": "text in quotes",
    "array": 'a list of text such as ["a", "b"]',
}


class TomlReader(Generic[T]):
    def __init__(self, shape: type[T]) -> None:
        self._adapter = TypeAdapter(shape)

    def read(self, path: str, text: str) -> tuple[T, Table]:
        """The checked value, and the table as it was written, which tells a key that was set from a default."""
        try:
            table = tomllib.loads(text)
            return self.check(path, table), table
        except ValueError as error:
            raise JacklineError(f"{path} is not valid TOML: {error}. {_mend_for(str(error), text)}.") from error
        except RecursionError as error:
            raise JacklineError(f"{path} nests lists or tables far deeper than any setting does.") from error

    def check(self, path: str, table: Table) -> T:
        try:
            # As JSON, strict validation takes a table for a dataclass. A date becomes NaN, which fits no setting.
            return self._adapter.validate_json(json.dumps(table, default=lambda _: math.nan))
        except ValidationError as error:
            raise JacklineError(f"{path}: {_explained(error.errors(), table, self.json_schema())}") from error

    def json_schema(self) -> Schema:
        """Without references, so that each key's description stands beside its shape."""
        schema = self._adapter.json_schema(schema_generator=_TomlSchema)
        tables = {f"#/$defs/{name}": table for name, table in schema.pop("$defs").items()}

        def inlined(node: Schema) -> Schema:
            return {**loaded(tables[node.pop("$ref")]), **node} if "$ref" in node else node

        def loaded(node: Schema) -> Schema:
            return dict(json.loads(json.dumps(node), object_hook=inlined))

        return loaded(schema)


class _TomlSchema(GenerateJsonSchema):
    def nullable_schema(self, schema: Any) -> Schema:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> Schema:
        worth_showing = isinstance(default := schema.get("default"), int | float | str) and default != ""
        return super().default_schema(schema) if worth_showing else self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def sort(self, value: Schema, parent_key: str | None = None) -> Schema:
        return value


def _mend_for(error: str, text: str) -> str:
    number = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(number[1]) - 1].removesuffix("\r") if number else ""
    return next((mend for marks, mend in _LOOK_ALIKES if set(marks) & set(line)), "Correct that line")


def _explained(errors: list[ErrorDetails], table: Table, schema: Schema) -> str:
    # A misspelt key also leaves the right one missing, and a union reports each of its options.
    error = min(errors, key=lambda each: each["type"] not in ("unexpected_keyword_argument", "string_pattern_mismatch"))
    if error["type"] == "json_invalid":
        return "it nests lists or tables far deeper than any setting does."
    where, value, shape = "", table, schema
    for part in error["loc"]:
        if isinstance(part, int) and shape["items"].get("type") == "object":
            where, value, shape = f"{where}[{part + 1}]", value[part], shape["items"]  # type: ignore[index]
        elif isinstance(part, str) and shape.get("type") == "object":
            if part not in value:
                return f"{where or 'the file'} needs the key {part}."
            inner = shape.get("properties", {}).get(part) or shape["additionalProperties"]
            dotted = f"{where}.{one_line(part)}".lstrip(".")
            if not inner:
                return f"unknown key {dotted}. The nearest valid key is {_nearest_key(where, part, shape, schema)}."
            where, value, shape = dotted, value[part], inner
        else:
            break  # an entry of a list, or an option of a union
    return f"{where} {_problem(error, where, value, shape)}"


def _problem(error: ErrorDetails, where: str, value: object, shape: Schema) -> str:
    entry, items = error["input"], shape.get("items", {})
    if error["type"] == "string_pattern_mismatch":
        return f"holds the unusable entry {_shown(entry)}. Remove it."
    if error["type"] == "literal_error" and items and isinstance(entry, str):
        return f"holds the unknown name {_shown(entry)}. The nearest valid one is {_nearest(entry, items['enum'], 0)}."
    if error["type"] == "greater_than_equal":
        return f"must be {shape['minimum']:g} or more, not {value}."
    if items.get("type") == "object":
        return f"must be a list of tables: write [[{where}]] above each."
    if shape.get("type") == "object":
        return f"must be a table such as [{where}], not {_shown(value)}."
    return f"must be {' or '.join(map(_expected, shape.get('anyOf', [shape])))}, not {_shown(value)}."


def _expected(shape: Schema) -> str:
    choices = [shape["const"]] if "const" in shape else shape.get("enum")
    return " or ".join(map(_shown, choices)) if choices else _EXPECTED[shape["type"]]


def _shown(value: object) -> str:
    return one_line(json.dumps(value, default=str, ensure_ascii=False), 60)


def _nearest(word: str, candidates: Iterable[str], cutoff: float) -> str | None:
    return next(iter(get_close_matches(word[:100].lower(), list(candidates), 1, cutoff)), None)


def _nearest_key(where: str, name: str, table: Schema, whole: Schema) -> str:
    """A misspelt sibling, else the same name in the table where it belongs."""
    siblings, top = table["properties"], whole["properties"]
    elsewhere = {inner: f"{outer}.{inner}" for outer in reversed(top) for inner in top[outer].get("properties", ())}
    elsewhere |= {outer: outer for outer in top}
    if not _nearest(name, siblings, 0.75) and (moved := _nearest(name, elsewhere, 0.8)):
        return elsewhere[moved]
    return f"{where}.{_nearest(name, siblings, 0)}".lstrip(".")
