"""Is Jackline in DeepSeek Harness's path?"""

import os
from collections.abc import Iterator
from typing import Any

from jackline.base.errors import JacklineError
from jackline.harnesses import plugin_file
from jackline.harnesses.deepseek import HARNESS
from jackline.harnesses.deepseek.install import MEMORY_ROW, ROW, needs_of_loop, patch_path, plugin_path
from jackline.harnesses.deepseek.patch_text import entries_in
from jackline.harnesses.health import Check, Probe, Sample, Site, option_values
from jackline.harnesses.hook_health import memory_server
from jackline.harnesses.install import read_settings
from jackline.harnesses.json_fields import tables
from jackline.harnesses.plugin_file import Copy

_LIMITS = (
    "In code mode, a script's calls to tools are judged, but not what the script does by itself. "
    "A subagent in an external program is not guarded."
)
# What the audit suggests, by the pattern of gaps that it sees.
GAP_CAUSES = {
    "never": "Look for a plugin that is missing, fails to load or is disabled in cordis.patch.yml.",
    "stopped": "An edit of cordis.patch.yml can unload a plugin while a session runs.",
    "sporadic": "A plugin is absent while it reloads.",
}


def is_registered(site: Site) -> bool:
    try:
        return os.path.exists(plugin_path(site.env)) or ROW in _rows(_entries(site))
    except JacklineError:
        return False


def inspect(site: Site) -> Iterator[Check]:
    copy, entries = _copy(site), _entries(site)
    rows = _rows(entries)
    if ROW not in rows or not str(rows[ROW].get("name")).endswith(os.path.basename(copy.path)):
        yield Check("registration", "fail", f"{patch_path(site.env)} does not load the plugin.", copy.mend)
        return
    yield copy.check(site)
    if rows[ROW].get("disabled"):
        mend = f"Remove `disabled` from that row, in any --patch file too. Or: {copy.mend}"
        yield Check("switches", "fail", f"The row {ROW} is disabled.", mend)
    elif ROW not in needs_of_loop(entries):
        detail = "The agent loop does not wait for the plugin, so agents run unguarded whenever it is not loaded."
        yield Check("switches", "warning", detail, copy.mend)
    else:
        yield Check("switches", "ok", "the plugin is enabled, and no agent starts without it")
    others = [str(row.get("name")) for name, row in rows.items() if name != ROW and not row.get("disabled")]
    own = [name for name in others if not name.startswith("@deepseek-ai/")]
    yield plugin_file.siblings(own, "They can answer Jackline's questions in your place.")
    has_memory = MEMORY_ROW in rows and not rows[MEMORY_ROW].get("disabled")
    yield memory_server(HARNESS.name, patch_path(site.env) if has_memory else "")
    yield Check("limits", "warning", _LIMITS)


def probes(site: Site, sample: Sample) -> Iterator[Probe]:
    return _copy(site).probes(site, sample, "bash")


def _copy(site: Site) -> Copy:
    return Copy(HARNESS.name, "user", plugin_path(site.env))


def _entries(site: Site) -> list[Any]:
    """The home patch and those of the command line. A profile's patch comes earlier, so it cannot undo them."""
    paths = [patch_path(site.env), *(os.path.join(site.cwd, each) for each in option_values(site.arguments, "--patch"))]
    return [entry for path in paths for entry in entries_in(path, read_settings(path))]


def _rows(entries: list[Any]) -> dict[str, dict[str, Any]]:
    """The inserted rows, with later changes applied."""
    rows: dict[str, dict[str, Any]] = {}
    for entry in tables(entries):
        if "insert" in entry:
            rows |= {str(row.get("id") or row.get("name")): dict(row) for row in tables(entry["insert"])}
        elif str(entry.get("id")) in rows:
            rows[str(entry["id"])].update(entry)
    return rows
