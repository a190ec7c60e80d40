"""The scripts of package.json, deno.json and composer.json."""

import json
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from os.path import basename, dirname
from typing import Any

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


def _workspaces(run: Invocation, wanted: str) -> Iterator[tuple[str, Any]]:
    """The folder and the package.json of the workspaces with this folder or name, or of all."""
    homes = ((home, run.disk.names(run.path(home))[:_MOST_WORKSPACES]) for home in _WORKSPACE_HOMES)
    for folder in filter(None, (wanted, *(f"{home}/{name}" for home, names in homes for name in names))):
        with suppress(LookupError, ValueError, AttributeError, RecursionError):
            path, text = text_at(run, f"{folder}/package.json")
            package = json.loads(text)
            name = package.get("name", "")
            if wanted in ("", folder, basename(folder), name, name.partition("/")[2]):
                yield dirname(path), package


def enter_workspace(run: Invocation, wanted: str) -> None:
    """One that cannot be found has no scripts that are known."""
    run.move_to(next((folder for folder, _ in _workspaces(run, wanted)), f"/{wanted.strip('/')}/unknown workspace"))


def run_in_workspaces(run: Invocation, names: Sequence[str], wanted: str = "") -> None:
    def recipes() -> Iterator[Recipe]:
        found = [(folder, package.get("scripts", ())) for folder, package in _workspaces(run, wanted)]
        for name in names:
            if not (folders := dict.fromkeys(folder for folder, scripts in found if name in scripts)):
                raise LookupError(name)
            yield from (Recipe(folder, [f"npm run {shlex.quote(name)}"]) for folder in folders)

    follow(run, recipes, *names)


def monorepo_task(run: Invocation) -> None:
    """turbo, nx and lerna, as far as their tasks are the workspaces' scripts."""
    options = Options(run.args, "-F --filter --scope -t --target --targets -p --projects", bundles=False)
    words = options.operands[: options.dashes]
    names = options.values("-t --target --targets") or words[words[:1] == ["run"] :]
    wanted = options.value("-F --filter --scope -p --projects")
    if run.name == "nx" and words[:1] == ["run"] and names:
        wanted, _, names[0] = names[0].partition(":")
    elif run.name == "nx" and len(names) == 2:
        wanted = names.pop()
    run.trace.opaque = True
    if names and not options.has("--dry --dry-run --help") and (run.name != "lerna" or words[:1] == ["run"]):
        run_in_workspaces(run, names, wanted)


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
