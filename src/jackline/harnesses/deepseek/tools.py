"""DeepSeek Harness's tools."""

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
describe = means.describer(TOOLS)
