"""Where Codex keeps its settings, spelled as it spells them in its approvals."""

import os

from jackline.base import places
from jackline.harnesses.codex import HARNESS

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
