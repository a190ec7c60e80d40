"""Driving Codex CLI with the scripted model, in code mode or with direct calls."""

import json
import shlex
import tomllib
from collections.abc import Sequence
from typing import Any

import tomlkit

from jackline.harnesses.codex import HARNESS
from jackline.harnesses.driver import PROMPT, Conversation, Driver, merged
from jackline.scripted.box import DUMMY_KEY
from jackline.scripted.pipe import Message, Pipe
from jackline.scripted.steps import Action, Edit, Mcp, Read, Shell, Step, Tool, Write


class CodexDirectDriver(Driver):
    """With the one bundled model that calls its tools directly."""

    harness = HARNESS
    session_key, summary_requests = "thread_id", ("CONTEXT CHECKPOINT COMPACTION",)
    model_name = "gpt-5.5"
    sandbox = ""  # of a headless run, such as "workspace-write"
    _subagents = 0

    def connect(self, url: str, model: str = "") -> None:
        self.box.env["SCRIPTED_KEY"] = DUMMY_KEY
        provider = {"name": "scripted", "base_url": f"{url}/v1", "env_key": "SCRIPTED_KEY", "wire_api": "responses"}
        self.configure(
            {
                "model": model or self.model_name,
                "model_provider": "scripted",
                "check_for_update_on_startup": False,
                "analytics": {"enabled": False},
                "feedback": {"enabled": False},
                "features": {"apps": False, "remote_plugin": False, "daemon_auto_start": False, "multi_agent_v2": True},
                "model_providers": {"scripted": {**provider, "request_max_retries": 0, "stream_max_retries": 0}},
                "projects": {str(self.box.project): {"trust_level": "trusted"}},
            }
        )

    def configure(self, settings: dict[str, Any]) -> None:
        path = self.folder / "config.toml"
        present = tomllib.loads(path.read_text()) if path.exists() else {}
        self.box.write(path, tomlkit.dumps(merged(present, settings)))

    def command(self, prompt: str = PROMPT, resume: str = "", flags: Sequence[str] = ()) -> list[str]:
        limits = ("--sandbox", self.sandbox) if self.sandbox else ("--dangerously-bypass-approvals-and-sandbox",)
        options = ("--json", *limits, *flags)
        return [self.program, "exec", *options, *(["resume", resume] if resume else []), prompt]

    def converse(self, resume: str = "", folder: str = "", asking: bool = True) -> Conversation:
        return _Thread(self, resume, folder, asking)

    def app_server(self, folder: str = "") -> Pipe:
        pipe = Pipe(self.box, [self.program, "app-server"], folder, self._respond)
        pipe.call("initialize", clientInfo={"name": "jackline", "version": "0"}, capabilities={"experimentalApi": True})
        pipe.send({"method": "initialized"})
        return pipe

    def approve_hooks(self, command: str = "") -> None:
        """Record, in the box, a person's approval of the hooks that run `command`, or of all hooks."""
        with self.app_server() as pipe:
            hooks = pipe.call("hooks/list", cwds=[str(self.box.project)])["data"][0]["hooks"]
            chosen = (hook for hook in hooks if command in ("", hook.get("command")))
            state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in chosen}
            edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
            pipe.call("config/batchWrite", edits=[edit])

    def spell(self, action: Action) -> Tool:
        match action:
            case Shell(command):
                return Tool("exec_command", {"cmd": command, "login": False, "yield_time_ms": 30_000})
            case Read(path):
                return CodexDirectDriver.spell(self, Shell(f"cat {shlex.quote(self.absolute(path))}"))
            case Write(path, content):
                return _patch(f"*** Add File: {self.absolute(path)}\n{_marked('+', content)}")
            case Edit(path, old, new):
                return _patch(f"*** Update File: {self.absolute(path)}\n@@\n{_marked('-', old)}{_marked('+', new)}")
            case Mcp(server, tool, arguments):
                return Tool(tool, arguments, f"mcp__{server}")
        return action

    def delegate(self, prompt: str, kind: str) -> Sequence[Step]:
        self._subagents += 1
        task = {"task_name": f"part_{self._subagents}", "message": prompt, "fork_turns": "none"}
        return [
            Tool("spawn_agent", task | ({"agent_type": kind} if kind else {}), "collaboration"),
            Tool("wait_agent", {"timeout_ms": 120_000}, "collaboration"),
        ]

    def _respond(self, message: Message) -> Message | None:
        if not message.get("method", "").endswith("requestApproval"):
            return None
        # Only the program: no two probes have the same command, so a rule for all of it would never match again.
        rule = (message["params"].get("proposedExecpolicyAmendment") or [])[:1]
        always = {"acceptWithExecpolicyAmendment": {"execpolicy_amendment": rule}} if rule else "acceptForSession"
        decision = {"yes": "accept", "no": "decline", "always": always}[self.person.ask(message["params"])]
        return {"id": message["id"], "result": {"decision": decision}}


class CodexDriver(CodexDirectDriver):
    """In code mode, the default: the model writes a script that calls the tools."""

    model_name = "gpt-6.3-astra"

    def spell(self, action: Action) -> Tool:
        call = super().spell(action)
        name = f"{call.namespace}__{call.name}" if call.namespace else call.name
        script = f"text(await tools.{name}({json.dumps(call.input)}));"
        return Tool("exec", f'// @exec: {{"yield_time_ms": 120000}}\n{script}')


class _Thread(Conversation):
    def __init__(self, driver: CodexDirectDriver, resume: str, folder: str, asking: bool) -> None:
        super().__init__(driver)
        self._pipe = driver.app_server(folder)
        started = self._pipe.call(
            "thread/resume" if resume else "thread/start",
            **({"threadId": resume} if resume else {}),
            cwd=driver.absolute(folder),
            approvalPolicy="untrusted" if asking else "never",
            sandbox="danger-full-access",
        )
        self._thread = driver.session = started["thread"]["id"]

    def send(self, prompt: str) -> None:
        self._complete("turn/start", input=[{"type": "text", "text": prompt}])

    def compact(self) -> None:
        self._complete("thread/compact/start")

    def close(self) -> None:
        self._pipe.close()

    def _complete(self, method: str, **params: Any) -> None:
        self._pipe.call(method, threadId=self._thread, **params)
        self._pipe.until(
            lambda message: message.get("method") == "turn/completed" and message["params"]["threadId"] == self._thread
        )


def _patch(body: str) -> Tool:
    return Tool("apply_patch", f"*** Begin Patch\n{body}*** End Patch\n")


def _marked(sign: str, text: str) -> str:
    return "".join(f"{sign}{line}\n" for line in text.splitlines())


create = CodexDriver
