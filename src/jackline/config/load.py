"""Finding, checking and merging the two config files."""

import os
import re
from dataclasses import replace

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.files import read_text
from jackline.config.keys import keys_of
from jackline.config.merge import build_settings, split_loosening
from jackline.config.settings import ConfigFile, Settings
from jackline.config.trust import is_trusted, read_trust
from jackline.config.validate import parse_config
from jackline.ledger.store import Ledger

_MODE = re.compile(r"""(?m)^mode *= *["'](\w+)["']""")


def load_settings(root: str, env: places.Environment, ledger: Ledger | None = None) -> Settings:
    """The settings in force in a project. Raises JacklineError for a broken file. An open `ledger` saves time."""
    user = _read(places.user_config(env))
    project = _read(os.path.join(root, places.CONFIG_NAME))
    settings = _combine(user, project, trusted=False)
    if not project:
        return settings
    trust = read_trust(root, env, ledger)
    waiting = trust.with_dropped(settings.untrusted)
    if waiting and trust.covers(waiting):
        return _combine(user, project, trusted=True)
    return replace(settings, untrusted=waiting)


def load_user_settings(env: places.Environment) -> Settings:
    """The user's own file alone."""
    return _combine(_read(places.user_config(env)), None, trusted=False)


def preview_settings(root: str, text: str, env: places.Environment, trusted: bool = False) -> Settings:
    """What a project file with this text would give, before or after it is trusted."""
    project = parse_config(os.path.join(root, places.CONFIG_NAME), text)
    settings = _combine(_read(places.user_config(env)), project, trusted)
    return settings if trusted else replace(settings, untrusted=read_trust(root, env).with_dropped(settings.untrusted))


def settings_from_text(text: str, path: str = places.CONFIG_NAME) -> Settings:
    """Settings from one file that the caller vouches for."""
    return _combine(parse_config(path, text), None, trusted=True)


def only_observes(root: str, env: places.Environment) -> bool:
    """Is the project in observe mode, as far as can be told when one of its files is broken?"""
    try:
        return load_settings(root, env).mode == "observe"
    except JacklineError:
        pass
    try:
        text = read_text(os.path.join(root, places.CONFIG_NAME)) or ""
        stated = _MODE.search(text)
        if stated and stated[1] == "observe" and is_trusted(root, {"mode": "observe"}, env):
            return True
        own = _MODE.search(read_text(places.user_config(env)) or "")
        return all(found[1] == "observe" for found in (own, stated) if found) and own is not None
    except JacklineError:
        return False


def _read(path: str) -> ConfigFile | None:
    text = read_text(path)
    return None if text is None else parse_config(path, text)


def _combine(user: ConfigFile | None, project: ConfigFile | None, trusted: bool) -> Settings:
    own = user.values if user else {}
    if user and project and user.path == project.path:
        project = None
    files = tuple(file for file in (user, project) if file)
    if not project:
        return replace(build_settings(own), files=files)
    keys = keys_of(Settings)
    ignored = tuple(name for name in project.values if keys[name][1].user_only)
    values = {name: value for name, value in project.values.items() if name not in ignored}
    restrictions, loosening = (values, {}) if trusted else split_loosening(values, build_settings(own))
    return replace(build_settings(own, restrictions), files=files, untrusted=loosening, ignored=ignored)
