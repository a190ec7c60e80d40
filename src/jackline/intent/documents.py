"""The instructions in one instruction file."""

import re
from dataclasses import replace

from jackline.intent.lexicon import NODE_MANAGERS, PYTHON_MANAGERS
from jackline.intent.markdown import read_markdown
from jackline.intent.reading import Read, read_passage
from jackline.intent.statements import Ban, Instruction, Source

# Under such a heading, a ban on a whole kind of act is meant for that occasion.
_OCCASION = re.compile(
    r"(?i)\b(?:mode|phase|step|stage \d|if|during|example|examples|reviewers?|subagents?|sub-agents?)\b"
)


def read_document(text: str, source: Source) -> list[Instruction]:
    document = read_markdown(text)
    programs = frozenset(command.split()[0] for command in document.commands)
    shown = list(dict.fromkeys(document.commands))[:500]
    found: dict[str, Instruction] = {}
    read = Read()
    for passage in document.passages:
        read.instructions = []
        read_passage(passage, source, read, programs)
        for instruction in read.instructions:
            bans = [ban for ban in instruction.bans if ban.act.objects or not _OCCASION.search(passage.heading)]
            kept = tuple(filter(None, (_beside(ban, shown) for ban in bans)))
            found.setdefault(instruction.text, replace(instruction, bans=kept))
    return list(found.values())


def _beside(ban: Ban, shown: list[str]) -> Ban | None:
    """The ban, less what the same file shows being run: `npm install -g pnpm` beside "never npm"."""
    act = ban.act
    if act.kind != "run":
        return ban
    objects = act.objects
    if len(objects) > 1 and not act.sparing[1:] and all(" " in each for each in objects):  # implied by "use pnpm"
        used = {command.split()[0] for command in shown if "-g" not in command.split()}
        objects = tuple(each for each in objects if each.split()[0] not in used)
    managers = {each.split()[0] for each in objects} & {*NODE_MANAGERS, *PYTHON_MANAGERS}
    spared = [each for each in shown if each.split()[0] in managers and len(each.split()) > 2 and _is_set_up(each)]
    return replace(ban, act=replace(act, objects=objects, sparing=(*act.sparing, *spared[:20]))) if objects else None


def _is_set_up(command: str) -> bool:
    words = command.split()
    return "-g" in words or "--global" in words or words[-1].partition("@")[0] in (*NODE_MANAGERS, *PYTHON_MANAGERS)
