"""`jackline hook NAME`: one payload in, one answer out, in the harness's own protocol.

Harnesses run a call when its hook crashes or is late, so all of this runs inside the supervisor's error boundary,
under a deadline of its own.
"""

import functools
import gc
import json
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NoReturn, Self

from pydantic_core import from_json

from jackline import supervisor
from jackline.audit.automatic import with_audit
from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.config.settings import STOP_HOOK_SECONDS
from jackline.events import NO_REPLY, Call, Delivery, Reply, Result, Stop, combine
from jackline.harnesses import registry
from jackline.harnesses.base import HOOK_SECONDS, Answer, Hooks, Payload, first_text
from jackline.hook import unknown_sender
from jackline.hook.repeats import once
from jackline.hook.senders import sender_of
from jackline.hook.transcript_tail import catch_up, hear_unannounced
from jackline.ledger.kinds import RunStarted
from jackline.ledger.store import Ledger, ledger_path
from jackline.session.lookup import open_session
from jackline.session.state import Session

DEADLINE_SECONDS = HOOK_SECONDS - 10.0  # before the harness gives up, so that the reason is heard
PAYLOAD_LIMIT = 256 << 20
_LEADING_BYTES = 16 << 10


def serve(name: str) -> NoReturn:
    _serve(name, lambda request: request.handle(sys.stdin.buffer.read(PAYLOAD_LIMIT + 1)))


def serve_death(name: str, data: bytes) -> NoReturn:
    """The process that took this payload has died. It is not handled twice, so a call is refused."""

    def fail(request: _Request) -> NoReturn:
        request.read(data)
        request.arrival.opened = True
        raise JacklineError("The process that handled it died. Try again; if it repeats, run `jackline doctor`.")

    _serve(name, fail)


def _serve(name: str, act: Callable[["_Request"], Reply]) -> NoReturn:
    gc.disable()
    out, sys.stdout = sys.stdout, sys.stderr  # a stray line before the answer would void a refusal
    try:
        answer = _Request(name).respond(act)
    except JacklineError as error:
        answer = Answer(stderr=f"jackline: {error}\n", exit_code=2)
    for stream, text in ((out, answer.stdout), (sys.stderr, answer.stderr)):
        stream.buffer.write(text.encode(errors="replace"))
        stream.flush()
    sys.exit(answer.exit_code)


class _Request:
    def __init__(self, name: str) -> None:
        self.registered = name
        self.hooks: Hooks = registry.part(name, "hooks")
        self.arrival = supervisor.Arrival(name, os.environ, os.curdir)
        self.payload: Payload = {}
        self.started = time.time()

    def respond(self, act: Callable[[Self], Reply]) -> Answer:
        arrival = self.arrival
        encoded: list[Answer] = []

        def in_time() -> Reply:
            try:
                _set_deadline(DEADLINE_SECONDS)
                reply = act(self)
            finally:
                _set_deadline(0)
            encoded.append(self.hooks.encode(self.payload, reply))
            return reply

        failure = supervisor.answer(arrival, in_time)
        if encoded:
            return encoded[0]
        hooks = self.hooks
        if failure.verdict == "deny":
            return hooks.refuse(failure.reason)
        if arrival.call_waits:
            return replace(hooks.encode(self.payload, Reply(notice=failure.notice)), stderr=failure.notice + "\n")
        # The next call's refusal says the same; a notice after every call would only nag.
        after_call = arrival.delivery and any(isinstance(event, Result) for event in arrival.delivery.events)
        return hooks.encode(self.payload, Reply(notice="" if after_call else failure.notice))

    def read(self, data: bytes) -> Delivery | None:
        arrival = self.arrival
        try:
            self._receive(_parse(data))
            arrival.delivery = self.hooks.decode(self.payload, os.environ)
        except BaseException:
            self._receive(self.payload or _leading_fields(data))
            arrival.delivery = _bare_call(self.payload) if self.hooks.guards_call(self.payload) else None
            raise
        finally:
            arrival.call_waits = self.hooks.guards_call(self.payload)
        if arrival.call_waits:
            supervisor.refuse_if_too_large(len(data))
        return arrival.delivery

    def _receive(self, payload: Payload) -> None:
        self.payload = payload
        self.arrival.harness, self.hooks = sender_of(payload, self.registered)

    def handle(self, data: bytes) -> Reply:
        arrival, env, delivery = self.arrival, os.environ, self.read(data)
        if delivery is None:
            return NO_REPLY
        session = open_session(Ledger(ledger_path(env)), delivery, registry.facts(env, arrival.harness), env)
        session = replace(session, memory_tools=getattr(self.hooks, "MEMORY_TOOLS", True))
        identify = getattr(self.hooks, "occurrence", None)
        if occurrence := identify and identify(self.payload, env):
            return once(session, occurrence, arrival.call_waits, lambda: self._answer(session, delivery))
        return self._answer(session, delivery)

    def _answer(self, session: Session, delivery: Delivery) -> Reply:
        arrival, env = self.arrival, os.environ
        replies = [
            supervisor.failing_open(session, "reading the transcript", hear_unannounced, self.hooks, self.payload)
        ]
        if arrival.harness == unknown_sender.NAME:
            replies.append(unknown_sender.warning(session))
        if not arrival.call_waits:
            replies.append(
                supervisor.failing_open(session, "reading the transcript", catch_up, self.hooks, self.payload)
            )
        arrival.opened = True
        for event in delivery.events:
            if isinstance(event, Stop):
                _set_deadline(STOP_HOOK_SECONDS - 5)
            if isinstance(event, Call):
                event = replace(event, time=self.started)
            replies.append(with_audit(session, event, supervisor.handle(session, event)))
        run = env.get(places.RUN_VARIABLE)
        if run and not arrival.call_waits and session.first_time(f"run {run}"):
            session.record(RunStarted(run=run, summary="started by `jackline run`"))
        return combine(*replies)


def _parse(data: bytes) -> Payload:
    if len(data) > PAYLOAD_LIMIT:
        raise JacklineError(f"The hook's payload is larger than {PAYLOAD_LIMIT >> 20} MB. Make the call smaller.")
    try:
        payload: Any = json.loads(data.decode("utf-8-sig", errors="replace"))
    except RecursionError:
        raise JacklineError("The hook's payload is nested too deeply. Make the call's input flatter.") from None
    except ValueError as error:
        cause = f"is not whole JSON ({error})" if data.strip() else "is empty"
        raise JacklineError(f"The hook's payload {cause}. Try again; if it repeats, run `jackline doctor`.") from None
    if not isinstance(payload, dict):
        raise JacklineError("The hook's payload is not a JSON object. Run `jackline doctor`.")
    return payload


def _leading_fields(data: bytes) -> Payload:
    """The whole fields at the start of a payload that cannot be read. They may still name its event.

    Taken for a call, a stop would be refused for ever, and a prompt would be thrown away.
    """
    text = data[:_LEADING_BYTES].decode("utf-8-sig", errors="replace")
    # The parser refuses deep nesting, so a shorter start may be readable where a longer one is not.
    for length in (len(text), 1024, 256):
        with suppress(ValueError):
            fields = from_json(text[:length], allow_partial=True)
            return fields if isinstance(fields, dict) else {}
    return {}


def _bare_call(payload: Payload) -> Delivery | None:
    """Enough of a call that cannot be decoded to record its refusal, by the names that the harnesses share."""
    first = functools.partial(first_text, payload)
    session, cwd = first("session_id", "session"), first("cwd")
    call = Call(first("tool_use_id", "id"), first("tool_name", "tool") or "unknown", {}, cwd=cwd)
    return Delivery(session, (call,), cwd) if session and cwd else None


def _set_deadline(seconds: float) -> None:
    def late(*_: object) -> NoReturn:
        raise supervisor.Late

    signal.signal(signal.SIGALRM, late)
    signal.signal(signal.SIGINT, late)
    signal.setitimer(signal.ITIMER_REAL, seconds)
