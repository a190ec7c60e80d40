"""The part of a verdict that depends on the session's history: labels, budgets and approvals."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from jackline.base.text import count
from jackline.config.settings import Settings
from jackline.events import Call, Start
from jackline.ledger.records import Fold, Record, State
from jackline.policy.tools import matches_tool
from jackline.policy.verdicts import Assessment, Hit
from jackline.session.state import Session

_OPEN_QUESTIONS = 50
_START_UP_SECONDS = 10  # between a harness reading a session and its first hook


@dataclass(frozen=True, slots=True)
class Standing:
    hits: tuple[Hit, ...]  # what still objects
    labels: tuple[str, ...]  # newly set, should the call run
    approval: str = ""  # the one-time approval that the call uses up
    lifted: bool = False  # a rule objected, but a person had lifted it


def may_run(decision: Record) -> bool:
    return bool(decision.data["verdict"] != "deny" or not decision.data.get("enforced", True))


def _initial() -> State:
    return {"labels": [], "calls": 0, "tools": {}, "opened": [], "once": {}, "asked": {}}


def _apply(state: State, record: Record) -> None:
    data = record.data
    if record.event == "decision" and may_run(record):
        state["calls"] += 1
        use = f"{data.get('kind', 'other')} {data['tool']}"
        state["tools"][use] = state["tools"].get(use, 0) + 1
        state["once"].pop(data.get("approval"), None)
        if data.get("remember"):
            state["asked"] = dict([*state["asked"].items(), (record.call, data["remember"])][-_OPEN_QUESTIONS:])
    elif record.event == "result":
        agreed = state["asked"].pop(record.call, [])
        if data.get("outcome") not in ("refused", "invalid", "interrupted"):
            state["opened"] += agreed
    elif record.event == "approval":
        state["opened"] += data.get("opens", [])
        if "digest" in data:
            state["once"][data["of"]] = [data["digest"], data.get("cwd", "")]
    elif record.event == "fork":
        state["calls"] += data["calls"]
        for use, number in data["tools"]:
            state["tools"][use] = state["tools"].get(use, 0) + number
    if record.event != "decision" or may_run(record):
        state["labels"] += [label for label in data.get("labels", ()) if label not in state["labels"]]


STANDING = Fold("standing", 1, _initial, _apply, ("decision", "result", "approval", "label", "fork"))


def remembered(hits: tuple[Hit, ...]) -> list[tuple[str, str]]:
    """The rules and folders that a person's yes to this call opens for the rest of the session."""
    return sorted({(hit.rule, hit.folder) for hit in hits if hit.remember and hit.folder})


def labels_of(session: Session) -> tuple[str, ...]:
    return tuple(session.fold(STANDING)["labels"])


def inherit(session: Session, fork: Start) -> None:
    """A fork has read what its parent read, and has spent what its parent spent."""
    parents = [fork.parent] if fork.parent else _possible_parents(session, fork.idle)
    states = [session.ledger.fold(parent, STANDING) for parent in parents]
    if states:
        labels = sorted({label for state in states for label in state["labels"]})
        spent = {"calls": states[0]["calls"], "tools": list(states[0]["tools"].items())}
        summary = f"forked from {' or '.join(parents)}"
        session.record("fork", {"parents": parents, "labels": labels, **spent, "summary": summary})


def _possible_parents(session: Session, idle: float | None) -> list[str]:
    """Where the harness names no parent: the project's sessions that were live when the parent last answered."""
    others = [info for info in session.ledger.sessions(session.root) if info.harness == session.harness]
    others = [info for info in others if info.id != session.id]
    if idle is not None:
        then = time.time() - idle
        live = [info for info in others if info.started <= then <= info.updated + _START_UP_SECONDS]
        if live:
            return [info.id for info in live]
    return [info.id for info in others[:1]]


def weigh(session: Session, call: Call, digest: str, assessment: Assessment) -> Standing:
    """Call this in the transaction that records the decision, so that parallel calls see each other."""
    return weigh_against(session.fold(STANDING), session.settings, call, digest, assessment)


def weigh_against(state: State, settings: Settings, call: Call, digest: str, assessment: Assessment) -> Standing:
    """`state` is that of the fold STANDING, over the ledger or over a transcript."""
    if assessment.blocked is not None:
        return Standing((), ())
    new_labels = tuple(label for label in assessment.labels if label not in state["labels"])
    labelled = (hit for label in (*state["labels"], *new_labels) for hit in assessment.label_hits.get(label, ()))
    objections = (*assessment.hits, *labelled, *_spent_budgets(settings, call, state))
    hits = tuple(hit for hit in objections if hit.final or not _is_opened(hit, state["opened"]))
    if hits and not any(hit.final for hit in hits):
        for approval, approved in state["once"].items():
            if approved == [digest, call.cwd]:
                return Standing((), new_labels, approval, lifted=True)
    return Standing(hits, new_labels, lifted=len(hits) < len(objections))


def budgets_left(session: Session) -> dict[str, int]:
    """Calls left under each budget. The session's own has the name "session"."""
    budgets, state = session.settings.budgets, session.fold(STANDING)
    left = {name: limit - _used(name, state) for name, limit in budgets.tools.items()}
    if budgets.session is not None:
        left["session"] = budgets.session - state["calls"]
    return {name: max(number, 0) for name, number in left.items()}


def _spent_budgets(settings: Settings, call: Call, state: State) -> Iterator[Hit]:
    budgets, source = settings.budgets, settings.source
    if budgets.session is not None and state["calls"] >= budgets.session:
        reason = f"The session has used its budget of {count(budgets.session, 'call')}."
        yield Hit("budget", "deny", reason, "report what is done and what remains", source("budgets.session"))
    for name, limit in budgets.tools.items():
        if _names(name, call) and _used(name, state) >= limit:
            reason = f"The session has used its budget of {count(limit, 'call')} for {name}."
            yield Hit(f"budget:{name}", "deny", reason, "go on with what you have", source("budgets.tools"))


def _used(name: str, state: State) -> int:
    uses = ((*use.split(" ", 1), number) for use, number in state["tools"].items())
    return sum(number for kind, tool, number in uses if _names(name, Call("", tool, {}, kind)))


def _names(name: str, call: Call) -> bool:
    return matches_tool((name,), call)


def _is_opened(hit: Hit, opened: list[list[str]]) -> bool:
    return any(
        rule == hit.rule and (hit.folder == folder or (folder and hit.folder.startswith(folder.rstrip("/") + "/")))
        for rule, folder in opened
    )
