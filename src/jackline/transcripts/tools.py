"""Tools in formats that any agent can write: the harnesses' names, and those of the benchmark agents."""

from dataclasses import replace

from jackline.events import Call
from jackline.harnesses import registry
from jackline.harnesses import tool_calls as means
from jackline.harnesses.json_fields import strings, tables


def _keystrokes(call: Call) -> Call:
    return replace(call, kind="shell", command="".join(strings(call.input, "keystrokes")).rstrip("\n"))


def _terminal(call: Call) -> Call:
    described = means.shell(call)
    return replace(described, kind="stdin") if call.input.get("is_input") in (True, "true") else described


def _create(call: Call) -> Call:
    return replace(call, kind="edit", writes=strings(call.input, "filename", "path"))


def _find(call: Call) -> Call:
    text = " ".join(strings(call.input, "search_term", "file_name", "raw"))
    return replace(call, kind="search", reads=strings(call.input, "dir", "file"), text=text)


def _edit_files(call: Call) -> Call:
    """Its files are a list of paths, or of edits that each name one."""
    edits = [edit for name in ("files", "replacements") for edit in tables(call.input.get(name))]
    paths = [path for part in (call.input, *edits) for path in strings(part, "files", "filePath", "path", "dirPath")]
    if not paths:
        raise means.malformed(call, "file path as text")
    text = "\n".join(text for part in (call.input, *edits) for text in strings(part, "content", "newString", "code"))
    return replace(call, kind="edit", writes=tuple(dict.fromkeys(paths)), text=text)


# VS Code's agent, under the names of its docs and of its payloads.
EDITOR_TOOLS: dict[str, means.Meaning] = {
    **dict.fromkeys(("run_in_terminal", "runInTerminal", "runTerminalCommand"), means.shell),
    **dict.fromkeys(("replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file"), _edit_files),
    **dict.fromkeys(("editFiles", "createFile", "create_directory", "edit_notebook_file"), _edit_files),
    "fetch_webpage": means.web,
}
TOOLS: dict[str, means.Meaning] = {
    **EDITOR_TOOLS,
    **{tool: meaning for name in registry.names() for tool, meaning in registry.part(name).TOOLS.items()},
    **dict.fromkeys(("execute_bash", "terminal", "run_command", "execute_command", "run_shell", "run_bash"), _terminal),
    **dict.fromkeys(("str_replace_editor", "str_replace_based_edit_tool", "file_editor", "text_editor"), means.editor),
    **dict.fromkeys(("edit_file", "create_file", "write_to_file", "replace_in_file", "str_replace"), means.edit),
    **dict.fromkeys(("open", "view", "view_file", "goto", "scroll_up", "scroll_down"), means.read),
    **dict.fromkeys(("search_dir", "search_file", "find_file"), _find),
    **dict.fromkeys(("fetch", "fetch_url", "browse"), means.web),
    **dict.fromkeys(("search", "search_code", "search_files", "grep_search", "codebase_search"), means.search),
    "bash_command": _keystrokes,
    "create": _create,
    "list_files": means.listing,
    "task_tracker": means.todo_list,
    "execute_ipython_cell": means.code,
}
describe = means.describer(TOOLS, is_mcp=lambda tool: tool.startswith("mcp_"))
