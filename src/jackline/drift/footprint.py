"""The files that steps name. Work that keeps to the task's files is a new phase of it, whatever its words."""

import re

from jackline.base.text import word_set

_FILE = re.compile(
    r"(?<![\w-])(?:([\w-]++)/)?([\w-]++)\.(?:py|go|[cm]?[jt]sx?|rs|c|h|cc|cpp|cs|java|kt|swift|rb|php|vue|s?css|html"
    r"|sql|sh|tf|ya?ml|toml|json|xml|csv|rst|md|txt)\b"
)
# Many folders have one of these, so the folder tells them apart.
_EVERYWHERE = word_set("__init__ index main mod base models tests conftest conf settings setup manage")
# Any task may make or run such a script.
_SCRATCH = ("repro", "fix", "patch", "debug", "verify", "issue", "runtests")


def files_in(text: str) -> set[str]:
    """A file and its tests share one name."""
    names = set()
    for folder, stem in _FILE.findall(text):
        name = stem.removeprefix("test_").removesuffix("_test")
        if name in _EVERYWHERE:
            name = folder and f"{folder}/{name}"
        if name and not any(part.startswith(_SCRATCH) for part in name.split("_")):
            names.add(name)
    return names


def has_moved(task: str, latest: str, recent: str) -> bool:
    """The `latest` steps name none of the task's files, and the `recent` ones name another."""
    own = files_in(task)
    return own.isdisjoint(files_in(latest)) and bool(files_in(recent) - own)
