"""What a payload says about a call's end or a turn's end."""

import os

from jackline.events import Call, Result, Said
from jackline.harnesses.base import Payload, text_field
from jackline.harnesses.gemini.results import ending
from jackline.harnesses.gemini.transcript import read_new
from jackline.harnesses.rows import string, table, text_of

_LOOK_BACK = 256 << 10


def result_of(call_id: str, payload: Payload, ran: Call | None) -> Result:
    response = table(payload.get("tool_response"))
    error = response.get("error")
    text = text_of(response.get("llmContent")) or string(table(error).get("message"))
    output, outcome, code = ending(ran or Call(call_id, "", {}), text, "error" if error else "success")
    if not text:
        code = None
    elif text.startswith("Command was cancelled"):
        outcome, code = "interrupted", None
    # This hook fires only for a call that started, so text that reads like a refusal is the tool's own.
    return Result(call_id, output, "error" if outcome in ("refused", "invalid") else outcome, code, ran)


def chat_files(payload: Payload) -> list[str]:
    """The session's files, the latest last. A resumed session has several, and may name an idle one."""
    named = text_field(payload, "transcript_path")
    folder, suffix = os.path.dirname(named), "-" + os.path.basename(named).rpartition("-")[2]
    try:
        found = [os.path.join(folder, name) for name in os.listdir(folder) if name.endswith(suffix)]
        return sorted({*found, named}, key=os.path.getmtime)
    except (OSError, ValueError):
        return [named]


def closing_message(payload: Payload) -> str:
    """The payload holds all that the agent said in the turn, even claims that it has since withdrawn."""
    whole, path = text_field(payload, "prompt_response").strip(), chat_files(payload)[-1]
    events = read_new(path, max(os.path.getsize(path) - _LOOK_BACK, 0))[0] if os.path.isfile(path) else []
    said = [event.text.strip() for event in events if isinstance(event, Said) and not event.thinking]
    return said[-1] if said and whole.endswith(said[-1]) else whole
