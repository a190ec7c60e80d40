"""What a library call does with its arguments, in any language."""

from jackline.shell.effects import DOWNLOADED, UNKNOWN
from jackline.shell.invocation import Invocation
from jackline.shell.programs.archives import unpack
from jackline.shell.programs.files import copy, destination, move


def by_name(rows: dict[str, str]) -> dict[str, str]:
    """From "action: function names" to "function name: action"."""
    return {name: action for action, names in rows.items() for name in names.split()}


def act(run: Invocation, action: str, first: str, second: str = "") -> None:
    """`first` is a path or a command; `second` is a destination, or the mode of "open"."""
    if action == "open":
        action = "write" if second != UNKNOWN and set(second) & set("wax+>") else "read"
    if action == "read":
        run.read(first)
    elif action == "write":
        run.write(first)
    elif action in ("create", "mode"):
        if action == "mode" or not run.trace.is_folder(run.path(first)):
            run.write(first, manner="create" if action == "create" else "mode")
    elif action in ("delete", "delete-tree"):
        run.delete(first, tree=action == "delete-tree")
    elif action == "move":
        move(run, first, destination(run, first, second or UNKNOWN))
    elif action in ("copy", "copy-tree"):
        tree = action == "copy-tree"
        run.read(first, tree=tree)
        copy(run, first, (second if tree else destination(run, first, second)) or UNKNOWN, tree)
    elif action == "write-second":
        run.write(second)
    elif action == "unpack":
        unpack(run, first, second, [])
    elif action == "chdir":
        run.move_to(first)
    elif action == "shell":
        run.shell(first, strict=False)
    elif action == "evaluate" and DOWNLOADED in first:
        run.runs_unknown(first, "run downloaded code")
