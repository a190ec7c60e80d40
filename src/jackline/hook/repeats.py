"""Handling an event once, although a harness that loads several settings files sends it to each of their hooks."""

import json
import time
from collections.abc import Callable

from jackline.base.bounded import keep_latest
from jackline.base.hashing import hash_of
from jackline.base.redact import redact
from jackline.events import NO_REPLY, Reply
from jackline.harnesses.base import Occurrence
from jackline.session.state import Session

_NAME = "occurrences"
_REMEMBERED = 100
_PAUSE_SECONDS = 0.02


def once(session: Session, occurrence: Occurrence, call_waits: bool, handle: Callable[[], Reply]) -> Reply:
    """A repeat is silent, except that a call waits for the first verdict and repeats a refusal."""
    key = hash_of(json.dumps(occurrence.fields, sort_keys=True), session.ledger.hash_key)
    while first := _claim(session, key, occurrence.origin):
        if not call_waits or first["refusal"] == "":
            return NO_REPLY
        if first["refusal"]:
            return Reply("deny", first["refusal"])
        time.sleep(_PAUSE_SECONDS)  # if that process has died, the deadline refuses the call
    try:
        reply = handle()
    except BaseException:
        _note(session, key, None)
        raise
    if call_waits:
        refusal = "" if reply.verdict == "pass" else redact(reply.reason)
        _note(session, key, {"origin": occurrence.origin, "refusal": refusal})
    return reply


def _claim(session: Session, key: str, origin: str) -> dict[str, str | None] | None:
    """The earlier claim on this event, or None when it is now this hook's."""
    with session.ledger.transaction():
        first: dict[str, str | None] | None = (session.ledger.cached(session.id, _NAME) or {}).get(key)
        if first and not (origin and origin == first["origin"]):
            return first
        _note(session, key, {"origin": origin, "refusal": None})
        return None


def _note(session: Session, key: str, claim: dict[str, str | None] | None) -> None:
    with session.ledger.transaction():
        claims = session.ledger.cached(session.id, _NAME) or {}
        keep_latest(claims, key, claim, _REMEMBERED)
        session.ledger.cache(session.id, _NAME, claims)
