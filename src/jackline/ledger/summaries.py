"""Records and sessions in brief, for people."""

from typing import Any

from jackline.base.text import one_line, some
from jackline.ledger.records import Fold, Record, State

# Bookkeeping and bulk, which `jackline log` shows only when asked for everything.
ROUTINE = ("cursor", "audit-cursor", "told", "usage", "said", "result")


def _tally(state: State, record: Record) -> None:
    data = record.data
    if record.event == "decision":
        state["calls"] += 1
        state["status"], state["at_end"] = "open", "ended"
        if data["verdict"] != "pass":
            state["stopped" if data["enforced"] else "would_stop"] += 1
    elif record.event == "finding":
        state["alerts"] += data.get("level") == "alert"
    elif record.event == "gap":
        state["gaps"] += 1
    elif record.event == "finish" and not record.agent:
        state["status"] = state["at_end"] = data["outcome"]
    elif record.event == "end" and not record.agent:
        state["status"] = state["at_end"]  # a last prompt that led to nothing does not leave the session open
    elif record.event == "prompt" and not record.agent and data.get("source", "person") == "person":
        state["prompt"] = state["prompt"] or one_line(data["text"], 200)
        state["status"] = "open"


def _untallied() -> State:
    counts = dict.fromkeys(("calls", "stopped", "would_stop", "alerts", "gaps"), 0)
    return {**counts, "status": "open", "at_end": "ended", "prompt": ""}


TOTALS = Fold(
    "totals", 2, _untallied, _tally, ("decision", "finding", "gap", "finish", "prompt", "end"), snapshot_every=500
)


def subject_of(call: dict[str, Any]) -> str:
    """What a stored call is about: its command, or its tool with the paths."""
    if call.get("command"):
        return str(call["command"])
    targets = [target for name in ("writes", "deletes", "reads", "urls") for target in call.get(name, ())]
    inside = f"{call.get('cwd', '')}/"
    shown = some([target.removeprefix(inside) if len(inside) > 1 else target for target in targets], 3)
    return f"{call['tool']} {shown or call.get('text', '')}".strip()


def summary_of(record: Record, limit: int = 120) -> str:
    data = record.data
    if record.event == "decision":
        return one_line(subject_of(data), limit)
    if record.event == "result":
        altered = " (ran with other input than was judged)" if data.get("altered") else ""
        return one_line(f"{data['outcome']}{altered} {data.get('output', '')}", limit)
    if record.event == "usage":
        return f"{data.get('tokens', 0):,} tokens in the window"
    texts = (data.get(name) for name in ("summary", "text", "message", "source", "reason", "path", "topic"))
    return one_line(next((str(text) for text in texts if text), ""), limit)
