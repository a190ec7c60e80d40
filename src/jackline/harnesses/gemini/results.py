"""How a Gemini CLI call ended, from the text that the model was given."""

import re

from jackline.events import Call, Outcome

_EXIT = re.compile(r"\nExit Code: (-?\d{1,9})(?:\n(?:Signal|Background PIDs|Process Group PGID): [^\n]*)*\s*\Z")
_TRAILER = ("Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ", "Error: (none)")
_REFUSED = ("Tool execution blocked", "Tool execution denied", "Tool execution for ", "Agent execution stopped by hook")
_INVALID = ("params", 'Tool "', "Invalid parameters", "Path not in workspace", "Error: Invalid parameters")


def ending(call: Call, text: str, status: str) -> tuple[str, Outcome, int | None]:
    """The output without the lines that differ on every run; the outcome; and the exit code."""
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    if status == "cancelled":
        return text, "refused" if "User d" in text[:100] else "interrupted", None
    if status == "error":
        if text.startswith(_REFUSED):
            return text, "refused", None
        return text, "invalid" if text.startswith(_INVALID) else "error", None
    if call.kind != "shell":
        return text, "ok", None
    if text.startswith("Command was automatically cancelled"):
        return text, "timeout", None
    exited = _EXIT.search(text[-500:])
    output = _without_trailer(text).partition("Output: ")[2] or text
    if call.input.get("is_background"):
        return output, "background", None
    code = int(exited[1]) if exited else 0  # a zero is not printed
    return output, "error" if code else "ok", code


def _without_trailer(text: str) -> str:
    for _ in _TRAILER:
        before, _, last = text.rpartition("\n")
        if not last.startswith(_TRAILER):
            break
        text = before
    return text
