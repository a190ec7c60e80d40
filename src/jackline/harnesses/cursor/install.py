"""Registering Jackline in Cursor's hooks.json."""

import os
import sys
from typing import Any

from jackline.config.settings import STOP_HOOK_SECONDS
from jackline.harnesses.base import HOOK_SECONDS
from jackline.harnesses.cursor import HARNESS
from jackline.harnesses.cursor.hooks import BEFORE_CALL, EVENTS, STOP
from jackline.harnesses.install import Change, JsonFile, Target, set_listed_hooks
from jackline.harnesses.refusal import refusing_on_failure

_MANAGED = "/Library/Application Support/Cursor" if sys.platform == "darwin" else "/etc/cursor"


def hooks_file(target: Target) -> str:
    folders = {"managed": _MANAGED, "project": os.path.join(target.root, ".cursor"), "user": HARNESS.folder(target.env)}
    return os.path.join(folders[target.scope], "hooks.json")


def handler(target: Target, event: str) -> dict[str, Any]:
    entry = {"type": "command", "command": target.command("hook", HARNESS.name), "timeout": HOOK_SECONDS}
    if event == STOP:  # Jackline has its own cap on refused stops
        return entry | {"timeout": STOP_HOOK_SECONDS, "loop_limit": None}
    if event == BEFORE_CALL:
        return entry | {"command": refusing_on_failure(target.command("hook", HARNESS.name)), "failClosed": True}
    return entry


def plan_install(target: Target) -> list[Change]:
    hooks = JsonFile(hooks_file(target), target, comments=True)
    set_listed_hooks(hooks, {event: handler(target, event) for event in EVENTS})
    return hooks.changes("register the hooks")


def plan_uninstall(target: Target) -> list[Change]:
    hooks = JsonFile(hooks_file(target), target, comments=True)
    set_listed_hooks(hooks, {})
    return hooks.changes("remove the hooks")
