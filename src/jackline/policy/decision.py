"""Deciding on one call, and putting the decision on disk before anyone hears it."""

from collections.abc import Callable, Mapping
from typing import Any

from jackline.base.text import some
from jackline.events import SIGNATURE, Call, Reply, Verdict
from jackline.ledger.kinds import input_digest
from jackline.ledger.records import Record, event_data
from jackline.policy.refusal import explain, refusal
from jackline.policy.standing import Standing, remembered, weigh
from jackline.policy.verdicts import Assessment, verdict_of
from jackline.session.state import Session


def decide(
    session: Session, call: Call, assessment: Assessment, watched: Any, gauges: Callable[[], Mapping[str, Any]]
) -> Record:
    """The backstop's `watched` is stored with the decision, and so are the gauges if a rule objects."""
    digest = input_digest(call, session.ledger.digest_key)
    with session.ledger.transaction(durable=True):
        twin = session.ledger.decision_on(session.id, call.id) if call.time else None
        # A hook that is registered twice is started twice at once; the call still counts once.
        if twin and twin.time >= call.time and twin.data["digest"] == digest and twin.agent == session.agent:
            return twin
        standing = weigh(session, call, digest, assessment)
        details = {
            "changes": assessment.changes,
            "opaque": assessment.opaque,
            "labels": standing.labels,
            "approval": standing.approval,
            "lifted": standing.lifted,
            "role": session.role,
            "watched": watched,
            "gauges": standing.hits and gauges(),
        }
        data = {**event_data(call), **_outcome(session, standing), "digest": digest}
        return session.record("decision", data | {name: value for name, value in details.items() if value}, call.id)


def reply_to(session: Session, decision: Record) -> Reply:
    data = decision.data
    verdict, rules = data["verdict"], tuple(data["rules"])
    if verdict == "pass":
        return Reply()
    if data["enforced"]:
        approvable = "" if data.get("final") else decision.id
        return Reply(verdict, refusal(verdict, data["reason"], approvable), rules=rules)
    if not session.first_time(f"observed {' '.join(rules)}"):
        return Reply()
    return Reply(notice=f"{SIGNATURE} only observes; it would have stopped a call ({some(rules)}). See `jackline log`.")


def _outcome(session: Session, standing: Standing) -> dict[str, Any]:
    hits = standing.hits
    verdict: Verdict = verdict_of(hits)
    if verdict == "ask" and not (session.attended and session.capabilities.ask):
        verdict = "deny"
    final = any(hit.final for hit in hits)
    outcome: dict[str, Any] = {
        "verdict": verdict,
        "enforced": session.enforcing or final,
        "rules": sorted({hit.rule for hit in hits}),
        "reason": explain(hits),
    }
    if hits:
        outcome.update(final=final, objections=sorted({(hit.rule, hit.folder) for hit in hits}))
    if verdict == "ask" and session.enforcing:
        outcome["remember"] = remembered(hits)
    return outcome
