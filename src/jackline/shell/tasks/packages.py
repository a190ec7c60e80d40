"""The scripts of package.json, deno.json and composer.json."""

import json
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from os.path import dirname

from jackline.base.patterns import name_matches
from jackline.shell.invocation import Invocation
from jackline.shell.options import Options
from jackline.shell.tasks.recipes import Recipe, follow, listed, nearest_table, text_at, with_arguments

_WORKSPACE_HOMES = ("packages", "apps", "services", "libs", ".")
_MOST_WORKSPACES = 60


def has_script(run: Invocation, name: str) -> bool:
    with suppress(LookupError, ValueError, TypeError, RecursionError):
        return name in nearest_table(run, "package.json")[1]["scripts"]
    return False


def run_script(run: Invocation, name: str, arguments: Sequence[str]) -> None:
    def recipes() -> Iterator[Recipe]:
        folder, package = nearest_table(run, "package.json")
        scripts = package["scripts"]
        lines = [scripts.get(f"pre{name}"), with_arguments(scripts[name], arguments), scripts.get(f"post{name}")]
        yield Recipe(folder, [line for line in lines if line])

    follow(run, recipes, name)


def enter_workspace(run: Invocation, wanted: str) -> None:
    """Move to the workspace with this folder or name. One that cannot be found has no scripts that are known."""
    homes = ((home, run.disk.names(run.path(home))[:_MOST_WORKSPACES]) for home in _WORKSPACE_HOMES)
    for folder in (wanted, *(f"{home}/{name}" for home, names in homes for name in names)):
        with suppress(LookupError, ValueError, AttributeError, RecursionError):
            path, text = text_at(run, f"{folder}/package.json")
            name = json.loads(text).get("name", "")
            if wanted in (folder, name, name.partition("/")[2]):
                run.move_to(dirname(path))
                return
    run.move_to(f"/{wanted.strip('/')}/unknown workspace")


def run_all(run: Invocation) -> None:
    """npm-run-all, run-s and run-p."""

    def recipes() -> Iterator[Recipe]:
        folder, package = nearest_table(run, "package.json")
        for pattern, _, rest in (word.partition(" ") for word in Options(run.args).operands):
            names = [name for name in package["scripts"] if name_matches(pattern, name)]
            yield Recipe(folder, [f"npm run {shlex.quote(name)} {rest}" for name in names])

    follow(run, recipes)


def deno_task(run: Invocation, name: str, arguments: Sequence[str]) -> None:
    def recipes() -> Iterator[Recipe]:
        folder, settings = nearest_table(run, "deno.json")
        task = settings["tasks"][name]
        task = {"command": task} if isinstance(task, str) else task
        needs = [f"deno task {shlex.quote(each)}" for each in task.get("dependencies", ())]
        yield Recipe(folder, [*needs, with_arguments(task.get("command", ""), arguments)])

    follow(run, recipes, name)


def composer(run: Invocation) -> None:
    words = Options(run.args, "-d --working-dir").operands
    name, *arguments = words[words[:1] in (["run"], ["run-script"]) :] or [""]

    def recipes() -> Iterator[Recipe]:
        folder, package = nearest_table(run, "composer.json")
        for line in listed(package["scripts"][name]):
            prefix = "" if line.startswith(("@php ", "@composer ")) or not line.startswith("@") else "composer run "
            yield Recipe(folder, [with_arguments(prefix + line.removeprefix("@"), arguments)])

    follow(run, recipes)
