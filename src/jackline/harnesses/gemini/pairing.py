"""Gemini CLI's payloads carry no ids, so the ledger tells which earlier event a payload belongs to.

A call's id is a checksum of its tool and input, then a random part, so that equal calls are told apart.
"""

import json
import os
from binascii import crc32

from jackline.base.places import Environment
from jackline.harnesses.base import Payload, text_field
from jackline.ledger.records import Fold, Record, State
from jackline.ledger.store import Ledger, ledger_path

_OPEN_CALLS = 100


def _apply(state: State, record: Record) -> None:
    data = record.data
    state["refused_stop"] = record.event == "finish" and data.get("outcome") == "refused"
    if record.event == "decision" and (data["verdict"] != "deny" or not data.get("enforced", True)):
        state["open"] = [*state["open"], [record.call, data["tool"]]][-_OPEN_CALLS:]
    elif record.event == "result":
        state["open"] = [each for each in state["open"] if each[0] != record.call]
    elif record.event == "prompt":
        state["open"] = []  # what is still open was declined or interrupted


_WAITING = Fold(
    "pairing", 1, lambda: {"open": [], "refused_stop": False}, _apply, ("decision", "result", "prompt", "finish")
)


def new_id(payload: Payload) -> str:
    return _checksum(payload) + os.urandom(5).hex()


def judged_id(payload: Payload, env: Environment) -> str:
    """The latest open call with this input; else of this tool, whose input was then rewritten; else a new id."""
    waiting, checksum = _state(payload, env)["open"][::-1], _checksum(payload)
    same_input = [call for call, _ in waiting if call.startswith(checksum)]
    same_tool = [call for call, tool in waiting if tool == text_field(payload, "tool_name")]
    return str((same_input or same_tool or [new_id(payload)])[0])


def follows_refused_stop(payload: Payload, env: Environment) -> bool:
    return bool(_state(payload, env)["refused_stop"])


def _checksum(payload: Payload) -> str:
    spelled = json.dumps([payload.get("tool_name"), payload.get("tool_input")], sort_keys=True)
    return f"{crc32(spelled.encode()):08x}-"


def _state(payload: Payload, env: Environment) -> State:
    with Ledger(ledger_path(env)) as ledger:
        return ledger.fold(text_field(payload, "session_id"), _WAITING)
