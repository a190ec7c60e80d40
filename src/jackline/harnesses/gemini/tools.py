"""Gemini CLI's tools, under today's names and earlier ones."""

from dataclasses import replace
from typing import Any

from jackline.events import Call
from jackline.harnesses import tool_calls as means


def _read_many(call: Call) -> Call:
    return replace(call, kind="read", reads=means.strings(call.input, "paths", "include"))


TOOLS: dict[str, means.Meaning] = {
    **dict.fromkeys(("write_file", "replace", "edit"), means.edit),
    **dict.fromkeys(("grep_search", "search_file_content"), means.search),
    **dict.fromkeys(("glob", "list_directory"), means.listing),
    **dict.fromkeys(("web_fetch", "google_web_search"), means.web),
    **dict.fromkeys(("invoke_agent", "delegate_to_agent", "codebase_investigator"), means.agent),
    "run_shell_command": means.shell,
    "read_file": means.read,
    "read_many_files": _read_many,
    "write_todos": means.todo_list,
    "exit_plan_mode": means.plan_for_approval,
}


def describe(call_id: str, tool: str, tool_input: Any, cwd: str) -> Call:
    """Raises JacklineError for a shell or edit call with malformed input."""
    return means.described(TOOLS, call_id, tool, tool_input, cwd, tool.startswith("mcp_") or "__" in tool)
