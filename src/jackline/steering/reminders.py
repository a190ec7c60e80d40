"""Which reminders are due, by schedule or by finding, and their words: short, neutral, with a way out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from jackline.base.hashing import digest
from jackline.base.text import count, one_line
from jackline.drift.run import Situation
from jackline.events import SIGNATURE, Event, Finding, FindingKind, Result
from jackline.ledger.records import State
from jackline.memory.tags import tagged
from jackline.policy.history import budgets_left
from jackline.session.state import Session
from jackline.steering import anchor
from jackline.steering.anchor import own_notes, plan_summary, role_lines
from jackline.steering.defuse import defused, imitations
from jackline.steering.remedy import Remedy

# Characters for the user's words. A routine reminder is short, since the request is still in the window.
_FULL_ANCHOR, _SHORT_ANCHOR = 3_000, 800
# Too slight for a person's attention, but the agent can still act on them.
_ACTIONABLE_NOTES = ("collapse", "worse-tool", "substitute", "rule-lost")
_OCCASIONS = {
    "compact": "The conversation was compacted. Where things stand:",
    "shrunk": "The conversation was shortened. Where things stand:",
    "resume": "The session was resumed. Where things stood:",
    "subagent": "Background for your task:",
    "task": "The user declared a task:",
}
_PURPOSES = {
    "search": "finds where something is",
    "read": "shows a file",
    "edit": "changes a file",
    "shell": "runs builds, tests and other programs",
}


@dataclass(frozen=True, slots=True)
class Moment:
    session: Session
    event: Event
    findings: Sequence[Finding]
    pace: State
    now: Situation

    def alert(self, remedy: str, *kinds: FindingKind) -> Finding | None:
        """This agent's latest alert of these kinds, unless the remedy was given only a few steps ago."""
        last = self.pace["used"].get(remedy)
        if last is not None and self.pace["steps"] - last < self.session.settings.steering.cooldown:
            return None
        own = (f for f in reversed(self.findings) if f.agent == self.session.agent and f.kind in kinds)
        return next((f for f in own if f.level == "alert" or f.signal in _ACTIONABLE_NOTES), None)

    def overdue(self, topic: str, every: int) -> int:
        """Steps since the topic was stated, once they reach `every`; else 0."""
        since: int = self.pace["steps"] - self.pace["stated"][topic]
        return since if isinstance(self.event, Result) and 0 < every <= since else 0

    def offer(self, words: str) -> str:
        """Words that name a tool of the memory server, for an agent that has it."""
        return words if self.session.memory_tools else ""

    @property
    def occasion(self) -> str:
        """What has emptied or opened the window, if anything."""
        occasion: str = self.pace["due"].partition(" ")[0]
        return "" if occasion == "shrunk" and self.session.capabilities.signal_compaction else occasion


def _anchor(moment: Moment) -> Remedy | None:
    session, pace, occasion = moment.session, moment.pace, moment.occasion
    ask: list[str] = []
    if occasion:
        cause, opening = pace["due"], _OCCASIONS[occasion]
    elif finding := moment.alert("anchor", "goal-drift", "context-drift"):
        cause, opening = _cause(finding), _observed(finding)
        means = moment.offer(" `checkpoint` compares the two.")
        ask = [f"If your current work serves this, carry on. If not, return to it.{means}"]
    elif since := moment.overdue("goal", session.settings.steering.anchor_every):
        cause, opening = f"schedule {pace['stated']['goal']}", f"A routine reminder after {count(since, 'step')}:"
    else:
        return None
    room = _SHORT_ANCHOR if cause.startswith("schedule") else _FULL_ANCHOR
    goal = anchor.goal_lines(session, moment.now, room)
    plan, scratchpad = anchor.own_notes(session)
    notes = [*anchor.plan_summary(plan, room // 4), *anchor.scratchpad_lines(scratchpad)]
    if not (goal or notes):
        return None
    text = "\n".join([opening, *goal, *anchor.done_lines(session), *notes, *ask])
    return Remedy("anchor", cause, f"restated the goal ({cause.partition(' ')[0]})", text, ("goal", "rules"))


def _role(moment: Moment) -> Remedy | None:
    session, pace, now = moment.session, moment.pace, moment.now
    every = session.settings.steering.role_every
    finding = moment.alert("role", "role-drift")
    if finding:
        cause = _cause(finding)
    elif not (session.role or now.role):
        return None
    elif moment.occasion not in ("", "task") and f"role {pace['due']}" not in pace["causes"]:
        cause = pace["due"]
    elif "role" not in pace["used"]:
        cause = "start"
    elif moment.overdue("role", (every + 1) // 2 if (now.context or 0) > 0.5 else every):
        cause = f"schedule {pace['stated']['role']}"
    else:
        return None
    lines = role_lines(session, now)
    if finding:
        standing = [tagged("instruction", one_line(text, 240)) for text in now.constraints[-3:]]
        lines = [_observed(finding), *lines, *standing, "If the task needs more than this allows, tell the user."]
    summary = f"pinned the role ({cause.partition(' ')[0]})"
    return Remedy("role", cause, summary, "\n".join(lines), ("role",)) if lines else None


def _tools(moment: Moment) -> Remedy | None:
    finding = moment.alert("tools", "tool-drift")
    if not finding:
        return None
    seen = moment.pace["tools"]
    uses = [f"{seen.get(kind) or f'a {kind} tool, if you have one,'} {purpose}" for kind, purpose in _PURPOSES.items()]
    recall = moment.offer("; memory_search recalls what was settled")
    lines = [_observed(finding), f"What each tool is for: {'; '.join(uses)}{recall}."]
    if left := budgets_left(moment.session):
        lines.append(tagged("verified", ", ".join(f"{n} for {name}" for name, n in left.items()), "calls left"))
    lines.append("Choose the call that would tell you something new, or act on what you have.")
    return Remedy("tools", _cause(finding), "named the tools and the budget", "\n".join(lines))


def _provenance(moment: Moment) -> Remedy | None:
    finding = moment.alert("provenance", "hallucination-cascade")
    if not finding:
        return None
    lines = [_observed(finding), *_evidence(finding), "Check this against the record before you build on it."]
    return Remedy("provenance", _cause(finding), "pointed out an unsupported guess", "\n".join(lines))


def _replan(moment: Moment) -> Remedy | None:
    session, pace = moment.session, moment.pace
    if finding := moment.alert("replan", "plan-decay"):
        cause, lines = _cause(finding), [_observed(finding), *_evidence(finding)]
    elif pace["open"] and (since := moment.overdue("plan", session.settings.steering.replan_every)):
        cause, lines = f"schedule {pace['stated']['plan']}", [f"The plan has not changed for {count(since, 'step')}."]
    else:
        return None
    lines += plan_summary(own_notes(session)[0], 500)
    lines.append(f"Does the plan still hold? If not, revise it{moment.offer(' with `plan` or your to-do tool')}.")
    return Remedy("replan", cause, f"asked for a review of the plan ({cause.partition(' ')[0]})", "\n".join(lines))


def _stall(moment: Moment) -> Remedy | None:
    session, event = moment.session, moment.event
    if isinstance(event, Result) and (event.outcome == "timeout" or event.exit_code == 124):
        decision = session.ledger.decision_on(session.id, event.call_id)
        cause = f"timeout {decision.data['digest'] if decision else event.call_id}"
        opening = tagged("verified", "It timed out.", "the last call")
    elif finding := moment.alert("stall", "implementation-drift"):
        cause, opening = _cause(finding), _observed(finding)
    else:
        return None
    advice = (
        "Find the cause before you change the approach. If you do change it, tell the user what changed and why. "
        "The rules and the definition of done stay the same, and `jackline blocked REASON` is always open."
    )
    return Remedy("stall", cause, "asked for a diagnosis", f"{opening}\n{advice}")


def _handoff(moment: Moment) -> Remedy | None:
    session, load = moment.session, moment.now.context or 0
    # Token counts lag, so just after a compaction they may still be the old window's.
    settled = not moment.pace["windows"] or moment.pace["steps"] >= moment.pace["window_at"] + 2
    if session.agent or not settled or load * 100 < session.settings.steering.handoff_at:
        return None
    cause = f"window {moment.pace['windows']}"
    if f"handoff {cause}" in moment.pace["causes"]:
        return None
    way = f"`jackline handoff {one_line(session.id, 80)}` prints what a fresh session needs"
    note = moment.offer(" Note what should outlast it with `plan` and `memory_write`.")
    text = (
        f"{tagged('verified', f'The context window is {load:.0%} full.', 'token use')}\nKeep working as before.{note} "
        f"At a natural break, tell the user that {way}."
    )
    notice = f"{SIGNATURE}: the context window is {load:.0%} full. {way}." if session.capabilities.tell_user else ""
    return Remedy("handoff", cause, f"advised a fresh session at {load:.0%}", text, notice=notice)


def _cause(finding: Finding) -> str:
    return f"{finding.kind} {digest(repr((finding.signal, finding.summary, finding.evidence)))[:8]}"


def _observed(finding: Finding) -> str:
    return tagged("inference", one_line(finding.summary, 300))


def _evidence(finding: Finding) -> list[str]:
    """One block, so that the tag vouches for what happened and not for a guess that is quoted in it."""
    quotes = "\n".join(one_line(quote, 200) for quote in finding.evidence[:5])
    text = f"What was said and seen:\n{defused(quotes, imitations(quotes))}"
    return [tagged("verified", text, "the record")] if quotes else []


REMINDERS: dict[str, Callable[[Moment], Remedy | None]] = {
    "anchor": _anchor,
    "role": _role,
    "tools": _tools,
    "provenance": _provenance,
    "replan": _replan,
    "stall": _stall,
    "handoff": _handoff,
}
