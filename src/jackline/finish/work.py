"""What a session has changed. The tree is looked at when a turn starts and when it stops."""

import fcntl
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.files import write_atomically
from jackline.base.hashing import digest
from jackline.base.redact import redact
from jackline.finish import snapshot
from jackline.finish.attribution import Period, brought_in, named_paths, own_changes
from jackline.finish.history import HISTORY
from jackline.finish.intact.files import is_relevant
from jackline.finish.snapshot import Snapshot
from jackline.finish.storage import session_file, work_file
from jackline.session.state import Session

COMPARED_BYTES = 1 << 20


class Work:
    def __init__(self, root: str, tree: Snapshot, texts: str = "") -> None:
        self.root = root
        self.texts = texts  # the folder that keeps uncommitted versions of test files
        self.tree = tree  # at the last look
        self.start = tree.head
        self.in_turn = False
        self.merged = False  # this turn joined two histories
        self.before: dict[str, str] = {}  # each path that the session changed -> its version until then
        self.before_turn: dict[str, str] = {}  # the same for this turn
        self.before_task: dict[str, str] = {}  # versions of changed paths when the task was set
        self.leftovers: dict[str, str] = {}  # untracked files that a check left behind

    @classmethod
    def since(cls, root: str, commit: str | None = None) -> "Work":
        """Everything that differs from a commit (by default HEAD), whoever changed it."""
        now = snapshot.take(root)
        base = Snapshot(now.head if commit is None else commit)
        work = cls(root, now)
        work.start = base.head
        work.before = {path: snapshot.version(root, base, path) for path in snapshot.differences(root, base, now)}
        work.before_turn = dict(work.before)
        return work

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
        own = own_changes(session, changed, old.time, period)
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
        self.in_turn, self.merged, self.before_turn = False, False, {}

    def fingerprint(self, session: Session) -> str:
        return snapshot.fingerprint(self.root, self.tree, named_paths(self.root, session.fold(HISTORY)))

    def compared_texts(self, paths: list[str]) -> tuple[dict[str, str], dict[str, str]]:
        """The test files among `paths` as they were and as they are. One that cannot be read is in neither."""
        paths = [path for path in paths if is_relevant(path)]
        blobs = snapshot.read_blobs(self.root, {self.before[path] for path in paths})
        before, after = {}, {}
        for path in paths:
            held, full = self.before[path], os.path.join(self.root, path)
            old = _as_text(blobs[held]) if held in blobs else self._kept_text(held)
            exists = os.path.isfile(full)
            new = _read(full) if exists else None
            if (held and old is None) or (exists and new is None):
                continue
            if old is not None:
                before[path] = old
            if new is not None:
                after[path] = new
        return before, after

    def keep_texts(self) -> None:
        """Git does not have the dirty test files, and a later comparison needs them."""
        for path, held in self.tree.dirty.items():
            if " blob " in held and is_relevant(path):
                kept = os.path.join(self.texts, digest(held))
                if not os.path.exists(kept) and (text := _read(os.path.join(self.root, path))) is not None:
                    with open(kept + ".tmp", "wb") as file:
                        file.write(text.encode())
                    os.replace(kept + ".tmp", kept)

    def _kept_text(self, held: str) -> str | None:
        return _read(os.path.join(self.texts, digest(held))) if held and self.texts else None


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


def load(session: Session) -> Work | None:
    path = work_file(session)
    try:
        with open(path, "rb") as file:
            fields = json.load(file)
        work = Work(session.checkout, Snapshot(*fields.pop("tree")), session_file(session, "texts"))
        vars(work).update({name: fields[name] for name in _SAVED})
    except FileNotFoundError:
        return None
    except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise JacklineError(f"Cannot read {path}. Delete it, and the session starts from the tree as it is.") from error
    return work


_SAVED = ("start", "in_turn", "merged", "before", "before_turn", "before_task", "leftovers")


@contextmanager
def editing(session: Session, at_stop: bool = False) -> Iterator[Work]:
    """The session's work, locked against parallel hooks and saved afterwards. The first use takes the baseline.

    At a stop it is too late for a baseline, so all that differs from HEAD counts.
    """
    places.make_state_folder(session.env)
    os.makedirs(session_file(session, "texts"), exist_ok=True)
    with open(session_file(session, "lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        work = load(session) or _begin(session, at_stop)
        yield work
        work.keep_texts()
        saved = {"root": work.root, "tree": astuple(work.tree), **{name: getattr(work, name) for name in _SAVED}}
        write_atomically(work_file(session), json.dumps(saved), mode=0o600)


def _begin(session: Session, at_stop: bool) -> Work:
    root = session.checkout
    work = Work.since(root) if at_stop else Work(root, snapshot.take(root))
    work.texts = session_file(session, "texts")
    tree = work.tree
    place = f"{tree.head[:10] or 'no commit'}, {len(tree.dirty):,} dirty" if tree.in_git else "no git"
    place += f", in the worktree {root}" if session.worktree else ""
    session.record("baseline", {"head": tree.head, "dirty": len(tree.dirty), "summary": f"Starts from {place}"})
    return work
