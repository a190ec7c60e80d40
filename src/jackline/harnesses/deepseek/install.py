"""Registering Jackline in DeepSeek Harness's home patch, which applies to every profile."""

import os
from dataclasses import replace
from typing import Any

from jackline.base.places import Environment
from jackline.harnesses.deepseek import HARNESS
from jackline.harnesses.deepseek.patch_text import edited, entries_in
from jackline.harnesses.install import MCP_SERVER, Change, Target, read_settings
from jackline.harnesses.plugin_file import remove_plugin, write_plugin

ROW, LOOP = "jackline", "agent-loop"  # the plugin's row has the name of the service that it provides
MEMORY_ROW = "jackline-memory"
_ROWS = (ROW, MEMORY_ROW)
_PLUGIN = "plugins/jackline.mjs"


def patch_path(env: Environment) -> str:
    return os.path.join(HARNESS.folder(env), "cordis.patch.yml")


def plugin_path(env: Environment) -> str:
    return os.path.join(HARNESS.folder(env), _PLUGIN)


def plan_install(target: Target) -> list[Change]:
    if target.scope == "managed":
        return []
    remark = " in your own settings, since this harness reads none from a project" * (target.scope == "project")
    target = replace(target, scope="user")
    # The file first: a running harness acts on the patch at once.
    changes = write_plugin(plugin_path(target.env), HARNESS.name, target, f"add the plugin{remark}")
    path = patch_path(target.env)
    before = read_settings(path)
    entries = entries_in(path, before)
    wanted = _entries(target, [each for each in map(without_ours, entries) if each is not None])
    is_current = [each for each in entries if without_ours(each) != each] == wanted
    if not (is_current and ROW in needs_of_loop(entries)):
        purpose = "load the plugin and the memory server, and let no agent start without the plugin"
        changes.append(Change(path, before, edited(path, before or "", without_ours, wanted), purpose))
    return changes


def plan_uninstall(target: Target) -> list[Change]:
    if target.scope != "user":
        return []
    path, changes = patch_path(target.env), []
    before = read_settings(path)
    if before and any(without_ours(each) != each for each in entries_in(path, before)):
        after = edited(path, before, without_ours, [])
        if after.strip() and not entries_in(path, after) and "[" not in after:
            after += "[]\n"  # only comments are left, and the harness wants a list
        changes.append(Change(path, before, after, "remove the plugin's and the memory server's rows"))
    return changes + remove_plugin(plugin_path(target.env))


def without_ours(entry: Any) -> Any:
    """What is left of an entry of the patch without Jackline's part in it, or None."""
    if not isinstance(entry, dict):
        return entry
    if entry.get("id") in _ROWS or (set(entry) == {"id", "inject"} and ROW in needs_of_loop([entry])):
        return None
    if ROW in needs_of_loop([entry]):
        return {**entry, "inject": [each for each in entry["inject"] if each != ROW]}
    rows = entry.get("insert")
    if not (isinstance(rows, list) and any(map(_is_our_row, rows))):
        return entry
    others = [row for row in rows if not _is_our_row(row)]
    return {**entry, "insert": others} if others else None


def needs_of_loop(entries: list[Any]) -> list[Any]:
    """The services that the agent loop waits for. Each entry replaces the list of the one before."""
    lists = [each.get("inject") for each in entries if isinstance(each, dict) and each.get("id") == LOOP]
    return next((list(each) for each in reversed(lists) if isinstance(each, list)), [])


def _is_our_row(row: Any) -> bool:
    return isinstance(row, dict) and row.get("id") in _ROWS


def _entries(target: Target, others: list[Any]) -> list[Any]:
    program, *arguments = target.argv("mcp")
    server = {"serverName": MCP_SERVER, "transport": "stdio", "command": program, "args": arguments}
    return [
        {"insert": [{"id": ROW, "name": f"./{_PLUGIN}"}]},
        {"insert": [{"id": MEMORY_ROW, "name": "@deepseek-ai/dsh-mcp-client", "config": server}]},
        {"id": LOOP, "inject": [*needs_of_loop(others), ROW]},
    ]
