"""The text of each config file as the person last left it, which holds whatever an agent does to the file."""

import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePath

from jackline.base import places, reflog
from jackline.base.files import SETTINGS_LIMIT, decode_text, read_text
from jackline.base.git import git, git_bytes
from jackline.base.hashing import hash_of
from jackline.ledger.entries import Entries
from jackline.ledger.store import Ledger

_LEFT_BRANCH = re.compile(r"checkout: moving from (\S+) to ")
_MOST_BRANCHES = 5


@dataclass(frozen=True, slots=True)
class Versions:
    seen: str | None  # on the disk at the last look
    own: str | None  # the person's
    since: float = 0  # when the person last changed or accepted the file
    origin: str = ""  # where `own` is from, if the file was never seen here
    accepted: bool = False  # the person has edited it here, or run `jackline trust`


_VERSIONS = Entries("config versions", Versions)  # by the hash of the file's folder
_VANISHED = Entries("config vanished", str)  # the folders whose rules hold although no file marks them


def vanished_near(ledger: Ledger, root: str) -> list[str]:
    """Such folders above and below `root`."""
    folders = filter(None, (_VANISHED.get(ledger, key) for key in sorted(_VANISHED.keys(ledger))))
    return [each for each in folders if PurePath(each).is_relative_to(root) or PurePath(root).is_relative_to(each)]


def _keep(ledger: Ledger, folder: str, versions: Versions) -> None:
    with ledger.transaction():
        _VERSIONS.put(ledger, key := hash_of(folder), versions)
        if versions.seen is None and versions.own:
            _VANISHED.put(ledger, key, folder)
        else:
            _VANISHED.delete(ledger, key)


def look(ledger: Ledger | None, path: str, by_agent: Callable[[], bool], remember: bool, needs_trust: bool) -> Versions:
    """Bring what is known of a file up to date with the disk. Only a hook should `remember`."""
    key, text = hash_of(os.path.dirname(path)), read_text(path)
    known = _VERSIONS.get(ledger, key) if ledger else None
    if known and known.seen == text:
        return known
    if known and known.own is not None and ((text or "") == known.own == ""):
        now = Versions(text, text, known.since)
    elif known and known.own is not None and (text == known.own or by_agent()):
        now = replace(known, seen=text, origin="")
    elif known and not needs_trust and by_agent():
        now = replace(known, seen=text, own="")  # an agent has made the file, and nothing else keeps it from loosening
    else:
        own, origin = _on_left_branch(path) if text is None else (text, "")
        now = Versions(text, own, time.time(), origin, accepted=bool(known and known.seen and text is not None))
    if not (ledger and remember):
        return now
    with ledger.transaction():
        if (other := _VERSIONS.get(ledger, key)) and other != known and other.seen == text:
            return other  # a parallel hook came first, and may have closed the call that did it
        _keep(ledger, os.path.dirname(path), now)
    return now


def accept(ledger: Ledger, path: str) -> None:
    text = read_text(path)
    _keep(ledger, os.path.dirname(path), Versions(text, text, time.time(), accepted=True))


def move_versions(ledger: Ledger, old_folder: str, new_folder: str) -> None:
    if known := _VERSIONS.get(ledger, hash_of(old_folder)):
        _keep(ledger, new_folder, known)
        for entries in (_VERSIONS, _VANISHED):
            entries.delete(ledger, hash_of(old_folder))


def _on_left_branch(path: str) -> tuple[str | None, str]:
    """The file on a branch that this checkout was on, if the present one is older than the file."""
    folder, name = os.path.split(path)
    while not os.path.isdir(folder):  # the checkout may have taken the whole folder
        folder, name = os.path.dirname(folder), os.path.relpath(path, os.path.dirname(folder))
    left = (_LEFT_BRANCH.match(move.action) for move in reversed(reflog.latest(folder)))
    for branch in list(dict.fromkeys(match[1] for match in left if match))[:_MOST_BRANCHES]:
        if (data := git_bytes(folder, "cat-file", "blob", f"refs/heads/{branch}:./{name}")) is not None:
            if git(folder, "rev-list", "-1", "HEAD", "--", name) != "":  # it was deleted on purpose
                break
            return decode_text(data, f"{branch}:{places.CONFIG_NAME}", SETTINGS_LIMIT), f"the branch {branch}"
    return None, ""
