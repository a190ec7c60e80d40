"""Who is using memory: a recorded session's agent, or only a folder."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from jackline.base import places
from jackline.base.hashing import digest
from jackline.base.redact import for_storage
from jackline.finish.task import Task, current_task
from jackline.harnesses.mcp_callers import CallerHints, own_tool
from jackline.ledger.records import Record, SessionInfo
from jackline.ledger.store import Ledger
from jackline.memory.store import Place
from jackline.policy.standing import labels_of, may_run
from jackline.session.state import Session

_RECENT_SESSIONS = 20
_RECENT_RECORDS = 100


@dataclass(frozen=True, slots=True)
class Caller:
    place: Place
    env: places.Environment
    session: Session | None = None
    twins: tuple[Session, ...] = ()  # other sessions that wait for the very same call, and may be the real caller

    @property
    def sessions(self) -> tuple[Session, ...]:
        return (self.session, *self.twins) if self.session else ()

    @property
    def labels(self) -> set[str]:
        return {label for session in self.sessions for label in labels_of(session)}

    def take_labels(self, labels: Iterable[str], source: str) -> None:
        """Call this before the labelled text is handed over."""
        wanted = set(labels)
        for session in self.sessions if wanted else ():
            if new := sorted(wanted - set(labels_of(session))):
                with session.ledger.transaction(durable=True):
                    session.record("label", {"labels": new, "summary": f"{', '.join(new)}, from {source}"})


def task_key(task: Task | None) -> str:
    """By its goal, so that declaring the same task again finds its entries again."""
    return digest(task.goal) if task else ""


def place_of(session: Session) -> Place:
    return Place(session.root, session.id, session.agent, session.role, task_key(current_task(session)))


def caller_of(session: Session, twins: Iterable[Session] = ()) -> Caller:
    return Caller(place_of(session), session.env, session, tuple(twins))


def decisions_behind(
    ledger: Ledger, root: str, tool: str, arguments: Mapping[str, Any], hints: CallerHints
) -> list[Record]:
    """The pre-call records that may belong to one MCP request, the likeliest first."""
    if hints.call:
        named = [r for r in ledger.records_of_call(hints.call) if r.event == "decision"]
        if named := [record for record in named if own_tool(record.data["tool"]) == tool]:
            return named[-1:]
    stored = for_storage({"input": arguments})["input"]

    def is_this_request(data: Mapping[str, Any]) -> bool:
        given = data.get("input", {})
        # A harness may add arguments of its own, which the hook sees and the server does not.
        return own_tool(data["tool"]) == tool and all(given.get(name) == value for name, value in stored.items())

    hinted = ledger.session(hints.session) if hints.session else None
    waiting = pending_decisions(ledger, [hinted] if hinted else sessions_near(ledger, root), is_this_request)
    return [record for record in waiting if hints.session and hints.session == record.agent] or waiting


def sessions_near(ledger: Ledger, root: str) -> list[SessionInfo]:
    """The project's latest sessions. A server that was started outside any project may be serving any."""
    own = ledger.sessions(root)
    return own[:_RECENT_SESSIONS] if own or places.is_project(root) else latest_sessions(ledger)


def latest_sessions(ledger: Ledger) -> list[SessionInfo]:
    return ledger.sessions()[:_RECENT_SESSIONS]


def pending_decisions(
    ledger: Ledger, sessions: Iterable[SessionInfo], wanted: Callable[[Mapping[str, Any]], bool]
) -> list[Record]:
    """Calls that were let through and have not ended, the latest first."""
    found: list[Record] = []
    for info in sessions:
        waiting: dict[str, Record] = {}
        for record in ledger.records(info.id, info.length - _RECENT_RECORDS, ("decision", "result", "stop", "end")):
            if record.event == "decision":
                if may_run(record) and wanted(record.data):
                    waiting[record.call] = record
            elif record.event == "result":
                waiting.pop(record.call, None)
            else:
                waiting = {call: open_call for call, open_call in waiting.items() if open_call.agent != record.agent}
        found += waiting.values()
    return sorted(found, key=lambda record: record.seq, reverse=True)
