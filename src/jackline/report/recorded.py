"""A session of the ledger, in the form that the report draws."""

from jackline.base.errors import JacklineError
from jackline.base.places import Environment
from jackline.base.text import one_line
from jackline.config.load import load_settings
from jackline.config.settings import Settings
from jackline.drift.engine import Engine
from jackline.ledger.kinds import Approval, Decision, Fault, Finished, Gap, ProtectedChange
from jackline.ledger.records import SessionInfo
from jackline.ledger.store import Ledger
from jackline.scan.review import Milestone, Review, Reviewer


def review_recorded(ledger: Ledger, info: SessionInfo, env: Environment) -> Review:
    """Verdicts and findings are as recorded. The gauges between refusals are not stored, so they are replayed."""
    review = Review("", info.harness, info.id, cwd=info.root, started=info.started)
    reviewer, engine, settings = Reviewer(review, detailed=True), Engine(), _settings(info.root, env)
    steps: dict[str, int] = {}
    for record in ledger.records(info.id):
        match body := record.body:
            case Decision():
                reviewer.add_record(record, {**engine.gauges(body.agent), **body.gauges})
                steps[body.id] = review.steps
            case Finished():
                review.milestones.append(_finish(body, record.agent, review.steps))
            case Gap():
                review.milestones.append(_gap(body, steps.get(record.call), review))
            case Fault() | ProtectedChange() | Approval() if body.summary:
                review.milestones.append(Milestone(record.event, review.steps, one_line(body.summary, 300)))
            case _:
                reviewer.add_record(record, {})
        engine.feed_record(record, settings)
    if (damage := ledger.first_damage(info.id)) is not None:
        review.milestones.append(Milestone("gap", 0, f"Record {damage} of this session was changed or lost.", "damage"))
    return review


def _settings(root: str, env: Environment) -> Settings:
    try:
        return load_settings(root, env)
    except JacklineError:
        return Settings()  # only the gauges depend on them, and a broken file must not hide the record


def _finish(finish: Finished, agent: str, step: int) -> Milestone:
    about = "; ".join(finish.unmet) or finish.summary.removeprefix(finish.outcome).lstrip(": ")
    whose = f"Subagent {agent}. " if agent else ""
    return Milestone("finish", step, one_line(whose + about, 600), finish.outcome)


def _gap(gap: Gap, step: int | None, review: Review) -> Milestone:
    """A call that no hook saw has no `step` of its own, so it follows the last step before it."""
    if step is None and gap.called:
        step = sum(each.time <= gap.called for each in review.timeline)
    elif step is None:
        step = min(max(gap.step - 1, 0), review.steps)
    lines = (gap.subject, gap.cause, f"The rules object: {', '.join(gap.rules)}." if gap.rules else "")
    return Milestone("gap", step, "\n".join(one_line(line, 400) for line in lines if line), gap.status)
