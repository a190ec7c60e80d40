"""The project's file over the user's: prohibitions add up, allowlists intersect, and loosening needs trust."""

from collections.abc import Mapping
from dataclasses import dataclass, is_dataclass, replace
from typing import Any

from jackline.base.patterns import NEW_LAYER
from jackline.config.keys import Key, key_of
from jackline.config.reader import Table
from jackline.config.settings import ConfigFile, Settings


@dataclass(frozen=True, slots=True)
class Layer:
    settings: Settings  # what one file says, with defaults for the rest
    table: Table  # those of its keys that apply, as they were written
    file: ConfigFile | None


NO_FILE = Layer(Settings(), {}, None)


def merged(user: Layer = NO_FILE, *others: Layer) -> Settings:
    settings, tables, ignored = user.settings, [user.table], dict[str, None]()
    for layer in others:
        ignored |= dict.fromkeys(name for name in layer.table if key_of(Settings, name).user_only)
        tables.append({name: written for name, written in layer.table.items() if name not in ignored})
        settings = replace(settings, **_values(settings, layer.settings, tables[-1]))
    files = tuple(layer.file for layer in (user, *others) if layer.file)
    return _with_done_of_roles(replace(settings, files=files, ignored=tuple(ignored)), *tables)


def split_loosening(own: Settings, project: Layer) -> tuple[Layer, Table]:
    """The part of the project's file that always applies over `own`, and (by dotted key) the values that need trust."""
    loosening = {}

    def restrictions(table: Table, new: Any, current: Any, where: str) -> Table:
        kept = {}
        for name, written in table.items():
            value, now = getattr(new, name), getattr(current, name)
            if not isinstance(written, dict):
                if _loosens(key_of(type(new), name), value, now):
                    loosening[where + name] = written
                else:
                    kept[name] = written
            elif is_dataclass(value):  # only a role's done can be None
                kept[name] = restrictions(written, value, now or own.done, f"{where}{name}.")
            else:
                kept[name] = dict(written)
                for entry, each in value.items():
                    if isinstance(written[entry], dict):
                        before = now.get(entry) or type(each)()
                        kept[name][entry] = restrictions(written[entry], each, before, f"{where}{name}.{entry}.")
        return kept

    return Layer(project.settings, restrictions(project.table, project.settings, own, ""), project.file), loosening


def _loosens(key: Key, value: Any, current: Any) -> bool:
    if key.strictness:
        return key.strictness(value) < key.strictness(current)
    return key.loosens and bool(value or current)


def _values(current: Any, new: Any, table: Table) -> dict[str, Any]:
    return {
        name: _value(key_of(type(new), name), getattr(current, name), getattr(new, name), written)
        for name, written in table.items()
    }


def _value(key: Key, current: Any, value: Any, written: Any) -> Any:
    if key.merge == "patterns":
        return (*current, NEW_LAYER, *value) if current and value else (*current, *value)
    if isinstance(value, tuple):
        return (*current, *(item for item in value if item not in current))
    if not isinstance(written, dict):
        return min(current, value) if key.merge == "lowest" and current is not None else value
    if isinstance(value, Mapping):
        return {**current, **{name: _value(key, current.get(name), value[name], written[name]) for name in written}}
    current = current or type(value)()
    return replace(current, **_values(current, value, written))


def _with_done_of_roles(settings: Settings, *tables: Table) -> Settings:
    """A role's [done] is the general one, but for the keys that the role sets."""
    roles = {}
    for name, role in settings.roles.items():
        if role.done:
            written = [key for table in tables for key in table.get("roles", {}).get(name, {}).get("done", ())]
            own = {key: getattr(role.done, key) for key in written}
            if "required" in own:
                own["required"] += settings.done.required
            roles[name] = replace(role, done=replace(settings.done, **own))
    return replace(settings, roles={**settings.roles, **roles}) if roles else settings
