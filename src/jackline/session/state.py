"""What every part of the core is handed: who is acting, under which settings, and the ledger."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from jackline.config.settings import Settings
from jackline.events import Capabilities, HarnessFacts
from jackline.ledger.folds import Fold, Held, State
from jackline.ledger.kinds import Told
from jackline.ledger.records import Record
from jackline.ledger.store import Ledger
from jackline.session.world import World

Body = TypeVar("Body")

ROLE_VARIABLE = "JACKLINE_ROLE"

_REMEMBERED = 200


@dataclass
class _Topics:
    topics: list[str] = field(default_factory=list)


def _note_told(state: _Topics, record: Record[Told]) -> _Topics:
    return _Topics([*state.topics[-_REMEMBERED:], record.body.topic])


TOLD = Fold("told", 1, _Topics, _note_told, [Told])


@dataclass(frozen=True, slots=True)
class Session:
    id: str  # the root session; subagents share it
    harness: str
    root: str  # the project, pinned when the session was first seen
    ledger: Ledger
    settings: Settings
    capabilities: Capabilities
    env: Mapping[str, str]
    world: World
    attended: bool = True
    agent: str = ""  # "" for the main agent
    role: str = ""  # a key of settings.roles, or ""
    transcript: str = ""
    worktree: str = ""  # set while the finish gate looks at another worktree of the project
    memory_tools: bool = True  # the agent has the MCP server's tools, so reminders may name them
    held: Held = field(default_factory=dict, repr=False, compare=False)

    @property
    def facts(self) -> HarnessFacts:
        return self.world.harnesses

    @property
    def live(self) -> bool:
        """False in a replay, which must leave the disk, git and the memory alone."""
        return self.world.disk.live

    @property
    def checkout(self) -> str:
        return self.worktree or self.root

    @property
    def enforcing(self) -> bool:
        return self.settings.mode == "enforce"

    def record(self, body: Body, call: str = "") -> Record[Body]:
        return self.ledger.append(self.id, body, call, self.agent)

    def fold(self, fold: Fold[State]) -> State:
        """The state is carried on by the next call for the same fold: copy what must stay as it is."""
        return self.ledger.fold(self.id, fold, self.held)

    def first_time(self, topic: str) -> bool:
        """True once per session and topic, so that nobody is told the same thing twice."""
        with self.ledger.transaction():
            if topic in self.fold(TOLD).topics:
                return False
            self.record(Told(topic=topic))
        return True
