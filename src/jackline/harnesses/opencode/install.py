"""Registering Jackline in OpenCode. One file in a plugins folder serves 2.x and 1.x, and adds the memory server."""

import json
import os
import sys

from jackline.harnesses.install import Change, Target
from jackline.harnesses.opencode import HARNESS
from jackline.harnesses.plugin_file import remove_plugin, write_plugin

MANAGED = "/Library/Application Support/opencode" if sys.platform == "darwin" else "/etc/opencode"


def plugin_path(target: Target) -> str:
    if target.scope == "managed":
        return f"{MANAGED}/jackline/index.js"
    folder = os.path.join(target.root, ".opencode") if target.scope == "project" else HARNESS.folder(target.env)
    return os.path.join(folder, "plugins", "jackline.js")


def plan_install(target: Target) -> list[Change]:
    path = plugin_path(target)
    changes = write_plugin(path, HARNESS.name, target, "add the plugin, which also registers the memory server")
    if target.scope == "managed":
        settings = json.dumps({"plugin": [os.path.dirname(path)]}, indent=2)  # 2.x reads 1.x's key too
        changes.append(Change(f"{MANAGED}/opencode.json", None, settings, "load the plugin"))
    return changes


def plan_uninstall(target: Target) -> list[Change]:
    return remove_plugin(plugin_path(target))
