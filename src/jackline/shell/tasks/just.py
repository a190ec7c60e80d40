"""Justfiles: recipes with their parameters and dependencies, aliases, and variables that are plain text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from os.path import dirname
from textwrap import dedent

from jackline.shell.effects import UNKNOWN
from jackline.shell.invocation import Invocation
from jackline.shell.options import Options
from jackline.shell.tasks.recipes import Recipe, excused, follow, nearest, text_at

_TEXT = r"""(?:"[^"\n]*"|'[^'\n]*')"""
_ASSIGNMENT = re.compile(r"(alias +|export +|set +)?([\w-]+) *:= *(.*)")
_HEADER = re.compile(rf"@?([\w-]+)((?:{_TEXT}|[^:\"'])*+):([^#]*)")
_PARAMETER = re.compile(rf"([*+]?)\$?([\w-]+)(?:=({_TEXT}|\S+))?")
_DEPENDENCY = re.compile(r"\(([\w-]+)([^()]*)\)|([\w-]+)")
_INSERTED = re.compile(r"\{\{([^{}]{0,200})\}\}")
_LOOKS = "-n --dry-run -l --list -s --show --summary --dump --evaluate --variables --fmt -h --help -V --version"


@dataclass(slots=True)
class _Rule:
    parameters: list[tuple[str, str, str]]  # "*" or "+" if it takes the rest, the name, the default
    needs: str
    body: list[str] = field(default_factory=list)


class _Justfile:
    def __init__(self, text: str, folder: str, given: dict[str, str]) -> None:
        self.folder = folder
        self.variables = {"justfile_directory()": folder}
        self.rules: dict[str, _Rule] = {}
        self.aliases: dict[str, str] = {}
        self._done: set[tuple[str, ...]] = set()
        body: list[str] = []
        for line in text.split("\n"):
            if line[:1] in " \t":
                body.append(line)
            elif assignment := _ASSIGNMENT.match(line):
                word, name, value = assignment.groups("")
                if word.startswith("alias"):
                    self.aliases[name] = value.strip()
                else:
                    self.variables[name] = given.get(name) or _value(value, self.variables)
            elif header := _HEADER.match(line):
                rule = self.rules[header[1]] = _Rule(_PARAMETER.findall(header[2]), header[3])
                body = rule.body

    def called(self, words: list[str]) -> Iterator[Recipe]:
        """Each recipe takes as many of the words as it has parameters."""
        words = words or list(self.rules)[:1]
        while words:
            name = self.aliases.get(words[0], words[0])
            parameters = self.rules[name].parameters
            count = len(words) if any(rest for rest, _, _ in parameters) else len(parameters) + 1
            yield from self._recipes(name, words[1:count])
            words = words[count:]

    def _recipes(self, name: str, arguments: list[str]) -> Iterator[Recipe]:
        if (name, *arguments) in self._done:
            return
        self._done.add((name, *arguments))
        rule, values = self.rules[name], dict(self.variables)
        for at, (rest, parameter, default) in enumerate(rule.parameters):
            values[parameter] = " ".join(arguments[at : None if rest else at + 1]) or _value(default or '""', values)
        for called, operands, bare in _DEPENDENCY.findall(rule.needs):
            given = [_value(each, values) for each in re.findall(rf"{_TEXT}|\S+", operands)]
            yield from self._recipes(called or bare, given)
        text = _INSERTED.sub(lambda match: _value(match[1], values), dedent("\n".join(rule.body)).strip())
        if text.startswith("#!"):
            if "sh" not in text.partition("\n")[0]:
                raise LookupError(name)
            lines = [text]
        else:
            lines = [line.lstrip("@") for line in text.replace("\\\n", " ").split("\n")]
            lines = [excused(line.lstrip("-@")) if line.startswith("-") else line for line in lines]
        yield Recipe(self.folder, lines, values, arguments)


def _value(expression: str, variables: dict[str, str]) -> str:
    expression = expression.partition(" #")[0].strip()
    return expression[1:-1] if re.fullmatch(_TEXT, expression) else variables.get(expression, UNKNOWN)


def just(run: Invocation) -> None:
    options = Options(run.args, "-f --justfile -d --working-directory --shell --dotenv-path", in_order=True)
    count = next((at for at, word in enumerate(options.operands) if "=" not in word), len(options.operands))
    given = dict(word.partition("=")[::2] for word in options.operands[:count])

    def recipes() -> Iterator[Recipe]:
        named = options.value("-f --justfile")
        path, text = text_at(run, named) if named else nearest(run, "justfile", "Justfile", ".justfile")
        folder = run.path(options.value("-d --working-directory", dirname(path)))
        return _Justfile(text, folder, given).called(options.operands[count:])

    run.trace.opaque = True
    if not options.has(_LOOKS):
        follow(run, recipes, *options.operands[count:][:1])
