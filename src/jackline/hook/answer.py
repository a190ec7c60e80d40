"""`jackline hook NAME`: one payload in, one answer out, in the harness's own protocol.

This is the error boundary. Harnesses run a call when its hook crashes or is late, so whatever goes wrong
before a call becomes a refusal with the cause. After a call or at a stop it becomes a notice.
"""

import gc
import json
import os
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NoReturn

from jackline import supervisor
from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.config.load import only_observes
from jackline.config.settings import STOP_HOOK_SECONDS
from jackline.events import Call, Reply, Result, Stop, combine
from jackline.harnesses import failures, registry
from jackline.harnesses.base import HOOK_SECONDS, Answer, Delivery, Hooks, Payload
from jackline.hook.transcript_tail import catch_up
from jackline.ledger.store import Ledger, ledger_path

DEADLINE_SECONDS = HOOK_SECONDS - 10.0  # before the harness gives up, so that the reason is heard
PAYLOAD_LIMIT = 256 << 20
_LEADING_BYTES = 16 << 10


class _Late(BaseException):
    """No Exception, so that the parts that fail open cannot swallow it."""


def serve(name: str, on_other_event: Callable[[], None] = lambda: None) -> NoReturn:
    """`on_other_event` is called as soon as it is clear that no call waits for the answer."""
    gc.disable()
    out, sys.stdout = sys.stdout, sys.stderr  # a stray line before the answer would void a refusal
    try:
        answer = _respond(name, time.time(), on_other_event)
    except JacklineError as error:
        answer = Answer(stderr=f"jackline: {error}\n", exit_code=2)
    for stream, text in ((out, answer.stdout), (sys.stderr, answer.stderr)):
        stream.buffer.write(text.encode(errors="replace"))
        stream.flush()
    sys.exit(answer.exit_code)


def _respond(name: str, started: float, on_other_event: Callable[[], None]) -> Answer:
    hooks: Hooks = registry.part(name, "hooks")
    payload: Payload = {}
    data, delivery = b"", None
    try:
        _set_deadline(DEADLINE_SECONDS)
        data = sys.stdin.buffer.read(PAYLOAD_LIMIT + 1)
        payload = _read_payload(hooks, data)
        if not hooks.guards_call(payload):
            on_other_event()
        delivery = hooks.decode(payload, os.environ)
        reply = _deliver(name, hooks, payload, delivery, started) if delivery else Reply()
        _set_deadline(0)
        return hooks.encode(payload, reply)
    except (Exception, _Late, KeyboardInterrupt) as error:
        _set_deadline(0)
        return _failure(hooks, payload or _leading_fields(data), delivery, error)


def _read_payload(hooks: Hooks, data: bytes) -> Payload:
    if len(data) > PAYLOAD_LIMIT:
        raise JacklineError(f"The hook's payload is larger than {PAYLOAD_LIMIT >> 20} MB. Make the call smaller.")
    try:
        payload: Any = json.loads(data.decode(errors="replace").removeprefix("\ufeff"))
    except RecursionError:
        raise JacklineError("The hook's payload is nested too deeply. Make the call's input flatter.") from None
    except ValueError as error:
        cause = f"is not whole JSON ({error})" if data.strip() else "is empty"
        raise JacklineError(f"The hook's payload {cause}. Try again; if it repeats, run `jackline doctor`.") from None
    if not isinstance(payload, dict):
        raise JacklineError("The hook's payload is not a JSON object. Run `jackline doctor`.")
    if len(data) > failures.CALL_LIMIT and hooks.guards_call(payload):
        raise failures.too_large()
    return payload


def _leading_fields(data: bytes) -> Payload:
    """The whole fields at the start of a payload that cannot be read. They may still name its event.

    Taken for a call, a stop would be refused for ever, and a prompt would be thrown away.
    """
    text = data[:_LEADING_BYTES].decode(errors="replace").removeprefix("\ufeff").lstrip()
    fields, position, decoder = {}, 0, json.JSONDecoder()
    try:
        while text[position] == ("," if position else "{"):
            name, position = decoder.raw_decode(text, text.index('"', position))
            fields[name], position = decoder.raw_decode(text, _next_token(text, text.index(":", position) + 1))
            position = _next_token(text, position)
    except (ValueError, IndexError, RecursionError):
        pass
    return fields


def _next_token(text: str, position: int) -> int:
    return len(text) - len(text[position:].lstrip())


def _deliver(name: str, hooks: Hooks, payload: Payload, delivery: Delivery, started: float) -> Reply:
    ledger = Ledger(ledger_path(os.environ))
    try:
        session = supervisor.open_session(ledger, name, delivery, os.environ, registry.harness(name).capabilities)
    except JacklineError as error:
        if ledger.session(delivery.session):
            supervisor.record_unjudged(ledger, delivery, str(error), enforced=not _only_observes(delivery))
        raise
    replies = []
    if not hooks.guards_call(payload):
        replies.append(supervisor.failing_open(session, "reading the transcript", catch_up, hooks, payload))
    for event in delivery.events:
        if isinstance(event, Stop):
            _set_deadline(STOP_HOOK_SECONDS - 5)
        replies.append(supervisor.handle(session, replace(event, time=started) if isinstance(event, Call) else event))
    run = os.environ.get(places.RUN_VARIABLE)
    if run and not hooks.guards_call(payload) and session.first_time(f"run {run}"):
        session.record("run", {"run": run, "summary": "started by `jackline run`"})
    return combine(*replies)


def _failure(hooks: Hooks, payload: Payload, delivery: Delivery | None, error: BaseException) -> Answer:
    if isinstance(error, (_Late, KeyboardInterrupt)):
        cause = "It missed its deadline or was interrupted. Try again, or split the command into smaller ones."
    else:
        cause = failures.cause_of(error)
    if not hooks.guards_call(payload):
        after_call = delivery and any(isinstance(event, Result) for event in delivery.events)
        at_stop = delivery and any(isinstance(event, Stop) for event in delivery.events)
        # The next call's refusal says the same; a notice after every call would only nag.
        return hooks.encode(payload, Reply(notice="" if after_call else failures.unhandled(cause, bool(at_stop))))
    if _only_observes(delivery):
        warning = failures.unjudged(cause, enforced=False)
        return replace(hooks.encode(payload, Reply(notice=warning)), stderr=warning + "\n")
    return hooks.refuse(failures.unjudged(cause, enforced=True))


def _only_observes(delivery: Delivery | None) -> bool:
    try:
        start = (delivery.project or delivery.cwd) if delivery else os.getcwd()
        return only_observes(places.project_root(start), os.environ)
    except Exception:
        return False


def _set_deadline(seconds: float) -> None:
    def late(*_: object) -> NoReturn:
        raise _Late

    signal.signal(signal.SIGALRM, late)
    signal.setitimer(signal.ITIMER_REAL, seconds)
