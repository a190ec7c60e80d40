"""Cursor's hook payloads to events, and replies to its protocol."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass

from jackline.base.places import Environment
from jackline.events import Call, Compaction, Delivery, End, Event, Outcome, Prompt, Reply, Result, Said, Start, Stop
from jackline.harnesses import hooks, pairing
from jackline.harnesses.base import Answer, Occurrence, Payload, text_field
from jackline.harnesses.cursor import describe
from jackline.harnesses.hooks import event_name, unless_malformed
from jackline.harnesses.json_fields import arguments, exit_code, string, strings, table, whole
from jackline.harnesses.tool_calls import by_input
from jackline.ledger.folds import Fold
from jackline.ledger.kinds import Decision
from jackline.ledger.records import Record
from jackline.ledger.store import Ledger, ledger_path

BEFORE_CALL = "preToolUse"
STOP = "stop"
# These follow `preToolUse`, so `init` leaves them out. They are judged where somebody has registered them.
_BEFORE_ONE_TOOL = {"beforeShellExecution": "Shell", "beforeReadFile": "Read", "beforeMCPExecution": "MCP:"}
_BEFORE = (BEFORE_CALL, *_BEFORE_ONE_TOOL)
_AFTER_CALL = ("postToolUse", "postToolUseFailure")
_TAKE_CONTEXT = (BEFORE_CALL, *_AFTER_CALL, "sessionStart", "beforeSubmitPrompt")
EVENTS = (*_TAKE_CONTEXT, "afterAgentResponse", "preCompact", STOP, "sessionEnd")

BORROWS_FROM = ("claude-code",)
MEMORY_TOOLS = False  # its payloads do not name a tool's server, so any server could pass for Jackline's

refuse = hooks.refuse


@dataclass
class _LastWords:
    text: str = ""


def _hear(words: _LastWords, record: Record) -> _LastWords:
    return _LastWords(record.body.text if isinstance(record.body, Said) else "")


_LAST_WORDS = Fold("last words", 1, _LastWords, _hear, [Said, Decision, Prompt])


def has_sent(payload: Payload) -> bool:
    return "cursor_version" in payload or ("conversation_id" in payload and event_name(payload) in (*EVENTS, *_BEFORE))


def occurrence(payload: Payload, env: Environment) -> Occurrence | None:
    """All registered hooks start together, with the same payload."""
    identifier = "tool_use_id" if "tool_name" in payload or guards_call(payload) else "generation_id"
    is_named = text_field(payload, identifier) or event_name(payload) in ("sessionStart", "sessionEnd")
    return Occurrence(payload) if is_named else None


def guards_call(payload: Payload) -> bool:
    return event_name(payload) in ("", *_BEFORE)


def decode(payload: Payload, env: Environment) -> Delivery | None:
    name = event_name(payload, required=True)
    was_refused = payload.get("failure_type") == "permission_denied"
    was_cut_short = name == STOP and payload.get("status", "completed") != "completed"
    if name not in (*EVENTS, *_BEFORE) or was_refused or was_cut_short:
        return None
    session = text_field(payload, "conversation_id") or text_field(payload, "session_id", required=True)
    # The user's hooks start in ~/.cursor, and only a command has a `cwd`, which may be empty.
    roots = strings(payload, "workspace_roots") or (env.get("CURSOR_PROJECT_DIR") or os.getcwd(),)
    cwd = os.path.normpath(os.path.join(roots[0], text_field(payload, "cwd")))
    base = roots[0] if table(payload.get("tool_input")).get("cwd") else cwd
    event = _event(name, {**payload, "session_id": session, "cwd": base}, env)
    return Delivery(session, (event,), cwd, project=next(iter(strings(payload, "workspace_roots")), ""))


def encode(payload: Payload, reply: Reply) -> Answer:
    """Never silence: a hook that fails closed refuses the call when it prints nothing."""
    name, answer = event_name(payload), {}
    if reply.verdict != "pass" and name in _BEFORE:  # here "ask" lets the call run
        answer = {"permission": "deny", "user_message": reply.reason, "agent_message": reply.reason}
    elif reply.verdict != "pass" and name == STOP:
        answer = {"followup_message": reply.reason}
    if reply.context and name in _TAKE_CONTEXT:
        answer["additional_context"] = reply.context
    return Answer(json.dumps(answer), reply.notice and reply.notice + "\n")


def catch_up(payload: Payload, cursors: Mapping[str, int]) -> tuple[list[Event], dict[str, int]]:
    """The agent's text has a hook of its own."""
    return [], {}


def _event(name: str, payload: Payload, env: Environment) -> Event:
    if name in _BEFORE:
        return _call(payload)
    if name in _AFTER_CALL:
        return _result(payload, unless_malformed(lambda: _call(payload)))
    if name == STOP:
        with Ledger(ledger_path(env)) as ledger:
            return Stop(ledger.fold(payload["session_id"], _LAST_WORDS).text, whole(payload.get("loop_count")) > 0)
    if name == "beforeSubmitPrompt":
        return pairing.prompt_of(payload, env)
    if name == "afterAgentResponse":
        return Said(text_field(payload, "text"))
    if name == "preCompact":
        return Compaction()
    return Start() if name == "sessionStart" else End(text_field(payload, "reason"))


def _call(payload: Payload) -> Call:
    prefix = _BEFORE_ONE_TOOL.get(event_name(payload), "")
    tool = prefix + text_field(payload, "tool_name", required=not prefix)
    beside = {name: payload[name] for name in ("command", "file_path") if name in payload}
    given = arguments(payload.get("tool_input", beside))
    return by_input(describe(text_field(payload, "tool_use_id"), tool, given, payload["cwd"]))


def _result(payload: Payload, ran: Call | None) -> Result:
    call_id = text_field(payload, "tool_use_id")
    if event_name(payload) == "postToolUseFailure":
        failure: Outcome = "timeout" if payload.get("failure_type") == "timeout" else "error"
        outcome: Outcome = "interrupted" if payload.get("is_interrupt") else failure
        return Result(call_id, text_field(payload, "error_message"), outcome, None, ran)
    given = payload.get("tool_output")
    details = table(arguments(given)) if ran and ran.kind == "shell" else {}
    code = exit_code(details.get("exitCode"))
    output = "\n".join(strings(details, "output", "stdout", "stderr")) if details else string(given)
    return Result(call_id, output, "error" if code else "ok", code, ran)
