"""Following a project whose folder was moved or removed while it had a session."""

import os
from pathlib import PurePath

from jackline.base import places
from jackline.base.hashing import hash_of
from jackline.config.rulebook import move_rules
from jackline.ledger.entries import Entries
from jackline.ledger.records import SessionInfo
from jackline.ledger.store import Ledger

_INODES = Entries("project inode", int)  # by the hash of the root
MOVED_FROM = Entries("moved from", str)  # by the hash of the new root, until the memory has followed


def follow_project(ledger: Ledger, info: SessionInfo, folder: str) -> SessionInfo:
    """The session with the root that its project has now. `folder` is where its harness says that it is."""
    known, here = _INODES.get(ledger, hash_of(info.root)), _inode(info.root)
    if here and known in (None, here):
        if known is None:
            _INODES.put(ledger, hash_of(info.root), here)
        return info
    root = places.project_root(folder)
    same = next((each for each in (root, *map(str, PurePath(root).parents)) if _inode(each) == known), "")
    with ledger.transaction():
        if same:
            # Only the very same folder takes its trust along. A copy is trusted anew, like a clone.
            move_rules(ledger, info.id, info.root, same)
            MOVED_FROM.put(ledger, hash_of(same), MOVED_FROM.get(ledger, hash_of(info.root)) or info.root)
            _INODES.delete(ledger, hash_of(info.root))
            ledger.query("UPDATE sessions SET root = ? WHERE root = ?", same, info.root)
        elif here:
            _INODES.put(ledger, hash_of(info.root), here)
        elif os.path.isdir(root) and places.is_project(root):
            ledger.query("UPDATE sessions SET root = ? WHERE id = ?", root, info.id)
    return ledger.session(info.id) or info


def _inode(folder: str) -> int:
    """0 for a link: roots are real paths, so one that has become a link has moved."""
    try:
        return 0 if os.path.realpath(folder) != folder else os.stat(folder).st_ino
    except OSError:
        return 0
