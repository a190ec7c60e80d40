"""A session of the ledger, in the form that the report draws."""

from jackline.base.errors import JacklineError
from jackline.base.places import Environment
from jackline.base.text import one_line
from jackline.config.load import load_settings
from jackline.config.settings import Settings
from jackline.drift.engine import Engine
from jackline.drift.live import feed_record, stored_finding
from jackline.events import Call
from jackline.ledger.records import Record, SessionInfo, to_event
from jackline.ledger.store import Ledger
from jackline.scan.review import Milestone, Review, Reviewer, Stopped, quote_call


def review_recorded(ledger: Ledger, info: SessionInfo, env: Environment) -> Review:
    """Verdicts and findings are as recorded. The gauges between refusals are not stored, so they are replayed."""
    review = Review("", info.harness, info.id, cwd=info.root, started=info.started)
    reviewer, engine = Reviewer(review, detailed=True), _engine(info.root, env)
    steps: dict[str, int] = {}
    for record in ledger.records(info.id):
        event, data = to_event(record), record.data
        if isinstance(event, Call):
            gauges = engine.gauges(event.agent) | (data.get("gauges") or {})
            reviewer.add_call(event, gauges)
            steps[event.id] = review.steps
            if data.get("verdict", "pass") != "pass":
                objection = (data["verdict"], tuple(data.get("rules", ())), data.get("reason", ""))
                enforced = data.get("enforced", True)
                review.stopped.append(Stopped(review.steps, *objection, quote_call(event), gauges, enforced))
        elif event is not None:
            reviewer.add_event(event)
        elif record.event == "finding":
            reviewer.add_findings([stored_finding(record)])
        elif record.event == "finish":
            review.milestones.append(_finish(record, review.steps))
        elif record.event == "gap":
            review.milestones.append(_gap(record, steps, review))
        elif record.event in ("fault", "protected-change", "approval") and data.get("summary"):
            review.milestones.append(Milestone(record.event, review.steps, one_line(data["summary"], 300)))
        feed_record(engine, record)
    if (damage := ledger.first_damage(info.id)) is not None:
        review.milestones.append(Milestone("gap", 0, f"Record {damage} of this session was changed or lost.", "damage"))
    return review


def _engine(root: str, env: Environment) -> Engine:
    try:
        settings = load_settings(root, env)
    except JacklineError:
        settings = Settings()  # only the gauges depend on them, and a broken file must not hide the record
    return Engine(settings.drift, {name: role.prompt for name, role in settings.roles.items()})


def _finish(record: Record, step: int) -> Milestone:
    outcome = record.data.get("outcome", "")
    about = "; ".join(record.data.get("unmet", ())) or record.data.get("summary", "").removeprefix(outcome).lstrip(": ")
    whose = f"Subagent {record.agent}. " if record.agent else ""
    return Milestone("finish", step, one_line(whose + about, 600), outcome)


def _gap(record: Record, steps: dict[str, int], review: Review) -> Milestone:
    """A call that no hook saw has no step of its own, so it follows the last step before it."""
    data = record.data
    if record.call in steps:
        step = steps[record.call]
    elif called := data.get("called"):
        step = sum(each.time <= called for each in review.timeline)
    else:
        step = min(max(data.get("step", 1) - 1, 0), review.steps)
    rules = f"The rules object: {', '.join(data['rules'])}." if data.get("rules") else ""
    lines = (data.get("subject", ""), data.get("cause", ""), rules)
    return Milestone("gap", step, "\n".join(one_line(line, 400) for line in lines if line), data.get("status", ""))
