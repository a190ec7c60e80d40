"""How a Codex call ended, from the text that the model was given."""

import re

from jackline.events import Outcome
from jackline.harnesses.json_fields import arguments, exit_code, string, table

_HEADERS = ("Chunk ID:", "Wall time", "Exit code:", "Command: ", "Script ")
_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,9})$", re.MULTILINE)
_INVALID = ("failed to parse function arguments", "unsupported call", "unsupported custom tool", "write_stdin failed")
_FAILED = ("apply_patch verification failed", "exec_command failed", "execution error", "failed in sandbox", "error")
_TIMED_OUT = 124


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
