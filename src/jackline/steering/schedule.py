"""When each agent was last told what, so that a remedy comes when it is due and only once for each cause."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from jackline.base.bounded import keep_latest, push
from jackline.events import Compaction, Prompt, Start, Usage
from jackline.ledger.folds import Fold
from jackline.ledger.kinds import Decision, Planned, Remedied, Started, TaskSet
from jackline.ledger.records import Record
from jackline.session.state import Session

_SUBAGENTS = 24
_CAUSES = 60
_SMALLEST_COMPACTED = 20_000  # tokens


@dataclass
class Schedule:
    """One agent's. Its clock is `steps`."""

    steps: int = 0
    stated: dict[str, int] = field(default_factory=dict)  # when it last heard its "goal", "role" or "plan"
    used: dict[str, int] = field(default_factory=dict)  # when each remedy was last given
    causes: list[tuple[str, str]] = field(default_factory=list)  # the latest remedies, each with its cause
    due: str = ""  # why the anchor is owed, with the position of the record that made it so
    windows: int = 0  # compactions so far
    window_at: int = 0  # when the last one was
    announced_at: int | None = None  # when a compaction came as a start: it may come again as itself
    tokens: int = 0
    open_items: int = 0  # of the plan
    tools: dict[str, str] = field(default_factory=dict)  # for each kind of tool, the name last seen

    def note(self, record: Record) -> None:
        match record.body:
            case Decision() as call:
                self.steps += 1
                self.tools[call.kind] = call.tool[:40]
            case Usage(tokens=tokens) if tokens:
                if self.tokens > max(2 * tokens, _SMALLEST_COMPACTED):
                    self._open_window(self.due or f"shrunk {record.position}")
                self.tokens = tokens
            case Prompt(source="person"):
                self.stated["goal"] = self.steps
            case Planned() as plan:
                self.stated["plan"], self.open_items = self.steps, plan.open
            case TaskSet():
                self.due = f"task {record.position}"
            case Remedied() as remedy:
                self._note_remedy(remedy)
            case Compaction() if self.announced_at == self.steps:
                self.announced_at = None
            case Compaction() | Start(source="compact"):
                self._open_window(f"compact {record.position}")
                self.announced_at = self.steps if isinstance(record.body, Start) else None
            case Start(source="resume" | "subagent" as source):
                self.due = f"{source} {record.position}"

    def _open_window(self, due: str) -> None:
        self.due, self.tokens = due, 0
        self.windows, self.window_at = self.windows + 1, self.steps

    def _note_remedy(self, given: Remedied) -> None:
        self.used[given.remedy] = self.steps
        push(self.causes, (given.remedy, given.cause), _CAUSES)
        self.stated |= dict.fromkeys(given.restates, self.steps)
        if given.remedy == "replan":
            self.stated["plan"] = self.steps
        elif given.remedy == "anchor":
            self.due = ""


@dataclass
class _Schedules:
    main: Schedule = field(default_factory=Schedule)
    subagents: dict[str, Schedule] = field(default_factory=dict)  # the most recently active

    def of(self, agent: str) -> Schedule:
        return (self.subagents.get(agent) or Schedule()) if agent else self.main


def _apply(state: _Schedules, record: Record) -> _Schedules:
    schedule = state.of(record.agent)
    schedule.note(record)
    if record.agent:
        keep_latest(state.subagents, record.agent, schedule, _SUBAGENTS)
    return state


_KINDS = (Decision, Prompt, Planned, TaskSet, Remedied, Started, Compaction, Usage)
_SCHEDULES = Fold("pace", 2, _Schedules, _apply, _KINDS)


def schedule_of(session: Session) -> Schedule:
    return session.fold(_SCHEDULES).of(session.agent)


def record_once(session: Session, remedies: Iterable[Remedied]) -> list[Remedied]:
    """Record the remedies whose cause is new, and return them. Of parallel hooks, only one gets each."""
    with session.ledger.transaction():
        used = schedule_of(session).causes
        fresh = [remedy for remedy in remedies if (remedy.remedy, remedy.cause) not in used]
        for remedy in fresh:
            session.record(remedy)
    return fresh
