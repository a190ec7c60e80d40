"""Is Jackline in OpenCode's path?"""

import glob
import os
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase

from jackline.base.errors import JacklineError
from jackline.events import Capabilities
from jackline.harnesses import plugin_file
from jackline.harnesses.health import Check, Probe, Sample, Site, has_flag, option_values
from jackline.harnesses.hook_health import Layer, json_with_comments, read_layer, system_path, unreadable
from jackline.harnesses.opencode import HARNESS, capabilities_of
from jackline.harnesses.opencode.install import MANAGED, plugin_path
from jackline.harnesses.plugin_file import Copy

FOLDER_OPTIONS = ("--dir",)

_FILES = ("opencode.json", "opencode.jsonc")
_INLINE = "OPENCODE_CONFIG_CONTENT"
# What the audit suggests, by the pattern of gaps that it sees.
GAP_CAUSES = {
    "never": "Look for a plugin that is missing, fails to load or is disabled in opencode.json, or for --pure.",
    "stopped": "An entry in opencode.json can unload a plugin while a session runs.",
}


def is_registered(site: Site) -> bool:
    return any(copy.text for copy in _copies(site))


def capabilities(site: Site) -> Capabilities:
    """1.x refuses a stop in its terminal interface and under `serve`, but not under `run`."""
    return replace(capabilities_of(1), refuse_stop=False) if _is_old(site) else HARNESS.capabilities


def inspect(site: Site) -> Iterator[Check]:
    layers, copies = _layers(site), _loaded(site)
    yield from unreadable(layers, "OpenCode may not start.")
    yield from (copy.check(site) for copy in copies or _copies(site)[:1])
    yield from list(_switches(site, layers, copies)) or [Check("switches", "ok", "nothing switches the plugin off")]
    if len(copies) > 1:
        detail = "Jackline is registered by you and by an administrator, so each event is handled twice."
        yield Check("double-registration", "warning", detail, "Run `jackline uninstall --harness opencode`.")
    if _is_old(site):
        power = "One that loads later can rewrite a call after Jackline has judged it."
        limit = "1.x refuses a stop only in its terminal interface and under `serve`, and never a subagent's."
    else:
        power = "They can answer Jackline's questions in your place."
        limit = 'A "-jackline" in any opencode.json unloads the plugin at once. Only the audit then sees the calls.'
    yield plugin_file.siblings(_siblings(site, layers), power)
    yield Check("limits", "warning", limit)


def probes(site: Site, sample: Sample) -> Iterator[Probe]:
    for copy in _loaded(site):
        yield from copy.probes(site, sample, "shell")


def _is_old(site: Site) -> bool:
    return site.version.startswith(("0.", "1."))


def _copies(site: Site) -> list[Copy]:
    user, project = (Copy(HARNESS.name, scope, plugin_path(site.target(scope))) for scope in ("user", "project"))
    return [user, project, Copy(HARNESS.name, "managed", system_path(site, plugin_path(site.target("managed"))))]


def _loaded(site: Site) -> list[Copy]:
    """A project's copy stands aside for the user's, and an administrator's must be named in the settings."""
    user, project, managed = _copies(site)
    named = any(f"{MANAGED}/jackline" in name for layer in _layers(site) for name in _listed(layer))
    return [copy for copy in (user if os.path.exists(user.path) else project, *[managed] * named) if copy.text]


def _folders(site: Site) -> list[str]:
    """From the project's top down to the working folder."""
    folders = [site.cwd]
    while folders[0] not in (site.root, "/"):
        folders.insert(0, os.path.dirname(folders[0]))
    return folders


def _layers(site: Site) -> list[Layer]:
    """The settings that OpenCode loads, the weakest first."""
    folders = [HARNESS.folder(site.env)]
    folders += [place for folder in _folders(site) for place in (folder, f"{folder}/.opencode")]
    paths = [site.env.get("OPENCODE_CONFIG"), *(f"{folder}/{name}" for folder in folders for name in _FILES)]
    layers = [read_layer(path, "user", json_with_comments) for path in paths if path]
    try:
        layers.append(Layer(_INLINE, "user", json_with_comments(_INLINE, site.env.get(_INLINE, ""))))
    except JacklineError as error:
        layers.append(Layer(_INLINE, "user", {}, str(error)))
    return layers + [
        read_layer(system_path(site, f"{MANAGED}/{name}"), "managed", json_with_comments) for name in _FILES
    ]


def _listed(layer: Layer) -> Iterator[str]:
    for key in ("plugin", "plugins"):
        entries = layer.value(key)
        for entry in entries if isinstance(entries, list) else ():
            named = entry[0] if entry and isinstance(entry, list) else entry
            yield str(named.get("package") if isinstance(named, dict) else named)


def _switches(site: Site, layers: list[Layer], copies: list[Copy]) -> Iterator[Check]:
    def is_set(*names: str) -> str:
        return next((name for name in names if site.env.get(name, "").lower() in ("1", "true")), "")

    for copy in copies:
        own = "jackline" if copy.scope == "user" else f"jackline-{copy.scope}"
        about = [(name, layer) for layer in layers for name in _listed(layer) if fnmatchcase(own, name.lstrip("-"))]
        if about and about[-1][0].startswith("-") and not _is_old(site):
            yield Check(
                "switches", "fail", f'"{about[-1][0]}" in {about[-1][1].path} unloads the plugin.', "Remove it."
            )
    if pure := has_flag(site.arguments, "--pure") or is_set("OPENCODE_PURE"):
        yield Check("switches", "fail", f"With {pure}, OpenCode loads no plugin.", "Leave it out.")
    ignoring = is_set("OPENCODE_DISABLE_PROJECT_CONFIG", "OPENCODE_CONFIG_PROJECT_DISABLE")
    if ignoring and [copy.scope for copy in copies] == ["project"]:
        yield Check("switches", "fail", f"With {ignoring}, OpenCode loads no plugin of the project's.", "Unset it.")
    if option_values(site.arguments, "--attach", "--server"):
        detail = "The agent would run in another server, whose plugins and environment cannot be checked from here."
        yield Check("switches", "fail", detail, "Leave --attach and --server out.")
    elif site.arguments and site.version and not _is_old(site) and not has_flag(site.arguments, "--standalone"):
        detail = "The agent would run in OpenCode's background service, which does not get this run's environment."
        yield Check("switches", "fail", detail, "Add --standalone.")


def _siblings(site: Site, layers: list[Layer]) -> list[str]:
    folders = [HARNESS.folder(site.env), *(f"{folder}/.opencode" for folder in _folders(site))]
    files = [path for folder in folders for path in sorted(glob.glob(glob.escape(folder) + "/plugin*/*"))]
    listed = [name for layer in layers for name in _listed(layer) if not name.startswith("-")]
    return [name for name in (*files, *listed) if os.path.basename(name) not in ("jackline", "jackline.js")]
