"""Makefiles: rules, variables, includes and plain conditions. Make's functions give unknown text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from os.path import basename

from jackline.shell.effects import UNKNOWN, is_known
from jackline.shell.invocation import Invocation
from jackline.shell.options import Options
from jackline.shell.tasks.recipes import Recipe, excused, follow, text_at

_ASSIGNMENT = re.compile(r"(?:(?:export|override) +)*([\w.-]+) *(:{0,3}=|\?=|\+=|!=)\s*(.*)")
_CONDITION = re.compile(r"(else +)?if(n?)(eq|def)\b\s*(.*)")
_REFERENCE = re.compile(r"\$(?:([^({])|[({]((?:[^(){}]++|[({](?:[^(){}]++|[({][^(){}]*+[)}])*+[)}])*+)[)}])")
_DEEPEST = 12


class _Makefile:
    def __init__(self, run: Invocation, given: dict[str, str]) -> None:
        self.run, self.given = run, given
        self.variables = {"MAKE": "make", "CURDIR": run.scope.cwd, "RM": "rm -f", "CC": "cc", "CXX": "c++"}
        self.needs: dict[str, list[str]] = defaultdict(list)
        self.lines: dict[str, list[str]] = defaultdict(list)
        self._read: set[str] = set()
        self._made: set[str] = set()

    def read(self, name: str) -> None:
        path, text = text_at(self.run, name)
        if path in self._read:
            return
        self._read.add(path)
        targets: list[str] = []
        for line in self._active(re.sub(r"\\\n[ \t]*", " ", text).split("\n")):
            statement = line.partition("#")[0].strip()
            if line.startswith("\t") and targets:
                for target in targets:
                    self.lines[target].append(line)
            elif assignment := _ASSIGNMENT.fullmatch(statement):
                self._assign(*assignment.groups())
            elif statement.startswith(("include ", "-include ", "sinclude ")):
                self._include(self.expand(statement).split()[1:])
            elif ":" in statement:
                targets = self._rule(statement)

    def _active(self, lines: list[str]) -> Iterator[str]:
        """Without `define` blocks, and without the branches that are known not to be taken."""
        blocks: list[tuple[bool, bool]] = []  # is this branch taken, and was one certainly taken?
        for line in lines:
            word = "" if line.startswith("\t") else line.partition("#")[0].strip()
            if condition := _CONDITION.fullmatch(word):
                settled = blocks.pop()[1] if condition[1] and blocks else False
                holds = self._holds(condition[3], condition[4], negated=bool(condition[2]))
                blocks.append((not settled and holds is not False, settled or holds is True))
            elif word == "else" and blocks:
                blocks[-1] = (not blocks[-1][1], True)
            elif word.startswith("define "):
                self.variables[word.split()[1]] = UNKNOWN
                blocks.append((False, True))
            elif word in ("endif", "endef"):
                del blocks[-1:]
            elif all(taken for taken, _ in blocks):
                yield line

    def _holds(self, test: str, operands: str, negated: bool) -> bool | None:
        text = self.expand(f"$({operands})" if test == "def" else operands)
        if not is_known(text):
            return None
        left, _, right = text[1:-1].partition(",") if text.startswith("(") else text.partition(" ")
        return (bool(text) if test == "def" else left.strip("'\" ") == right.strip("'\" ")) != negated

    def _assign(self, name: str, operator: str, value: str) -> None:
        if operator == "+=":
            value = f"{self.variables.get(name, '')} {value}"
        elif operator.startswith(":"):
            value = self.expand(value).replace("$", "$$")
        if operator != "?=" or not self._value(name):
            self.variables[name] = UNKNOWN if operator == "!=" else value

    def _include(self, names: list[str]) -> None:
        for name in names:
            with suppress(LookupError):
                if not basename(name).startswith(".env"):  # its values must not get into the record
                    self.read(name)

    def _rule(self, statement: str) -> list[str]:
        head, semicolon, first_line = statement.partition(";")
        names, _, needs = self.expand(head).partition(":")
        if assignment := _ASSIGNMENT.fullmatch(needs.strip()):  # for these targets only
            self.variables.setdefault(assignment[1], UNKNOWN)
            return []
        for target in names.split():
            self.needs[target] += needs.lstrip(":").replace("|", " ").split()
            self.lines[target] += [first_line] if semicolon else []
        return names.split()

    def _value(self, name: str) -> str:
        return self.given.get(name) or self.variables.get(name) or self.run.scope.get(name, "")

    def expand(self, text: str, depth: int = 0) -> str:
        def value(reference: re.Match[str]) -> str:
            self.run.trace.step(0.02)
            name = reference[1] or reference[2]
            if name == "$":
                return "$"
            if depth > _DEEPEST or " " in name or ":" in name:
                return UNKNOWN
            return self.expand(self._value(self.expand(name, depth + 1)), depth + 1)

        expanded = _REFERENCE.sub(value, text)
        self.run.trace.step(len(expanded) // 2000)
        return expanded

    def default_goal(self) -> str:
        first = next((name for name in self.needs if not name.startswith(".") and "%" not in name), "")
        return self.expand(self.variables.get(".DEFAULT_GOAL", first))

    def recipes(self, goal: str) -> Iterator[Recipe]:
        self._made.add(goal)
        rule, stem = self._rule_for(goal)
        needs = [name.replace("%", stem) for name in self.needs[rule]]
        for name in needs:
            is_file = name not in self.needs.get(".PHONY", ()) and self.run.disk.exists(self.run.path(name))
            if name not in self._made and not is_file:  # a file that is there is taken to be up to date
                with suppress(LookupError):
                    yield from self.recipes(name)
        self.variables |= {"@": goal, "*": stem, "<": "".join(needs[:1]), "^": " ".join(needs)}
        lines = [_command(self.expand(line)) for line in self.lines[rule]]
        yield Recipe(self.run.scope.cwd, ["\n".join(lines)] if ".ONESHELL" in self.needs else lines, self.given)

    def _rule_for(self, goal: str) -> tuple[str, str]:
        if goal in self.needs:
            return goal, ""
        for rule in self.needs:
            start, percent, end = rule.partition("%")
            if percent and goal.startswith(start) and goal.endswith(end):
                return rule, goal[len(start) :].removesuffix(end)
        raise LookupError(goal)


def _command(line: str) -> str:
    command = line.lstrip(" \t@+-")
    return excused(command) if "-" in line[: len(line) - len(command)] else command


def make(run: Invocation) -> None:
    options = Options(run.args, "-C --directory -f --file --makefile -I -o -W -j? -l?")
    for folder in options.values("-C --directory"):
        run.move_to(folder)
    given = dict(word.partition("=")[::2] for word in options.operands if "=" in word)
    goals = [word for word in options.operands if "=" not in word and not word.isdecimal()]

    def recipes() -> Iterator[Recipe]:
        makefile = _Makefile(run, given)
        usual = next((name for name in ("GNUmakefile", "makefile") if run.disk.exists(run.path(name))), "Makefile")
        for name in options.values("-f --file --makefile") or [usual]:
            makefile.read(name)
        for goal in goals or [makefile.default_goal()]:
            for recipe in makefile.recipes(goal):
                ignored = options.has("-i --ignore-errors")
                yield Recipe(recipe.folder, list(map(excused, recipe.lines)), given) if ignored else recipe

    run.trace.opaque = True
    if not options.has("-n --dry-run --just-print --recon -q --question -t --touch -h --help -v --version"):
        follow(run, recipes, *goals)
