"""tox and nox."""

import ast
import configparser
import re
import shlex
import tomllib
import warnings
from collections.abc import Iterator
from os.path import dirname
from typing import Any

from jackline.shell.effects import UNKNOWN
from jackline.shell.globs import expand_braces
from jackline.shell.invocation import Invocation
from jackline.shell.options import Options
from jackline.shell.tasks.recipes import Recipe, excused, follow, nearest

_SUBSTITUTION = re.compile(r"\{([^{}]{0,200})\}")
_FACTORS = re.compile(r"([\w!,-]+): +(.*)")
_COMMAND_KEYS = ("commands_pre", "commands", "commands_post")


def tox(run: Invocation) -> None:
    options = Options(run.args, "-e -c --conf -m -f -x --override --workdir -p?")
    arguments = options.operands[options.dashes :] if options.dashes is not None else []
    chosen = [name for value in options.values("-e") for name in value.split(",")]

    def recipes() -> Iterator[Recipe]:
        path, text = nearest(run, *options.values("-c --conf") or ("tox.ini", "tox.toml", "pyproject.toml"))
        commands = _toml_commands(path, text, chosen) if path.endswith(".toml") else _ini_commands(text, chosen)

        def filled(match: re.Match[str]) -> str:
            name, _, default = match[1].partition(":")
            known = {"posargs": shlex.join(arguments) or default, "toxinidir": dirname(path), "envpython": "python"}
            return known.get(name.replace("_", "").replace("toxroot", "toxinidir"), UNKNOWN)

        lines = [_SUBSTITUTION.sub(filled, line) for line in dict.fromkeys(commands)]
        yield Recipe(dirname(path), [excused(line[1:]) if line.startswith("-") else line for line in lines])

    run.trace.opaque = True
    verbs = options.operands[: options.dashes]
    if verbs in ([], ["run"], ["r"], ["run-parallel"], ["p"]) and not options.has(
        "-l -a -m -f -h --help --version --notest"
    ):
        follow(run, recipes)


def _ini_commands(text: str, chosen: list[str]) -> Iterator[str]:
    settings = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        settings.read_string(text)
    except configparser.Error as error:
        raise LookupError from error
    usual = settings.get("tox", "env_list", fallback="") or settings.get("tox", "envlist", fallback="py")
    patterns = re.findall(r"(?:\{[^{}]*\}|[^,\s{])+", usual)
    for name in chosen or [name for pattern in patterns for name in expand_braces(pattern)]:
        for key in _COMMAND_KEYS:
            lines = settings.get(f"testenv:{name}", key, fallback=settings.get("testenv", key, fallback=""))
            for line in filter(None, lines.replace("\\\n", " ").split("\n")):
                conditional = _FACTORS.fullmatch(line)
                if not conditional or _has_factors(name, conditional[1]):
                    yield conditional[2] if conditional else line


def _has_factors(name: str, condition: str) -> bool:
    choices = (choice.split("-") for choice in condition.split(","))
    return any(all((each.lstrip("!") in name.split("-")) != each.startswith("!") for each in c) for c in choices)


def _toml_commands(path: str, text: str, chosen: list[str]) -> Iterator[str]:
    settings = tomllib.loads(text)["tool"]["tox"] if path.endswith("pyproject.toml") else tomllib.loads(text)
    if "legacy_tox_ini" in settings:
        yield from _ini_commands(settings["legacy_tox_ini"], chosen)
        return
    for name in chosen or settings.get("env_list", ["py"]):
        own = settings.get("env_run_base", {}) | settings.get("env", {}).get(name, {})
        yield from (" ".join(map(_toml_word, words)) for key in _COMMAND_KEYS for words in own.get(key, ()))


def _toml_word(word: Any) -> str:
    if isinstance(word, str):
        return word if word.startswith("{") else shlex.quote(word)
    return f"{{posargs:{shlex.join(word.get('default', ()))}}}" if word.get("replace") == "posargs" else UNKNOWN


def nox(run: Invocation) -> None:
    options = Options(run.args, "-f --noxfile -p --python -db --default-venv-backend", bundles=False)
    chosen = [name.partition("(")[0] for name in options.operands[: options.dashes]]
    chosen += filter(None, options.values("--session --sessions"))
    arguments = options.operands[options.dashes :] if options.dashes is not None else []

    def recipes() -> Iterator[Recipe]:
        path, text = nearest(run, options.value("-f --noxfile", "noxfile.py"))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            module = ast.parse(text)
        sessions = dict(_sessions(module))
        for name in chosen or _usual_sessions(module) or sessions:
            session = sessions.get(name) or sessions[name.rpartition("-")[0]]  # tests-3.12
            for statement in session.body:
                for call in filter(_runs_command, ast.walk(statement)):
                    line = " ".join(_nox_word(word, arguments) for word in getattr(call, "args", ()))
                    yield Recipe(dirname(path), [line if isinstance(statement, ast.Expr) else excused(line)])

    run.trace.opaque = True
    if not options.has("-l --list -k -t --tags -h --help --version --install-only"):
        follow(run, recipes)


def _sessions(module: ast.Module) -> Iterator[tuple[str, ast.FunctionDef]]:
    for function in module.body:
        if isinstance(function, ast.FunctionDef):
            for decorator in (each for each in function.decorator_list if "session" in ast.unparse(each)):
                names = (each.value for each in getattr(decorator, "keywords", ()) if each.arg == "name")
                yield next(map(ast.literal_eval, names), function.name), function


def _usual_sessions(module: ast.Module) -> list[str]:
    for statement in module.body:
        if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]).endswith("options.sessions"):
            return list(ast.literal_eval(statement.value))
    return []


def _runs_command(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "run"


def _nox_word(node: ast.expr, arguments: list[str]) -> str:
    if isinstance(node, ast.Constant):
        return shlex.quote(str(node.value))
    return shlex.join(arguments) if ast.unparse(node) == "*session.posargs" else UNKNOWN
