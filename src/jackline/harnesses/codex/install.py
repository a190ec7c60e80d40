"""Registering Jackline in Codex's settings."""

import os
from dataclasses import replace
from typing import Any

import tomlkit

from jackline.base import places
from jackline.config.settings import STOP_HOOK_SECONDS
from jackline.harnesses.base import HOOK_SECONDS
from jackline.harnesses.codex import HARNESS, MANAGED_FILE, approval, project_hook_files, user_folder
from jackline.harnesses.codex.hooks import BEFORE_CALL, EVENTS, STOPS
from jackline.harnesses.codex.toml_text import TomlText
from jackline.harnesses.install import (
    MCP_SERVER,
    Change,
    Handler,
    JsonFile,
    Target,
    handlers_in,
    read_settings,
    set_hook_groups,
)
from jackline.harnesses.refusal import refusing_on_failure

TERMINALS = ("features", "unified_exec_tty")
SERVER = ("mcp_servers", MCP_SERVER)
# Set only where the user has not. The comment marks them for `uninstall`.
_DEFAULTS = {
    ("mcp_optional_startup_grace_ms",): (5000, "set by jackline: its memory server can take over a second to start"),
    TERMINALS: (False, "set by jackline: what is typed into a terminal reaches no hook"),
}
# Codex gives a server a minimal environment.
_PASSED_ON = ("JACKLINE_HOME", "JACKLINE_SERVER", "XDG_STATE_HOME", "XDG_CONFIG_HOME")
_QUESTION = "Codex runs only the hooks that you approve. Approve Jackline's hooks?"


def folder_of(target: Target) -> str:
    return os.path.join(target.root, ".codex") if target.scope == "project" else user_folder(target.env)


def hooks_file(target: Target) -> str:
    if target.scope == "project":
        return project_hook_files(target.root)[0]
    return os.path.join(folder_of(target), "hooks.json")


def handler(target: Target, event: str) -> dict[str, Any]:
    command = target.command("hook", HARNESS.name)
    if event == BEFORE_CALL:
        command = refusing_on_failure(command)
        return {"type": "command", "command": command, "timeout": HOOK_SECONDS, "onFailure": "block"}
    # Codex has no cap on refused stops, so a hook that fails must never look like a refusal.
    seconds = STOP_HOOK_SECONDS if event in STOPS else approval.END_SECONDS if event == "SessionEnd" else HOOK_SECONDS
    return {"type": "command", "command": f"{command} || exit 1", "timeout": seconds}


def plan_install(target: Target) -> list[Change]:
    groups = {event: {"hooks": [handler(target, event)]} for event in EVENTS}
    if target.scope == "managed":
        return [Change(MANAGED_FILE, None, _requirements(groups), "register the hooks")]
    hooks, before, after = _edit_hooks(target, groups)
    hooks.text = hooks.text.removeprefix("\ufeff")  # with it, Codex ignores the whole file
    changes = hooks.changes("register the hooks")

    config = _Config(target)
    program, *arguments = target.argv("mcp")
    server = {"command": program, "args": arguments, "default_tools_approval_mode": "approve"}
    server["omit_tools_from"] = ["deferred"]  # or the model sees them only after a search
    for path, (value, note) in _DEFAULTS.items():
        if config.value(path) is None:
            config.set(path, value, note)
    config.set(SERVER, {**config.table(SERVER), **server, "env_vars": list(_PASSED_ON)})
    changes += config.changes("register the memory server, and switch off interactive terminals, which bypass hooks")

    own = _Config(replace(target, scope="user"))
    own = config if own.path == config.path else own
    approval.follow_moves(own, before, after)
    changes += own.changes("keep your other hooks approved")
    approval.approve(own, [hook for hook in after if hook.is_ours])
    return changes + [replace(each, question=_QUESTION) for each in own.changes("record your approval of the hooks")]


def plan_uninstall(target: Target) -> list[Change]:
    changes = _edit_hooks(target, {})[0].changes("remove the hooks")
    config = _Config(target)
    config.delete(SERVER)
    for path, (value, note) in _DEFAULTS.items():
        if config.value(path) == value and config.comment_on(path) == note:
            config.delete(path)
    if target.scope == "project":
        return changes + config.changes("remove the memory server")
    # The user's file also holds the approval of this project's hooks, and can be changed only once.
    team = replace(target, scope="project")
    for each in (target,) if target.root == os.path.realpath(places.home(target.env)) else (target, team):
        _withdraw_approval(config, each)
    shared = bool(approval.keys_approving(config.table(approval.STATE), _wanted(team)))
    return changes + [replace(each, shared=shared) for each in config.changes("remove Jackline's entries")]


class _Config(TomlText):
    def __init__(self, target: Target) -> None:
        path = os.path.join(folder_of(target), "config.toml")
        self._saved = read_settings(path)
        super().__init__(path, self._saved)

    def changes(self, purpose: str) -> list[Change]:
        """The edits since the last call."""
        if self.text == (self._saved or ""):
            return []
        change = Change(self.path, self._saved, self.text, purpose)
        self._saved = self.text
        return [change]


def _edit_hooks(target: Target, groups: dict[str, Any]) -> tuple[JsonFile, list[Handler], list[Handler]]:
    """The edited file, and its hooks before and after."""
    file = JsonFile(hooks_file(target), target)
    before = handlers_in(file.path, file.value())
    set_hook_groups(file, groups)
    return file, before, handlers_in(file.path, file.value())


def _withdraw_approval(config: TomlText, target: Target) -> None:
    file, before, after = _edit_hooks(target, {})
    ours = [hook for hook in before if hook.is_ours]
    for key in approval.keys_approving(config.table(approval.STATE), ours + _wanted(target), file.path):
        config.delete((*approval.STATE, key))
    approval.follow_moves(config, before, after)


def _wanted(target: Target) -> list[Handler]:
    return [Handler("", event, 0, 0, "", handler(target, event)) for event in EVENTS]


def _requirements(groups: dict[str, Any]) -> str:
    features = {"hooks": True, TERMINALS[1]: False}
    hooks = {event: [group] for event, group in groups.items()}
    return tomlkit.dumps({"allow_managed_hooks_only": True, "features": features, "hooks": hooks})
