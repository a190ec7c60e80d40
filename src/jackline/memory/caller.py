"""Who is using memory: a recorded session's agent, or only a folder."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from jackline.base import places
from jackline.base.database import ReadOnly
from jackline.base.hashing import hash_of
from jackline.base.text import some
from jackline.finish.task import Task, current_task
from jackline.memory.store import Place, move_project
from jackline.policy.history import labels_of, take_labels
from jackline.session.moves import MOVED_FROM
from jackline.session.state import Session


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
            if new := wanted - set(labels_of(session)):
                try:
                    with session.ledger.transaction(durable=True):
                        take_labels(session, new, source)
                except ReadOnly as error:
                    raise ReadOnly(
                        f"Text with the label {some(sorted(new))} is not shown, since this sandbox cannot record that "
                        "the session has read it. Use Jackline's memory tools for it."
                    ) from error


def task_key(task: Task | None) -> str:
    """By its goal, so that declaring the same task again finds its entries again."""
    return hash_of(task.goal) if task else ""


def place_of(session: Session) -> Place:
    """The memory of a project that was moved follows it here, at its first use."""
    if session.live and (old := MOVED_FROM.get(session.ledger, key := hash_of(session.root))):
        with suppress(ReadOnly):
            move_project(session.env, old, session.root)
            MOVED_FROM.delete(session.ledger, key)
    return Place(session.root, session.id, session.agent, session.role, task_key(current_task(session)))
