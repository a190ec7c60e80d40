"""How each harness names Jackline's MCP tools, and what it tells the server about the caller."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from jackline.base.places import Environment

SERVER_NAME = "jackline"
TOOLS = ("memory_write", "memory_search", "memory_read", "memory_delete", "plan", "checkpoint", "blocked")

# Claude Code, Codex and DeepSeek; Claude Code from a plugin; Gemini; OpenCode; Copilot.
_PREFIXES = ("mcp__jackline__", "mcp__plugin_jackline_jackline__", "mcp_jackline_", "jackline_", "jackline-")
_CALL_KEYS = ("claudecode/toolUseId", "callId")
_SESSION_KEYS = ("sessionId", "ai.opencode/sessionID")


@dataclass(frozen=True, slots=True)
class CallerHints:
    call: str = ""  # the id that the pre-call hook saw
    session: str = ""  # may name a subagent's own session
    project: str = ""


def own_tool(tool: str) -> str:
    """Which of Jackline's tools this is, as a harness's hook names it, or ""."""
    names = (tool[len(prefix) :] for prefix in _PREFIXES if tool.startswith(prefix))
    return next((name for name in names if name in TOOLS), "")


def caller_hints(meta: Mapping[str, Any], env: Environment) -> CallerHints:
    """From a request's `_meta`. CLAUDE_CODE_SESSION_ID is not used, because it goes stale after /clear."""
    return CallerHints(_first(meta, _CALL_KEYS), _first(meta, _SESSION_KEYS), env.get("CLAUDE_PROJECT_DIR", ""))


def _first(meta: Mapping[str, Any], keys: tuple[str, ...]) -> str:
    return next((meta[key] for key in keys if isinstance(meta.get(key), str)), "")
