"""`jackline task`."""

import os
from typing import Annotated

import typer

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.cli.output import JsonFlag, emit, say
from jackline.finish.task import Task, clear_task, project_task, read_keep, set_task

_LIMIT = 20_000
_KINDS = {
    "check": "a command that must pass",
    "code": "text that must be in the code",
    "text": "text that must be in the project",
    "reminder": "a reminder only; prefix it with text: or check: to have it checked",
}


def command(
    goal: Annotated[str | None, typer.Argument(help="What the next run must do.", show_default=False)] = None,
    scope: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Where it may change files. Can be repeated.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TEXT_OR_CHECK", help="Text that must stay, or a command that must pass. Can be repeated."
        ),
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Withdraw the task.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """State what the next run must do, where, and what it may not swap out. Without a goal, show the task.

    Example: `jackline task "Speed up the importer" --scope "src/importer/**" --keep asyncio`
    """
    env, root = os.environ, places.project_root(os.getcwd())
    if clear and (goal is not None or scope or keep):
        raise JacklineError("--clear takes no goal, --scope or --keep.")
    if clear:
        clear_task(root, env)
    elif goal is not None or scope or keep:
        set_task(root, env, _read_task(root, goal or "", scope or [], keep or []))
    _show(project_task(root, env), as_json)


def _read_task(root: str, goal: str, scope: list[str], keep: list[str]) -> Task:
    if not goal.strip():
        raise JacklineError('A task needs a goal, as in `jackline task "Speed up the importer"`.')
    if sum(map(len, [goal, *scope, *keep])) > _LIMIT:
        raise JacklineError(f"A task may have {_LIMIT:,} characters. Put the rest in a file, and name it in the goal.")
    if not all(pattern.strip() for pattern in scope):
        raise JacklineError('--scope is empty. Give a pattern from the project root, such as "src/**".')
    kept = [read_keep(root, item) for item in keep]
    patterns = tuple(pattern[1:] if pattern.startswith("./") else pattern for pattern in scope)
    return Task(goal.strip(), patterns, tuple(item for item, _ in kept), tuple(kind for _, kind in kept))


def _show(task: Task | None, as_json: bool) -> None:
    if as_json:
        shown = task or Task("")
        emit({"goal": shown.goal or None, "scope": shown.scope, "keep": shown.keep, "kinds": shown.kinds})
    elif task is None:
        say("No task is set.")
    else:
        say(f"Task:  {task.goal}")
        for pattern in task.scope:
            say(f"Scope: {pattern}")
        for item, kind in zip(task.keep, task.kinds, strict=True):
            say(f"Keep:  {item} ({_KINDS[kind]})")
