"""Holding a command against the words of an allowlist entry or a rule."""

import shlex
from collections.abc import Sequence
from itertools import pairwise
from os.path import dirname, normpath

from jackline.base.patterns import name_matches
from jackline.session.world import World
from jackline.shell.effects import Effect, is_known
from jackline.shell.names import plain_name

# Spellings of one option, so that a rule on `git push --force` also holds for `-f`.
_SAME = ({"-f", "--force"}, {"-r", "-R", "--recursive"}, {"-g", "--global"}, {"-y", "--yes"}, {"-a", "--all"})


def words_of(entry: str) -> list[str]:
    if "'" not in entry and '"' not in entry:
        return entry.split()
    try:
        return shlex.split(entry) or [entry]
    except ValueError:
        return entry.split()


def is_allowed(run: Effect, entries: Sequence[str], world: World) -> bool:
    """An entry must spell the start of the command, or of one that starts it up to and including its name."""
    if run.manner and _is_found_by_name(run, world):
        return True
    for words in map(words_of, entries):
        if _is_program(run, words[0], world) and _starts_with(run.argv[1:], words[1:]):
            return True
        for outer in run.via:
            if outer[0] == words[0] and _starts_with(outer[1:], words[1:]) and run.argv[0] in words[1:]:
                return True
    return False


def _is_program(run: Effect, name: str, world: World) -> bool:
    if "/" in name:
        path = normpath(world.home + name[1:] if name.startswith("~/") else f"{world.root}/{name}")
        return name_matches(name if name.startswith("/") else path, run.target)
    return _is_found_by_name(run, world) and (name_matches(name, run.argv[0]) or name == plain_name(run.argv[0]))


def _is_found_by_name(run: Effect, world: World) -> bool:
    """./scripts/ls is not ls."""
    return "/" not in run.target or world.is_program_folder(dirname(run.target))


def _starts_with(args: Sequence[str], words: Sequence[str]) -> bool:
    pairs = zip(words, args, strict=False)
    return len(args) >= len(words) and all(
        word == arg or is_known(arg) & name_matches(word, arg) for word, arg in pairs
    )


def is_named(run: Effect, entry: str) -> bool:
    """For rules: the program, the entry's operands as the leading ones, and its options anywhere."""
    program, *words = words_of(entry)
    if not name_matches(plain_name(program), plain_name(run.argv[0])):
        return False
    args = run.argv[1:]
    before_dashes = args[: args.index("--") if "--" in args else None]
    given = {option for arg in before_dashes for option in _options(arg)}
    pairs = [*map("=".join, pairwise(args)), *args]
    operands = []
    for previous, word in pairwise(["", *words]):
        if not word.startswith("-"):
            is_value = previous.startswith("-") and any(name_matches(f"{previous}={word}", pair) for pair in pairs)
            operands += [] if is_value else [word]
        elif not (
            word == "--"
            or all(_same(each) & given for each in _options(word))
            or any(name_matches(word, each) for each in (pairs if "=" in word else before_dashes))
        ):
            return False
    return _leads(operands, args)


def _options(word: str) -> list[str]:
    if word.startswith("--"):
        return list({word, word.partition("=")[0]})
    return [f"-{letter}" for letter in word[1:]] if word.startswith("-") else []


def _same(option: str) -> set[str]:
    return next((group for group in _SAME if option in group), {option})


def _leads(operands: list[str], args: Sequence[str]) -> bool:
    """A word after an option may be its value, and so is passed over unless it is the one looked for."""
    after_option = False
    for arg in args:
        if operands and not arg.startswith("-") and name_matches(operands[0], arg):
            operands = operands[1:]
        elif operands and not arg.startswith(("-", "+")) and not after_option:
            return False
        after_option = arg.startswith("-") and "=" not in arg
    return not operands
