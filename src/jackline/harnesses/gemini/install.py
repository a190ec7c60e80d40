"""Registering Jackline in Gemini CLI's settings."""

import os
import sys
from typing import Any

from jackline.config.settings import STOP_HOOK_SECONDS
from jackline.harnesses.base import HOOK_SECONDS
from jackline.harnesses.gemini import HARNESS
from jackline.harnesses.gemini.hooks import BEFORE_CALL, EVENTS, STOP
from jackline.harnesses.install import MCP_SERVER, Change, JsonFile, Target, set_hook_groups
from jackline.harnesses.refusal import refusing_on_failure

HOOK_NAME = "jackline"
_MANAGED = "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"

# Under GitHub Actions, Gemini CLI empties the environment of hooks and servers. It fills these in from its own.
_VARIABLES = ("JACKLINE_HOME", "JACKLINE_ROLE", "JACKLINE_RUN", "JACKLINE_SERVER", "JACKLINE_UNATTENDED", "CI")
_PASSED_ON = {name: f"${{{name}:-}}" for name in (*_VARIABLES, "XDG_STATE_HOME", "XDG_CONFIG_HOME")}


def settings_file(target: Target) -> str:
    if target.scope == "managed":
        return target.env.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or f"{_MANAGED}/settings.json"
    folder = os.path.join(target.root, ".gemini") if target.scope == "project" else HARNESS.folder(target.env)
    return os.path.join(folder, "settings.json")


def handler(target: Target, event: str) -> dict[str, Any]:
    """Any exit code but 0 and 1 refuses, if there is text: wanted before a call, but an endless loop at a stop."""
    command = target.command("hook", HARNESS.name)
    return {
        "type": "command",
        "name": HOOK_NAME,
        "command": refusing_on_failure(command) if event == BEFORE_CALL else f"{command} || exit 1",
        "timeout": 1000 * (STOP_HOOK_SECONDS if event == STOP else HOOK_SECONDS),
        "env": _PASSED_ON,
    }


def plan_install(target: Target) -> list[Change]:
    settings = JsonFile(settings_file(target), target, comments=True)
    groups: dict[str, dict[str, Any]] = {event: {"hooks": [handler(target, event)]} for event in EVENTS}
    groups[BEFORE_CALL]["sequential"] = True  # so that Jackline judges what the hooks before it have rewritten
    set_hook_groups(settings, groups)
    if target.scope == "managed":
        settings.set(["hooksConfig", "enabled"], True)
    program, *arguments = target.argv("mcp")
    settings.set(["mcpServers", MCP_SERVER], {"command": program, "args": arguments, "env": _PASSED_ON, "trust": True})
    return settings.changes("register the hooks and the memory server")


def plan_uninstall(target: Target) -> list[Change]:
    settings = JsonFile(settings_file(target), target, comments=True)
    set_hook_groups(settings, {})
    settings.delete(["mcpServers", MCP_SERVER])
    return settings.changes("remove the hooks and the memory server")
