"""The tools of OpenCode 2.x and 1.x."""

from jackline.harnesses import tool_calls as means

TOOLS: dict[str, means.Meaning] = {
    **dict.fromkeys(("shell", "bash"), means.shell),
    **dict.fromkeys(("read", "lsp"), means.read),
    **dict.fromkeys(("write", "edit", "multiedit"), means.edit),
    **dict.fromkeys(("patch", "apply_patch"), means.patch),
    **dict.fromkeys(("glob", "list"), means.listing),
    **dict.fromkeys(("webfetch", "websearch", "codesearch"), means.web),
    **dict.fromkeys(("subagent", "task"), means.agent),
    **dict.fromkeys(("plan_enter", "plan_exit"), means.plan_for_approval),
    "grep": means.search,
    "execute": means.code,
    "todowrite": means.todo_list,
}
describe = means.describer(TOOLS, is_mcp=lambda tool: "_" in tool)  # an MCP tool is named `server_tool`
