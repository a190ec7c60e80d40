"""One config file's text as a checked layer."""

import os

from jackline.base.errors import JacklineError
from jackline.config.merge import NO_FILE, Layer
from jackline.config.reader import TomlReader
from jackline.config.settings import ConfigFile, Settings
from jackline.config.spelling import tidied

READER = TomlReader(Settings)
MATCHERS = ("run", "write", "read", "tool")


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
            raise JacklineError(f"{path}: the rule {rule.name!r} matches nothing. Give it run, write, read or tool.")
    return Layer(settings, written, ConfigFile(path, text, table))
