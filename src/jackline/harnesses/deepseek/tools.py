"""DeepSeek Harness's tools."""

from typing import Any

from jackline.events import Call
from jackline.harnesses import tool_calls as means

TOOLS: dict[str, means.Meaning] = {
    **dict.fromkeys(("bash", "pwsh"), means.shell),
    **dict.fromkeys(("read", "read_image"), means.read),
    **dict.fromkeys(("write", "edit"), means.edit),
    **dict.fromkeys(("web_fetch", "web_search"), means.web),
    **dict.fromkeys(("subagent", "subagent_fork"), means.agent),
    **dict.fromkeys(("run_code", "workflow"), means.code),
    "grep": means.search,
    "glob": means.listing,
    "todo_write": means.todo_list,
    "exit_plan_mode": means.plan_for_approval,
    "str_replace_editor": means.editor,
}


def describe(call_id: str, tool: str, tool_input: Any, cwd: str) -> Call:
    """Raises JacklineError for a shell or edit call with malformed input."""
    return means.described(TOOLS, call_id, tool, tool_input, cwd, tool.startswith("mcp__"))
