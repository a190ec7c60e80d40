"""What Codex really executed: its completed items, and the `write_stdin` calls inside code-mode scripts."""

import json
import re
from dataclasses import replace

from jackline.events import Call, Outcome, Result
from jackline.harnesses.codex.results import outcome_of
from jackline.harnesses.codex.tools import describe
from jackline.harnesses.json_fields import Row, exit_code, string, table, text_of
from jackline.harnesses.tool_calls import command_text, file_of_url

_STDIN = re.compile(r"\bwrite_stdin\b[\"'\]\s]{0,4}\(\s*")
_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
_OBJECT = re.compile(rf"""\{{(?:{_STRING}|[^{{}}"'`])*+\}}""", re.DOTALL)
_CHARS = re.compile(rf"""\bchars["']?\s*:\s*({_STRING})\s*[,}}]""", re.DOTALL)
_ARGUMENTS_LIMIT = 20_000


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
