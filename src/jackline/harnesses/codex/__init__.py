"""Codex CLI."""

from jackline.base.places import home
from jackline.events import Capabilities
from jackline.harnesses.base import Harness

HARNESS = Harness(
    name="codex",
    title="Codex CLI",
    program="codex",
    tested_versions=("0.177.3",),
    # The hooks add `report_exit_code` and, outside code mode, `replace_output` for the calls that allow it.
    capabilities=Capabilities(
        refuse_stop=True, add_context=True, tell_user=True, identify_subagents=True, signal_compaction=True
    ),
    folder=lambda env: env.get("CODEX_HOME") or f"{home(env)}/.codex",
    guarded=(
        "{folder}/hooks.json",
        "{folder}/config.toml",
        "{folder}/*.config.toml",
        "{folder}/plugins/**",
        "**/.codex/hooks.json",
        "**/.codex/config.toml",
        "/etc/codex/**",
    ),
    watched=("{folder}/hooks.json", ".codex/hooks.json"),
    scratch=("{folder}/memories/**",),
)
