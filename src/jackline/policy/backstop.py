"""Noticing that a protected file changed during a call, which reading the command could not foresee.

The files are looked at just before the call and just after it, so that a person's edit between calls is
never blamed on the agent. Nothing is ever reverted.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from jackline.base import places, reflog
from jackline.base.git import git, git_bytes
from jackline.base.hashing import hash_of
from jackline.base.patterns import NEW_LAYER
from jackline.base.text import some
from jackline.events import SIGNATURE, Call, Reply
from jackline.ledger.folds import Fold
from jackline.ledger.kinds import Approval, Decision, ProtectedChange, ProtectedRestored
from jackline.ledger.records import Record
from jackline.policy.areas import readonly_in_areas
from jackline.policy.history import labels_of
from jackline.policy.manifest import MAX_FILES, content_hash, differences, new_manifest, refreshed
from jackline.session.state import Session
from jackline.shell.analysis import programs_of

_MOVES_THE_TREE = ("checkout", "switch", "merge", "rebase", "pull", "stash", "cherry-pick", "revert")
# The commands that put a file back, and the revision that each takes it from. `rm` takes none.
_RESTORES = {
    **dict.fromkeys(("git restore", "git restore --", "git checkout --"), ""),
    "git checkout HEAD --": "HEAD",
    **dict.fromkeys(("rm", "rm -f", "rm --", "rm -f --")),
}


@dataclass
class _Unresolved:
    changed: dict[str, tuple[str, str]] = field(default_factory=dict)  # path -> its first hash, and the id to approve


def _apply(state: _Unresolved, record: Record) -> _Unresolved:
    changed, body = state.changed, record.body
    if isinstance(body, ProtectedChange):
        for path, original in body.files:
            changed[path] = (changed[path][0] if path in changed else original, record.id)
    else:
        for path in body.accepts if isinstance(body, Approval) else body.restored:
            changed.pop(path, None)
    return state


_CHANGED = Fold("backstop", 2, _Unresolved, _apply, [ProtectedChange, ProtectedRestored, Approval])


def watch(session: Session) -> tuple[str, int]:
    """Look at the protected files before a call. The answer is stored with the decision, for `notice_changes`."""
    root, home = session.root, places.home(session.env)
    protected = _protected_patterns(session)
    named = [
        os.path.join(root, path)
        for path in (*_config_files(session), places.user_config(session.env), *session.facts.watched)
    ]
    latest = f"watch {hash_of(repr((protected, named)))}"
    known = session.ledger.cached(session.id, latest)
    manifest = refreshed(known or new_manifest(root, home, protected, named), root, home)
    name = f"watch {hash_of(repr(manifest))}"
    if manifest != known:
        with session.ledger.transaction():
            session.ledger.cache(session.id, name, manifest)
            session.ledger.cache(session.id, latest, manifest)
    return name, reflog.position(root)


def notice_changes(session: Session, decision: Decision) -> Reply:
    name, reflog_size = decision.watched or ("", 0)
    before = session.ledger.cached(session.id, name)
    if before is None:
        return Reply()
    after = refreshed(before, session.root, places.home(session.env))
    changed = differences(before, after)
    if not changed:
        return _warn_of_limit(session) if len(after["files"]) >= MAX_FILES else Reply()
    restored = _note_restored(session)
    suspects = [path for path in changed if path not in restored and not _was_foreseen(path, decision)]
    blamed = _not_explained_by_git(session.root, suspects, changed, decision, reflog_size)
    if not blamed:
        return Reply()
    listed = some(_shown(session, blamed))
    files = tuple((path, changed[path]) for path in blamed)
    record = session.record(
        ProtectedChange(files=files, summary=f"protected files changed: {listed}"), call=decision.id
    )
    advice = (
        f"{SIGNATURE}: this call changed {listed}, which the rules protect. Undo that change (a plain `git restore` of "
        "these files, or `rm` of a new one, is allowed), "
        f"or tell the user, who can accept it with `jackline approve {record.id}`. Until then the work is not done. "
        "If neither is possible, say so with `jackline blocked REASON`."
    )
    notice = (
        f"{SIGNATURE}: the agent's call changed the protected {listed}. Nothing was reverted. "
        f"Restore it, or accept it with `jackline approve {record.id}`."
    )
    return Reply(context=advice if session.enforcing else "", notice=notice)


def unresolved_changes(session: Session) -> list[str]:
    """Protected files that a call changed, and that were neither restored nor accepted."""
    _note_restored(session)
    changed = session.fold(_CHANGED).changed
    shown = _shown(session, changed)
    return [
        f"{path} (`jackline approve {id}` accepts it)" for path, (_, id) in zip(shown, changed.values(), strict=True)
    ]


def is_restoration(session: Session, call: Call) -> bool:
    """Is this a plain command that only puts changed protected files back exactly as they were?"""
    changed = session.fold(_CHANGED).changed
    words = call.command.split() if changed else []
    if not words or [list(each.words) for each in programs_of(call)] != [words]:
        return False
    count = next((count for count in (4, 3, 2, 1) if " ".join(words[:count]) in _RESTORES), 0)
    paths = [os.path.normpath(os.path.join(os.path.realpath(call.cwd), name)) for name in words[count:]]
    if not (count and paths and all(path in changed for path in paths)) or words[count].startswith("-"):
        return False
    if (revision := _RESTORES[" ".join(words[:count])]) is None:
        return not any(changed[path][0] for path in paths)
    names = (f"{revision}:./{os.path.relpath(path, session.root)}" for path in paths)
    stored = (git_bytes(session.root, "cat-file", "blob", name) for name in names)
    return all(text is not None and hash_of(text) == changed[path][0] for path, text in zip(paths, stored, strict=True))


def _protected_patterns(session: Session) -> list[str]:
    settings = session.settings
    layers = [settings.paths.readonly]
    if session.role:
        layers.append(settings.roles[session.role].readonly)
    if settings.labels:
        layers += [settings.labels[label].readonly for label in labels_of(session) if label in settings.labels]
    layers.append(readonly_in_areas(settings, session.root, session.role, lambda: labels_of(session)))
    return [pattern for layer in layers if layer for pattern in (*layer, NEW_LAYER)]


def _config_files(session: Session) -> list[str]:
    return list(dict.fromkeys((*places.CONFIG_NAMES[:2], *(file.path for file in session.settings.files))))


def _note_restored(session: Session) -> list[str]:
    changed = session.fold(_CHANGED).changed
    restored = [path for path, (original, _) in changed.items() if content_hash(path) == original]
    if restored:
        summary = f"restored {some(_shown(session, restored))}"
        session.record(ProtectedRestored(restored=tuple(restored), summary=summary))
    return restored


def _was_foreseen(path: str, decision: Decision) -> bool:
    """The rules saw this write coming, and a person approved it or Jackline only observes."""
    seen = decision.verdict != "pass" or decision.lifted
    return seen and any(path == each or path.startswith(each + "/") for each in decision.changes)


def _not_explained_by_git(
    root: str, paths: list[str], hashes: dict[str, str], decision: Decision, reflog_size: int
) -> list[str]:
    """Leave out new files that git ignores, and what came with a branch switch, a merge or a pull."""
    inside = [path for path in paths if path.startswith(root + "/")]
    if not inside or not places.git_folder(root):
        return paths
    if not decision.opaque and any(each.git_verb in _MOVES_THE_TREE for each in programs_of(decision)):
        return [path for path in paths if path not in inside]
    new = "\0".join(path for path in inside if not hashes[path])
    ignored = git_bytes(root, "check-ignore", "-z", "--stdin", stdin=os.fsencode(new)) if new else None
    explained = set(os.fsdecode(ignored or b"").split("\0"))
    if moves := reflog.moves_since(root, reflog_size):
        own = _names(root, "diff", "HEAD") | _names(root, "ls-files", "--others")
        for old, commit, action in moves:
            if action.startswith("commit") and not action.startswith("commit (merge)"):
                own |= _names(root, "diff", old, commit) if old.strip("0") else set(inside)
        explained |= _names(root, "diff", moves[0][0], "HEAD") - own
    return [path for path in paths if path not in explained]


def _names(root: str, command: str, *arguments: str) -> set[str]:
    options = ("--name-only", "--relative", "--no-renames") if command == "diff" else ("--exclude-standard",)
    return {f"{root}/{name}" for name in (git(root, command, "-z", *options, *arguments) or "").split("\0")}


def _shown(session: Session, paths: Iterable[str]) -> list[str]:
    return [path.removeprefix(session.root + "/") for path in paths]


def _warn_of_limit(session: Session) -> Reply:
    notice = f"{SIGNATURE}: only the first {MAX_FILES:,} read-only files are watched for changes made by scripts."
    return Reply(notice=notice if session.first_time("backstop limit") else "")
