"""Gemini CLI's hook payloads to events, and replies to its protocol."""

import json
import os
from collections.abc import Mapping
from typing import Any

from jackline.base.errors import JacklineError
from jackline.base.places import Environment
from jackline.events import SIGNATURE, Call, End, Event, Prompt, Reply, Result, Said, Start, Stop
from jackline.harnesses.base import Answer, Delivery, Payload, table_field, text_field
from jackline.harnesses.gemini import HARNESS, pairing
from jackline.harnesses.gemini.results import ending
from jackline.harnesses.gemini.tools import describe
from jackline.harnesses.gemini.transcript import read_new
from jackline.harnesses.prompts import read_prompt
from jackline.harnesses.transcript import string, table, text_of
from jackline.harnesses.transcript_tail import follow

BEFORE_CALL = "BeforeTool"
AFTER_CALL = "AfterTool"
STOP = "AfterAgent"
_TAKE_CONTEXT = (AFTER_CALL, "SessionStart", "BeforeAgent")
EVENTS = (BEFORE_CALL, *_TAKE_CONTEXT, STOP, "SessionEnd")

_SOURCES = {source: source for source in ("resume", "clear")}
_LOOK_BACK = 256 << 10


def guards_call(payload: Payload) -> bool:
    return text_field(payload, "hook_event_name") in ("", BEFORE_CALL)


def decode(payload: Payload, env: Environment) -> Delivery | None:
    name = text_field(payload, "hook_event_name", required=True)
    if name not in EVENTS:
        return None
    session, cwd = text_field(payload, "session_id", required=True), text_field(payload, "cwd") or os.getcwd()
    return Delivery(session, (_event(name, payload, cwd, env),), cwd, transcript=text_field(payload, "transcript_path"))


def encode(payload: Payload, reply: Reply) -> Answer:
    name = text_field(payload, "hook_event_name")
    answer: dict[str, Any] = {"systemMessage": reply.notice} if reply.notice else {}
    if reply.verdict != "pass" and name in (BEFORE_CALL, STOP):  # "ask" would end a headless run in silence
        answer.update(decision="deny", reason=reply.reason)
    if reply.context and name in _TAKE_CONTEXT:
        answer["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": reply.context}
    return Answer(json.dumps(answer) if answer else "")


def refuse(reason: str) -> Answer:
    """Not as JSON: were the unreadable payload a stop's, that refusal would repeat without end."""
    return Answer(stderr=reason + "\n", exit_code=2)


def catch_up(payload: Payload, cursors: Mapping[str, int]) -> tuple[list[Event], dict[str, int]]:
    name = text_field(payload, "hook_event_name")
    if name not in ("SessionStart", AFTER_CALL, STOP):
        return [], {}
    events: list[Event] = []
    moved: dict[str, int] = {}
    for path in chat_files(payload):
        new, cursor = follow(HARNESS.name, path, cursors, starting=name == "SessionStart")
        events, moved = events + new, moved | cursor
    return events, moved


def _event(name: str, payload: Payload, cwd: str, env: Environment) -> Event:
    if name == BEFORE_CALL:
        return _call(pairing.new_id(payload), payload, cwd)
    if name == AFTER_CALL:
        return _result(pairing.judged_id(payload, env), payload, cwd)
    if name == STOP:
        return Stop(closing_message(payload), payload.get("stop_hook_active") is True)
    if name == "BeforeAgent":
        return _prompt(payload, env)
    if name == "SessionStart":
        source: Any = _SOURCES.get(text_field(payload, "source"), "startup")
        return Start(source)
    return End(text_field(payload, "reason"))


def _prompt(payload: Payload, env: Environment) -> Prompt:
    """A refused stop comes back as a prompt, after other hooks' reasons. As a person's, it would reset the cap."""
    text = text_field(payload, "prompt")
    if f"\n{SIGNATURE}" in text and pairing.follows_refused_stop(payload, env):
        return Prompt(text, "machine")
    return read_prompt(text)


def _call(call_id: str, payload: Payload, cwd: str) -> Call:
    return describe(call_id, text_field(payload, "tool_name", required=True), table_field(payload, "tool_input"), cwd)


def _result(call_id: str, payload: Payload, cwd: str) -> Result:
    try:
        ran = _call(call_id, payload, cwd)
    except JacklineError:
        ran = None
    return result_of(call_id, payload, ran)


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
