"""Payloads of a harness that has no adapter, such as VS Code: its calls are judged by the names that others use."""

import json
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from jackline.base.places import Environment
from jackline.events import Call, Delivery, Event, Reply
from jackline.harnesses import hooks
from jackline.harnesses import tool_calls as means
from jackline.harnesses.base import Answer, Occurrence, Payload, first_text, with_warning
from jackline.harnesses.json_fields import arguments
from jackline.harnesses.prompts import read_prompt
from jackline.ledger.kinds import Fault
from jackline.session.state import Session
from jackline.transcripts.tools import EDITOR_TOOLS, describe

NAME = "unknown"
_WARNING = (
    "This harness is not one that Jackline knows. It judges the tool calls that it can read, but cannot tell whether "
    "a refusal is obeyed, and does not check that the work is done."
)
_BEFORE_CALL = re.compile(r"(pre|before)(?!compact)", re.I)


def refuse(reason: str) -> Answer:
    """Exit 2 is the refusal that most harnesses obey. Some take the reason only from the JSON."""
    refusal = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return replace(hooks.refuse(reason), stdout=json.dumps(refusal))


def has_sent(payload: Payload, known_events: Collection[str], looks_known: bool) -> bool:
    """`known_events` are those of the adapter that the hook names, and `looks_known` is its opinion."""
    if "hook_event_name" not in payload:
        return "hookEventName" in payload or ("toolName" in payload and guards_call(payload))
    if _event_name(payload) not in known_events:
        return guards_call(payload)
    return ("timestamp" in payload and not looks_known) or _tool(payload) in EDITOR_TOOLS


def occurrence(payload: Payload, env: Environment) -> Occurrence | None:
    return Occurrence(payload) if "timestamp" in payload or _call_id(payload) else None


def guards_call(payload: Payload) -> bool:
    name = _event_name(payload)
    if not name:
        return not {"toolResult", "error"} & set(payload)
    return name.lower() == "pretooluse" or bool(_BEFORE_CALL.match(name) and (_tool(payload) or "command" in payload))


def decode(payload: Payload, env: Environment) -> Delivery | None:
    cwd = first_text(payload, "cwd") or os.getcwd()
    event: Event
    if guards_call(payload):
        event = _call(payload, cwd)
    elif prompt := first_text(payload, "prompt"):
        event = read_prompt(prompt)
    else:
        return None
    session = first_text(payload, "session_id", "sessionId", "conversation_id", "conversationId")
    return Delivery(session or f"unknown in {cwd}", (event,), cwd)


def encode(payload: Payload, reply: Reply) -> Answer:
    if reply.verdict != "pass":
        return refuse(f"{reply.reason}\n{reply.notice}".strip())
    specific = {"additionalContext": reply.context} if reply.context else {}
    return hooks.json_answer(_event_name(payload), reply, {}, specific)


def catch_up(payload: Payload, cursors: Mapping[str, int]) -> tuple[list[Event], dict[str, int]]:
    return [], {}


def warning(session: Session) -> Reply:
    """Once in a session."""
    if not session.first_time("unknown harness"):
        return Reply()
    session.record(Fault(part="the harness", summary=_WARNING))
    return with_warning(Reply(), _WARNING)


def _event_name(payload: Payload) -> str:
    return first_text(payload, "hook_event_name", "hookEventName")


def _tool(payload: Payload) -> str:
    return first_text(payload, "tool_name", "toolName", "tool")


def _call_id(payload: Payload) -> str:
    return first_text(payload, "tool_use_id", "toolUseId", "tool_call_id", "toolCallId")


def _call(payload: Payload, cwd: str) -> Call:
    spelled = (
        payload[name] for name in ("tool_input", "toolInput", "toolArgs", "arguments", "input") if name in payload
    )
    given = arguments(next(spelled, {"command": payload["command"]} if "command" in payload else {}))
    call = describe(_call_id(payload) or os.urandom(8).hex(), _tool(payload) or "unknown", given, cwd)
    return means.by_input(call)
