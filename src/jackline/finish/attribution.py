"""Whose change is it: this session's, another session's, a person's, or one that git brought in?"""

import os
from collections.abc import Callable, Iterable
from typing import Literal

from jackline.base import patterns, places, reflog
from jackline.base.git import git
from jackline.finish.snapshot import Snapshot
from jackline.session.state import Session
from jackline.session.turn import TURN, Turn

# What happened since the last look: the agent's turn, a turn that was cut off, or no turn.
Period = Literal["turn", "interrupted", "idle"]

_AFTER_LAST_CALL = 30  # seconds for which a cut-off turn may still have been writing
_IMPORTS = ("checkout", "pull", "merge", "rebase")


def covered_by(named: Iterable[str]) -> Callable[[str], bool]:
    """A target covers what is below it, and the submodule that it is in."""
    targets = set(named)
    above = {folder for path in targets for folder in _folders(path)}
    return lambda path: path in targets or path in above or not targets.isdisjoint(_folders(path))


def _folders(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:length]) for length in range(len(parts))]


def own_changes(session: Session, changed: list[str], since: float, period: Period, in_worktrees: bool) -> set[str]:
    if not changed:
        return set()
    turn = session.fold(TURN)
    others = [
        session.ledger.fold(info.id, TURN).calls
        for info in session.ledger.sessions()
        if info.id != session.id and info.updated >= since and _overlap(info.root, session.checkout)
    ]
    named = covered_by(turn.calls.named(session.checkout, since))
    named_by_others = covered_by(path for other in others for path in other.named(session.checkout, since))
    opaque = turn.calls.ran_programs(since)
    elsewhere = in_worktrees and _worked_elsewhere(session, turn)

    # The harness writes its own settings, as when the person answers "always".
    housekeeping = [pattern for pattern in session.facts.guarded if pattern.startswith("**/.")]
    state = os.path.relpath(os.path.realpath(places.state_folder(session.env)), session.checkout) + "/"

    def nobody_else_accounts_for(path: str) -> bool:
        if period == "idle" or elsewhere or named_by_others(path) or path.startswith(state):
            return False
        if (path[0] == "." or "/." in path) and patterns.matches(housekeeping, path):
            return False
        if not opaque and any(other.ran_programs(since) for other in others):
            return False
        if period == "interrupted":
            all_calls_known = turn.calls.last_call >= since and not opaque
            deadline = max(turn.calls.last_activity, since) + _AFTER_LAST_CALL
            return not all_calls_known and _changed_at(os.path.join(session.checkout, path)) <= deadline
        return True

    return {path for path in changed if named(path) or nobody_else_accounts_for(path)}


def _worked_elsewhere(session: Session, turn: Turn) -> bool:
    """People go on working in one worktree while the agent works in another."""
    since = turn.began  # not the last look: the call that entered a worktree came before its first look
    folders = [folder for folder, when in turn.calls.folders.items() if when >= since]
    folders += {os.path.dirname(path) for path, (when, _) in turn.calls.targets.items() if when >= since}
    return not any(places.project_root(folder or session.root) == session.checkout for folder in folders)


def _overlap(one: str, other: str) -> bool:
    return (one + "/").startswith(other + "/") or (other + "/").startswith(one + "/")


def _changed_at(path: str) -> float:
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return os.lstat(path).st_mtime


def brought_in(root: str, old: Snapshot) -> tuple[dict[str, str], bool]:
    """Versions that came with a checkout, pull, merge or rebase, and whether two histories were joined."""
    moves = reflog.moves_since(root, old.reflog) if old.head else []
    if not any(action.startswith(_IMPORTS) for _, _, action in moves):
        return {}, False
    versions: dict[str, str] = {}
    authored: set[str] = set()
    for before, after, action in moves:
        changes = _tree_changes(root, before, after) if before != after else {}
        if action.startswith(_IMPORTS):
            versions.update({path: held for path, held in changes.items() if path not in authored})
        else:
            authored.update(changes)
    return versions, any(action.startswith(_IMPORTS[1:]) for _, _, action in moves)


def _tree_changes(root: str, before: str, after: str) -> dict[str, str]:
    fields = (git(root, "diff-tree", "-r", "-z", "--no-renames", "--relative", before, after) or "").split("\0")
    changes = {}
    for summary, path in zip(fields[::2], fields[1::2], strict=False):
        _, mode, _, name, status = summary.split()
        changes[path] = "" if status == "D" else f"{mode} {'commit' if mode == '160000' else 'blob'} {name}"
    return changes
