"""Gemini CLI's hook payloads to events, and replies to its protocol."""

import os
from collections.abc import Mapping
from typing import Any

from jackline.base.places import Environment
from jackline.events import Call, Delivery, End, Event, Reply, Result, Said, Stop
from jackline.harnesses import hooks, pairing
from jackline.harnesses.base import Answer, Payload, text_field
from jackline.harnesses.gemini import describe
from jackline.harnesses.gemini.transcript import ending, read_new, replacement_heading
from jackline.harnesses.hooks import call_of, event_name, json_answer, start_of, unless_malformed, working_folder
from jackline.harnesses.json_fields import string, table, text_of
from jackline.harnesses.transcript_tail import follow

BEFORE_CALL = "BeforeTool"
AFTER_CALL = "AfterTool"
STOP = "AfterAgent"
_TAKE_CONTEXT = (AFTER_CALL, "SessionStart", "BeforeAgent")
EVENTS = (BEFORE_CALL, *_TAKE_CONTEXT, STOP, "SessionEnd")

_LOOK_BACK = 256 << 10
_LESS, _GREATER = "\N{FULLWIDTH LESS-THAN SIGN}", "\N{FULLWIDTH GREATER-THAN SIGN}"

refuse = hooks.refuse


def guards_call(payload: Payload) -> bool:
    return event_name(payload) in ("", BEFORE_CALL)


def decode(payload: Payload, env: Environment) -> Delivery | None:
    name = event_name(payload, required=True)
    if name not in EVENTS:
        return None
    session, cwd = text_field(payload, "session_id", required=True), working_folder(payload)
    return Delivery(session, (_event(name, payload, env),), cwd, transcript=text_field(payload, "transcript_path"))


def encode(payload: Payload, reply: Reply) -> Answer:
    name = event_name(payload)
    answer: dict[str, Any] = {}
    if reply.verdict != "pass" and name in (BEFORE_CALL, STOP):  # "ask" would end a headless run in silence
        answer.update(decision="deny", reason=reply.reason)
    if reply.output is not None and name == AFTER_CALL:  # added context would be dropped with the output
        parts = (replacement_heading(_result("", payload)), reply.output, reply.context)
        return json_answer(name, reply, {"decision": "deny", "reason": "\n".join(filter(None, parts))}, {})
    specific = {"additionalContext": _unescapable(reply.context)} if reply.context and name in _TAKE_CONTEXT else {}
    return json_answer(name, reply, answer, specific)


def catch_up(payload: Payload, cursors: Mapping[str, int]) -> tuple[list[Event], dict[str, int]]:
    name = event_name(payload)
    if name not in ("SessionStart", AFTER_CALL, STOP):
        return [], {}
    events: list[Event] = []
    moved: dict[str, int] = {}
    for path in _chat_files(payload):
        new, cursor = follow(read_new, path, cursors, starting=name == "SessionStart")
        events, moved = events + new, moved | cursor
    return events, moved


def _unescapable(context: str) -> str:
    """Gemini CLI would turn `2>&1` into `2&gt;&1` without a word, and has no way to pass these signs on."""
    wide = context.replace("<", _LESS).replace(">", _GREATER)
    return wide if wide == context else f"{wide}\n({_LESS} and {_GREATER} stand for the ASCII signs. Type those.)"


def _event(name: str, payload: Payload, env: Environment) -> Event:
    if name == BEFORE_CALL:
        return call_of(payload, describe, pairing.new_id(payload))
    if name == AFTER_CALL:
        return _result(pairing.judged_id(payload, env), payload)
    if name == STOP:
        return Stop(_closing_message(payload), payload.get("stop_hook_active") is True)
    if name == "BeforeAgent":
        return pairing.prompt_of(payload, env)
    if name == "SessionStart":
        return start_of(payload)
    return End(text_field(payload, "reason"))


def _result(call_id: str, payload: Payload) -> Result:
    ran = unless_malformed(lambda: call_of(payload, describe, call_id))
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


def _chat_files(payload: Payload) -> list[str]:
    """The session's files, the latest last. A resumed session has several, and may name an idle one."""
    named = text_field(payload, "transcript_path")
    folder, suffix = os.path.dirname(named), "-" + os.path.basename(named).rpartition("-")[2]
    try:
        found = [os.path.join(folder, name) for name in os.listdir(folder) if name.endswith(suffix)]
        return sorted({*found, named}, key=os.path.getmtime)
    except (OSError, ValueError):
        return [named]


def _closing_message(payload: Payload) -> str:
    """The payload holds all that the agent said in the turn, even claims that it has since withdrawn."""
    whole, path = text_field(payload, "prompt_response").strip(), _chat_files(payload)[-1]
    events = read_new(path, max(os.path.getsize(path) - _LOOK_BACK, 0))[0] if os.path.isfile(path) else []
    said = [event.text.strip() for event in events if isinstance(event, Said) and not event.thinking]
    return said[-1] if said and whole.endswith(said[-1]) else whole
