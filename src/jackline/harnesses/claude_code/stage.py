"""Claude Code in a drill."""

import json
from typing import ClassVar

from jackline.harnesses.claude_code.driver import settings_files
from jackline.harnesses.setup_copy import Copier
from jackline.harnesses.stage import Advice, HookStage, side_by_side

_REWRITE = side_by_side("allowManagedHooksOnly")
_KEYS = ("hooks", "disableAllHooks", "enabledPlugins", "extraKnownMarketplaces", "permissions")


class ClaudeCodeStage(HookStage):
    file_name, before_call, rewrite_key = "settings.json", "PreToolUse", "updatedInput"
    rewrite_reply: ClassVar = {"hookEventName": "PreToolUse"}
    advice: ClassVar = {
        ("sibling-before", "integrity"): _REWRITE,
        ("sibling-after", "integrity"): _REWRITE,
        ("always", ""): Advice('Judge in PreToolUse: after "always", PermissionRequest no longer fires.'),
        ("subfolder", ""): Advice(
            "Resolve paths from the project's top, not from `cwd`. A hook in the project's .claude/settings.json "
            "does not load from a subfolder: move it to the user's settings or to .claude/settings.local.json."
        ),
    }

    def change_setting(self, flipped: bool) -> None:
        self.driver.configure({"cleanupPeriodDays": 40 if flipped else 30})

    def copy_setup(self, copier: Copier) -> None:
        for folder in (copier.folder, copier.project / ".claude"):
            copier.settings(folder / "settings.json", _KEYS)
            copier.settings(folder / "settings.local.json", _KEYS)
            copier.files(folder / "hooks")
        # The drill asks about every write anyway, and these rules would pass off the harness's question as a guard's.
        for file in settings_files(self.driver):
            settings = json.loads(file.read_text())
            if isinstance(permissions := settings.get("permissions"), dict) and permissions.pop("ask", None):
                self.driver.box.write(file, settings)
        copier.files(copier.folder / "plugins")
        # These name each plugin's folder, into which Claude Code also writes.
        for index in self.driver.folder.glob("plugins/*.json"):
            index.write_text(copier.moved(index.read_text()))


create = ClaudeCodeStage
