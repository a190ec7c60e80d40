"""What a call would do, and how text that cannot be known in advance is written down."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

# Unicode non-characters stand for text that only running the command would tell. They travel with the text
# through variables, pipes and nested shells.
UNKNOWN = "\ufdd0"
DOWNLOADED = UNKNOWN + "\ufdd1"
SELECTED = UNKNOWN + "\ufdd2"  # "folder/" + SELECTED + a number: some of the files in that folder

Kind = Literal[
    "run",
    "read",
    "write",
    "delete",
    "network",
    "unknown",  # something runs, and the text does not say what
    "discard",  # uncommitted work in the repository at `target`
    "erase-history",  # of the repository at `target`, or of a remote when that is ""
    "skip-hooks",
    "run-download",
]

Manner = Literal[
    "",
    "create",  # a write that replaces nothing: mkdir, touch
    "tidy",  # a write to those files of a folder that need it: formatters, chmod -R
    "mode",  # a write to permissions alone
    "move",  # a delete whose content lives on elsewhere
    "use",  # a read that shows nobody the content: source, wc
    "wrap",  # a run that only starts another command: env, timeout
    "part",  # a run inside its parent's process, or one that does nothing: python -m, true
]

# Is this absolute path (a folder, if the flag is set) among those meant?
Selection = Callable[[str, bool], bool]


@dataclass(frozen=True, slots=True)
class Effect:
    kind: Kind
    target: str  # an absolute path for file effects (relative only if it starts with UNKNOWN); a program as spelled
    manner: Manner = ""
    tree: bool = False  # all that is inside `target` too
    only: Selection | None = None  # not `target` itself, but these paths inside it
    origin: str = ""  # the folder whose content is copied to `target`
    spelled: str = ""  # the path before symbolic links were followed, where that differs
    argv: tuple[str, ...] = ()  # of a run: the program's name, and its arguments without global options
    via: tuple[tuple[str, ...], ...] = ()  # of a run: the commands that start it
    cwd: str = ""  # of a run: its working folder, after any option such as -C
    note: str = ""  # for the last five kinds: what happens, as the end of "This call would ..."

    @property
    def changes_file(self) -> bool:
        return self.kind in ("write", "delete")


def is_known(text: str) -> bool:
    return UNKNOWN not in text


def shown(text: str) -> str:
    """For people: an ellipsis wherever the text is not known."""
    if is_known(text):
        return text
    first, *rest = text.replace(DOWNLOADED, UNKNOWN).split(UNKNOWN)
    return "…".join([first, *(each.lstrip("\ufdd20123456789") if each[:1] == "\ufdd2" else each for each in rest)])


def unknown_like(*texts: str) -> str:
    """Unknown text that was made from `texts`."""
    return DOWNLOADED if any(DOWNLOADED in text for text in texts) else UNKNOWN


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
