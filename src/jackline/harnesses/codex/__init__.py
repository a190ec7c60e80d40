"""Codex CLI, and where it keeps its settings, spelled as it spells them in its approvals."""

import os

from jackline.base import places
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
MANAGED_FILE = "/etc/codex/requirements.toml"


def user_folder(env: places.Environment) -> str:
    folder = HARNESS.folder(env)
    return os.path.realpath(folder) if env.get("CODEX_HOME") else os.path.normpath(folder)


def project_hook_files(folder: str) -> list[str]:
    """From `folder` up to the repository's top. In a linked worktree, Codex reads those of the main checkout."""
    chain = [folder]
    while not os.path.exists(os.path.join(chain[-1], ".git")):
        if chain[-1] == os.path.dirname(chain[-1]):
            return [os.path.join(folder, ".codex", "hooks.json")]
        chain.append(os.path.dirname(chain[-1]))
    top, main = chain[-1], places.main_checkout(chain[-1])
    return [os.path.join(main + each.removeprefix(top), ".codex", "hooks.json") for each in chain]
