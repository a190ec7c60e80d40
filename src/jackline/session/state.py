"""What every part of the core is handed: who is acting, under which settings, and the ledger."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from jackline.config.settings import Settings
from jackline.events import Capabilities
from jackline.ledger.records import Fold, Record, State
from jackline.ledger.store import Ledger

_REMEMBERED = 200


def _note_told(state: State, record: Record) -> None:
    state["topics"] = [*state["topics"][-_REMEMBERED:], record.data["topic"]]


_TOLD = Fold("told", 1, lambda: {"topics": []}, _note_told, ("told",))


@dataclass(frozen=True, slots=True)
class Session:
    id: str  # the root session; subagents share it
    harness: str
    root: str  # the project, pinned when the session was first seen
    ledger: Ledger
    settings: Settings
    capabilities: Capabilities
    env: Mapping[str, str]
    attended: bool = True
    agent: str = ""  # "" for the main agent
    role: str = ""  # a key of settings.roles, or ""
    transcript: str = ""
    worktree: str = ""  # set while the finish gate looks at another worktree of the project
    memory_tools: bool = True  # the agent has the MCP server's tools, so reminders may name them

    @property
    def checkout(self) -> str:
        return self.worktree or self.root

    @property
    def enforcing(self) -> bool:
        return self.settings.mode == "enforce"

    def record(self, event: str, data: Mapping[str, Any], call: str = "") -> Record:
        return self.ledger.append(self.id, event, data, call, self.agent)

    def fold(self, fold: Fold) -> State:
        return self.ledger.fold(self.id, fold)

    def first_time(self, topic: str) -> bool:
        """True once per session and topic, so that nobody is told the same thing twice."""
        with self.ledger.transaction():
            if topic in self.fold(_TOLD)["topics"]:
                return False
            self.record("told", {"topic": topic})
        return True
