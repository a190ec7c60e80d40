"""Where a session's work in one checkout begins."""

import os
from dataclasses import dataclass, field, replace

from jackline.base import places
from jackline.base.hashing import hash_of
from jackline.ledger.entries import Entries
from jackline.session.state import Session
from jackline.tree.journal import Point


@dataclass(frozen=True, slots=True)
class ReleasedTree:
    """The last look of a session that began before there were restore points."""

    head: str
    dirty: dict[str, str]  # the files that differed from `head`
    complete: bool = True


@dataclass(frozen=True, slots=True)
class Baseline:
    """Paths are from `root`, and versions are spelled as in `Work`."""

    root: str
    start: str  # the commit at the first look
    point: Point | None = None  # None for a session that the journal has not taken over yet
    # Work that the journal did not see being done: each path with its version until then.
    before: dict[str, str] = field(default_factory=dict)
    before_turn: dict[str, str] = field(default_factory=dict)
    before_task: dict[str, str] = field(default_factory=dict)  # versions of changed paths when the task was set
    tree: ReleasedTree | None = None


# Not records, which would be redacted, cut and shown: these list files by their exact names.
_BASELINES = Entries("work", Baseline, mend="Start a new session, which takes the tree as it is.")
RELEASED_TEXTS = Entries("test text", str)  # such a session's uncommitted test files, by the digest of their version


def baseline_of(place: Session) -> Baseline | None:
    return _BASELINES.get(place.ledger, _key(place), place.id)


def set_baseline(place: Session, baseline: Baseline) -> None:
    _BASELINES.put(place.ledger, _key(place), baseline, place.id)


def places_of(session: Session) -> list[Session]:
    """The session in its project, then as it stands in each other worktree that it entered and that still exists."""
    keys = () if session.agent else filter(None, _BASELINES.keys(session.ledger, session.id))
    baselines = (_BASELINES.get(session.ledger, key, session.id) for key in keys)
    roots = sorted(each.root for each in baselines if each and is_worktree(session, each.root))
    return [replace(session, worktree=root) for root in ("", *roots)]


def is_worktree(session: Session, root: str) -> bool:
    """Is it another checkout of the session's project?"""
    is_checkout = root != session.root and os.path.exists(f"{root}/.git")
    return is_checkout and places.main_checkout(root) == places.main_checkout(session.root)


def _key(place: Session) -> str:
    return place.worktree and hash_of(place.worktree)
