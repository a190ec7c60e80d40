"""How a Claude Code call ended, from the text that the model was given."""

import re

from jackline.events import Call, Outcome

_EXIT = re.compile(r"(?:Error: )?Exit code (-?\d{1,9})\b")
_REFUSED = (
    "The user doesn't want to",
    "PreToolUse:",
    "Permission to use ",
    "Permission for this ",
    "Claude requested permissions",
    "Hook PreToolUse",
    "This command requires approval",
)
# These never started, although their text is an error's.
_NOT_STARTED = ("<tool_use_error>Sibling tool call errored", "<tool_use_error>Cancelled")
_IN_BACKGROUND = ("Command running in background", "Command was manually backgrounded", "Async agent launched")


def ending(call: Call | None, output: str, failed: bool) -> tuple[Outcome, int | None]:
    """The outcome and the exit code."""
    in_shell = call is not None and call.kind == "shell"
    if not failed:
        if output.startswith(_IN_BACKGROUND) or (call is not None and call.tool == "Monitor"):
            return "background", None
        return "ok", 0 if in_shell else None
    if output.startswith(_REFUSED + _NOT_STARTED):
        return "refused", None
    if output.startswith("<tool_use_error>"):
        return "invalid", None
    exited = _EXIT.match(output)
    code = int(exited[1]) if exited else None
    if "Command timed out" in output[:200]:
        return "timeout", code
    if "[Request interrupted" in output[:200]:
        return "interrupted", code
    return "error", code
