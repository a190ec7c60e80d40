"""The files in a project that agents take their standing instructions from."""

import itertools
import os

# Those that an agent is always given. Skills and commands hold only when they are called on.
IN_ANY_FOLDER = ("AGENTS.md", "AGENTS.override.md", "AGENT.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md")
AT_THE_ROOT = (
    ".claude/CLAUDE.md",
    ".claude/rules/",
    ".github/copilot-instructions.md",
    ".cursor/rules/",
    ".cursorrules",
)

_NAMES = frozenset(
    (*IN_ANY_FOLDER, "SKILL.md", "copilot-instructions.md", ".cursorrules", ".windsurfrules", ".clinerules")
)
_HARNESS_FOLDERS = frozenset((".claude", ".codex", ".gemini", ".opencode", ".agents", ".cursor", ".github"))
_PROMPT_FOLDERS = frozenset(("agent", "agents", "command", "commands", "instructions", "prompts", "rules"))
_OTHER_PEOPLES = frozenset(("node_modules", "vendor", "site-packages", "venv", "target", "worktrees"))


def instruction_files(root: str) -> list[str]:
    """Those under `root`, each once even when another name links to it."""
    found: dict[str, str] = {}
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(
            name for name in folders if name in _HARNESS_FOLDERS or not (name[0] == "." or name in _OTHER_PEOPLES)
        )
        parts = os.path.abspath(folder).split(os.sep)[-4:]
        holds_prompts = any(a in _HARNESS_FOLDERS and b in _PROMPT_FOLDERS for a, b in itertools.pairwise(parts))
        for name in sorted(names):
            path = os.path.normpath(os.path.join(folder, name))
            if name in _NAMES or (holds_prompts and name.endswith((".md", ".mdc", ".toml"))):
                found.setdefault(os.path.realpath(path), path)
    return list(found.values())
