"""What the adapters' `hooks.py` share."""

import json
import os
from collections.abc import Callable, Mapping
from typing import Any

from jackline.base.errors import JacklineError
from jackline.events import Call, Reply, Start
from jackline.harnesses.base import Answer, Payload, table_field, text_field
from jackline.harnesses.tool_calls import Describe

_SOURCES = ("resume", "fork", "clear", "compact")


def event_name(payload: Payload, required: bool = False) -> str:
    return text_field(payload, "hook_event_name", required)


def working_folder(payload: Payload) -> str:
    return text_field(payload, "cwd") or os.getcwd()


def start_of(payload: Payload) -> Start:
    given = text_field(payload, "source")
    source: Any = "subagent" if event_name(payload) == "SubagentStart" else given if given in _SOURCES else "startup"
    return Start(source, agent_type=text_field(payload, "agent_type"))


def call_of(payload: Payload, describe: Describe, call_id: str = "") -> Call:
    tool, given = text_field(payload, "tool_name", required=True), table_field(payload, "tool_input")
    return describe(call_id or text_field(payload, "tool_use_id"), tool, given, working_folder(payload))


def unless_malformed(read: Callable[[], Call]) -> Call | None:
    """After a call has run, input that cannot be described must not lose its result."""
    try:
        return read()
    except JacklineError:
        return None


def json_answer(
    event: str, reply: Reply, general: Mapping[str, Any], specific: Mapping[str, Any], ensure_ascii: bool = True
) -> Answer:
    """With the reply's notice. An answer that says nothing is silence."""
    answer = {"systemMessage": reply.notice, **general} if reply.notice else dict(general)
    if specific:
        answer["hookSpecificOutput"] = {"hookEventName": event, **specific}
    return Answer(json.dumps(answer, ensure_ascii=ensure_ascii) if answer else "")


def refuse(reason: str) -> Answer:
    """Not as JSON: were the unreadable payload a stop's, Gemini CLI would repeat that refusal without end."""
    return Answer(stderr=reason + "\n", exit_code=2)
