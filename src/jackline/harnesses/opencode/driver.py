"""Driving OpenCode 2.x and 1.x with the scripted model."""

import functools
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from jackline.base.text import one_line
from jackline.harnesses.driver import PROMPT, UNASKED, Conversation, Driver, Spelling
from jackline.harnesses.opencode import HARNESS
from jackline.harnesses.opencode.server import Server1, Server2
from jackline.scripted.box import DUMMY_KEY, Box, HarnessError
from jackline.scripted.steps import Step, Tool

_LIMITS = {"limit": {"context": 200_000, "output": 8000}}
_ASKING = {"*": "ask", f"*{UNASKED}*": "allow"}  # the last match decides
# A run this short never repays the optimising compiler, the collector's threads, or giving memory back.
_SHORT_RUN = {
    "BUN_JSC_useDFGJIT": "0",
    "BUN_JSC_useConcurrentGC": "0",
    "BUN_JSC_numberOfGCMarkers": "1",
    "MIMALLOC_PURGE_DELAY": "-1",
}


class OpenCodeDriver(Driver):
    harness = HARNESS
    settings_file = "opencode.json"
    spelling = Spelling(shell="shell", mcp="{server}_{tool}", path="path", old="oldString", new="newString")
    session_key = "sessionID"
    # For the first summary, and for later ones.
    summary_requests: tuple[str, ...] = ("You MUST summarize the conversation above", "Update the existing checkpoint")
    subagent_tool, agent_key = "subagent", "agent"
    run_options: tuple[str, ...] = ("--standalone",)
    disabled: tuple[str, ...] = ("AUTOUPDATE", "MODELS_FETCH", "FREE_MODELS")

    def connect(self, url: str, model: str = "") -> None:
        self.box.env |= {f"OPENCODE_DISABLE_{feature}": "1" for feature in self.disabled} | _SHORT_RUN
        model, endpoint = model or "model", {"baseURL": f"{url}/v1", "apiKey": DUMMY_KEY}
        self.configure(
            {"model": f"scripted/{model}", "share": "disabled", **self._settings(endpoint, {model: _LIMITS})}
        )

    def command(self, prompt: str = PROMPT, resume: str = "", flags: Sequence[str] = ()) -> list[str]:
        session = ["--session", resume] if resume else ["--title", "Scripted"]
        return [self.program, "run", *self.run_options, "--format", "json", *session, *flags, prompt]

    def converse(self, resume: str = "", folder: str = "", asking: bool = True) -> Conversation:
        rules = [
            {"action": action, "resource": resource, "effect": effect}
            for action in ("edit", "shell")
            for resource, effect in _ASKING.items()
        ]
        return Server2(self, resume, folder, {"permissions": rules} if asking else {})

    def delegate(self, prompt: str, kind: str) -> Sequence[Step]:
        task = {"description": "A part of the task", "prompt": prompt, self.agent_key: kind or "general"}
        return [Tool(self.subagent_tool, task)]

    def _settings(self, endpoint: dict[str, str], models: dict[str, Any]) -> dict[str, Any]:
        provider = {"package": "aisdk:@ai-sdk/openai-compatible", "settings": endpoint, "models": models}
        return {"update": "disable", "compaction": {"keep": {"tokens": 1}}, "providers": {"scripted": provider}}


class OpenCode1Driver(OpenCodeDriver):
    spelling = replace(OpenCodeDriver.spelling, shell="bash", path="filePath")
    summary_requests = ("You are a context summarization agent",)
    subagent_tool, agent_key = "task", "subagent_type"
    run_options = ()
    disabled = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE")

    def connect(self, url: str, model: str = "") -> None:
        super().connect(url, model)
        self.box.env["npm_config_offline"] = "true"  # 1.x installs packages as it starts

    def _settings(self, endpoint: dict[str, str], models: dict[str, Any]) -> dict[str, Any]:
        provider = {"npm": "@ai-sdk/openai-compatible", "options": endpoint, "models": models}
        return {"autoupdate": False, "enabled_providers": ["scripted"], "provider": {"scripted": provider}}

    def converse(self, resume: str = "", folder: str = "", asking: bool = True) -> Conversation:
        return Server1(self, resume, folder, {"permission": {"edit": _ASKING, "bash": _ASKING}} if asking else {})


def create(box: Box, program: str | Path) -> Driver:
    return (OpenCode1Driver if _major_version(os.path.realpath(program)) == 1 else OpenCodeDriver)(box, program)


@functools.cache
def _major_version(program: str) -> int:
    with Box() as box:
        said = box.check(program, "--version")
    if not (version := re.search(r"(\d+)\.\d+\.\d+", said)):
        raise HarnessError(f"{program} is not OpenCode: it gives its version as {one_line(said)!r}.")
    return int(version[1])
