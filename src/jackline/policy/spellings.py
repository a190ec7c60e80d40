"""Holding a command against the words of a rule, whichever way either spells it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from jackline.base.patterns import name_matches
from jackline.policy.commands import words_of
from jackline.shell.names import plain_name

# Spellings of one option: in any program, and after these first words.
_SAME = ("-f --force", "-r -R --recursive", "-g --global", "-y --yes", "-a --all")
_SAME_IN = {
    ("git", "add"): ("-A --all", "-u --update", "-p --patch"),
    ("git", "commit"): ("-n --no-verify", "-s --signoff", "-S --gpg-sign", "-m --message"),
    ("git", "push"): ("-d --delete", "-u --set-upstream"),
    ("git", "branch"): ("-d --delete", "-m --move"),
    ("git", "rebase"): ("-i --interactive",),
    ("git", "stash"): ("-u --include-untracked",),
    ("docker",): ("-v --volumes", "-d --detach"),
    ("podman",): ("-v --volumes", "-d --detach"),
    ("npm",): ("-D --save-dev", "-E --save-exact"),
    ("pnpm",): ("-D --save-dev", "-E --save-exact", "-w --workspace-root"),
    ("pip",): ("-U --upgrade", "-e --editable"),
    ("pytest",): ("-x --exitfirst", "-q --quiet", "-v --verbose"),
    ("cargo",): ("-p --package", "-r --release", "--all --workspace"),
    ("sed",): ("-i --in-place",),
    ("jest",): ("-u --updateSnapshot",),
    ("vitest",): ("-u --update",),
}
# Other names for a command's first words.
_ALIASES: dict[tuple[str, ...], tuple[str, ...]] = {
    ("docker-compose",): ("docker", "compose"),
    ("podman-compose",): ("podman", "compose"),
    ("py.test",): ("pytest",),
    ("git", "stage"): ("git", "add"),
    **{("npm", name): ("npm", "install") for name in ("i", "add", "in")},
    **{("npm", name): ("npm", "run", "test") for name in ("test", "t", "tst")},
    **{(manager, "i"): (manager, "install") for manager in ("pnpm", "bun")},
    **{(manager, "run"): (manager,) for manager in ("pnpm", "yarn")},
    ("npm", "start"): ("npm", "run", "start"),
    ("npm", "run-script"): ("npm", "run"),
    ("cargo", "t"): ("cargo", "test"),
    ("cargo", "b"): ("cargo", "build"),
    ("docker", "container", "rm"): ("docker", "rm"),
}


def is_named(argv: Sequence[str], entry: str) -> bool:
    """The program, the entry's operands as the leading ones, and its options anywhere."""
    program, *words = _entry_words(entry)
    name, *args = _usual(("yarn", "install") if tuple(argv) == ("yarn",) else argv)
    if not name_matches(program, name):
        return False
    if words[-1:] == ["--"] and "--" not in args:
        return False
    same = [each.split() for each in (*_SAME_IN.get((name, *args[:1]), ()), *_SAME_IN.get((name,), ()), *_SAME)]
    before_dashes = args[: args.index("--") if "--" in args and "--" not in words else None]
    given = {option for arg in before_dashes for option in _options(arg)}
    pairs = [*map("=".join, pairwise(args)), *args]
    operands = []
    for previous, word in pairwise(["", *words]):
        if not word.startswith("-"):
            is_value = previous.startswith("-") and any(name_matches(f"{previous}={word}", pair) for pair in pairs)
            operands += [] if is_value else [word]
        elif not (
            word == "--"
            or all(
                given.intersection(next((group for group in same if each in group), [each])) for each in _options(word)
            )
            or any(name_matches(word, each.partition("=")[0]) for each in before_dashes)
            or ("=" in word and any(name_matches(word, each) for each in pairs))
        ):
            return False
    return _leads(operands, args)


@lru_cache(maxsize=1024)
def _entry_words(entry: str) -> tuple[str, ...]:
    return _usual(words_of(entry))


def _usual(argv: Sequence[str]) -> tuple[str, ...]:
    words = (plain_name(argv[0]) or argv[0], *argv[1:])
    for length in (3, 2, 1):
        if alias := _ALIASES.get(words[:length]):
            return (*alias, *words[length:])
    return words


def _options(word: str) -> list[str]:
    if word.startswith("--"):
        return list({word, word.partition("=")[0]})
    return [f"-{letter}" for letter in word[1:]] if word.startswith("-") else []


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
