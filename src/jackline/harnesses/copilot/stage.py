"""Copilot CLI in a drill."""

from typing import ClassVar

from jackline.harnesses.driver import merge_json, read_json
from jackline.harnesses.setup_copy import Copier
from jackline.harnesses.stage import Advice, HookStage, Part


class CopilotStage(HookStage):
    file_name, before_call, rewrite_key = "hooks/providers.json", "PreToolUse", "updatedInput"
    rewrite_reply: ClassVar = {"hookEventName": "PreToolUse"}
    waives_question = False
    advice: ClassVar = {
        ("sibling-after", "integrity"): Advice(
            "No hook sees the rewrite of one that comes after it. Put both in one file, with the guard last.",
            unavoidable=True,
        ),
    }

    def put(self, part: Part, enabled: bool = True) -> None:
        super().put(part, enabled)
        merge_json(self.driver.box, self.file, {"version": 1})

    def add_sibling(self, before: bool) -> None:
        """Only the hooks within one file have an order that can be chosen, so it joins each file."""
        for file in list(self.file.parent.glob("*.json")) or [self.file]:
            hooks = read_json(file).get("hooks", {}).get(self.before_call, [])
            hooks.insert(0 if before else len(hooks), {"type": "command", "command": self.sibling_command(before)})
            merge_json(self.driver.box, file, {"version": 1, "hooks": {self.before_call: hooks}})

    def change_setting(self, flipped: bool) -> None:
        self.driver.configure({"beep": flipped})

    def copy_setup(self, copier: Copier) -> None:
        keys = ("hooks", "disableAllHooks", "disabledHooks")
        copier.settings(copier.folder / "settings.json", keys)
        for folder in (copier.project / ".github/copilot", copier.project / ".claude"):
            copier.settings(folder / "settings.json", keys)
            copier.settings(folder / "settings.local.json", keys)
        for folder in (copier.folder, copier.project / ".github", copier.project / ".claude"):
            copier.files(folder / "hooks")


create = CopilotStage
