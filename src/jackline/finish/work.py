"""What a session has changed. The tree is looked at when a turn starts and when it stops."""

import fcntl
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from jackline.base import places
from jackline.base.hashing import hash_of
from jackline.base.redact import redact
from jackline.events import Call
from jackline.finish import snapshot
from jackline.finish.attribution import Period, brought_in, own_changes
from jackline.finish.intact.files import is_relevant
from jackline.finish.snapshot import Snapshot
from jackline.ledger.entries import Entries
from jackline.ledger.kinds import Baseline
from jackline.session.state import Session
from jackline.session.turn import TURN

COMPARED_BYTES = 1 << 20


@dataclass(slots=True)
class Work:
    root: str
    tree: Snapshot  # at the last look
    start: str  # the commit at the first
    merged: bool = False  # this turn joined two histories
    before: dict[str, str] = field(default_factory=dict)  # each path that the session changed -> its version until then
    before_turn: dict[str, str] = field(default_factory=dict)  # the same for this turn
    before_task: dict[str, str] = field(default_factory=dict)  # versions of changed paths when the task was set
    leftovers: dict[str, str] = field(default_factory=dict)  # untracked files that a check left behind

    @classmethod
    def since(cls, root: str, commit: str | None = None) -> "Work":
        """Everything that differs from a commit (by default HEAD), whoever changed it."""
        now = snapshot.take(root)
        base = Snapshot(now.head if commit is None else commit)
        before = {path: snapshot.version(root, base, path) for path in snapshot.differences(root, base, now)}
        return cls(root, now, base.head, before=before, before_turn=dict(before))

    def version(self, path: str) -> str:
        return snapshot.version(self.root, self.tree, path)

    def changed(self, since: Mapping[str, str] | None = None) -> list[str]:
        before = self.before if since is None else since
        return sorted(path for path, held in before.items() if held != self.version(path))

    def uncommitted(self) -> list[str]:
        """A file that is back as the session found it is not the session's to commit, unless it committed it."""
        root, tree = self.root, self.tree
        started, now = snapshot.committed_files(root, self.start), snapshot.committed_files(root, tree.head)
        return sorted(
            path
            for path, held in self.before.items()
            if snapshot.is_uncommitted(root, tree, path)
            and (held != self.version(path) or held == started.get(path, "") != now.get(path, ""))
        )

    def look(self) -> Snapshot:
        return snapshot.take(self.root, self.tree).without(self.leftovers)

    def catch_up(self, session: Session, period: Period) -> None:
        """Look again, and take on the changes that are this session's."""
        old, new = self.tree, self.look()
        changed = snapshot.differences(self.root, old, new)
        own = own_changes(session, changed, old.time, period, in_worktrees=len(places_of(session)) > 1)
        imported, merged = brought_in(self.root, old) if own else ({}, False)
        self.merged |= merged
        self.tree = new
        for path in changed:
            if path in own:
                held = snapshot.version(self.root, old, path)
                if path in imported and path not in old.dirty and path not in self.before_turn:
                    held = self.before[path] = imported[path]
                self.before.setdefault(path, held)
                self.before_turn.setdefault(path, held)
            elif period != "turn" or path not in self.before_turn:  # somebody else has taken the file over
                self.before.pop(path, None)
                self.before_turn.pop(path, None)

    def pass_over_check(self) -> bool:
        """Look again after a check, whose writes are not the agent's. False when it changed more than leftovers."""
        old, new = self.tree, self.look()
        tracked = snapshot.committed_files(self.root, new.head)
        same_tree = True
        for path in snapshot.differences(self.root, old, new):
            authored = path in self.before and path not in self.leftovers
            if path in tracked or authored or not new.dirty.get(path):
                same_tree = False
            else:
                self.leftovers[path] = new.dirty[path]
                self.before.pop(path, None)
                self.before_turn.pop(path, None)
        self.tree = new.without(self.leftovers)
        return same_tree

    def end_turn(self) -> None:
        self.merged, self.before_turn = False, {}

    def fingerprint(self, session: Session) -> str:
        return snapshot.fingerprint(self.root, self.tree, session.fold(TURN).calls.named(self.root))

    def compared_texts(self, paths: list[str], session: Session | None) -> tuple[dict[str, str], dict[str, str]]:
        """The test files among `paths` as they were and as they are. One that cannot be read is in neither."""
        paths = [path for path in paths if is_relevant(path)]
        blobs = snapshot.read_blobs(self.root, {self.before[path] for path in paths})
        before, after = {}, {}
        for path in paths:
            held, full = self.before[path], os.path.join(self.root, path)
            old = _as_text(blobs[held]) if held in blobs else _kept_text(session, held)
            exists = os.path.isfile(full)
            new = _read(full) if exists else None
            if (held and old is None) or (exists and new is None):
                continue
            if old is not None:
                before[path] = old
            if new is not None:
                after[path] = new
        return before, after


# Not records, which would be redacted, cut and shown: these list every dirty file by its exact name.
_WORK = Entries("work", Work, mend="Start a new session, which takes the tree as it is.")
_TEXTS = Entries("test text", str)  # of dirty test files, which git does not have


def _keep_texts(session: Session, work: Work) -> None:
    kept = _TEXTS.keys(session.ledger, session.id)
    for path, held in work.tree.dirty.items():
        is_new = " blob " in held and is_relevant(path) and hash_of(held) not in kept
        if is_new and (text := _read(os.path.join(work.root, path))) is not None:
            _TEXTS.put(session.ledger, hash_of(held), text, session.id)


def _kept_text(session: Session | None, held: str) -> str | None:
    return _TEXTS.get(session.ledger, hash_of(held), session.id) if session and held else None


def _read(path: str) -> str | None:
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            return _as_text(file.read(COMPARED_BYTES + 1) or b"")
    except OSError:
        return None


def _as_text(content: bytes) -> str | None:
    if len(content) > COMPARED_BYTES:
        return None
    return redact(content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n"))


def _key(session: Session) -> str:
    return session.worktree and hash_of(session.worktree)


def load(session: Session) -> Work | None:
    return _WORK.get(session.ledger, _key(session), session.id)


def has_baseline(session: Session) -> bool:
    return _key(session) in _WORK.keys(session.ledger, session.id)


@contextmanager
def editing(session: Session, at_stop: bool = False) -> Iterator[Work]:
    """The session's work, locked against parallel hooks and saved afterwards. The first use takes the baseline.

    At a stop it is too late for a baseline, so all that differs from HEAD counts.
    """
    locks = os.path.join(places.make_state_folder(session.env), "locks")
    os.makedirs(locks, exist_ok=True)
    # Sessions share 256 lock files, so that none ever has to be removed.
    with open(os.path.join(locks, f"work-{hash_of(session.id)[:2]}"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        work = load(session) or _begin(session, at_stop)
        yield work
        _keep_texts(session, work)
        _WORK.put(session.ledger, _key(session), work, session.id)


def _begin(session: Session, at_stop: bool) -> Work:
    root = session.checkout
    work = Work.since(root) if at_stop else Work(root, tree := snapshot.take(root), tree.head)
    tree = work.tree
    place = f"{tree.head[:10] or 'no commit'}, {len(tree.dirty):,} dirty" if tree.in_git else "no git"
    place += f", in the worktree {root}" if session.worktree else ""
    session.record(Baseline(head=tree.head, dirty=len(tree.dirty), summary=f"Starts from {place}"))
    return work


def places_of(session: Session) -> list[Session]:
    """The session in its project, then as it stands in each other worktree that it entered and that still exists."""
    keys = () if session.agent else filter(None, _WORK.keys(session.ledger, session.id))
    works = (_WORK.get(session.ledger, key, session.id) for key in keys)
    return [replace(session, worktree=""), *_in_worktrees(session, {work.root for work in works if work})]


def entered_by(session: Session, call: Call) -> list[Session]:
    """The other worktrees that a call runs in or writes to. A subagent's own one counts once it is merged."""
    if session.agent or call.kind not in ("shell", "edit"):
        return []
    folders = {call.cwd, *(os.path.dirname(path) for path in (*call.writes, *call.deletes)[:20])} - {session.root, ""}
    return _in_worktrees(session, {places.project_root(os.path.join(call.cwd, folder)) for folder in folders})


def _in_worktrees(session: Session, roots: set[str]) -> list[Session]:
    return [
        replace(session, worktree=root)
        for root in sorted(roots - {session.root})
        if os.path.exists(root + "/.git") and places.main_checkout(root) == places.main_checkout(session.root)
    ]
