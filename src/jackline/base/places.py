"""Where Jackline's files and the project are."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from jackline.base.errors import JacklineError

PACKAGE = os.path.dirname(os.path.dirname(__file__))
CONFIG_NAME = "jackline.toml"
# As people and their editors also name it.
CONFIG_NAMES = (CONFIG_NAME, ".jackline.toml", "Jackline.toml", "JACKLINE.toml", "jackline.TOML", "jackline.toml.txt")
SAMPLE_FOLDERS = ("/tests/", "/test/", "/fixtures/", "/testdata/", "/examples/", "/docs/")
RUN_VARIABLE = "JACKLINE_RUN"  # by which `jackline run` knows its own sessions

_DEPENDENCIES = ("node_modules", "site-packages", ".venv", ".git")
_MOST_SEARCHED = 300  # folders

Environment = Mapping[str, str]


def home(env: Environment) -> str:
    return env.get("HOME") or os.path.expanduser("~")


def xdg_folder(env: Environment, variable: str, default: str) -> str:
    folder = env.get(variable, "")
    return folder if os.path.isabs(folder) else os.path.join(home(env), default)


def state_folder(env: Environment) -> str:
    chosen = env.get("JACKLINE_HOME")
    if chosen:
        return os.path.abspath(chosen)
    return os.path.join(xdg_folder(env, "XDG_STATE_HOME", ".local/state"), "jackline")


def make_state_folder(env: Environment) -> str:
    folder = state_folder(env)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    return folder


def user_config(env: Environment) -> str:
    return os.path.join(xdg_folder(env, "XDG_CONFIG_HOME", ".config"), "jackline", CONFIG_NAME)


def config_in(folder: str) -> str:
    """The folder's config file, or where it would be."""
    first, *others = [*_configs(folder)] or [os.path.join(folder, CONFIG_NAME)]
    for other in others:
        if not os.path.samestat(os.lstat(first), os.lstat(other)) and os.path.realpath(first) != os.path.realpath(
            other
        ):
            raise JacklineError(f"{first} and {other} are both config files. Merge them into the first.")
    return first


def _configs(folder: str) -> Iterator[str]:
    paths = (f"{folder.rstrip('/')}/{name}" for name in CONFIG_NAMES)
    return filter(os.path.lexists, paths) if os.path.isdir(folder) else iter(())


def configured_below(top: str) -> Iterator[str]:
    """The folders inside `top` that have a config file, the nearest first, as far as a quick search goes."""
    waiting = [top]
    for folder in waiting:
        with suppress(OSError, ValueError), os.scandir(folder) as listing:
            for entry in listing:
                if entry.name in CONFIG_NAMES:
                    yield folder
                elif entry.name not in _DEPENDENCIES and entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
                if len(waiting) > _MOST_SEARCHED:
                    break


def is_sample(folder: str, root: str) -> bool:
    """Is a config file here only data of the repository around it, such as a test's fixture?"""
    top = max(repository_top(folder), root if folder.startswith(root + "/") else "", key=len)
    inner = folder.removeprefix(top) if top else ""
    return any(name in inner for name in (*SAMPLE_FOLDERS, *(f"/{each}/" for each in _DEPENDENCIES)))


def is_foreign(path: str) -> bool:
    """Is this another user's file, in a folder where everybody may write?"""
    with suppress(OSError):
        return os.lstat(path).st_uid != os.getuid() and bool(os.stat(os.path.dirname(path)).st_mode & 0o002)
    return False


def project_root(start: str) -> str:
    """The nearest folder that has a jackline.toml or is a repository's top, else `start`.

    A submodule without a config of its own belongs to the project around it.
    """
    start = folder = os.path.realpath(start)
    while True:
        if any(_configs(folder)):
            return folder
        if os.path.exists(os.path.join(folder, ".git")) and "/modules/" not in _linked_git_folder(folder):
            return folder
        parent = os.path.dirname(folder)
        if parent == folder:
            return start
        folder = parent


def is_project(root: str) -> bool:
    """False for a `project_root` that is only the folder it was asked about."""
    return any(_configs(root)) or os.path.lexists(os.path.join(root, ".git"))


def main_checkout(root: str) -> str:
    """The checkout that `root` is a linked worktree of, else `root`."""
    linked = _linked_git_folder(root)
    checkout, marker, _ = linked.rpartition("/.git/worktrees/")
    # Git's link back proves the relation; a `.git` file alone could name any repository.
    if marker and os.path.realpath(os.path.join(linked, _first_line(linked + "/gitdir"))) == root + "/.git":
        return checkout
    return root


def in_main_checkout(folder: str) -> str:
    """The same folder in the checkout that `folder` lies in a linked worktree of, else `folder`."""
    top = repository_top(folder)
    return main_checkout(top) + folder[len(top) :] if top else folder


def git_folder(root: str) -> str:
    """The folder that holds the HEAD of the checkout around `root`, or "" when there is none."""
    top = repository_top(root)
    return top and (_linked_git_folder(top) or top + "/.git")


def repository_top(folder: str) -> str:
    while not os.path.exists(folder + "/.git"):
        if folder == os.path.dirname(folder):
            return ""
        folder = os.path.dirname(folder)
    return folder


def _linked_git_folder(folder: str) -> str:
    link = _first_line(os.path.join(folder, ".git"))
    return os.path.realpath(os.path.join(folder, link[8:])) if link.startswith("gitdir: ") else ""


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096).strip())
    except OSError:
        return ""


def is_unattended(env: Environment) -> bool:
    return any(env.get(name, "").lower() not in ("", "0", "false") for name in ("CI", "JACKLINE_UNATTENDED"))
