"""What the words of a cited shell command can vouch for. The agent wrote them, so free text vouches for nothing."""

from dataclasses import dataclass

from jackline.shell.parser import ShellSyntaxError, parse
from jackline.shell.syntax import Simple, walk

_REPEATERS = ("echo", "printf", "true", "false", ":")


@dataclass(frozen=True, slots=True)
class CommandWords:
    arguments: list[str]  # of programs that do work, the programs included
    printed: list[str]  # given to `echo` and its like

    @property
    def names(self) -> str:
        """Programs, options and paths: no comment and no quoted sentence."""
        return " ".join(word for word in self.arguments if len(word.split()) == 1)


def command_words(command: str) -> CommandWords:
    found = CommandWords([], [])
    try:
        commands = [node for node in walk(parse(command)) if isinstance(node, Simple)]
    except ShellSyntaxError:
        return found
    for simple in commands:
        words = [word.literal or "" for word in simple.words]
        if words and words[0].rpartition("/")[2] in _REPEATERS:
            found.printed.extend(word.text for word in simple.words[1:])
        else:
            found.arguments.extend(words)
            found.arguments.extend(each.target.literal or "" for each in simple.redirections if each.operator == "<")
    return found
