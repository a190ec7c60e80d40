"""Handling an event once, although a harness that loads several settings files sends it to each of their hooks."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass

from jackline.base.bounded import keep_latest
from jackline.base.hashing import hash_of
from jackline.base.redact import redact
from jackline.events import NO_REPLY, Reply
from jackline.harnesses.base import Occurrence
from jackline.ledger.entries import Entries
from jackline.session.state import Session

_REMEMBERED = 100
_PAUSE_SECONDS = 0.02


@dataclass(frozen=True, slots=True)
class _Claim:
    origin: str
    refusal: str | None = None  # None until the call is judged, and "" if it passed


_CLAIMS = Entries("occurrences", dict[str, _Claim | None])


def once(session: Session, occurrence: Occurrence, call_waits: bool, handle: Callable[[], Reply]) -> Reply:
    """A repeat is silent, except that a call waits for the first verdict and repeats a refusal."""
    key = hash_of(json.dumps(occurrence.fields, sort_keys=True), session.ledger.hash_key)
    while first := _claim(session, key, occurrence.origin):
        if not call_waits or first.refusal == "":
            return NO_REPLY
        if first.refusal:
            return Reply("deny", first.refusal)
        time.sleep(_PAUSE_SECONDS)  # if that process has died, the deadline refuses the call
    try:
        reply = handle()
    except BaseException:
        _note(session, key, None)
        raise
    if call_waits:
        refusal = "" if reply.verdict == "pass" else redact(reply.reason)
        _note(session, key, _Claim(occurrence.origin, refusal))
    return reply


def _claim(session: Session, key: str, origin: str) -> _Claim | None:
    """The earlier claim on this event, or None when it is now this hook's."""
    with session.ledger.transaction():
        first = (_CLAIMS.get(session.ledger, session=session.id) or {}).get(key)
        if first and not (origin and origin == first.origin):
            return first
        _note(session, key, _Claim(origin))
        return None


def _note(session: Session, key: str, claim: _Claim | None) -> None:
    with session.ledger.transaction():
        claims = _CLAIMS.get(session.ledger, session=session.id) or {}
        keep_latest(claims, key, claim, _REMEMBERED)
        _CLAIMS.put(session.ledger, "", claims, session.id)
