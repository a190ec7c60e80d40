"""One file's text to checked values, with errors that name the file, the key and the mend."""

import json
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, fields
from difflib import get_close_matches
from typing import Any, Literal, get_args, get_origin

from jackline.base.errors import JacklineError
from jackline.base.text import one_line
from jackline.config.keys import Allowlist, Key, Strings, is_section, keys_of
from jackline.config.settings import ConfigFile, Settings

_SCALARS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}
MATCHERS = ("run", "write", "read", "tool")


class _Invalid(Exception):
    pass


class _UnknownKey(Exception):
    """Holds the dotted key and the keys of its table."""


def decode_toml(path: str, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise JacklineError(f"{path} is not valid TOML: {error}. Correct that line.") from error
    except RecursionError as error:
        raise JacklineError(f"{path} nests lists or tables far deeper than any setting does.") from error


def parse_config(path: str, text: str, decoded: dict[str, Any] | None = None) -> ConfigFile:
    values = parse_values(Settings, path, text, decoded)
    for rule in values.get("rules", ()):
        if not any(rule.get(matcher) for matcher in MATCHERS):
            raise JacklineError(f"{path}: the rule {rule['name']!r} matches nothing. Give it run, write, read or tool.")
    return ConfigFile(path, text, values)


def parse_values(schema: Any, path: str, text: str, decoded: dict[str, Any] | None = None) -> dict[str, Any]:
    """A TOML file's values, checked against a named tuple of `Key`s."""
    try:
        return _section(schema, decode_toml(path, text) if decoded is None else decoded, "")
    except _UnknownKey as error:
        dotted, nearest = error.args[0], _nearest_key(schema, *error.args)
        raise JacklineError(f"{path}: unknown key {one_line(dotted)}. The nearest valid key is {nearest}.") from error
    except _Invalid as error:
        raise JacklineError(f"{path}: {error}") from error


def options_of(kind: Any) -> tuple[Any, ...]:
    """The alternatives of a union that a file can spell: TOML has no None."""
    if get_origin(kind) in (None, Literal, tuple, Mapping):
        return (kind,)
    return tuple(option for option in get_args(kind) if option is not type(None))


def _section(section: Any, table: Any, where: str) -> dict[str, Any]:
    keys = keys_of(section)
    checked = {}
    for name, value in _table(table, where).items():
        dotted = f"{where}.{name}" if where else name
        if name not in keys:
            raise _UnknownKey(dotted, keys)
        checked[name] = _value(*keys[name], value, dotted)
    for each in fields(section):
        if each.name not in checked and each.default is each.default_factory is MISSING:
            raise _Invalid(f"{where or 'the file'} needs the key {each.name}.")
    return checked


def _table(value: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _Invalid(f"{where} must be a table such as [{where}], not {_shown(value)}.")
    return value


def _value(kind: Any, key: Key, value: Any, where: str) -> Any:
    if kind is Any:
        return value
    if kind in (Strings, Allowlist):
        return _strings(key, value, where)
    if get_origin(kind) is tuple:
        if not isinstance(value, list):
            raise _Invalid(f"{where} must be a list of tables: write [[{where}]] above each.")
        return tuple(_section(get_args(kind)[0], item, f"{where}[{n}]") for n, item in enumerate(value, 1))
    if get_origin(kind) is Mapping:
        items = _table(value, where).items()
        return {name: _value(get_args(kind)[1], key, item, f"{where}.{one_line(name)}") for name, item in items}
    options = options_of(kind)
    if is_section(options[0]):
        return _section(options[0], value, where)
    if not any(_is(option, value) for option in options):
        expected = (_SCALARS.get(option) or " or ".join(map(_shown, get_args(option))) for option in options)
        raise _Invalid(f"{where} must be {' or '.join(expected)}, not {_shown(value)}.")
    if type(value) in (int, float) and not key.minimum <= value < float("inf"):
        raise _Invalid(f"{where} must be {key.minimum:g} or more, not {value}.")
    return value


def _is(kind: Any, value: Any) -> bool:
    if get_origin(kind) is Literal:
        return value in get_args(kind)
    return type(value) is kind or (kind is float and type(value) is int)


def _strings(key: Key, value: Any, where: str) -> Strings:
    # A rule's `run = "pip install"` is one entry. Elsewhere a bare string is more likely a forgotten list.
    items = [value] if isinstance(value, str) and where.startswith("rules[") else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise _Invalid(f'{where} must be a list of text such as ["a", "b"], not {_shown(value)}.')
    for item in items:
        if not item.strip() or "\0" in item:
            raise _Invalid(f"{where} holds the unusable entry {_shown(item)}. Remove it.")
        if key.choices and item not in key.choices:
            nearest = _nearest(item, key.choices, 0)
            raise _Invalid(f"{where} holds the unknown name {_shown(item)}. The nearest valid one is {nearest}.")
    return tuple(items)


def _shown(value: Any) -> str:
    return one_line(json.dumps(value, default=str, ensure_ascii=False), 60)


def _nearest(word: str, candidates: Iterable[str], cutoff: float) -> str | None:
    return next(iter(get_close_matches(word[:100].lower(), list(candidates), 1, cutoff)), None)


def _nearest_key(schema: Any, dotted: str, siblings: Iterable[str]) -> str:
    """A misspelt sibling, else the same name in the table where it belongs."""
    table, dot, name = dotted.rpartition(".")
    elsewhere = {
        inner: f"{outer}.{inner}"
        for outer, (kind, _) in reversed(keys_of(schema).items())
        if is_section(kind)
        for inner in keys_of(kind)
    } | {outer: outer for outer in keys_of(schema)}
    if not _nearest(name, siblings, 0.75) and (moved := _nearest(name, elsewhere, 0.8)):
        return elsewhere[moved]
    return f"{table}{dot}{_nearest(name, siblings, 0)}"
