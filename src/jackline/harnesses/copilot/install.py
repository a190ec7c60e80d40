"""Registering Jackline with Copilot CLI, in a hooks file of its own."""

import os
from typing import Any

from jackline.config.settings import STOP_HOOK_SECONDS
from jackline.harnesses.base import HOOK_SECONDS
from jackline.harnesses.copilot import HARNESS
from jackline.harnesses.copilot.hooks import BEFORE_CALL, EVENTS, STOPS, refuse
from jackline.harnesses.install import MCP_SERVER, Change, JsonFile, Target, set_listed_hooks
from jackline.harnesses.refusal import refusing_on_failure

_MANAGED = "/etc/github-copilot/policy.d"


def hooks_folder(target: Target) -> str:
    return _MANAGED if target.scope == "managed" else os.path.join(_folder(target), "hooks")


def servers_file(target: Target) -> str:
    return os.path.join(_folder(target), "mcp.json" if target.scope == "project" else "mcp-config.json")


def handler(target: Target, event: str) -> dict[str, Any]:
    command = target.command("hook", HARNESS.name)
    if event == BEFORE_CALL:
        command = refusing_on_failure(command, lambda reason: refuse(reason).stdout)
    return {"type": "command", "command": command, "timeout": STOP_HOOK_SECONDS if event in STOPS else HOOK_SECONDS}


def plan_install(target: Target) -> list[Change]:
    hooks = _hooks_file(target)
    set_listed_hooks(hooks, {event: handler(target, event) for event in EVENTS})
    hooks.text = hooks.text.removeprefix("\ufeff")  # with it, Copilot CLI ignores the whole file
    changes = hooks.changes("register the hooks")
    if target.scope == "managed":
        return changes
    servers = JsonFile(servers_file(target), target, comments=True)
    program, *arguments = target.argv("mcp")
    servers.set(["mcpServers", MCP_SERVER], {"type": "stdio", "command": program, "args": arguments, "tools": ["*"]})
    return changes + servers.changes("register the memory server")


def plan_uninstall(target: Target) -> list[Change]:
    hooks, servers = _hooks_file(target), JsonFile(servers_file(target), target, comments=True)
    set_listed_hooks(hooks, {})
    servers.delete(["mcpServers", MCP_SERVER])
    return hooks.changes("remove the hooks") + servers.changes("remove the memory server")


def _folder(target: Target) -> str:
    return os.path.join(target.root, ".github") if target.scope == "project" else HARNESS.folder(target.env)


def _hooks_file(target: Target) -> JsonFile:
    return JsonFile(os.path.join(hooks_folder(target), "jackline.json"), target)
