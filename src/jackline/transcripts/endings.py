"""How a call ended, read from its output. Plain message lists record no timeouts or refusals, and often no errors."""

import re

from jackline.events import Call, Outcome

_TIMED_OUT = re.compile(r"(?i)\W*(?:error: )?(?:(?:the )?(?:command|tool|call|process|execution) )?timed out\b")
_REFUSED = re.compile(
    r"(?i)\W*(?:error: )?(?:permission to use .{0,300} denied|the user (?:doesn't want|denied|rejected|declined)"
    r"|(?:(?:the |this )?(?:command|tool call|call|action) (?:was |is )?)?(?:denied|blocked|rejected|refused) by )"
)
_TOOL_ERROR = re.compile(
    r"(?:<tool_use_error>|(?:Error|ERROR)(?::| (?:reading|writing|editing|executing|opening)\b)|\{\s*\"error\": ?[\"{]"
    r"|File (?:does not exist|not found)|\w*Error: |\[Errno \d)"
)
# As programs end: "cat: x: No such file or directory", "make: *** ...", "KeyError: 'x'".
_PROGRAM_ERROR = re.compile(
    r"(?m)^(?:(?:[\w./-]+: )?(?:error|fatal|ERROR|FATAL|Error): |[\w.]+(?:Error|Exception): |make\S*: \*\*\* |npm ERR!"
    r"|[\w./-]+: .{0,200}(?:No such file or directory|command not found|Permission denied)$)",
    re.ASCII,
)
_PRINTING = ("cat ", "tail ", "head ", "grep ", "rg ", "sed -n", "git log", "git show", "git diff", "echo ")


def interruption(output: str) -> Outcome | None:
    """A timeout or a refusal, which the harness reports in place of the output."""
    if len(output) > 1_000:
        return None
    return "timeout" if _TIMED_OUT.match(output) else "refused" if _REFUSED.match(output) else None


def shows_error(call: Call, output: str) -> bool:
    if call.kind != "shell":
        return len(output) < 1_000 and bool(_TOOL_ERROR.match(output))
    ending = "\n".join(output[-600:].rstrip().split("\n")[-2:])
    found = _PROGRAM_ERROR.search(ending) if ":" in ending or "ERR!" in ending else None
    if found and call.command.startswith(_PRINTING):  # an error in a log is not the reader's own
        return found[0].startswith(call.command.partition(" ")[0] + ":")
    return bool(found)
