"""The plugin file that `init` writes: a copy, so that it still loads and refuses when Jackline itself is gone."""

import json
from typing import Any

from jackline.config.settings import STOP_HOOK_SECONDS
from jackline.harnesses import bridge
from jackline.harnesses.base import HOOK_SECONDS
from jackline.harnesses.installing import Change, Target, read_settings

_SETUP = "const SETUP = "
_MARK = "// Jackline's plugin."


def plugin_text(harness: str, target: Target) -> str:
    setup = {
        "hook": target.argv("hook", harness),
        "mcp": target.argv("mcp"),
        "scope": target.scope,
        "seconds": HOOK_SECONDS,
        "stopSeconds": STOP_HOOK_SECONDS,
        "protocol": bridge.PROTOCOL,
        "stamp": bridge.stamp(harness),
    }
    return bridge.source(harness).replace(_SETUP + "{}", _SETUP + json.dumps(setup), 1)


def setup_in(text: str) -> dict[str, Any]:
    """What `plugin_text` filled in, or nothing."""
    try:
        return dict(json.loads(text.partition(_SETUP)[2].partition("\n")[0]))
    except (ValueError, TypeError):
        return {}


def write_plugin(path: str, harness: str, target: Target, purpose: str) -> list[Change]:
    before, after = None if target.scope == "managed" else read_settings(path), plugin_text(harness, target)
    return [Change(path, before, after, purpose)] if before != after else []


def remove_plugin(path: str) -> list[Change]:
    before = read_settings(path)
    return [Change(path, before, None, "remove the plugin")] if before and _MARK in before else []
