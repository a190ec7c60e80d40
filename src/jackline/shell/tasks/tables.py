"""Tasks that are entries of a TOML or YAML table: mise, Task, Poe and PDM."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from os.path import dirname, join
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from jackline.shell.effects import UNKNOWN
from jackline.shell.invocation import Invocation
from jackline.shell.options import Options
from jackline.shell.tasks.recipes import Recipe, excused, follow, listed, nearest, nearest_table, with_arguments

_MISE_FILES = ("mise.toml", ".mise.toml")
_MISE_FOLDERS = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")
_MISE_DEPENDS = re.compile(r"(?m)^# ?\[?MISE\]? depends ?= ?(.*)")
_TEMPLATE = re.compile(r"\{\{-? *\.?([^{}]{0,200}?) *-?\}\}")


def _filled(text: str, values: dict[str, Any]) -> str:
    return _TEMPLATE.sub(lambda match: value if isinstance(value := values.get(match[1]), str) else UNKNOWN, text)


def mise_task(run: Invocation, name: str, arguments: Sequence[str]) -> None:
    def recipes() -> Iterator[Recipe]:
        with suppress(LookupError):
            places = [f"{folder}/{name.replace(':', '/')}" for folder in _MISE_FOLDERS]
            path, script = nearest(run, *(f"{place}/_default" for place in places), *places)
            top = next(path.partition(f"/{each}/")[0] for each in reversed(_MISE_FOLDERS) if f"/{each}/" in path)
            needs = re.findall(r"[\w:.-]+", "".join(_MISE_DEPENDS.findall(script)))
            yield Recipe(top, [*(f"mise run {each}" for each in needs), shlex.join([path, *arguments])])
            return
        folder, settings = nearest_table(run, *_MISE_FILES)
        tasks = settings["tasks"]
        aliased = (task for task in tasks.values() if isinstance(task, dict) and name in listed(task.get("alias")))
        task = next(aliased, None) or tasks[name]
        task = task if isinstance(task, dict) else {"run": task}
        needs = [each for pattern in listed(task.get("depends")) for each in _named_like(pattern, tasks)]
        yield Recipe(folder, [f"mise run {each}" for each in needs])
        values = {"config_root": folder}
        lines = [_filled(line, values) for line in listed(task.get("run") or task.get("file"))]
        lines[-1:] = [with_arguments(line, arguments) for line in lines[-1:]]
        place = join(folder, _filled(task.get("dir", ""), values)).rstrip("/")
        yield Recipe(place, [f"set -e\n{line}" for line in lines], task.get("env", {}))

    follow(run, recipes, name)


def _named_like(pattern: str, tasks: dict[str, Any]) -> list[str]:
    return [name for name in tasks if name.startswith(pattern[:-1])] if pattern.endswith("*") else [pattern]


def taskfile(run: Invocation) -> None:
    options = Options(run.args, "-d --dir -t --taskfile -o --output")
    words, arguments = options.operands[: options.dashes], options.operands[options.dashes or len(run.args) :]
    names = [word for word in words if "=" not in word] or ["default"]
    given = dict(word.partition("=")[::2] for word in words if "=" in word) | {"CLI_ARGS": shlex.join(arguments)}

    def recipes() -> Iterator[Recipe]:
        path, text = nearest(run, *options.values("-t --taskfile") or ("Taskfile.yml", "Taskfile.yaml"))
        try:
            settings = YAML(typ="safe").load(text)
        except YAMLError as error:
            raise LookupError(path) from error
        for task in (settings["tasks"][name] for name in names):
            task = task if isinstance(task, dict) else {"cmds": task}
            values = {"ROOT_DIR": dirname(path), **settings.get("vars", {}), **task.get("vars", {}), **given}
            needs = [{"task": each} if isinstance(each, str) else each for each in task.get("deps", ())]
            steps = [*needs, *listed(task.get("cmds") or task.get("cmd"))]
            folder = join(dirname(path), _filled(task.get("dir", ""), values)).rstrip("/")
            yield Recipe(folder, [_filled(_task_step(step), values) for step in steps], task.get("env", {}))

    run.trace.opaque = True
    if not options.has("-n --dry -l --list -a --list-all --summary --status -h --help --version"):
        run.move_to(options.value("-d --dir"))
        follow(run, recipes, *names)


def _task_step(step: Any) -> str:
    if isinstance(step, str):
        return step
    line: str = f"task {shlex.quote(step['task'])}" if "task" in step else step.get("cmd") or step["defer"]
    return excused(line) if step.get("ignore_error") else line


def pyproject_task(run: Invocation, name: str, arguments: Sequence[str]) -> None:
    """Of `poe NAME` or `pdm run NAME`."""

    def recipes() -> Iterator[Recipe]:
        folder, project = nearest_table(run, "pyproject.toml")
        tasks = project["tool"][run.name]["tasks" if run.name == "poe" else "scripts"]

        def lines(task: Any) -> list[str]:
            if isinstance(task, str):
                return [with_arguments(task, arguments)]
            steps = task if isinstance(task, list) else task.get("sequence") or task.get("composite")
            if steps:
                return [line for step in steps for line in lines(tasks.get(str(step), step))]
            command = task.get("cmd") or task["shell"]
            return lines(command if isinstance(command, str) else shlex.join(command))

        yield Recipe(folder, lines(tasks[name]))

    follow(run, recipes, name)
