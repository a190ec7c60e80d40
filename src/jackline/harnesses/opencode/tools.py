"""The tools of OpenCode 2.x and 1.x."""

from typing import Any

from jackline.events import Call
from jackline.harnesses import tool_calls as means
from jackline.harnesses.tool_calls import patch

TOOLS: dict[str, means.Meaning] = {
    **dict.fromkeys(("shell", "bash"), means.shell),
    **dict.fromkeys(("read", "lsp"), means.read),
    **dict.fromkeys(("write", "edit", "multiedit"), means.edit),
    **dict.fromkeys(("patch", "apply_patch"), patch),
    **dict.fromkeys(("glob", "list"), means.listing),
    **dict.fromkeys(("webfetch", "websearch", "codesearch"), means.web),
    **dict.fromkeys(("subagent", "task"), means.agent),
    **dict.fromkeys(("plan_enter", "plan_exit"), means.plan_for_approval),
    "grep": means.search,
    "execute": means.code,
    "todowrite": means.todo_list,
}


def describe(call_id: str, tool: str, tool_input: Any, cwd: str) -> Call:
    """Raises JacklineError for a shell or edit call with malformed input. An MCP tool is named `server_tool`."""
    return means.described(TOOLS, call_id, tool, tool_input, cwd, "_" in tool)
