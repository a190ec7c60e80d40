"""The person's content that went in this turn without a question, as through a script."""

from jackline.session.state import Session
from jackline.tree.journal import OWN, Change, by_path, standing
from jackline.tree.ownership import Owners
from jackline.tree.paths import git_folder_around
from jackline.tree.points import Points
from jackline.tree.rebuildable import rebuildable
from jackline.tree.repository import Repositories
from jackline.tree.store import Store
from jackline.tree.versions import Version
from jackline.tree.work import is_housekeeping

_MOST_EXAMINED = 2_000
_LARGEST_COMPARED = 4 << 20


def unasked_losses(session: Session, points: Points) -> list[Change]:
    """For each such file, the agent's first change to it since its last stop."""
    journal, turns = points.journal, points.journal.turns(session.id)
    since = max((turn.closed or 0 for turn in turns if turn.stopped), default=turns[0].opened if turns else 0)
    chains = by_path(journal.since(since))
    present = {chain[-1].new.content for chain in chains.values()}  # so a moved file is not lost
    gone = {}
    for path, chain in chains.items():
        for change in standing(chain):
            if change.is_by(session.id, OWN) and change.old.is_file and change.old.size:
                if change.old.content not in present and not git_folder_around(path):
                    gone[path] = change
                break
    gone = {
        path: change for path, change in gone.items() if _is_mostly_gone(points.store, change.old, chains[path][-1].new)
    }
    if not gone:
        return []
    calls = {
        call.id: call.reach for call in journal.calls_of(session.id, min(each.position for each in gone.values()) - 1)
    }
    owners = Owners(session.world, session.settings.undo, points)
    spared = rebuildable(gone, session.root, owners.repositories) | _stashed(owners.repositories, gone)
    return [
        change
        for path, change in sorted(gone.items())[:_MOST_EXAMINED]
        if path not in spared
        and not (calls[change.call].approved or session.world.is_temporary(path) or is_housekeeping(session, path))
        and owners.owner_before(change) == "person"
    ]


def _is_mostly_gone(store: Store, old: Version, new: Version) -> bool:
    """An edit keeps at least half of a text's lines, or of another file's size."""
    before, after = (store.read(each.content) if each.size <= _LARGEST_COMPARED else None for each in (old, new))
    if not new.is_file or before is None or after is None or b"\0" in before:
        return new.size * 2 < old.size
    lines = {line.strip() for line in before.splitlines()} - {b""}
    left = lines & {line.strip() for line in after.splitlines()}
    # A few lines that were all edited in place keep their size.
    return len(left) * 2 < len(lines) and (
        len(lines) > 3 or not before.startswith(after[: len(before) // 2]) or not after
    )


def _stashed(repositories: Repositories, gone: dict[str, Change]) -> set[str]:
    """Those that were committed or put into a stash before they went."""
    found = set()
    for repository, paths in repositories.grouped(gone).items():
        stashes = [repository.files_of(name) for name in ("refs/stash", "refs/stash^3")]
        found |= {
            path
            for path in paths
            for stash in stashes
            if path in stash and stash[path].content == gone[path].old.content
        }
    return found
