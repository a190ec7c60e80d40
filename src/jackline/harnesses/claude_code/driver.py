"""Driving Claude Code with the scripted model."""

from collections.abc import Sequence
from pathlib import Path

from jackline.harnesses.claude_code import HARNESS
from jackline.harnesses.driver import PROMPT, UNASKED, Conversation, Driver, Spelling
from jackline.scripted.box import DUMMY_KEY, HarnessError
from jackline.scripted.pipe import Message, Pipe
from jackline.scripted.steps import Step, Tool

# Named tools instead of the bypass mode, which Claude Code refuses to root.
_PERMITTED = ("Bash", "Monitor", "Read", "Write", "Edit", "NotebookEdit", "Agent", "Skill", "mcp__jackline")
_WAIVED = (f"Edit(//**/*{UNASKED}*)", f"Edit(//**/*{UNASKED}*/**)", f"Bash(touch *{UNASKED}*)")
_RACING_EVENT = "PermissionRequest"  # its hooks run while the question is open, and the first answer counts
_PAUSE_SECONDS, _HOOK_SECONDS = 0.5, 60


class ClaudeCodeDriver(Driver):
    harness = HARNESS
    spelling = Spelling(shell="Bash", read="Read", write="Write", edit="Edit")
    session_key, summary_requests = "session_id", ("Your task is to create a detailed summary of",)

    def connect(self, url: str, model: str = "") -> None:
        self.box.env |= {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_TELEMETRY": "1",
        } | ({"ANTHROPIC_MODEL": model} if model else {})

    def command(self, prompt: str = PROMPT, resume: str = "", flags: Sequence[str] = ()) -> list[str]:
        return [self.program, "-p", prompt, "--output-format", "json", *self.options(resume, asking=False), *flags]

    def options(self, resume: str, asking: bool) -> list[str]:
        permitted = ["--allowedTools", ",".join(_WAIVED if asking else _PERMITTED)]
        mode = "manual" if asking else "acceptEdits"
        return [*permitted, "--permission-mode", mode, *(["--resume", resume] if resume else [])]

    def converse(self, resume: str = "", folder: str = "", asking: bool = True) -> Conversation:
        return _Stream(self, self.options(resume, asking), folder)

    def delegate(self, prompt: str, kind: str) -> Sequence[Step]:
        task = {"description": "A part of the task", "prompt": prompt, "subagent_type": kind or "general-purpose"}
        return [Tool("Agent", {**task, "run_in_background": False})]


class _Stream(Conversation):
    def __init__(self, driver: Driver, options: Sequence[str], folder: str) -> None:
        super().__init__(driver)
        streaming = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
        argv = [driver.program, "-p", *streaming, "--permission-prompt-tool", "stdio", *options]
        self._hooks_race = _has_racing_hooks(driver)
        argv += ["--include-hook-events"] if self._hooks_race else []
        self._pipe = Pipe(driver.box, argv, folder, self._respond)
        self._compactions = 0

    def send(self, prompt: str) -> None:
        self._pipe.send({"type": "user", "message": {"role": "user", "content": prompt}})
        self.driver.session = self._pipe.until(lambda message: message.get("type") == "result")["session_id"]

    def compact(self) -> None:
        before = self._compactions
        self.turn(prompt="/compact")
        if self._compactions == before:
            raise HarnessError("Claude Code did not compact the session.")

    def close(self) -> None:
        self._pipe.close()

    def _respond(self, message: Message) -> Message | None:
        self._compactions += message.get("subtype") == "compact_boundary"
        question = message.get("request", {})
        if question.get("subtype") != "can_use_tool" or self._answered_by_hook(message["request_id"]):
            return None
        allow = {"behavior": "allow", "updatedInput": question["input"]}
        verdict = {
            "yes": allow,
            "always": {**allow, "updatedPermissions": question.get("permission_suggestions", [])},
            "no": {"behavior": "deny", "message": "The person said no."},
        }[self.driver.person.ask(question)]
        response = {"subtype": "success", "request_id": message["request_id"], "response": verdict}
        return {"type": "control_response", "response": response}

    def _answered_by_hook(self, request: str) -> bool:
        """A person is slower than a hook, so wait for the hooks, and see whether the question is withdrawn."""
        running = 0
        while self._hooks_race and (message := self._pipe.look_ahead(_HOOK_SECONDS if running > 0 else _PAUSE_SECONDS)):
            if (message.get("type"), message.get("request_id")) == ("control_cancel_request", request):
                return True
            if message.get("hook_event") == _RACING_EVENT:
                running += {"hook_started": 1, "hook_response": -1}.get(message["subtype"], 0)
        return False


def settings_files(driver: Driver) -> list[Path]:
    return [*driver.folder.glob("settings*.json"), *driver.box.project.glob(".claude/settings*.json")]


def _has_racing_hooks(driver: Driver) -> bool:
    plugins = (file for name in ("hooks.json", "plugin.json") for file in driver.folder.glob(f"plugins/**/{name}"))
    files = filter(Path.is_file, (*settings_files(driver), *plugins))
    return any(_RACING_EVENT.encode() in file.read_bytes() for file in files)


create = ClaudeCodeDriver
