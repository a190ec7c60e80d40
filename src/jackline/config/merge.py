"""The project's file over the user's: prohibitions add up, allowlists intersect, and loosening needs trust."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_args, get_origin

from jackline.base.patterns import NEW_LAYER
from jackline.config.keys import Allowlist, Key, is_section, keys_of
from jackline.config.settings import Settings
from jackline.config.validate import options_of

Values = dict[str, Any]


def split_loosening(project: Values, user: Settings) -> tuple[Values, Values]:
    """The project's values that always apply, and (by dotted key) those that need trust."""
    loosening: Values = {}

    def restrictions(values: Values, current: Any, where: str) -> Values:
        kept = {}
        keys = keys_of(type(current))
        for name, value in values.items():
            kind, key = keys[name]
            now = getattr(current, name)
            if is_section(options_of(kind)[0]):
                kept[name] = restrictions(value, now or user.done, f"{where}{name}.")  # only a role's done is None
            elif get_origin(kind) is Mapping and is_section(section := get_args(kind)[1]):
                kept[name] = {
                    entry: restrictions(table, now.get(entry, section()), f"{where}{name}.{entry}.")
                    for entry, table in value.items()
                }
            elif _loosens(key, value, now):
                loosening[where + name] = value
            else:
                kept[name] = value
        return kept

    return restrictions(project, user, ""), loosening


def _loosens(key: Key, value: Any, current: Any) -> bool:
    if key.strictness:
        return key.strictness(value) < key.strictness(current)
    return key.loosens and bool(value or current)


def build_settings(*layers: Values) -> Settings:
    settings = Settings()
    for values in layers:
        settings = _merge_section(settings, values)
    roles = {}
    for name, role in settings.roles.items():
        tables = [layer.get("roles", {}).get(name, {}).get("done", {}) for layer in layers]
        own = {key: getattr(role.done, key) for table in tables for key in table}
        if "required" in own:
            own["required"] += settings.done.required
        roles[name] = replace(role, done=replace(settings.done, **own) if role.done else None)
    return replace(settings, roles=roles)


def _merge_section(current: Any, values: Values) -> Any:
    keys = keys_of(type(current))
    return replace(current, **{name: _merge(*keys[name], getattr(current, name), new) for name, new in values.items()})


def _merge(kind: Any, key: Key, current: Any, value: Any) -> Any:
    if kind == Allowlist:
        return (*current, value)
    if is_section(section := options_of(kind)[0]):
        return _merge_section(current or section(), value)
    if get_origin(kind) is Mapping:
        item_kind = get_args(kind)[1]
        return {**current, **{name: _merge(item_kind, key, current.get(name), new) for name, new in value.items()}}
    if key.merge == "add":
        item_kind = get_args(kind)[0]
        items = [item_kind(**table) for table in value] if is_section(item_kind) else value
        return (*current, *(item for item in items if item not in current))
    if key.merge == "patterns":
        return (*current, NEW_LAYER, *value) if current and value else (*current, *value)
    if key.merge == "lowest" and current is not None:
        return min(current, value)
    return value
