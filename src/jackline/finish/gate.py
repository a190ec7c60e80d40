"""The finish gate: may the agent stop, and what does the user need to know?"""

from dataclasses import dataclass, replace
from typing import Any

from jackline.base import patterns, places
from jackline.base.text import count, one_line, some
from jackline.config.settings import Done
from jackline.events import SIGNATURE, End, Reply, Stop
from jackline.finish import closing, messages
from jackline.finish.attribution import covered_by, named_paths
from jackline.finish.closing_claims import judge_claims
from jackline.finish.conditions import Condition
from jackline.finish.evaluate import judge_work, worked_trees
from jackline.finish.history import HISTORY, UNDER_WAY
from jackline.finish.task import Task, complete_task, current_task
from jackline.finish.work import Work, editing, load
from jackline.finish.worktrees import visited
from jackline.ledger.records import State
from jackline.session.state import Session

_MARKERS = {"tests-intact": closing.TEST_CHANGE, "scope": closing.DEVIATION, "keep": closing.DEVIATION}
_ABOUT_THE_TURN = ("claims", "protected")  # these can fall short although no file of the project changed
_NOT_VERIFIED = ("unfinished", "blocked", "asked", "unverified")


@dataclass(frozen=True, slots=True)
class _Turn:
    """One stop, and all that is known about it."""

    session: Session
    stop: Stop
    done: Done
    history: State
    changed: bool
    has_work: bool  # of this turn or an earlier one
    found: list[Condition]
    declared: list[Condition]  # at this stop

    def having(self, status: str) -> list[Condition]:
        return [each for each in self.found if each.status == status]

    def is_known(self, condition: Condition) -> bool:
        return self.session.attended and not self.session.agent and set(condition.keys) <= set(self.history["told"])


def on_stop(session: Session, stop: Stop) -> Reply:
    session = replace(session, agent=stop.agent or session.agent)
    role = session.settings.roles.get(session.role)
    done = (role.done if role else None) if session.agent else session.settings.done_for(session.role)
    if done is None:
        return Reply()
    if stop.background and not session.agent:
        _record(session, "waiting", [], f"for {count(stop.background, 'background subagent')}")
        return Reply()
    turn = _examine(session, stop, done)
    refusable = _refusable(turn)
    if refusable and session.enforcing and session.capabilities.refuse_stop:
        keys = [key for each in refusable for key in each.keys]
        _record(session, "refused", turn.having("unmet"), keys=keys, declared=_explanations(turn))
        rules = tuple(dict.fromkeys(f"done.{each.name}" for each in refusable))
        notice = "\n".join(messages.declared_notice(turn.declared))
        return Reply("deny", messages.refusal(refusable), notice=notice, rules=rules)
    return _close(turn, would_refuse=bool(refusable))


def on_end(session: Session, end: End) -> Reply:
    """The harness may end a run without a stop, or against a refusal. It leaves no time for checks."""
    if session.agent or end.agent or (work := load(session)) is None:
        return Reply()
    history = session.fold(HISTORY)
    at_work = history["outcome"] in UNDER_WAY or history["called"] > history["judged"]
    if not (at_work or work.in_turn):
        return Reply()
    with editing(session) as work:
        work.catch_up(session, "interrupted")
        work.in_turn = False
    changed = work.changed(work.before_turn)
    if (reason := history["blocked"].get("")) is not None:
        _record(session, "blocked", [], reason, reason=reason)
        return Reply(notice=messages.blocked_notice(reason))
    if not (at_work or changed or not session.attended):
        return Reply()
    when = "after a refused stop" if history["outcome"] == "refused" else "before its work was checked"
    evidence = f"the session ended {when}"
    evidence += f" (changed: {some(changed)})" if changed else ""
    _record(session, "unfinished", [Condition("ended", "unmet", evidence)])
    return Reply(notice=f"{SIGNATURE}: unfinished: {evidence}. `jackline done` checks it now.")


def _examine(session: Session, stop: Stop, done: Done) -> _Turn:
    trees = worked_trees(session, lambda _: "turn")
    history = session.fold(HISTORY)
    task = None if session.agent else current_task(session)
    judged_trees = [_judge_tree(place, work, done, task, history) for place, work in trees]
    found = list(dict.fromkeys(each for _, conditions in judged_trees for each in conditions))
    changed = any(changed for changed, _ in judged_trees)
    has_work = any(work.changed() for _, work in trees)
    if done.claims:
        place, work = trees[-1]
        found += judge_claims(session, stop.message, load(place) or work, found)
    if session.attended and not session.agent and not changed and not has_work:
        found = [each for each in found if each.name in (*_ABOUT_THE_TURN, "trust")]
    judged = [_with_declaration(each, stop.message, history) for each in found]
    declared = [new for old, new in zip(found, judged, strict=True) if new.status != old.status]
    deviation = closing.declaration(stop.message, closing.DEVIATION) if task else ""
    if deviation and not any(each.detail == deviation for each in judged):
        declared.append(Condition("keep", "declared", "the agent declared a deviation", deviation))
    return _Turn(session, stop, done, history, changed, has_work, judged, declared)


def _judge_tree(
    session: Session, work: Work, done: Done, task: Task | None, history: State
) -> tuple[bool, list[Condition]]:
    """Whether the turn changed this tree, and how the tree stands."""
    only = _subagent_paths(session, work, history)
    # Nobody has seen an unattended session's earlier turns, so all of its work counts at each stop.
    paths = work.changed(work.before_turn if session.attended else None)
    paths = [path for path in paths if only is None or path in only]
    unseen = work.merged or (not work.tree.complete and _wrote_this_turn(history))
    ignored = (patterns.matches(done.ignore, path, work.root, places.home(session.env)) for path in paths)
    needs_checks = (unseen or not all(ignored)) and session.agent not in history["blocked"]
    return bool(paths) or unseen, judge_work(session, work, done, task, "unknown" if needs_checks else "nothing", only)


def _wrote_this_turn(history: State) -> bool:
    times = [*history["opaque"].values(), *(when for when, _ in history["touched"].values())]
    return any(when > history["judged"] for when in times)


def _subagent_paths(session: Session, work: Work, history: State) -> set[str] | None:
    """What it named; and what nobody named, unless all of its writes are known."""
    if not session.agent:
        return None
    own = covered_by(named_paths(session.root, history, agent=session.agent))
    named = covered_by(named_paths(session.root, history))
    may_write = session.agent in history["opaque"] or not history["opaque"]
    return {path for path in work.before if own(path) or (may_write and path in work.before_turn and not named(path))}


def _with_declaration(condition: Condition, message: str, history: State) -> Condition:
    if condition.status != "unmet" or condition.name not in _MARKERS:
        return condition
    explanation = closing.declaration(message, _MARKERS[condition.name])
    if not explanation and _was_asked_once(condition, history):
        explanation = closing.account_of(message, condition.names)
    return replace(condition, status="declared", detail=explanation) if explanation else condition


def _was_asked_once(condition: Condition, history: State) -> bool:
    return condition.name == "tests-intact" and set(condition.keys) <= set(history["raised"])


def _refusable(turn: _Turn) -> list[Condition]:
    session, history = turn.session, turn.history
    cap = turn.done.max_refusals if turn.done.max_refusals is not None else 1 if session.attended else 3
    if session.agent in history["blocked"] or history["refusals"].get(session.agent, 0) >= cap or _is_asking(turn):
        return []
    idle = session.attended and not session.agent and not turn.changed and history["outcome"] != "refused"
    return [
        each
        for each in turn.having("unmet")
        if not (turn.is_known(each) or _was_asked_once(each, history)) and (not idle or each.name in _ABOUT_THE_TURN)
    ]


def _is_asking(turn: _Turn) -> bool:
    return turn.session.attended and not turn.session.agent and closing.asks_user(turn.stop.message)


def _outcome(turn: _Turn) -> str:
    if turn.session.agent in turn.history["blocked"]:
        return "blocked"
    if turn.having("unmet"):
        return "asked" if _is_asking(turn) else "unfinished"
    if turn.having("unverified"):
        return "unverified"
    settled = "" if turn.session.agent else turn.history["settled"]
    # A turn that ran no check cannot clear what an earlier one left open, and talk alone does not clear a block.
    only_talked = not turn.changed and not _wrote_this_turn(turn.history)
    if settled in _NOT_VERIFIED and (_skipped_checks(turn) or (only_talked and turn.history["stuck"])):
        return "unverified" if settled == "unverified" else "unfinished"
    return "done" if turn.changed or settled == "done" or (settled and turn.has_work) else "unchanged"


def _skipped_checks(turn: _Turn) -> bool:
    return any(each.name == "checks" for each in turn.having("skipped"))


def _close(turn: _Turn, would_refuse: bool) -> Reply:
    session, outcome = turn.session, _outcome(turn)
    unmet, unverified = turn.having("unmet"), turn.having("unverified")
    told = [key for each in unmet for key in each.keys]
    if _skipped_checks(turn):
        told += [key for key in turn.history["told"] if key.startswith("checks ")]
    reason = turn.history["blocked"].get(session.agent, "")
    notes = [each.evidence for each in turn.having("skipped") if each.name == "claims"]
    extra = {"declared": _explanations(turn), "would_refuse": would_refuse, "reason": reason, "notes": notes}
    _record(
        session, outcome, unmet + unverified, reason, told=told, **{name: has for name, has in extra.items() if has}
    )
    if not session.agent:
        for place in (session, *visited(session)):
            with editing(place) as work:
                work.end_turn()
        if outcome == "done" and turn.changed and not _is_asking(turn):
            complete_task(session)

    lines = [messages.blocked_notice(reason)] if outcome == "blocked" else []
    if news := [each for each in unmet if not turn.is_known(each)]:
        lines.append(f"{SIGNATURE}: {_heading(turn, outcome, would_refuse)}: {messages.listed(news)}.")
    if news := [each for each in unverified if turn.changed and session.first_time(f"unverified {each.keys[0]}")]:
        lines.append(f"{SIGNATURE}: the work is not verified: {messages.listed(news)}.")
    return Reply(notice="\n".join([*lines, *messages.declared_notice(turn.declared)]))


def _heading(turn: _Turn, outcome: str, would_refuse: bool) -> str:
    whose = f"the {one_line(turn.session.role)} subagent's work is " if turn.session.agent else ""
    if outcome != "unfinished":
        return f"{whose}still open"
    if would_refuse:
        why = "this harness cannot refuse a stop" if turn.session.enforcing else "observe mode, so the stop passed"
        return f"{whose}unfinished ({why})"
    return f"{whose}unfinished"


def _explanations(turn: _Turn) -> list[list[str]]:
    return [[key, each.detail] for each in turn.declared for key in each.keys]


def _record(session: Session, outcome: str, unmet: list[Condition], about: str = "", **more: Any) -> None:
    about = about or messages.listed(unmet)
    summary = one_line(f"{outcome}: {about}" if about else outcome, 300)
    session.record("finish", {"outcome": outcome, "unmet": [each.line for each in unmet], "summary": summary, **more})
