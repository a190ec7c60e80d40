"""Finding, checking and merging the two config files."""

import os
import re
from contextlib import suppress
from dataclasses import replace

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.files import read_text
from jackline.config.merge import NO_FILE, Layer, merged, split_loosening
from jackline.config.reader import Schema, TomlReader
from jackline.config.settings import ConfigFile, Settings
from jackline.config.trust import is_trusted, read_trust
from jackline.ledger.store import Ledger

_READER = TomlReader(Settings)
_MATCHERS = ("run", "write", "read", "tool")
_MODE = re.compile(r"""(?m)^mode *= *["'](\w+)["']""")


def load_settings(root: str, env: places.Environment, ledger: Ledger | None = None) -> Settings:
    """The settings in force in a project. Raises JacklineError for a broken file. An open `ledger` saves time."""
    own, path = places.user_config(env), os.path.join(root, places.CONFIG_NAME)
    user, project = _read(own), NO_FILE if path == own else _read(path)
    if project is NO_FILE:
        return merged(user)
    restrictions, loosening = split_loosening(user, project)
    trust = read_trust(root, env, ledger)
    waiting = trust.with_dropped(loosening)
    return merged(user, project) if trust.covers(waiting) else replace(merged(user, restrictions), untrusted=waiting)


def load_user_settings(env: places.Environment) -> Settings:
    """The user's own file alone."""
    return merged(_read(places.user_config(env)))


def preview_settings(root: str, text: str, env: places.Environment, trusted: bool = False) -> Settings:
    """What a project file with this text would give, before or after it is trusted."""
    own, path = places.user_config(env), os.path.join(root, places.CONFIG_NAME)
    if path == own:
        return settings_from_text(text, path)
    user, project = _read(own), _parse(path, text)
    if trusted:
        return merged(user, project)
    restrictions, loosening = split_loosening(user, project)
    return replace(merged(user, restrictions), untrusted=read_trust(root, env).with_dropped(loosening))


def settings_from_text(text: str, path: str = places.CONFIG_NAME) -> Settings:
    """Settings from one file that the caller vouches for."""
    return merged(_parse(path, text))


def only_observes(root: str, env: places.Environment) -> bool:
    """Is the project in observe mode, as far as can be told when a config file or the ledger is broken?"""
    with suppress(JacklineError):
        return load_settings(root, env).mode == "observe"
    try:
        stated = _stated_mode(os.path.join(root, places.CONFIG_NAME))
        with suppress(JacklineError):  # a broken ledger cannot say what was trusted
            if stated == "observe" and is_trusted(root, {"mode": stated}, env):
                return True
        return stated in (None, "observe") and _stated_mode(places.user_config(env)) == "observe"
    except JacklineError:
        return False


def _stated_mode(path: str) -> str | None:
    found = _MODE.search(read_text(path) or "")
    return found[1] if found else None


def json_schema() -> Schema:
    schema = _READER.json_schema()
    schema["properties"]["rules"]["items"]["anyOf"] = [{"required": [matcher]} for matcher in _MATCHERS]
    return {"$schema": "http://json-schema.org/draft-07/schema#", **schema, "title": places.CONFIG_NAME}


def _read(path: str) -> Layer:
    text = read_text(path)
    return NO_FILE if text is None else _parse(path, text)


def _parse(path: str, text: str) -> Layer:
    settings, table = _READER.read(path, text)
    for rule in settings.rules:
        if not any(getattr(rule, matcher) for matcher in _MATCHERS):
            raise JacklineError(f"{path}: the rule {rule.name!r} matches nothing. Give it run, write, read or tool.")
    return Layer(settings, table, ConfigFile(path, text, table))
