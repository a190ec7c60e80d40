"""The JSON Schema of jackline.toml, made from the same annotations that validate it."""

from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin

from jackline.config.keys import Allowlist, Key, Strings, is_section, keys_of
from jackline.config.settings import Rule, Settings
from jackline.config.validate import MATCHERS, options_of

Schema = dict[str, Any]

_SCALARS = {bool: "boolean", int: "integer", float: "number", str: "string"}


def json_schema() -> Schema:
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "jackline.toml", **_section(Settings)}


def _section(section: Any) -> Schema:
    properties = {}
    for name, (kind, key) in keys_of(section).items():
        default = section.__dataclass_fields__[name].default
        shape = _shape(kind, key)
        if section is Rule and kind == Strings:
            shape = {"anyOf": [shape["items"], shape]}
        properties[name] = {"description": key.help, **shape}
        if isinstance(default, (int, float, str)) and default != "":
            properties[name]["default"] = default
    schema: Schema = {"type": "object", "properties": properties, "additionalProperties": False}
    if section is Rule:
        schema.update(required=["name"], anyOf=[{"required": [matcher]} for matcher in MATCHERS])
    return schema


def _shape(kind: Any, key: Key) -> Schema:
    if kind in (Strings, Allowlist):
        entry = {"enum": list(key.choices)} if key.choices else {"type": "string", "pattern": r"\S"}
        return {"type": "array", "items": entry}
    if get_origin(kind) is tuple:
        return {"type": "array", "items": _section(get_args(kind)[0])}
    if get_origin(kind) is Mapping:
        return {"type": "object", "additionalProperties": _shape(get_args(kind)[1], key)}
    if get_origin(kind) is Literal:
        return {"enum": list(get_args(kind))}
    if is_section(kind):
        return _section(kind)
    if kind in _SCALARS:
        return {"type": _SCALARS[kind], **({"minimum": key.minimum} if kind in (int, float) else {})}
    shapes = [_shape(option, key) for option in options_of(kind)]
    return shapes[0] if len(shapes) == 1 else {"anyOf": shapes}
