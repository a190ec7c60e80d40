"""The other side of the join: what the ledger says was judged."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from jackline.events import SIGNATURE, Call
from jackline.ledger.kinds import Decision, Returned
from jackline.ledger.records import Record

EVENTS = ("decision", "result")


@dataclass(frozen=True, slots=True)
class Judgement:
    call: Call  # as stored, without its bulk
    digest: str
    refused: bool
    failure: str = ""  # why the call could not be judged, where it was let through all the same
    finished: bool = False  # a hook after the call saw it run
    ran_digest: str = ""
    altered: bool = False
    ran_input: Any = None


def judgement(decision: Decision) -> Judgement:
    failure = decision.reason if decision.may_run and "cannot-judge" in decision.rules else ""
    return Judgement(replace(decision, input={}, text="", plan=()), decision.digest, not decision.may_run, failure)


def read_judgements(records: Iterable[Record[Decision | Returned]]) -> tuple[list[Judgement], list[Returned]]:
    """Each decision with what its result adds, and the results of calls that ran with no decision."""
    judgements: list[Judgement] = []
    by_id: dict[str, list[int]] = {}
    orphans = []
    for body in (record.body for record in records):
        if isinstance(body, Decision):
            by_id.setdefault(body.id, []).append(len(judgements))
            judgements.append(judgement(body))
        elif body.outcome not in ("refused", "invalid"):
            place = _answered(body, judgements, by_id.get(body.call_id, []))
            if place is not None:
                judgements[place] = _with_result(judgements[place], body)
            elif body.call_id not in by_id:
                orphans.append(body)
    return judgements, orphans


def _answered(result: Returned, judgements: list[Judgement], places: list[int]) -> int | None:
    """Ids can repeat: a result belongs to the latest open decision, and best to one that it agrees with."""

    def fit(place: int) -> tuple[bool, bool, bool, int]:
        each = judgements[place]
        return each.call.agent == result.agent, not each.refused, each.digest == result.digest, place

    if not places:
        return None
    best = max(places[-20:], key=lambda place: (not judgements[place].finished, fit(place)))
    # A second result of one call, as from a hook that is registered twice, says nothing about an earlier refusal.
    is_repeat = judgements[best].refused and judgements[places[-1]].finished
    return None if judgements[best].finished or is_repeat else best


def _with_result(decided: Judgement, result: Returned) -> Judgement:
    # Some harnesses report the refusal itself as a failed call.
    if decided.refused and result.outcome == "error" and SIGNATURE in result.output[:200]:
        return decided
    altered = result.altered and result.digest != decided.digest
    return replace(decided, finished=True, ran_digest=result.digest, altered=altered, ran_input=result.ran_input)
