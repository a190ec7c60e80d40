"""Commands as people write them in sentences and rules, and the acts that they stand for."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import cast

from jackline.base.text import word_set
from jackline.intent.acts import PULL_REQUEST, Act, ActKind
from jackline.intent.lexicon import ALSO_ENGLISH, CONTAINERS, DETERMINERS, INSIDE, PROGRAMS, TASKS
from jackline.intent.wording import is_literal, literal

ANY_PROGRAM = "*"
WITH_LEASE = "git push --force-with-lease"

_PROGRAM = re.compile(r"[a-z][\w.+-]*|[\w.~/-]*/[\w.+-]+")
_SCRIPT = re.compile(r"\./.*[^/]|.*\.(?:sh|bash)")
_CODE = re.compile(r"[|;&(){}#\\]|\s[<>=]\s|::")
_PLACEHOLDER = re.compile(r"<[^<>]{1,40}>")
_LEADING = DETERMINERS | word_set("system global native local underlying old legacy command cli")
_TRAILING = word_set("command commands cli flag flags option options entries binary tool") | CONTAINERS & {"script"}
_SUBCOMMANDS = word_set(
    """install add remove uninstall update upgrade ci run test build check fmt lint publish exec start dev sync lock get
    mod tidy generate clean clippy compose up down prune system volume rm apply destroy delete init migrate reset db
    push pull commit merge rebase stash checkout switch restore tag amend cherry-pick revert fetch worktree branch
    config pr create release deploy audit fix format link hard pop drop"""
)
_GIT_ACTS: dict[str, ActKind] = {
    "commit": "commit",
    "stash": "stash",
    "rebase": "rebase",
    "merge": "merge",
    "tag": "tag",
}
_WHOLE_COMMANDS: dict[str, Act] = {
    **{f"git {name}": Act(kind) for name, kind in _GIT_ACTS.items()},
    **dict.fromkeys(("git add -A", "git add --all", "git add .", "git add -A .", "git add *"), Act("stage-all")),
    **dict.fromkeys(("git commit --amend", "* --amend"), Act("amend")),
    **dict.fromkeys(("git commit --no-verify", "git commit -n", "* --no-verify"), Act("skip-hooks")),
    "gh pr create": Act("pull-request"),
    "gh pr merge": Act("merge", (PULL_REQUEST,)),
}


def act_of_command(command: str) -> Act:
    """`git push origin main` is a push to main, however a call spells that."""
    if act := _WHOLE_COMMANDS.get(command):
        return act
    words = command.split()
    options = {word for word in words if word.startswith("-")}
    operands = [word for word in words[2:] if word not in options]
    is_general = operands[:1] in ([], ["origin"], ["*"])
    if words[:2] != ["git", "push"] or not is_general or not options <= {"-f", "--force"}:
        return Act("run", (command,))
    branches = tuple(ref.rpartition(":")[2] for ref in operands[1:] if ref != "*")
    return Act("force-push", branches, sparing=(WITH_LEASE,)) if options else Act("push", branches)


@lru_cache(maxsize=256)
def acts_of_rule(acts: tuple[str, ...], commands: tuple[str, ...]) -> tuple[Act, ...]:
    """The acts in a rule's `act`, such as "push main", and those that the commands in its `run` stand for."""
    named = [(cast(ActKind, kind), objects) for kind, *objects in map(str.split, acts)]
    merges = {"merge": (PULL_REQUEST,)}  # no call shows which branch a pull request goes to
    return (
        *(Act(kind, (*objects, *merges.get(kind, ())) if objects else ()) for kind, objects in named),
        *(act for act in map(act_of_command, commands) if act.kind != "run"),
    )


def as_command(text: str, programs: Collection[str] = (), is_run: bool = False) -> str:
    """`text` as the words of a rule, or "" if it is no simple command. With `is_run` the sentence calls it one."""
    if text.startswith("--"):
        text = f"{ANY_PROGRAM} {text}"
    text = _PLACEHOLDER.sub("…", text.removeprefix("$ "))
    words = [word for word in text.split() if word not in ("...", "[…]") and not (word[0] == "[" and word[-1] == "]")]
    if not words or _CODE.search(text) or not (words[0] == ANY_PROGRAM or _PROGRAM.fullmatch(words[0])):
        return ""
    if not (is_run or words[0] in (ANY_PROGRAM, *programs) or words[0] in PROGRAMS or _SCRIPT.fullmatch(words[0])):
        return ""
    if words[:2] == ["git", "add"] and "…" in text:
        return ""  # as a wildcard it would read as "everything"
    return " ".join(words).replace("…", "*")


def take_command(item: list[str], programs: Collection[str], is_run: bool) -> tuple[str, list[str]]:
    """The command with which a phrase starts, and the words after it."""
    for at, word in enumerate(item[:5]):
        if word in ("namely", "like") and at and item[at - 1] in ("commands", "operations", "jobs", "tools"):
            return take_command(item[at + 1 :], programs, is_run)  # "destructive commands like `git clean`"
        if (
            word in ("with", "using", "via")
            and at
            and item[at - 1] in TASKS
            and is_literal("".join(item[at + 1 : at + 2])[:1])
        ):
            return take_command(item[at + 1 :], programs, False) if item[at + 1][1] != "-" else ("", item)
    at = next((at for at, word in enumerate(item) if word not in _LEADING), len(item))
    if at == len(item):
        return "", item
    first, end = item[at], at + 1
    words = [literal(first)]
    if is_literal(first) and first[1] == "-" and len(first) == 3:
        return "", item  # a single letter means something else to each program
    if not is_literal(first) or " " not in words[0]:
        while end < len(item) and _is_argument(item[end], words):
            words.append("--hard" if item[end] == "hard" else literal(item[end]))
            end += 1
    if not is_literal(first) and (first not in PROGRAMS or (first in ALSO_ENGLISH and end == at + 1 < len(item))):
        return "", item
    while end < len(item) and item[end] in _TRAILING:
        end += 1
    command = as_command(" ".join(words), programs, is_run)
    return (command, item[end:]) if command else ("", item)


def _is_argument(word: str, before: list[str]) -> bool:
    if is_literal(word):
        return " " not in literal(word) and (word[1] in "-." or len(before) > 1)
    if before[:2] == ["git", "push"] and word not in INSIDE:
        return word == "origin" or before[-1] == "origin"
    return (
        word in _SUBCOMMANDS
        or ":" in word
        or (before[-1] == "run" and word not in INSIDE | _LEADING | {"for", "with", "on"})
    )
