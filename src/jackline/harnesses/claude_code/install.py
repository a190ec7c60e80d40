"""Registering Jackline in Claude Code's settings."""

import os
import sys
from typing import Any

from jackline.base import places
from jackline.config.settings import STOP_HOOK_SECONDS
from jackline.harnesses.base import HOOK_SECONDS
from jackline.harnesses.claude_code import HARNESS
from jackline.harnesses.claude_code.hooks import BEFORE_CALL, EVENTS, STOPS
from jackline.harnesses.install import MCP_SERVER, Change, JsonFile, Target, set_hook_groups
from jackline.harnesses.refusal import refusing_on_failure

_OWN_TOOLS = f"mcp__{MCP_SERVER}"
_MANAGED = "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"


def settings_files(target: Target) -> list[str]:
    if target.scope == "managed":
        return [f"{_MANAGED}/managed-settings.json"]
    if target.scope == "project":
        # Started in a subfolder, Claude Code reads only the local file. It runs equal commands once.
        return [os.path.join(target.root, ".claude", name) for name in ("settings.json", "settings.local.json")]
    return [os.path.join(HARNESS.folder(target.env), "settings.json")]


def plan_install(target: Target) -> list[Change]:
    changes = []
    for path in settings_files(target):
        settings = JsonFile(path, target)
        set_hook_groups(settings, {event: {"hooks": [handler(target, event)]} for event in EVENTS})
        if target.scope == "managed":
            settings.set(["allowManagedHooksOnly"], True)
        else:
            settings.append(["permissions", "allow"], _OWN_TOOLS)
        changes += settings.changes("register the hooks, and let Jackline's own memory tools run without a prompt")
    if target.scope == "managed":
        return changes
    servers = _servers_file(target)
    program, *arguments = target.argv("mcp")
    servers.set(["mcpServers", MCP_SERVER], {"command": program, "args": arguments, "alwaysLoad": True})
    return changes + servers.changes("register the memory server")


def plan_uninstall(target: Target) -> list[Change]:
    changes = []
    for path in settings_files(target):
        settings = JsonFile(path, target)
        set_hook_groups(settings, {})
        settings.remove(["permissions", "allow"], lambda rule: rule == _OWN_TOOLS)
        changes += settings.changes("remove the hooks")
    servers = _servers_file(target)
    servers.delete(["mcpServers", MCP_SERVER])
    return changes + servers.changes("remove the memory server")


def handler(target: Target, event: str) -> dict[str, Any]:
    command = target.command("hook", HARNESS.name)
    if event in BEFORE_CALL:
        # Exit 2 blocks on every version; "onFailure" also covers a timeout, on those that know it.
        command = refusing_on_failure(command)
        return {"type": "command", "command": command, "timeout": HOOK_SECONDS, "onFailure": "block"}
    return {"type": "command", "command": command, "timeout": STOP_HOOK_SECONDS if event in STOPS else HOOK_SECONDS}


def _servers_file(target: Target) -> JsonFile:
    if target.scope == "project":
        return JsonFile(os.path.join(target.root, ".mcp.json"), target)
    folder = target.env.get("CLAUDE_CONFIG_DIR") or places.home(target.env)
    return JsonFile(os.path.join(folder, ".claude.json"), target)
