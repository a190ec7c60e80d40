"""One config file's text as a checked layer."""

import os
from typing import get_args

from jackline.base.errors import JacklineError
from jackline.config.merge import NO_FILE, Layer
from jackline.config.reader import TomlReader
from jackline.config.settings import ConfigFile, Settings
from jackline.config.spelling import tidied
from jackline.events import ActKind

READER = TomlReader(Settings)
_ACTS = [kind for kind in get_args(ActKind) if kind not in ("run", "tool")]  # those two are keys of their own
MATCHERS = ("act", "run", "write", "read", "tool")


def parse(path: str, text: str | None) -> Layer:
    """Raises JacklineError for a broken file."""
    if text is None:
        return NO_FILE
    settings, written = READER.read(path, text)
    table = tidied(written, path, os.path.dirname(path))
    if table != written:
        settings = READER.check(path, table)
    for rule in settings.rules:
        if not any(getattr(rule, matcher) for matcher in MATCHERS):
            raise JacklineError(
                f"{path}: the rule {rule.name!r} matches nothing. Give it act, run, write, read or tool."
            )
        for act in (each for each in rule.act if "".join(each.split()[:1]) not in _ACTS):
            raise JacklineError(
                f"{path}: the rule {rule.name!r} names no act in {act!r}. Choose from {', '.join(_ACTS)}."
            )
    return Layer(settings, written, ConfigFile(path, text, table))
