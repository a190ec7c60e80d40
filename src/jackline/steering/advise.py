"""Steering's answer to one event."""

from collections.abc import Sequence

from jackline.drift.handoff_text import handed_from
from jackline.drift.live import situation
from jackline.drift.run import Situation
from jackline.events import Compaction, Event, Finding, Prompt, Reply, Result, Start
from jackline.memory.tags import HEADER
from jackline.session.state import Session
from jackline.steering.carrying import carry_over, mirror_plan
from jackline.steering.output import treat_output
from jackline.steering.pace import pace_of
from jackline.steering.remedy import Remedy, claim
from jackline.steering.reminders import REMINDERS, Moment

# Harnesses cut added context near 2,500 tokens. What does not fit is not recorded, so a schedule brings it next time.
LONGEST_MESSAGE = 8_000


def advise(session: Session, event: Event, findings: Sequence[Finding]) -> Reply:
    """Some harnesses cannot add text at a compaction, so what it calls for waits for the next event."""
    if isinstance(event, Compaction):
        return Reply()
    now = situation(session)
    _keep_state(session, event, now)
    if not session.enforcing:
        return Reply()
    output, remedies = treat_output(session, event) if isinstance(event, Result) else (None, [])
    if not session.capabilities.add_context:
        return Reply(output=output)
    moment = Moment(session, event, findings, pace_of(session), now)
    wanted = (remind(moment) for name, remind in REMINDERS.items() if name not in session.settings.steering.off)
    remedies = _fitting([*remedies, *filter(None, wanted)])
    given = claim(session, remedies) if remedies else []
    return Reply(
        context=f"{HEADER} " + "\n".join(remedy.text for remedy in given) if given else "",
        notice="\n".join(remedy.notice for remedy in given if remedy.notice),
        output=output,
    )


def _keep_state(session: Session, event: Event, now: Situation) -> None:
    """What is kept in every mode, since a hand-off needs it."""
    if isinstance(event, Result) and (event.ran is None or event.ran.kind == "plan"):
        decision = session.ledger.decision_on(session.id, event.call_id)
        if decision and decision.data.get("plan") and event.outcome == "ok":
            mirror_plan(session, decision.data["tool"], now.plan)
    elif isinstance(event, Start) and event.parent and not session.agent:
        carry_over(session, event.parent)
    elif isinstance(event, Prompt) and (earlier := handed_from(event.text)):
        carry_over(session, earlier)


def _fitting(remedies: list[Remedy]) -> list[Remedy]:
    kept: list[Remedy] = []
    room = LONGEST_MESSAGE
    for remedy in remedies:
        if len(remedy.text) < room or not kept:
            kept.append(remedy)
            room -= len(remedy.text) + 1
    return kept
