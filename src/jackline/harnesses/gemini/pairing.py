"""Gemini CLI's payloads carry no ids, so the ledger tells which earlier event a payload belongs to.

A call's id is a checksum of its tool and input, then a random part, so that equal calls are told apart.
"""

import json
import os
from binascii import crc32
from dataclasses import dataclass, field

from jackline.base.bounded import keep_latest
from jackline.base.places import Environment
from jackline.events import Prompt
from jackline.harnesses.base import Payload, text_field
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


def new_id(payload: Payload) -> str:
    return _checksum(payload) + os.urandom(5).hex()


def judged_id(payload: Payload, env: Environment) -> str:
    """The latest open call with this input; else of this tool, whose input was then rewritten; else a new id."""
    waiting, checksum = list(reversed(_waiting(payload, env).calls.items())), _checksum(payload)
    same_input = [call for call, _ in waiting if call.startswith(checksum)]
    same_tool = [call for call, tool in waiting if tool == text_field(payload, "tool_name")]
    return (same_input or same_tool or [new_id(payload)])[0]


def follows_refused_stop(payload: Payload, env: Environment) -> bool:
    return _waiting(payload, env).refused_stop


def _checksum(payload: Payload) -> str:
    spelled = json.dumps([payload.get("tool_name"), payload.get("tool_input")], sort_keys=True)
    return f"{crc32(spelled.encode()):08x}-"


def _waiting(payload: Payload, env: Environment) -> _Waiting:
    with Ledger(ledger_path(env)) as ledger:
        return ledger.fold(text_field(payload, "session_id"), _WAITING)
