"""When each agent was last told what: the state behind every schedule."""

from jackline.ledger.records import Fold, Record, State
from jackline.session.state import Session

_AGENTS = 24
_CAUSES = 60
_SMALLEST_COMPACTED = 20_000  # tokens


def _new_agent() -> State:
    return {
        "steps": 0,
        "stated": {"goal": 0, "role": 0, "plan": 0},  # `steps` at the time
        "used": {},  # remedy -> `steps` at its last use
        "causes": [],
        "due": "",  # why the anchor is owed, with the position of the record that made it so
        "compacted_at": -1,
        "windows": 0,  # compactions so far
        "window_at": 0,  # `steps` at the last one
        "tokens": 0,
        "open": 0,  # items of the plan
        "tools": {},  # kind -> the name last seen
    }


def _apply(state: State, record: Record) -> None:
    # The main agent stays; of the subagents, the most recently active.
    agent = state[record.agent] = state.pop(record.agent, None) or _new_agent()
    if len(state) > _AGENTS:
        del state[next(name for name in state if name)]
    data, stated = record.data, agent["stated"]
    if record.event == "decision":
        agent["steps"] += 1
        agent["tools"][data.get("kind", "other")] = str(data.get("tool"))[:40]
    elif record.event == "prompt" and data.get("source", "person") == "person":
        stated["goal"] = agent["steps"]
    elif record.event == "plan":
        stated["plan"], agent["open"] = agent["steps"], data.get("open", 0)
    elif record.event == "task":
        agent["due"] = f"task {record.position}"
    elif record.event == "remedy":
        _note_remedy(agent, data)
    else:
        _note_window(agent, record)


def _note_remedy(agent: State, data: State) -> None:
    remedy = data["remedy"]
    agent["used"][remedy] = agent["steps"]
    agent["causes"] = [*agent["causes"][-_CAUSES:], f"{remedy} {data['cause']}"]
    for topic in (*data.get("restates", ()), *(["plan"] if remedy == "replan" else ())):
        agent["stated"][topic] = agent["steps"]
    if remedy == "anchor":
        agent["due"] = ""


def _note_window(agent: State, record: Record) -> None:
    source, tokens = record.data.get("source", "startup"), record.data.get("tokens", 0)
    if record.event == "usage" and tokens:
        if agent["tokens"] > max(2 * tokens, _SMALLEST_COMPACTED):
            agent["due"] = agent["due"] or f"shrunk {record.position}"
            agent.update(windows=agent["windows"] + 1, window_at=agent["steps"])
        agent["tokens"] = tokens
    elif record.event == "compaction" and agent["compacted_at"] == agent["steps"]:
        agent["compacted_at"] = -1  # a harness may report one compaction twice: as a start, then as itself
    elif record.event == "compaction" or (record.event == "start" and source == "compact"):
        agent.update(due=f"compact {record.position}", tokens=0, windows=agent["windows"] + 1, window_at=agent["steps"])
        agent["compacted_at"] = agent["steps"] if record.event == "start" else -1
    elif record.event == "start" and source in ("resume", "subagent"):
        agent["due"] = f"{source} {record.position}"


_EVENTS = ("decision", "prompt", "plan", "task", "remedy", "start", "compaction", "usage")
_PACE = Fold("pace", 1, dict, _apply, _EVENTS)


def pace_of(session: Session) -> State:
    pace: State = session.fold(_PACE).get(session.agent) or _new_agent()
    return pace
