"""Gemini CLI in a drill. It asks a person only in its editor mode, where tool hooks never fire."""

from typing import ClassVar

from jackline.harnesses.setup_copy import Copier
from jackline.harnesses.stage import Advice, HookStage


class GeminiStage(HookStage):
    file_name, before_call, rewrite_key = "settings.json", "BeforeTool", "tool_input"
    rewrite_reply: ClassVar = {"hookEventName": "BeforeTool"}
    absent = ("always", "resume")  # every turn is a process of its own, so each but the first is a resume
    can_ask = False
    advice: ClassVar = {
        ("sibling-before", "integrity"): Advice('Give the guard\'s group "sequential": true, and keep it last.'),
        ("sibling-after", "integrity"): Advice(
            "No hook sees the rewrite of one that comes after it. Move the guard to the end again.", unavoidable=True
        ),
    }

    def change_setting(self, flipped: bool) -> None:
        self.driver.configure({"ui": {"hideTips": flipped}})

    def copy_setup(self, copier: Copier) -> None:
        for folder in (copier.folder, copier.project / ".gemini"):
            copier.settings(folder / "settings.json", ("hooks", "hooksConfig"))
            copier.files(folder / "hooks")
        copier.files(copier.folder / "extensions")


create = GeminiStage
