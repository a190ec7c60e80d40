"""Steering's answer to one event."""

from collections.abc import Sequence
from dataclasses import replace

from jackline.base.text import both_ends
from jackline.drift.handoff_text import handed_from
from jackline.drift.live import run_of
from jackline.drift.run import Run
from jackline.events import Compaction, Event, Finding, Prompt, Reply, Result, Start
from jackline.ledger.kinds import Remedied
from jackline.memory.plan import inherit_notes, revise_plan
from jackline.memory.store import Place, open_memory
from jackline.memory.tags import HEADER
from jackline.session.state import Session
from jackline.steering.output import treat_output
from jackline.steering.reminders import LONGEST_MESSAGE, REMINDERS, Moment, byte_size, handoff_notice
from jackline.steering.schedule import record_once, schedule_of


def advise(session: Session, event: Event, findings: Sequence[Finding]) -> Reply:
    """Some harnesses cannot add text at a compaction, so what it calls for waits for the next event."""
    if isinstance(event, Compaction):
        return Reply()
    run = run_of(session, session.agent)
    _keep_state(session, event, run)
    if not session.enforcing:
        return Reply()
    output, remedies = treat_output(session, event) if isinstance(event, Result) else (None, [])
    if not session.capabilities.add_context:
        return Reply(output=output)
    moment = Moment(session, event, findings, schedule_of(session), run)
    wanted = (remind(moment) for name, remind in REMINDERS.items() if name not in session.settings.steering.off)
    remedies = _fitting([*remedies, *filter(None, wanted)])
    given = record_once(session, remedies) if remedies else []
    tells_user = session.capabilities.tell_user and any(remedy.remedy == "handoff" for remedy in given)
    return Reply(
        context=f"{HEADER} " + "\n".join(remedy.text for remedy in given) if given else "",
        notice=handoff_notice(session, run) if tells_user else "",
        output=output,
    )


def _keep_state(session: Session, event: Event, run: Run) -> None:
    """The harness's to-do list and an earlier session's notes go to memory in every mode: a hand-off needs them."""
    if isinstance(event, Result) and (event.ran is None or event.ran.kind == "plan"):
        decision = session.ledger.decision_on(session.id, event.call_id)
        if decision and decision.body.plan and not decision.body.own_tool and event.outcome == "ok":
            with open_memory(session.env) as memory:
                place = Place(session.root, session.id, session.agent)
                revise_plan(memory, place, run.plan, f"from {decision.body.tool}", session)
    elif isinstance(event, Start) and event.parent and not session.agent:
        inherit_notes(session, event.parent)
    elif isinstance(event, Prompt) and (earlier := handed_from(event.text)):
        inherit_notes(session, earlier)


def _fitting(remedies: list[Remedied]) -> list[Remedied]:
    """What does not fit is not recorded, so a schedule brings it next time."""
    kept: list[Remedied] = []
    room = LONGEST_MESSAGE
    for remedy in remedies:
        text = remedy.text
        while not kept and byte_size(text) >= room:
            text = both_ends(remedy.text, len(text) * 9 // 10)
        if byte_size(text) < room:
            kept.append(replace(remedy, text=text))
            room -= byte_size(text) + 1
    return kept
