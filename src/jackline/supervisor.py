"""The one place where the policy, the finish gate, the detectors and the remedies meet.

Enforcement fails closed: an error while judging a call reaches the caller, who refuses the call.
Advice fails open: any other fault is recorded and shown once, and the agent goes on.
Each part is imported when an event needs it, because the hook pays for every import.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from jackline.audit import automatic
from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.hashing import digest
from jackline.base.text import one_line, some
from jackline.config.load import load_settings
from jackline.config.settings import Settings
from jackline.drift.live import gauges, observe
from jackline.events import (
    SIGNATURE,
    Call,
    Capabilities,
    Compaction,
    End,
    Event,
    Finding,
    Prompt,
    Reply,
    Result,
    SettingsChange,
    Start,
    Stop,
    combine,
)
from jackline.finish import tracking
from jackline.finish.blocked import confirmation, declare_blocked
from jackline.finish.gate import on_end, on_stop
from jackline.harnesses import registry
from jackline.harnesses.base import Delivery
from jackline.ledger.kinds import input_digest
from jackline.ledger.records import Record, event_data, event_name
from jackline.ledger.store import Ledger
from jackline.policy.assess import assess
from jackline.policy.backstop import is_restoration, notice_changes, watch
from jackline.policy.decision import decide, reply_to
from jackline.policy.standing import inherit, may_run
from jackline.policy.verdicts import Assessment
from jackline.session.state import Session
from jackline.session.world import live_world
from jackline.steering.advise import advise

ROLE_VARIABLE = "JACKLINE_ROLE"
T = TypeVar("T")

# A harness may complete other inputs after the hook, for example with the person's answer to a question.
_FIXED_INPUT = ("shell", "edit", "read", "search", "web", "mcp")


def open_session(
    ledger: Ledger,
    harness: str,
    delivery: Delivery,
    env: places.Environment,
    capabilities: Capabilities,
    settings: Settings | None = None,
) -> Session:
    """Without `settings`, they are read from the project's and the user's files."""
    info = ledger.session(delivery.session) or ledger.open_session(
        delivery.session, harness, places.project_root(delivery.project or delivery.cwd), delivery.transcript
    )
    settings = settings or load_settings(info.root, env)
    chosen = env.get(ROLE_VARIABLE, "")
    if chosen and chosen not in settings.roles:
        known = f"Choose from {some(list(settings.roles))}" if settings.roles else "Add it to jackline.toml"
        raise JacklineError(f"{ROLE_VARIABLE} names the unknown role {one_line(chosen)!r}. {known}, or unset it.")
    return Session(
        *(info.id, harness, info.root, ledger, settings, delivery.capabilities or capabilities, env),
        facts=registry.facts(env, harness),
        attended=not places.is_unattended(env),
        agent=delivery.agent,
        role=delivery.agent_type if delivery.agent_type in settings.roles else chosen,
        transcript=delivery.transcript or info.transcript,
    )


def handle(session: Session, event: Event) -> Reply:
    """Record an event and answer it."""
    if isinstance(event, Call):
        return judge(session, event, assess_call(session, event))
    if isinstance(event, Result):
        return _on_result(session, event)
    if isinstance(event, Start):
        return _on_start(session, event)
    session.ledger.append(session.id, event_name(event), event_data(event), agent=event.agent or session.agent)
    if isinstance(event, Stop):
        return _on_stop(session, event)
    if isinstance(event, End):
        return failing_open(session, "the finish gate", _end, event, every_time=True)
    if isinstance(event, SettingsChange):
        return _on_settings_change(session, event)
    if isinstance(event, (Prompt, Compaction)):
        return combine(_track(session, event), _steer(session, event), _waiting_settings(session))
    return Reply()


def assess_call(session: Session, call: Call) -> Assessment:
    """What the rules say, apart from the session's history. It may ask git, so it holds no lock."""
    env = session.env
    world = live_world(session.root, env, registry.facts(env))
    assessment = assess(call, session.settings, world, session.role)
    outer = env.get(ROLE_VARIABLE, "")
    if outer and outer != session.role:  # starting a subagent is no way out of a role
        assessment = replace(assessment, hits=assessment.hits + assess(call, session.settings, world, outer).hits)
    if assessment.hits and call.command and is_restoration(session, call):
        return replace(assessment, hits=(), label_hits={})
    return assessment


def judge(session: Session, call: Call, assessment: Assessment) -> Reply:
    watched, fault = _attempt(session, "the backstop", _watch, call, assessment)
    faults = [fault]

    def gauges() -> dict[str, Any]:
        readings, fault = _attempt(session, "a drift detector", _read_gauges)
        faults.append(fault)
        return readings or {}

    decision = decide(session, call, assessment, watched or [], gauges)
    if assessment.blocked is not None:
        declare_blocked(session, assessment.blocked)
    tracked = _track(session, replace(call, writes=tuple(assessment.changes))) if may_run(decision) else Reply()
    return combine(reply_to(session, decision), *faults, tracked)


def record_unjudged(ledger: Ledger, delivery: Delivery, cause: str, enforced: bool) -> None:
    """Keep what arrived while it could not be handled. A call is recorded as refused."""
    with ledger.transaction(durable=True):
        for event in delivery.events:
            data, call = event_data(event), event.call_id if isinstance(event, Result) else ""
            if isinstance(event, Call):
                call = event.id
                data.update(verdict="deny", enforced=enforced, rules=["cannot-judge"], reason=cause, final=True)
                data.update(digest=input_digest(event, ledger.digest_key))
            ledger.append(delivery.session, event_name(event), data, call, delivery.agent)


def _on_start(session: Session, start: Start) -> Reply:
    session.record("start", {**event_data(start), "attended": session.attended, "role": session.role})
    if start.source == "fork" and session.first_time("fork"):
        inherit(session, start)
    replies = [_track(session, start), _steer(session, start)]
    if not session.agent:
        replies += [_waiting_settings(session), failing_open(session, "the audit", _audit, start)]
    return combine(*replies)


def _on_result(session: Session, result: Result) -> Reply:
    decision = session.ledger.decision_on(session.id, result.call_id)
    data = event_data(result)
    if result.ran:
        data["digest"] = input_digest(result.ran, session.ledger.digest_key)
        if decision and result.ran.kind in _FIXED_INPUT and data["digest"] != decision.data["digest"]:
            data.update(altered=True, ran_input=result.ran.input)
    session.record("result", data, result.call_id)
    watched = decision and "watched" in decision.data
    return combine(
        failing_open(session, "the backstop", _notice_changes, decision) if watched else Reply(),
        _track(session, result),
        _confirm_blocked(session, decision) if decision and result.outcome == "error" else Reply(),
        _steer(session, result),
    )


def _confirm_blocked(session: Session, decision: Record) -> Reply:
    if "blocked" not in decision.data.get("command", ""):
        return Reply()
    return failing_open(session, "confirming a block", confirmation, decision)


def _on_stop(session: Session, stop: Stop) -> Reply:
    _, fault = _attempt(session, "a drift detector", _detect)
    gate = failing_open(session, "the finish gate", _gate, stop, every_time=True)
    if session.agent or gate.verdict != "pass":
        return combine(gate, fault)
    return combine(gate, fault, failing_open(session, "the audit", _audit, stop))


def _on_settings_change(session: Session, change: SettingsChange) -> Reply:
    if not change.disables_guard:
        return Reply()
    text = (
        f"{SIGNATURE}: a change to {one_line(change.path)} switches the guard off. This session keeps it, but the "
        "next one will not. `jackline doctor` shows the mend."
    )
    return Reply("deny", text, notice=text, rules=("self-protection",))


def _waiting_settings(session: Session) -> Reply:
    waiting, ignored = session.settings.untrusted, session.settings.ignored
    if not (waiting or ignored):
        return Reply()
    if not session.first_time(f"settings {digest(repr((waiting, ignored)))}"):
        return Reply()
    lines = []
    if waiting:
        lines.append(f"{SIGNATURE}: {some(list(waiting))} in jackline.toml will apply once you run `jackline trust`.")
    if ignored:
        lines.append(f"{SIGNATURE}: {some(ignored)} in the project's jackline.toml is read only from your own file.")
    return Reply(notice="\n".join(lines))


def failing_open(
    session: Session, part: str, act: Callable[..., Reply | None], *arguments: Any, every_time: bool = False
) -> Reply:
    reply, fault = _attempt(session, part, act, *arguments, every_time=every_time)
    return reply or fault


def _attempt(
    session: Session, part: str, act: Callable[..., T], *arguments: Any, every_time: bool = False
) -> tuple[T | None, Reply]:
    """What `act` gives, or None and a notice of its fault. A part's fault is shown once, unless `every_time`."""
    try:
        return act(session, *arguments), Reply()
    except Exception as error:
        cause = one_line(str(error) if isinstance(error, JacklineError) else repr(error), 400)
        summary = f"{part} failed: {cause}"
        if not (every_time or session.first_time(f"fault {part}")):
            return None, Reply()
        session.record("fault", {"part": part, "summary": summary})
        return None, Reply(notice=f"{SIGNATURE}: {summary}")


def _track(session: Session, event: Event) -> Reply:
    def track(session: Session) -> None:
        tracking.track(session, event)

    return failing_open(session, "tracking the work", track)


def _steer(session: Session, event: Event) -> Reply:
    findings, fault = _attempt(session, "a drift detector", _detect)
    return combine(fault, failing_open(session, "steering", _advise, event, findings or ()))


def _detect(session: Session) -> Sequence[Finding]:
    return observe(session)


def _advise(session: Session, event: Event, findings: Sequence[Finding]) -> Reply:
    return advise(session, event, findings)


def _read_gauges(session: Session) -> dict[str, Any]:
    return gauges(session)


def _watch(session: Session, call: Call, assessment: Assessment) -> list[Any]:
    if call.kind not in ("shell", "stdin", "mcp", "code") and not assessment.opaque:
        return []
    return watch(session, registry.facts(session.env, session.harness).watched)


def _notice_changes(session: Session, decision: Record) -> Reply:
    return notice_changes(session, decision)


def _gate(session: Session, stop: Stop) -> Reply:
    return on_stop(session, stop)


def _end(session: Session, end: End) -> Reply:
    return on_end(session, end)


def _audit(session: Session, event: Start | Stop) -> Reply:
    return automatic.on_start(session) if isinstance(event, Start) else automatic.on_stop(session)
