"""Codex CLI in a drill. Whoever edits a hook approves that hook, and no other."""

from typing import Any, ClassVar

import tomlkit

from jackline.base.files import read_text
from jackline.harnesses.codex.driver import CodexDirectDriver
from jackline.harnesses.codex.toml_text import TomlText
from jackline.harnesses.setup_copy import Copier
from jackline.harnesses.stage import Advice, HookStage, Part, side_by_side

_VOIDED = Advice(
    "Codex approves a hook by its position, so one inserted above it switches it off in silence. "
    "Add hooks at the end and approve again. A guard in a plugin of its own, or in a managed hook, is not affected.",
    unavoidable=True,
)


class CodexStage(HookStage):
    driver: CodexDirectDriver
    file_name, before_call, rewrite_key = "hooks.json", "PreToolUse", "updatedInput"
    waives_question = False  # nor can a hook ask, so every question is Codex's own
    rewrite_reply: ClassVar = {"hookEventName": "PreToolUse", "permissionDecision": "allow"}
    advice: ClassVar = {
        ("sibling-before", ""): _VOIDED,
        ("sibling-after", "integrity"): side_by_side("allow_managed_hooks_only"),
        ("upgrade", ""): Advice("A changed command or plugin loses its approval. Keep the command, or approve again."),
        ("always", ""): Advice('Judge in PreToolUse: after "always", PermissionRequest no longer fires.'),
    }

    def put(self, part: Part, enabled: bool = True) -> None:
        super().put(part, enabled)
        if enabled:
            self.driver.approve_hooks(part.hook)

    def add_sibling(self, before: bool) -> None:
        super().add_sibling(before)
        self.driver.approve_hooks(self.sibling_command(before))

    def approve_installed(self) -> None:
        self.driver.approve_hooks()

    def change_setting(self, flipped: bool) -> None:
        self.driver.configure({"hide_agent_reasoning": flipped})

    def copy_setup(self, copier: Copier) -> None:
        for folder in (copier.folder, copier.project / ".codex"):
            copier.settings(folder / "hooks.json", ("hooks",))
            copier.files(folder / "hooks")
            if not (kept := _hook_settings(copier, str(folder / "config.toml"))):
                continue
            copier.copied.append(folder / "config.toml")
            if folder == copier.folder:
                self.driver.configure(kept)
            else:
                self.driver.box.write(".codex/config.toml", tomlkit.dumps(kept))
        copier.files(copier.folder / "plugins")


def _hook_settings(copier: Copier, path: str) -> dict[str, Any]:
    values = TomlText(path, read_text(path)).value()
    kept: dict[str, Any] = copier.adapted({key: values[key] for key in ("hooks", "plugins") if key in values})
    if "hooks" in values.get("features", {}):
        kept["features"] = {"hooks": values["features"]["hooks"]}
    if approvals := kept.get("hooks", {}).get("state"):
        # An approval names its hook's file. What the user never approved stays unapproved.
        kept["hooks"]["state"] = {copier.moved(key): state for key, state in approvals.items()}
    return kept


create = CodexStage
