"""The engine over the ledger: a fold with its own snapshot, so that a detector's fault cannot touch the policy."""

from dataclasses import asdict, astuple

from jackline.drift.engine import Engine, state_version
from jackline.drift.run import Situation
from jackline.drift.steps import Judged
from jackline.events import Call, Finding, PlanItem
from jackline.ledger.records import Fold, Record, State, to_event
from jackline.session.state import Session

_UNSTORED = 100


def observe(session: Session) -> list[Finding]:
    """Feed the detectors what was recorded since last time. Each new finding is stored, and returned, once."""
    engine = _caught_up(session)
    for name, fault in engine.faults.items():
        if name not in engine.state["reported"] and session.first_time(f"detector {name}"):
            session.record("fault", {"summary": f"The detector {name} failed: {fault}", "detector": name})
    unstored = engine.state["unstored"]
    if not unstored:
        return []
    ledger, found = session.ledger, []
    with ledger.transaction():
        # A parallel hook may have reached the same findings.
        stored = max(
            (r.data.get("cause", 0) for r in ledger.records(session.id, unstored[0][0], ["finding"])), default=0
        )
        for cause, fields in unstored:
            if cause > stored:
                finding = Finding(*(tuple(field) if isinstance(field, list) else field for field in fields))  # type: ignore[arg-type]
                ledger.append(session.id, "finding", {**asdict(finding), "cause": cause}, agent=finding.agent)
                found.append(finding)
    return found


def gauges(session: Session) -> dict[str, float | None]:
    """`context` and `pressure` for the session's agent, each from 0 to 1, or None when not measured."""
    return _caught_up(session).gauges(session.agent)


def situation(session: Session) -> Situation:
    return _caught_up(session).situation(session.agent)


def stored_finding(record: Record) -> Finding:
    """The finding in a record "finding"."""
    fields = {name: value for name, value in record.data.items() if name in Finding.__match_args__}
    return Finding(**{**fields, "evidence": tuple(fields.get("evidence", ())), "steps": tuple(fields.get("steps", ()))})


def feed_record(engine: Engine, record: Record) -> list[Finding]:
    """Give an engine what one record of the ledger means to it."""
    data = record.data
    if record.event == "task":
        engine.declare_task(data.get("goal") or "", data.get("scope") or (), data.get("keep") or ())
    elif record.event == "remedy":
        engine.restate(data.get("restates", ()), record.agent)
    elif record.event == "plan":
        engine.declare_plan([PlanItem(*item) for item in data.get("items", ())], record.agent)
    elif record.event == "finish" and data.get("outcome") == "refused":
        return engine.refuse_stop("; ".join(map(str, data.get("unmet", ()))), record.agent)
    elif (event := to_event(record)) is not None:
        return engine.feed(event, _judged(data) if isinstance(event, Call) else None)
    return []


def _judged(decision: State) -> Judged:
    stopped = decision.get("verdict") == "deny" and decision.get("enforced", True)
    refusal = (decision.get("reason") or "refused") if stopped else ""
    return Judged(tuple(decision.get("changes", ())), bool(decision.get("opaque")), refusal, decision.get("role", ""))


def _caught_up(session: Session) -> Engine:
    config = session.settings.drift
    roles = {name: role.prompt for name, role in session.settings.roles.items()}
    engine: Engine | None = None

    def apply(state: State, record: Record) -> None:
        nonlocal engine
        engine = engine or Engine(config, roles, state)
        if record.event == "finding":
            # `cause` is the position of the record that led to a finding; all up to it were stored together.
            state["unstored"] = [entry for entry in state["unstored"] if entry[0] > record.data.get("cause", 0)]
        elif record.event == "fault" and "detector" in record.data:
            state["reported"].append(record.data["detector"])
        elif found := feed_record(engine, record):
            state["unstored"] = [*state["unstored"], *([record.position, astuple(finding)] for finding in found)][
                -_UNSTORED:
            ]

    # Other processes of the same session lack the extra detectors, so those get a snapshot of their own.
    name = "drift+extra" if config.extra else "drift"
    state = session.fold(Fold(name, state_version(config), lambda: {"unstored": [], "reported": []}, apply, (), 1))
    engine = engine or Engine(config, roles, state)
    if session.role in roles:
        engine.declare_role(roles[session.role], session.agent)
    return engine
