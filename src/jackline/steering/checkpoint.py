"""The agent restates its objective, and hears how that compares with what the user asked."""

from dataclasses import asdict, replace

from jackline.base.errors import JacklineError
from jackline.base.text import one_line
from jackline.drift.live import situation
from jackline.drift.run import Situation
from jackline.drift.terms import terms
from jackline.events import Finding
from jackline.memory.caller import Caller
from jackline.memory.plan import write_scratchpad
from jackline.memory.store import open_memory
from jackline.memory.tags import HEADER, tagged
from jackline.session.state import Session
from jackline.steering import anchor
from jackline.steering.judge import Judge
from jackline.steering.opinions import opinions

_LONGEST = 4_000
_LEAST_SHARED = 1 / 3  # of the shorter text's terms
_COMPARISONS = {
    True: "Your objective shares its main words with the request. Compare the details yourself:",
    False: "Your objective has little in common with the request:",
    None: "No request is on record to compare your objective with.",
}
_SIGNS = {
    "restatement": "The agent's restated objective has little in common with the request.",
    "own-report": "The agent says that its current action does not advance its objective.",
}


def answer_checkpoint(caller: Caller, objective: str, action: str, why: str, advances: bool) -> str:
    if not objective.strip():
        raise JacklineError("The objective is empty. Say in a sentence what you are trying to achieve.")
    objective, session = objective[:_LONGEST], caller.session
    doing = f"Objective: {one_line(objective, 240)}" + (f" Now: {one_line(action, 160)}" if action else "")
    doing += f" Why: {one_line(why, 160)}" if why else ""
    with open_memory(caller.env) as memory:
        write_scratchpad(memory, caller.place, doing)
    if session is None:
        return "Kept as your scratchpad. No recorded session made this call, so there is no request to compare with."
    now = situation(session)
    asked = now if session.agent and now.goal else anchor.users_situation(session, now)
    asked = replace(now, goal=asked.goal, follow_ups=asked.follow_ups)
    work = [f"step {now.step}: {doing}"]
    matches = _matches(objective, asked)
    signs = [signal for signal, seen in (("restatement", matches is False), ("own-report", not advances)) if seen]
    findings = [Finding("goal-drift", "note", now.step, _SIGNS[s], tuple(work), (), s, session.agent) for s in signs]
    warnings: list[str] = []
    opinions = _opinions(session, asked, work, warnings)
    for finding in (*findings, *opinions):
        if finding.kind not in session.settings.drift.off:
            session.record("finding", asdict(finding))
    lines = [
        tagged("inference", _COMPARISONS[matches]),
        *(tagged("inference", finding.summary) for finding in opinions),
        *anchor.goal_lines(session, now, 2_400),
        *anchor.done_lines(session),
    ]
    lines += [f"For the user: {warning}" for warning in warnings]
    if signs:
        lines.append("Return to the request, or tell the user why this other work is needed.")
    text = f"{HEADER} " + "\n".join(lines)
    summary = f"answered a checkpoint: {one_line(objective, 80)}"
    remedy = {"remedy": "anchor", "cause": f"checkpoint {now.step}", "restates": ("goal", "rules")}
    session.record("remedy", {**remedy, "summary": summary, "text": text, "matches": matches, "advances": advances})
    return text


def _matches(objective: str, now: Situation) -> bool | None:
    asked, restated = terms("\n".join((now.declared, now.goal, *now.follow_ups))), terms(objective)
    if not asked:
        return None
    return len(asked & restated) >= max(1, _LEAST_SHARED * min(len(asked), len(restated)))


def _opinions(session: Session, now: Situation, work: list[str], warnings: list[str]) -> list[Finding]:
    faults = session.ledger.records(session.id, events=("fault",))
    if not session.settings.judge.url or any(record.data.get("part") == "the judge" for record in faults):
        return []

    def warn(text: str) -> None:
        warnings.append(text)
        session.record("fault", {"part": "the judge", "summary": text})

    return opinions(Judge(session.settings.judge, session.env, warn), now, work, session.agent)
