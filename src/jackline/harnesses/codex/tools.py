"""Codex's tools, as its hooks name them and as its models do."""

from dataclasses import replace

from jackline.events import Call
from jackline.harnesses import tool_calls as means
from jackline.harnesses.json_fields import strings


def _shell(call: Call) -> Call:
    described, words = means.shell(call), call.input.get("command")
    if isinstance(words, list) and words[0] in ("apply_patch", "applypatch"):
        return means.patch(replace(call, cwd=described.cwd))
    return described


def _stdin(call: Call) -> Call:
    """With no characters, the call only polls."""
    return replace(call, kind="stdin", command="".join(strings(call.input, "chars")))


TOOLS: dict[str, means.Meaning] = {
    **dict.fromkeys(("Bash", "exec_command", "shell", "shell_command", "local_shell", "container.exec"), _shell),
    **dict.fromkeys(("view_image", "read_file"), means.read),
    **dict.fromkeys(("spawn_agent", "collaborationspawn_agent"), means.agent),
    **dict.fromkeys(("exec", "js_repl"), means.code),
    "apply_patch": means.patch,
    "write_stdin": _stdin,
    "grep_files": means.search,
    "list_dir": means.listing,
    "web_search": means.web,
    "update_plan": means.todo_list,
}
describe = means.describer(TOOLS)
