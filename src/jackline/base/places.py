"""Where Jackline's files and the project are."""

import os
from collections.abc import Mapping

PACKAGE = os.path.dirname(os.path.dirname(__file__))
CONFIG_NAME = "jackline.toml"
RUN_VARIABLE = "JACKLINE_RUN"  # by which `jackline run` knows its own sessions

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


def project_root(start: str) -> str:
    """The nearest folder that has a jackline.toml or is a repository's top, else `start`.

    A submodule without a config of its own belongs to the project around it.
    """
    start = folder = os.path.realpath(start)
    while True:
        if os.path.lexists(os.path.join(folder, CONFIG_NAME)):
            return folder
        if os.path.exists(os.path.join(folder, ".git")) and "/modules/" not in _linked_git_folder(folder):
            return folder
        parent = os.path.dirname(folder)
        if parent == folder:
            return start
        folder = parent


def is_project(root: str) -> bool:
    """False for a `project_root` that is only the folder it was asked about."""
    return any(os.path.lexists(os.path.join(root, mark)) for mark in (CONFIG_NAME, ".git"))


def main_checkout(root: str) -> str:
    """The checkout that `root` is a linked worktree of, else `root`."""
    linked = _linked_git_folder(root)
    checkout, marker, _ = linked.rpartition("/.git/worktrees/")
    # Git's link back proves the relation; a `.git` file alone could name any repository.
    if marker and os.path.realpath(os.path.join(linked, _first_line(linked + "/gitdir"))) == root + "/.git":
        return checkout
    return root


def git_folder(root: str) -> str:
    """The folder that holds the HEAD of the checkout around `root`, or "" when there is none."""
    while not os.path.exists(root + "/.git"):
        if root == os.path.dirname(root):
            return ""
        root = os.path.dirname(root)
    return _linked_git_folder(root) or root + "/.git"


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
