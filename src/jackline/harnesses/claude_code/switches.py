"""Telling whether a changed settings file takes Jackline out of the path."""

import json

from jackline.base.errors import JacklineError
from jackline.base.places import Environment
from jackline.harnesses.claude_code import HARNESS
from jackline.harnesses.installing import has_our_handler, read_settings
from jackline.harnesses.receipts import registered_files


def switches_guard_off(path: str, env: Environment) -> bool:
    """After `jackline uninstall` the file is no longer a registered one, so that change goes through."""
    holds_guard = path in registered_files(HARNESS.name, env)
    try:
        settings = json.loads(read_settings(path) or "{}")
        if settings.get("disableAllHooks"):
            return True
        return holds_guard and not any(map(has_our_handler, settings["hooks"]["PreToolUse"]))
    except (JacklineError, ValueError, RecursionError, LookupError, TypeError, AttributeError):
        return holds_guard
