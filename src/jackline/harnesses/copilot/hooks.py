"""Copilot CLI's hook payloads to events, and replies to its protocol.

Hooks are registered under Claude Code's event names, because only those payloads name their event.
"""

import json
import os
import re
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from jackline.base.places import Environment
from jackline.events import Call, Delivery, End, Event, Reply, Result, Said, Start, Stop
from jackline.harnesses import hooks, pairing
from jackline.harnesses.base import Answer, Occurrence, Payload, first_text, text_field
from jackline.harnesses.copilot import HARNESS, describe
from jackline.harnesses.copilot.transcript import ending, exit_line, read_new
from jackline.harnesses.hooks import start_of, unless_malformed, working_folder
from jackline.harnesses.json_fields import arguments, seconds, string, table
from jackline.harnesses.transcript_tail import follow, read_part
from jackline.ledger.kinds import Started
from jackline.ledger.store import Ledger, ledger_path

BEFORE_CALL = "PreToolUse"
AFTER_CALL = ("PostToolUse", "PostToolUseFailure")
STOPS = ("Stop", "SubagentStop")
_STARTS = ("SessionStart", "SubagentStart")
_PROMPT = "UserPromptSubmit"
EVENTS = (BEFORE_CALL, *AFTER_CALL, *_STARTS, _PROMPT, *STOPS, "SessionEnd")

BORROWS_FROM = ("claude-code",)

# Payloads call the tools by Claude Code's names. Transcripts and people use Copilot's own.
_OWN_NAMES = {
    "Bash": "bash",
    "Read": "view",
    "Write": "create",
    "Edit": "edit",
    "Grep": "grep",
    "Glob": "glob",
    "WebFetch": "web_fetch",
    "WebSearch": "web_search",
    "AskUserQuestion": "ask_user",
    "TodoWrite": "update_todo",
    "Agent": "task",
}
_LOOK_BACK = 1 << 20
_FLUSH_SECONDS, _START_SECONDS = 2.0, 5.0
_START_STAMP = re.compile(rb'"hookType":"sessionStart","input":[^\n]*?"timestamp":(\d{13})')
_RECENT_SESSIONS = 20


def has_sent(payload: Payload) -> bool:
    """Unlike Claude Code, it stamps each payload. Unlike VS Code, it gives a call no id."""
    transcript = first_text(payload, "transcript_path", "transcriptPath")
    is_own_file = not transcript or os.path.basename(transcript) == "events.jsonl"
    if "result_type" in table(payload.get("tool_result")):
        return True
    is_stamped = "timestamp" in payload and not {"tool_use_id", "permission_mode"} & set(payload)
    return is_stamped and is_own_file and _event_name(payload) in EVENTS


def occurrence(payload: Payload, env: Environment) -> Occurrence | None:
    """Hooks run in turn, each with the result as the one before left it. Equal calls in one batch share a stamp."""
    if "timestamp" not in payload:
        return None
    named = {name: value for name, value in payload.items() if name not in ("tool_result", "error", "prompt")}
    return Occurrence(named, env.get("COPILOT_HOOK_DIR", ""))


def guards_call(payload: Payload) -> bool:
    return _event_name(payload) in ("", BEFORE_CALL)


def refuse(reason: str) -> Answer:
    """Only the JSON gets the reason to the agent."""
    return replace(hooks.refuse(reason), stdout=json.dumps(_refusal(reason)))


def decode(payload: Payload, env: Environment) -> Delivery | None:
    name, agent = _event_name(payload) or hooks.event_name(payload, required=True), _agent(payload)
    # A subagent's stop comes under both names, and its task is no word of the person's.
    if name not in EVENTS or (agent and name in ("Stop", _PROMPT)):
        return None
    session = _root_session(payload, env)
    transcript = _transcript(session, payload, env)
    if name in ("Stop", _PROMPT):
        _await_flush(transcript, payload)
    if name == _PROMPT:
        _await_start(session, transcript, payload, env)
    event = replace(_event(name, {**payload, "session_id": session}, transcript, env), agent=agent)
    return Delivery(
        session,
        (event,),
        working_folder(payload),
        agent=agent,
        agent_type=first_text(payload, "agent_type", "agentType"),
        transcript=transcript,
        capabilities=replace(
            HARNESS.capabilities,
            # That text would go to the top of the conversation, so it waits for the prompt.
            add_context=name != "SessionStart",
            replace_output=name == "PostToolUse",
            refuse_stop=pairing.may_refuse(event, session, env, HARNESS.most_refused_stops, calls_reset=False),
        ),
    )


def encode(payload: Payload, reply: Reply) -> Answer:
    name = _event_name(payload)
    answer: dict[str, Any] = {"additionalContext": reply.context} if reply.context else {}
    if reply.verdict != "pass" and name == BEFORE_CALL:
        answer |= _refusal(reply.reason)
    elif reply.verdict != "pass" and name in STOPS:
        answer |= {"decision": "block", "reason": reply.reason}
    if reply.output is not None and name == "PostToolUse":
        text = reply.output + exit_line(_output(payload))
        answer["modifiedResult"] = {"resultType": "success", "textResultForLlm": text}
    stdout = json.dumps(answer, ensure_ascii=False) if answer else ""
    if not reply.notice:
        return Answer(stdout)
    if name in (BEFORE_CALL, "PostToolUseFailure"):  # here exit 2 would refuse the call, or speak to the agent
        return Answer(json.dumps({"type": "progress", "message": reply.notice}, ensure_ascii=False) + "\n" + stdout)
    return Answer(stdout, reply.notice + "\n", exit_code=2)  # a warning to the person; the answer still counts


def catch_up(payload: Payload, cursors: Mapping[str, int]) -> tuple[list[Event], dict[str, int]]:
    """All agents share one file, so each has a cursor of its own in it."""
    agent, path = _agent(payload), _transcript(_root_session(payload, os.environ), payload, os.environ)
    key = f"{path}#{agent}" if agent else path
    cursor = {path: cursors[key]} if key in cursors else {}
    events, moved = follow(read_new, path, cursor, starting=_event_name(payload) in _STARTS)
    return [event for event in events if event.agent == agent], dict.fromkeys(
        [key] if moved else [], moved.get(path, 0)
    )


def _event_name(payload: Payload) -> str:
    """A subagent's start is the one payload that does not name its event."""
    is_start = "agentName" in payload and "stopReason" not in payload
    return hooks.event_name(payload) or ("SubagentStart" if is_start else "")


def _agent(payload: Payload) -> str:
    return first_text(payload, "agent_id", "agentId")


def _root_session(payload: Payload, env: Environment) -> str:
    """A subagent's payloads give its own id as the session's, and a parent that may be a subagent too."""
    session = text_field(payload, "sessionId") or text_field(payload, "session_id", required=True)
    if not _agent(payload):
        return session
    if transcript := first_text(payload, "transcript_path", "transcriptPath"):
        return os.path.basename(os.path.dirname(transcript))
    parent = text_field(payload, "parent_agent_id") or session
    with Ledger(ledger_path(env)) as ledger:
        recent = [] if ledger.session(parent) else ledger.sessions()[:_RECENT_SESSIONS]
        roots = (info.id for info in recent if any(start.agent == parent for start in ledger.records(info.id, Started)))
        return next(roots, parent)


def _transcript(session: str, payload: Payload, env: Environment) -> str:
    usual = os.path.join(HARNESS.folder(env), "session-state", session, "events.jsonl")
    return first_text(payload, "transcript_path", "transcriptPath") or usual


def _await_flush(transcript: str, payload: Payload) -> None:
    """The file is written about 0.1 s late. Once it shows this hook's start, it holds all that came before."""
    stamp = seconds(payload.get("timestamp"))
    mark = f'"timestamp":{round(stamp * 1000)}'.encode()
    while 0 <= time.time() - stamp < _FLUSH_SECONDS:
        tail = read_part(transcript, _LOOK_BACK, from_end=True)
        if mark in tail or not (tail or _event_name(payload) == "Stop"):
            return
        time.sleep(0.02)


def _await_start(session: str, transcript: str, payload: Payload, env: Environment) -> None:
    """The first prompt does not wait for a slow hook of the session's start, which would then begin the turn anew."""
    tail = read_part(transcript, _LOOK_BACK, from_end=True)
    stamps = [int(stamp) / 1000 for stamp in _START_STAMP.findall(tail)]
    began = stamps[-1] if stamps else 0
    waits_from = began if tail else seconds(payload.get("timestamp"))
    with Ledger(ledger_path(env)) as ledger:
        while 0 <= time.time() - waits_from < _START_SECONDS:
            if any(start.time >= began and not start.agent for start in ledger.records(session, Started)):
                return
            time.sleep(0.02)


def _event(name: str, payload: Payload, transcript: str, env: Environment) -> Event:
    if name == BEFORE_CALL:
        return _call(pairing.new_id(_as_called(payload)), payload)
    if name in AFTER_CALL:
        call_id = pairing.judged_id(_as_called(payload), env)
        ran = unless_malformed(lambda: _call(call_id, payload))
        if name == "PostToolUseFailure":
            return Result(call_id, text_field(payload, "error"), "error", None, ran)
        return Result(call_id, *ending(ran, _output(payload)), ran)
    if name in STOPS:
        message = text_field(payload, "last_assistant_message") or _closing_message(transcript, _agent(payload))
        return Stop(message, payload.get("stop_hook_active") is True)
    if name == _PROMPT:
        return pairing.prompt_of(payload, env)
    if name == "SubagentStart":
        return Start("subagent", agent_type=first_text(payload, "agent_type", "agentType", "agentName"))
    return start_of(payload) if name == "SessionStart" else End(text_field(payload, "reason"))


def _as_called(payload: Payload) -> Payload:
    """Three tools arrive as "Edit". A patch is bare text, where the others have a path."""
    tool, given = text_field(payload, "tool_name", required=True), arguments(payload.get("tool_input"))
    if tool == "Edit" and "path" not in table(given):
        tool = "apply_patch"
    elif tool == "Edit" and "command" in given:
        tool = "str_replace_editor"
    return {**payload, "tool_name": _OWN_NAMES.get(tool, tool), "tool_input": given}


def _call(call_id: str, payload: Payload) -> Call:
    called = _as_called(payload)
    return describe(call_id, called["tool_name"], called["tool_input"], working_folder(payload))


def _output(payload: Payload) -> str:
    return string(table(payload.get("tool_result")).get("text_result_for_llm"))


def _closing_message(transcript: str, agent: str) -> str:
    size = os.path.getsize(transcript) if os.path.isfile(transcript) else 0
    events = read_new(transcript, max(size - _LOOK_BACK, 0))[0]
    own = [event for event in events if event.agent == agent and not (isinstance(event, Said) and event.thinking)]
    # Each answer's token count comes before its text, so an answer without text does not pass for an earlier one.
    return own[-1].text if own and isinstance(own[-1], Said) else ""


def _refusal(reason: str) -> dict[str, str]:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}
