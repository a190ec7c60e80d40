"""One setting of the wrong type makes Claude Code ignore the whole file, hooks and all."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from jackline.base.text import some
from jackline.harnesses.health import Site
from jackline.harnesses.hook_health import Layer

# The common settings, for when Claude Code itself cannot be asked.
_TYPES: Mapping[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("model", "apiKeyHelper", "outputStyle", "language"), str),
    **dict.fromkeys(("includeCoAuthoredBy", "alwaysThinkingEnabled", "enableAllProjectMcpServers"), bool),
    **dict.fromkeys(("permissions", "env", "statusLine", "enabledPlugins", "sandbox"), dict),
    **dict.fromkeys(("permissions.allow", "permissions.ask", "permissions.deny"), list),
    "disableAllHooks": bool,
    "cleanupPeriodDays": (int, float),
}
_WRONG_TYPE = re.compile(r"^- .*? › (\S+): Expected \w+, but received", re.MULTILINE)
_SECONDS = 30


def with_type_errors(layers: list[Layer], site: Site) -> list[Layer]:
    """A file that Claude Code ignores comes back with its error and without its settings."""
    checked = []
    for layer in layers:
        keys = [] if layer.scope == "managed" else list(_wrongly_typed(layer))
        if layer.names_us and layer.settings and layer.scope != "managed" and site.program and not keys:
            keys = _rejected_by_claude_code(layer.settings, site)
        error = f"{layer.path}: {some(keys)} has a value of the wrong type."
        checked.append(replace(layer, settings={}, error=error) if keys else layer)
    return checked


def _wrongly_typed(layer: Layer) -> Iterator[str]:
    for key, kind in _TYPES.items():
        value = layer.value(*key.split("."))
        if value is not None and not isinstance(value, kind):
            yield key


def _rejected_by_claude_code(settings: Mapping[str, Any], site: Site) -> list[str]:
    """Ask `claude doctor` about a copy, as the file of an untrusted project in a throw-away home, offline."""
    inert = {key: value for key, value in settings.items() if key not in ("hooks", "env", "apiKeyHelper")}
    with tempfile.TemporaryDirectory(prefix="jackline-", ignore_cleanup_errors=True) as home:
        project = os.path.join(home, "project")
        os.makedirs(os.path.join(project, ".claude"))
        with open(os.path.join(project, ".claude", "settings.json"), "w") as file:
            json.dump(inert, file)
        env = {"HOME": home, "PATH": site.env.get("PATH", os.defpath), "LANG": "C.UTF-8"}
        env |= dict.fromkeys(("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER"), "1")
        try:
            done = subprocess.run(
                [site.program, "doctor"], cwd=project, env=env, input=b"", capture_output=True, timeout=_SECONDS
            )
        except (OSError, subprocess.TimeoutExpired):
            return []
    return _WRONG_TYPE.findall(done.stdout.decode(errors="replace"))
