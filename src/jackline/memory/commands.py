"""What the words of a cited shell command can vouch for. The agent wrote them, so free text vouches for nothing."""

from dataclasses import dataclass

from jackline.shell.analysis import programs_in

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
    for program in programs_in(command):
        if program.name in _REPEATERS:
            found.printed.extend(program.args)
        else:
            found.arguments.extend((*program.via, *program.words, *program.inputs))
    return found
