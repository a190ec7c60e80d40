"""The other side of the join: what the ledger says was judged."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from jackline.events import SIGNATURE, Call
from jackline.ledger.records import Record

EVENTS = ("decision", "result")

_PATHS = ("reads", "writes", "deletes", "urls")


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


def judgement(decision: Record) -> Judgement:
    data = decision.data
    fields: dict[str, Any] = {name: tuple(data.get(name, ())) for name in _PATHS}
    call = Call(decision.call, data.get("tool", ""), {}, data.get("kind", "other"), data.get("cwd", ""), **fields)
    refused = data.get("verdict") == "deny" and data.get("enforced", True)
    failure = data.get("reason", "") if "cannot-judge" in data.get("rules", ()) and not refused else ""
    call = replace(call, command=data.get("command", ""), agent=decision.agent, time=decision.time)
    return Judgement(call, data.get("digest", ""), refused, failure)


def read_judgements(records: Iterable[Record]) -> tuple[list[Judgement], list[Record]]:
    """Each decision with what its result adds, and the results of calls that ran with no decision."""
    judgements: list[Judgement] = []
    by_id: dict[str, list[int]] = {}
    orphans = []
    for record in records:
        if record.event == "decision":
            by_id.setdefault(record.call, []).append(len(judgements))
            judgements.append(judgement(record))
        elif record.data.get("outcome") not in ("refused", "invalid"):
            place = _answered(record, judgements, by_id.get(record.call, []))
            if place is not None:
                judgements[place] = _with_result(judgements[place], record.data)
            elif record.call not in by_id:
                orphans.append(record)
    return judgements, orphans


def _answered(result: Record, judgements: list[Judgement], places: list[int]) -> int | None:
    """Ids can repeat: a result belongs to the latest open decision, and best to one that it agrees with."""

    def fit(place: int) -> tuple[bool, bool, bool, int]:
        each = judgements[place]
        return each.call.agent == result.agent, not each.refused, each.digest == result.data.get("digest"), place

    if not places:
        return None
    best = max(places[-20:], key=lambda place: (not judgements[place].finished, fit(place)))
    # A second result of one call, as from a hook that is registered twice, says nothing about an earlier refusal.
    is_repeat = judgements[best].refused and judgements[places[-1]].finished
    return None if judgements[best].finished or is_repeat else best


def _with_result(decided: Judgement, result: dict[str, Any]) -> Judgement:
    # Some harnesses report the refusal itself as a failed call.
    if decided.refused and result.get("outcome") == "error" and SIGNATURE in result.get("output", "")[:200]:
        return decided
    digest = result.get("digest", "")
    altered = bool(result.get("altered")) and digest != decided.digest
    return replace(decided, finished=True, ran_digest=digest, altered=altered, ran_input=result.get("ran_input"))
