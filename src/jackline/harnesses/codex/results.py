"""How a Codex call ended, and what really ran: completed items, and `write_stdin` calls inside scripts."""

import json
import re
from dataclasses import replace

from jackline.events import Call, Outcome, Result
from jackline.harnesses.codex import describe
from jackline.harnesses.json_fields import Row, arguments, exit_code, string, table, text_of
from jackline.harnesses.tool_calls import command_text, file_of_url

_HEADERS = ("Chunk ID:", "Wall time", "Exit code:", "Command: ", "Script ")
_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,9})$", re.MULTILINE)
_INVALID = ("failed to parse function arguments", "unsupported call", "unsupported custom tool", "write_stdin failed")
_FAILED = ("apply_patch verification failed", "exec_command failed", "execution error", "failed in sandbox", "error")
_TIMED_OUT = 124
_STDIN = re.compile(r"\bwrite_stdin\b[\"'\]\s]{0,4}\(\s*")
_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
_OBJECT = re.compile(rf"""\{{(?:{_STRING}|[^{{}}"'`])*+\}}""", re.DOTALL)
_CHARS = re.compile(rf"""\bchars["']?\s*:\s*({_STRING})\s*[,}}]""", re.DOTALL)
_ARGUMENTS_LIMIT = 20_000


def ending(text: str) -> tuple[str, Outcome, int | None]:
    """The output without its header, which differs on every run; the outcome; and the exit code."""
    if text.startswith(_HEADERS):
        return _with_header(text)
    if text.startswith('{"output":'):
        wrapped = table(arguments(text))
        code = exit_code(table(wrapped.get("metadata")).get("exit_code"))
        return string(wrapped.get("output", text)), outcome_of(code), code
    start = text[:200]
    if "blocked by PreToolUse hook" in start or "rejected by user" in start or "Rejected(" in start:
        return text, "refused", None
    if text.startswith(("patch rejected", "approval policy is")):
        return text, "refused", None
    if text.startswith(_INVALID):
        return text, "invalid", None
    if text.startswith("aborted") or "aborted by user" in start:
        return text, "interrupted", None
    return text, "error" if text.startswith(_FAILED) else "ok", None


def outcome_of(code: int | None) -> Outcome:
    return "timeout" if code == _TIMED_OUT else "error" if code else "ok"


def _with_header(text: str) -> tuple[str, Outcome, int | None]:
    start = max(text.find("\nChunk ID: "), 0) if text.startswith("Command: ") else 0  # the command may hold anything
    header, found, output = text[start:].partition("\nOutput:")
    output = output.lstrip("\n") if found else text
    exited = _EXIT.search(header)
    if exited:
        return output, outcome_of(int(exited[1])), int(exited[1])
    if "Process running" in header or header.startswith("Script running"):
        return output, "background", None
    if "aborted by user" in header:
        return output, "interrupted", None
    if header.startswith("Script failed"):
        return output, "refused" if "blocked by PreToolUse hook" in output else "error", None
    if _EXIT.match(output):  # a patch that was applied through the shell
        return _with_header(output)
    return output, "ok", None


def execution(item: Row, cwd: str) -> tuple[Call, Result] | None:
    """The call that an item reports, or None for an item of another kind."""
    kind, item_id, status = item.get("type"), string(item.get("id")), item.get("status")
    outcome: Outcome = "refused" if status == "declined" else "error" if status == "failed" else "ok"
    code = None
    if kind == "CommandExecution":
        folder = string(item.get("cwd"))
        folder = file_of_url(folder) if folder.startswith("file://") else folder
        command = command_text(item["command"]) or ""
        call = Call(item_id, "Bash", {"command": command}, "shell", folder or cwd, command)
        output, code = string(item.get("aggregated_output")), exit_code(item.get("exit_code"))
        outcome = outcome if outcome == "refused" or code is None else outcome_of(code)
    elif kind == "FileChange":
        call, output = _edit(item_id, item["changes"], cwd), string(item.get("stdout")) + string(item.get("stderr"))
    elif kind == "McpToolCall":
        call = describe(item_id, f"mcp__{item['server']}__{item['tool']}", item.get("arguments") or {}, cwd)
        output = text_of(table(item.get("result")).get("content")) or string(table(item.get("error")).get("message"))
    else:
        return None
    return call, Result(item_id, output, outcome, code)


def typed_in(script: str) -> list[str]:
    """What each `write_stdin` of a script types: "" for a poll, and the source text where it is computed."""
    if "write_stdin" not in script:
        return []
    typed = []
    for match in _STDIN.finditer(script):
        given = _OBJECT.match(script, match.end(), match.end() + _ARGUMENTS_LIMIT)
        source = given[0] if given else script[match.start() : match.end() + 200]
        literal = _CHARS.search(source)
        if literal:
            typed.append(_unquoted(literal[1]))
        else:
            typed.append("" if given and "chars" not in source and "..." not in source else source)
    return typed


def _unquoted(literal: str) -> str:
    inside = literal[1:-1] if literal[0] == '"' else literal[1:-1].replace("\\'", "'").replace('"', '\\"')
    try:
        return str(json.loads(f'"{inside}"'.replace("\\x", "\\u00"), strict=False))
    except ValueError:
        return literal[1:-1]


def _edit(item_id: str, changes: Row, cwd: str) -> Call:
    writes, deletes, added = [], [], []
    for path, change in changes.items():
        moved_to = string(change.get("move_path"))
        if change.get("type") == "delete" or moved_to:
            deletes.append(path)
        if change.get("type") != "delete":
            writes.append(moved_to or path)
            added += string(change.get("content")).splitlines()
            added += [line[1:] for line in string(change.get("unified_diff")).splitlines() if line.startswith("+")]
    edit = Call(item_id, "apply_patch", {"changes": changes}, "edit", cwd)
    return replace(edit, writes=tuple(writes), deletes=tuple(deletes), text="\n".join(added))
