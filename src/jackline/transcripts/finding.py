"""Which files to read."""

import glob
import os
from collections.abc import Iterable, Iterator

from jackline.base.places import Environment
from jackline.harnesses import registry
from jackline.harnesses.opencode import storage
from jackline.harnesses.transcript import Files

STDIN = "-"

_SUFFIXES = (".jsonl", ".ndjson", ".json", ".traj", ".db", ".sqlite", ".txt", ".log")
_COMPRESSED = (".gz", ".zst", ".zstd")
_NEVER_ENTERED = (".git", "node_modules", "__pycache__", ".venv")


def list_files(paths: Iterable[str], env: Environment) -> list[str]:
    """What to hand to `read_file`, each once. With no paths, what the harnesses have stored.

    A named file is always listed. In a folder, files are listed by suffix and may yet prove to be no transcripts.
    """
    named = [os.fspath(path) for path in paths]
    if named:
        found = [file for path in named for file in _listed(path)]
    else:
        found = [file for name in registry.names() for file in stored_files(name, env)]
    unique: dict[str, str] = {}
    for file in found:
        unique.setdefault(os.path.realpath(file), file)
    return list(unique.values())


def stored_files(harness: str, env: Environment) -> list[str]:
    return _matching(registry.part(harness, "transcript").stored(env))


def related_files(harness: str, path: str) -> list[str]:
    """Files that may belong to the same session as `path`."""
    return _matching(registry.part(harness, "transcript").related(os.path.abspath(path)))


def _matching(places: list[Files]) -> list[str]:
    found = (
        os.path.join(folder, name)
        for folder, pattern in places
        for name in sorted(glob.glob(pattern, root_dir=folder, recursive=True))
    )
    return list(dict.fromkeys(path for path in found if os.path.isfile(path) or storage.is_tree_session(path)))


def _listed(path: str) -> Iterator[str]:
    if path == STDIN or not os.path.isdir(path):
        folder = os.path.dirname(path)
        yield folder if path != STDIN and storage.is_tree_session(folder) else path
        return
    unreadable: list[OSError] = []
    for folder, folders, names in os.walk(path, onerror=unreadable.append):
        folders[:] = ["message"] if storage.is_tree(folder) else sorted(set(folders) - set(_NEVER_ENTERED))
        if storage.is_tree_session(folder):
            yield folder
            continue
        files = (os.path.join(folder, name) for name in sorted(names) if _has_suffix(name))
        yield from filter(os.path.isfile, files)
    yield from (error.filename for error in unreadable)  # reading them says why not


def _has_suffix(name: str) -> bool:
    stem, suffix = os.path.splitext(name.lower())
    return (stem if suffix in _COMPRESSED else stem + suffix).endswith(_SUFFIXES)
