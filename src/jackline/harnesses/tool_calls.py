"""What a tool call means in neutral terms. Each harness's `TOOLS` maps its tool names to these functions.

Harnesses spell the same argument in several ways. Every spelling that is present counts, so that a
second spelling cannot hide the one that the harness uses.
"""

import os
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Protocol
from urllib.parse import unquote

from jackline.base.errors import JacklineError
from jackline.events import Call, PlanItem, ToolKind
from jackline.harnesses.json_fields import strings, tables
from jackline.harnesses.mcp_callers import own_tool

Meaning = Callable[[Call], Call]

_PATHS = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file", "target_notebook")
_FOLDERS = ("workdir", "dir_path", "directory", "cwd", "working_directory")
_WRITTEN = ("content", "new_string", "newString", "new_source", "file_text", "new_str", "newText")
_STATUSES: Mapping[str, Any] = {
    "active": "active",
    "dropped": "dropped",
    "in_progress": "active",
    "in-progress": "active",
    "completed": "done",
    "done": "done",
    "cancelled": "dropped",
    "deleted": "dropped",
}
_URL = re.compile(r"(?:https?|file)://[^\s\"'<>)\]]+")
_WORDS = re.compile(r"[A-Z]?[a-z]+")


class Describe(Protocol):
    def __call__(self, call_id: str, tool: str, given: Any, cwd: str, agent: str = "", time: float = 0) -> Call:
        """Raises JacklineError for a shell or edit call with malformed input."""


def describer(
    tools: Mapping[str, Meaning], is_mcp: Callable[[str], bool] = lambda tool: tool.startswith("mcp__")
) -> Describe:
    def describe(call_id: str, tool: str, given: Any, cwd: str, agent: str = "", time: float = 0) -> Call:
        given = given if isinstance(given, dict) else {"input": given}
        if meaning := tools.get(tool):
            return meaning(Call(call_id, tool, given, cwd=cwd, agent=agent, time=time))
        call = Call(call_id, tool, given, cwd=cwd, own_tool=own_tool(tool), agent=agent, time=time)
        return mcp(call) if is_mcp(tool) else call

    return describe


def malformed(call: Call, what: str) -> JacklineError:
    return JacklineError(f"The {call.tool} call has no {what}, so it cannot be judged. Send it again with one.")


def command_text(value: Any) -> str | None:
    """Shell text from a string or an argument list. `bash -lc TEXT` gives TEXT."""
    if isinstance(value, str):
        return value
    if not (isinstance(value, list) and value and all(isinstance(word, str) for word in value)):
        return None
    if len(value) == 3 and value[1] in ("-c", "-lc") and os.path.basename(value[0]) in ("sh", "bash", "zsh", "dash"):
        return str(value[2])
    return shlex.join(value)


def shell(call: Call) -> Call:
    given = [command_text(call.input[name]) for name in ("command", "cmd") if call.input.get(name) is not None]
    if not given or None in given:
        raise malformed(call, "command as text")
    command = "\n".join(dict.fromkeys(text or "" for text in given))
    return _of_kind(call, "shell", _working_folder(call), command=command)


def read(call: Call) -> Call:
    return _of_kind(call, "read", call.cwd, reads=strings(call.input, *_PATHS, "paths"))


def edit(call: Call) -> Call:
    paths = strings(call.input, *_PATHS)
    if not paths or any(not isinstance(call.input.get(name) or "", str) for name in _PATHS):
        raise malformed(call, "file path as text")
    rewrites = bool(call.input.keys() & {"content", "file_text"})
    return _of_kind(call, "edit", call.cwd, writes=paths, rewrites=rewrites, text=_written(call.input))


def by_input(call: Call) -> Call:
    """For a harness whose tools are not all known: a call of no kind is taken for what its input suggests."""
    if call.kind != "other" or call.own_tool:
        return call
    if any("*** Begin Patch" in text for text in strings(call.input, "input", "patch", "patchText")):
        return patch(call)
    if command_text(call.input.get("command") or call.input.get("cmd")):
        return shell(call)
    for inner in tables(list(call.input.values())):  # such as a task that is defined and run
        if command := command_text(inner.get("command")):
            return replace(call, kind="shell", command=f"{command} {shlex.join(strings(inner, 'args'))}".strip())
    if not strings(call.input, *_PATHS):
        return call
    return edit(call) if any(name in call.input for name in _WRITTEN) else mcp(call)


def editor(call: Call) -> Call:
    """One tool that views or changes a file, as its `command` says."""
    return read(call) if call.input.get("command") == "view" else edit(call)


def search(call: Call) -> Call:
    """A search in the files' content, which reads whatever its filter names."""
    places = strings(call.input, *_PATHS, "dir_path", "paths")
    filters = [each for each in strings(call.input, "glob", "include", "include_pattern") if each[0] != "!"]
    reads = places + tuple(os.path.join(place, each) for place in places or ("",) for each in filters)
    text = " ".join(strings(call.input, "pattern", "query"))
    return _of_kind(call, "search", call.cwd, reads=reads, text=text)


def listing(call: Call) -> Call:
    """A search for names."""
    text = " ".join(strings(call.input, "pattern"))
    return replace(call, kind="search", reads=strings(call.input, *_PATHS, "dir_path", "paths"), text=text)


def web(call: Call) -> Call:
    text = "\n".join(strings(call.input, "query", "queries", "prompt"))
    urls = strings(call.input, "url", "urls") or tuple(_URL.findall(" ".join(strings(call.input, "prompt"))))
    files = tuple(file_of_url(url) for url in urls if url.startswith("file://"))
    return replace(call, kind="web", urls=urls, reads=files, text=text)


def agent(call: Call) -> Call:
    task = strings(call.input, "prompt", "message", "objective", "task", "description")
    return replace(call, kind="agent", text=task[0] if task else "")


def code(call: Call) -> Call:
    return replace(call, kind="code", text="\n".join(strings(call.input, "code", "script", "input")))


def todo_list(call: Call) -> Call:
    items = [item for name in ("todos", "plan", "task_list", "items") for item in tables(call.input.get(name))]
    lines = ((strings(item, "content", "step", "description", "title", "text"), item.get("status")) for item in items)
    return replace(call, kind="plan", plan=tuple(plan_item(text[0], status) for text, status in lines if text))


def plan_for_approval(call: Call) -> Call:
    return replace(call, kind="plan", text="\n".join(strings(call.input, "plan")))


def plan_item(text: str, status: Any, item_id: str = "") -> PlanItem:
    return PlanItem(text, _STATUSES.get(str(status), "pending"), item_id)


def mcp(call: Call) -> Call:
    """A server's tool. Where its name and arguments say that it runs a command or touches a file, so does the call."""
    if call.own_tool == "plan":
        return todo_list(call)
    call, given = replace(call, kind="mcp"), call.input
    paths = strings(given, *_PATHS, "paths", "relative_path", "source")
    command = command_text(given.get("command") or given.get("cmd"))
    if not (paths or command) or "repo" in given or "repository" in given:  # those paths are not on this disk
        return replace(call, urls=strings(given, "url"))
    words = {word.lower() for word in _WORDS.findall(call.tool.rpartition("__")[2])}
    if command and words & {"shell", "bash", "exec", "execute", "run", "command", "process", "terminal"}:
        return replace(call, command=command, cwd=_working_folder(call))
    if not words & {"file", "files", "directory", "folder", "block"}:
        return call
    if words & {"move", "rename"}:
        return replace(call, deletes=paths, writes=strings(given, "destination", "new_path"))
    if words & {"delete", "remove"}:
        return replace(call, deletes=paths)
    if words & {"write", "edit", "create", "append", "replace", "patch"}:
        return replace(call, writes=paths, text=_written(given))
    return replace(call, reads=paths, writes=strings(given, "destination"))


def file_of_url(url: str) -> str:
    return unquote("/" + url.removeprefix("file://").partition("/")[2])


def _of_kind(call: Call, kind: ToolKind, cwd: str, **meaning: Any) -> Call:
    """For the common kinds, since `replace` takes three times as long."""
    return Call(call.id, call.tool, call.input, kind, cwd, agent=call.agent, time=call.time, **meaning)


def _working_folder(call: Call) -> str:
    for name in _FOLDERS:
        folder = call.input.get(name)
        if folder:
            if not isinstance(folder, str):
                raise malformed(call, "working folder as text")
            return os.path.normpath(os.path.join(call.cwd, folder))
    return call.cwd


def _written(given: Mapping[str, Any]) -> str:
    parts = [given, *tables(given.get("edits"))]
    return "\n".join(text for part in parts for text in strings(part, *_WRITTEN))


def patch(call: Call) -> Call:
    """The files that a patch writes and deletes; a move does both. `text` is the lines that it adds."""
    writes: list[str] = []
    deletes: list[str] = []
    added: list[str] = []
    for line in "\n".join(strings(call.input, "command", "input", "patchText", "patch")).split("\n"):
        if line.startswith("+"):
            added.append(line[1:])
            continue
        # The harnesses accept an indented header, so it counts even where it could be a line of context.
        header, _, path = line.strip().partition(":")
        path = path.strip()
        if not path:
            continue
        if header in ("*** Add File", "*** Update File"):
            writes.append(path)
        elif header == "*** Delete File":
            deletes.append(path)
        elif header == "*** Move to":
            deletes += writes[-1:]
            writes[-1:] = [path]
    if not writes and not deletes:
        raise malformed(call, "patch that names a file")
    return replace(
        call,
        kind="edit",
        writes=tuple(dict.fromkeys(writes)),
        deletes=tuple(dict.fromkeys(deletes)),
        text="\n".join(added),
    )
