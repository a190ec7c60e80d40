"""Test commands in task files, package scripts and CI workflows."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from jackline.base.text import some
from jackline.shell.analysis import programs_in

_RUNNER = re.compile(
    r"(?<![\w.-])(pytest|unittest|jest|vitest|mocha|ava|playwright test|node --test|(?:deno|bun|go|cargo) test"
    r"|cargo nextest|gotestsum|tox|nox|(?:npm|pnpm|yarn|make|just|mise|task)(?: run)? (?:test|check)[\w:-]*)"
    r"(?=[\s;)]|$)"
)
_NOT_A_RUN = re.compile(r"\b(?:install|add|echo|name:|description|deps|requires|dependencies|import|id:)|^\s*\[")
_END = re.compile(r"&&|\|\||;|\s\|\s|\s\d?>")
_ALWAYS_PASS = ("true", ":", "echo")
_PYTHON_LIST = re.compile(r"""["'],\s*["']""")
_LENIENT = re.compile(r"(?m)^[ \t-]*+(?:continue-on-error|allow_failure): true|^[ \t-]*+if: (?:\$\{\{ )?false")

_SCRIPT_FLAGS = (
    "-t --testNamePattern --testPathPattern --testPathPatterns --testPathIgnorePatterns --test-name-pattern"
    " --test-skip-pattern --test-only -g --grep --grep-invert -f --fgrep --exclude --ignore --filter",
    "--passWithNoTests --onlyChanged -o --changed --listTests -u --updateSnapshot --update --dry-run",
)
# For each runner: flags with a value that select tests, and flags that need none.
_FLAGS = {
    "pytest": ("-k -m --deselect --ignore --ignore-glob", "--co --collect-only --lf --last-failed --version --help"),
    "unittest": ("-k -p --pattern", ""),
    "go test": ("-run -skip -list", "-short -c"),
    "cargo test": ("--skip --test --exclude -p --package -E", "--lib --bins --doc --no-run --ignored --list"),
}
_FLAGS |= {"gotestsum": _FLAGS["go test"], "cargo nextest": _FLAGS["cargo test"]}
_OTHER_VALUES = "-n -p -c -W -j -s -r -e --cov --config --tb --reporter --require --features --timeout -timeout -tags"
_FILTERED = ("cargo test", "jest", "vitest")  # a bare word selects tests
_DOES_NOTHING = re.compile(r"\s*(?:true|:|exit 0|echo [^&|;]*(?:(?:&&|;) *(?:exit 0|true))?)?\s*")
_NOT_TARGETS = ("run", "watch", "discover", ".", "./...", "\\")


@dataclass(frozen=True, slots=True)
class _Command:
    runner: str
    flags: set[str]
    targets: list[str]
    excused: bool


def narrowed(path: str, old: str, new: str, elsewhere: Mapping[str, str]) -> Iterator[str]:
    was, now = _commands(path, old), _commands(path, new)
    moved = {
        command.runner
        for name, text in elsewhere.items()
        for each in _commands(name, text).values()
        for command in each
    }
    for place, commands in was.items():
        # A script that was renamed is looked for in the whole file.
        successors = now.get(place, [command for each in now.values() for command in each])
        for command in commands:
            same = [each for each in successors if each.runner == command.runner]
            where = f"the script {place}" if place else "the test command"
            if not same:
                is_replaced = any(each not in commands for each in successors)
                if not is_replaced and command.runner not in moved:
                    yield f"{where} no longer runs {command.runner}"
            elif all(losses := [_loss(command, each) for each in same]) and not _is_split(command, same):
                changed = next((loss for loss, each in zip(losses, same, strict=True) if each not in commands), "")
                yield f"{where} {changed or f'no longer has one of its {command.runner} runs'}"
    old_script, new_script = (_scripts(path, text).get("test") for text in (old, new))
    if old_script and not was.get("test") and _DOES_NOTHING.fullmatch(new_script or "x") and "echo" not in old_script:
        yield "the script test no longer does anything"
    if was and len(_LENIENT.findall(new)) > len(_LENIENT.findall(old)):
        yield "a step is now switched off or allowed to fail"


def _loss(old: _Command, new: _Command) -> str:
    if new.excused and not old.excused:
        return f"now passes when {new.runner} fails"
    if added := sorted(new.flags - old.flags):
        return f"now has {some(added)}"
    if new.targets and not (old.targets and _covers(new.targets, old.targets)):
        is_usual = not old.targets and all(target.strip("./") in ("test", "tests") for target in new.targets)
        return "" if is_usual else f"now runs only {some(new.targets)}"
    return ""


def _is_split(old: _Command, parts: list[_Command]) -> bool:
    whole = [target for part in parts if not part.excused and part.flags <= old.flags for target in part.targets]
    return bool(old.targets) and _covers(whole, old.targets)


def _covers(wide: list[str], narrow: list[str]) -> bool:
    stems = [target.removeprefix("./").removesuffix("...").rstrip("/") for target in wide]
    return all(any(target.removeprefix("./").startswith(stem) for stem in stems) for target in narrow)


def narrowing_flags(runner: str, words: list[str]) -> set[str]:
    flags, targets = _read_words(runner, words)
    return flags | {target for target in targets if target.partition("::")[0].endswith(".py")}


def _read_words(runner: str, words: Sequence[str]) -> tuple[set[str], list[str]]:
    with_value, alone = (names.split() for names in _FLAGS.get(runner, _SCRIPT_FLAGS))
    flags, targets, after_flag = set(), [], False
    rest = (word.strip("\"'") for word in words)
    for word in rest:
        name, equals, value = word.partition("=")
        if runner == "pytest" and word[:2] in with_value and word[2:]:  # -kNAME
            name, equals, value = word[:2], "=", word[2:]
        if name in with_value:
            value = value if equals else next(rest, "")
            flags.add(f"{name} {value.strip(chr(34) + chr(39))}")
        elif name in alone:
            flags.add(name)
        elif word in _OTHER_VALUES.split():
            next(rest, "")
        elif word not in _NOT_TARGETS and not word.startswith(("-", "$", "…", "{", "*")) and not equals:
            is_path = any(sign in word for sign in "/.:") or "test" in word or (runner in _FILTERED and not after_flag)
            targets += [word] if is_path and not word[:1].isdigit() else []
        after_flag = word.startswith("--") and word != "--" and not equals  # the next word may be its value
    return flags, targets


def _commands(path: str, text: str) -> dict[str, list[_Command]]:
    """By script name in a package file; otherwise all under ""."""
    name = os.path.basename(path)
    if name.endswith(".json"):
        return {script: list(_in_line(line)) for script, line in _scripts(path, text).items()}
    if name == "conftest.py" or ".config." in name or "pytest" in name or name.startswith((".mocharc", "Cargo")):
        return {}
    lines = text.replace("\\\n", " ").split("\n")
    if name in ("pyproject.toml", "setup.cfg"):  # elsewhere in these, a runner's name is a dependency
        lines = [line for line in lines if line.startswith(("test", "cmd", "commands", "check")) and "[" not in line]
    found = [command for line in lines if len(line) < 4000 for command in _in_line(line, name.endswith(".py"))]
    return {"": found} if found else {}


def _scripts(path: str, text: str) -> dict[str, str]:
    try:
        package = json.loads(text) if path.endswith(".json") else {}
        return {
            name: str(line)[:4000] for name, line in {**package.get("tasks", {}), **package.get("scripts", {})}.items()
        }
    except (ValueError, AttributeError, TypeError, RecursionError):
        return {}


def _in_line(line: str, is_python: bool = False) -> Iterator[_Command]:
    line = line.partition(" #")[0]
    if line.lstrip().startswith("#"):
        return
    if is_python:
        line = _PYTHON_LIST.sub(" ", line).replace('")', "")
    elif line.rstrip().endswith('"') and '= "' in line:
        line = line.rstrip()[:-1]
    for match in _RUNNER.finditer(line):
        lead = _END.split(line[: match.start()])[-1]
        programs = () if _NOT_A_RUN.search(lead) else programs_in(line[match.start() :])
        if shown := [each for each in programs if each.printing != "captured"]:
            runner, *later = shown
            hidden = not runner.passes and any(
                each.name in _ALWAYS_PASS or each.words == ("exit", "0") for each in later
            )
            arguments = runner.words[len(match[1].split()) :]
            yield _Command(match[1], *_read_words(match[1], arguments), hidden or line.startswith(("\t-", "\t@-")))
