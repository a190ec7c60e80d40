"""What a payload does not say about earlier events, and the ledger does: whose result it is, or which stop it follows.

Where payloads carry no ids, a call's id is a checksum of its tool and input, then a random part, so that equal
calls are told apart.
"""

import json
import os
from binascii import crc32
from dataclasses import dataclass, field

from jackline.base.bounded import keep_latest
from jackline.base.places import Environment
from jackline.events import SIGNATURE, Event, Prompt, Stop
from jackline.harnesses.base import Payload, text_field
from jackline.harnesses.prompts import read_prompt
from jackline.ledger.folds import Fold
from jackline.ledger.kinds import Decision, Finished, Returned
from jackline.ledger.records import Record
from jackline.ledger.store import Ledger, ledger_path

_OPEN_CALLS = 100


@dataclass
class _Waiting:
    calls: dict[str, str] = field(default_factory=dict)  # those that may run and have no result: id -> tool
    refused_stop: bool = False  # that is the latest thing that happened


def _apply(waiting: _Waiting, record: Record) -> _Waiting:
    body = record.body
    waiting.refused_stop = isinstance(body, Finished) and body.outcome == "refused"
    match body:
        case Decision(may_run=True):
            keep_latest(waiting.calls, body.id, body.tool, _OPEN_CALLS)
        case Returned():
            waiting.calls.pop(body.call_id, None)
        case Prompt():
            waiting.calls.clear()  # what is still open was declined or interrupted
    return waiting


_WAITING = Fold("pairing", 2, _Waiting, _apply, [Decision, Returned, Prompt, Finished])


@dataclass
class _Refusals:
    """Refused stops in a row, by agent."""

    in_turn: dict[str, int] = field(default_factory=dict)
    since_call: dict[str, int] = field(default_factory=dict)


def _count(refusals: _Refusals, record: Record) -> _Refusals:
    body, agent = record.body, record.agent
    if isinstance(body, Finished) and body.outcome == "refused":
        for counts in (refusals.in_turn, refusals.since_call):
            counts[agent] = counts.get(agent, 0) + 1
    elif not isinstance(body, Prompt) or body.source == "person":
        refusals.since_call.pop(agent, None)
        if not isinstance(body, Decision):
            refusals.in_turn.pop(agent, None)
    return refusals


_REFUSALS = Fold("refused stops", 1, _Refusals, _count, [Decision, Prompt, Finished])


def new_id(payload: Payload) -> str:
    return _checksum(payload) + os.urandom(5).hex()


def judged_id(payload: Payload, env: Environment) -> str:
    """The latest open call with this input; else of this tool, whose input was then rewritten; else a new id."""
    waiting, checksum = list(reversed(_waiting(payload, env).calls.items())), _checksum(payload)
    same_input = [call for call, _ in waiting if call.startswith(checksum)]
    same_tool = [call for call, tool in waiting if tool == text_field(payload, "tool_name")]
    return (same_input or same_tool or [new_id(payload)])[0]


def prompt_of(payload: Payload, env: Environment) -> Prompt:
    """A refused stop comes back as a prompt, after other hooks' reasons. As a person's, it would reset the cap."""
    text = text_field(payload, "prompt")
    if f"\n{SIGNATURE}" in text and _waiting(payload, env).refused_stop:
        return Prompt(text, "machine")
    return read_prompt(text)


def may_refuse(event: Event, session: str, env: Environment, most: int, calls_reset: bool) -> bool:
    """False for a stop whose refusal the harness would override, after `most` in a row.

    The turn would then end as a success. So it is closed as unfinished instead, and the person is told.
    """
    if not (isinstance(event, Stop) and event.continued):
        return True
    with Ledger(ledger_path(env)) as ledger:
        refusals = ledger.fold(session, _REFUSALS)
    return (refusals.since_call if calls_reset else refusals.in_turn).get(event.agent, 0) < most


def _checksum(payload: Payload) -> str:
    spelled = json.dumps([payload.get("tool_name"), payload.get("tool_input")], sort_keys=True)
    return f"{crc32(spelled.encode()):08x}-"


def _waiting(payload: Payload, env: Environment) -> _Waiting:
    with Ledger(ledger_path(env)) as ledger:
        return ledger.fold(text_field(payload, "session_id"), _WAITING)
