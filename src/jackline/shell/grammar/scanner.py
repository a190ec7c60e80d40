"""A position in shell text, and the limits that keep reading it linear.

Bash drops a backslash and the newline after it before it forms tokens, so `peek` and `take` do the same.
"""

from __future__ import annotations

from jackline.base.errors import JacklineError
from jackline.base.text import one_line

MAX_LENGTH = 1_000_000
MAX_DEPTH = 40
MAX_PIECES = 50_000  # commands, words and expansions together

METACHARACTERS = frozenset(" \t\n;&|()<>")
DIGITS = frozenset("0123456789")
NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_") | DIGITS
_LONGEST_KEYWORD = len("function")


class ShellSyntaxError(JacklineError):
    """The text is not bash, is past a limit, or could be read in more than one way."""


class Budget:
    """What one call of `parse` may still use. The readers of backticks and heredocs share it."""

    __slots__ = ("depth", "pieces", "rereading")

    def __init__(self, length: int) -> None:
        self.depth = MAX_DEPTH
        self.pieces = MAX_PIECES
        self.rereading = 3 * length + 20_000


class Scanner:
    def __init__(self, text: str, budget: Budget) -> None:
        self.text = text
        self.position = 0
        self.budget = budget
        # In arithmetic and patterns, bash finds the end by counting brackets. This is the last place that could
        # mislead it: a comment, a heredoc, a `case`, or a lone bracket in `${...}`.
        self.last_uncountable = -1

    def peek(self) -> str:
        """The next character, or "" at the end."""
        character = self.text[self.position : self.position + 1]
        while character == "\\" and self.text.startswith("\n", self.position + 1):
            self.position += 2
            character = self.text[self.position : self.position + 1]
        return character

    def take(self, expected: str) -> bool:
        """Move past `expected` if it comes next."""
        if self.peek() != expected[0]:
            return False
        start = self.position
        for character in expected:
            if self.peek() != character:
                self.position = start
                return False
            self.position += 1
        return True

    def take_any(self, choices: tuple[str, ...]) -> str:
        """Move past the first of `choices` that comes next, and return it or ""."""
        first = self.peek()
        for choice in choices:
            if choice[0] == first and self.take(choice):
                return choice
        return ""

    def sees(self, *choices: str) -> bool:
        self.peek()
        start = self.position
        found = self.take_any(choices)
        self.position = start
        return bool(found)

    def take_while(self, allowed: frozenset[str]) -> str:
        taken = []
        while (character := self.peek()) in allowed:
            taken.append(character)
            self.position += 1
        return "".join(taken)

    def take_name(self) -> str:
        return "" if self.peek() in DIGITS else self.take_while(NAME_CHARACTERS)

    def take_plain(self, special: frozenset[str]) -> str:
        """The next character, and those after it up to a special one."""
        text, start = self.text, self.position
        end, length = start + 1, len(text)
        while end < length and text[end] not in special:
            end += 1
        self.position = end
        return text[start:end]

    def take_escaped_until(self, closer: str, opener: str) -> str:
        """The raw text before the next `closer` that has no backslash before it."""
        start, special = self.position, frozenset((closer, "\\"))
        while (character := self.text[self.position : self.position + 1]) != closer:
            if not character:
                raise self.unclosed(opener, start)
            self.position += character == "\\"
            self.take_plain(special)
        self.position += 1
        return self.text[start : self.position - 1]

    def end_of_line(self) -> int:
        end = self.text.find("\n", self.position)
        return len(self.text) if end < 0 else end

    def skip_blanks(self) -> str:
        """Move past spaces and any comment, and return the next character."""
        while (character := self.peek()) in (" ", "\t"):
            self.position += 1
        if character != "#":
            return character
        self.position = self.last_uncountable = self.end_of_line()
        return self.peek()

    def at_word(self) -> bool:
        """Whether a word starts or goes on here."""
        character = self.peek()
        if character in ("<", ">"):
            return self.sees("<(", ">(")
        return bool(character) and character not in METACHARACTERS

    def keyword(self) -> str:
        """The next word as it is written, if it is short enough to be a reserved word. Only blanks are passed."""
        self.skip_blanks()
        start = self.position
        ahead = self.text[start : start + _LONGEST_KEYWORD + 1].partition(" ")[0]
        if "\\" not in ahead and METACHARACTERS.isdisjoint(ahead):
            return ahead
        word = ""
        while len(word) <= _LONGEST_KEYWORD and self.at_word():
            word += self.text[self.position]
            self.position += 1
        self.position = start
        return word

    def take_keyword(self, keyword: str) -> bool:
        return self.skip_blanks() == keyword[0] and self.keyword() == keyword and self.take(keyword)

    def expect(self, token: str) -> None:
        self.skip_blanks()
        if not (self.take(token) if token in METACHARACTERS else self.take_keyword(token)):
            raise self.unexpected(f"`{token}`")

    def descend(self) -> None:
        self.budget.depth -= 1
        if self.budget.depth < 0:
            raise ShellSyntaxError(f"the command is nested more than {MAX_DEPTH} levels deep")

    def ascend(self) -> None:
        self.budget.depth += 1

    def count_piece(self) -> None:
        self.budget.pieces -= 1
        if self.budget.pieces < 0:
            raise ShellSyntaxError(f"the command has more than {MAX_PIECES:,} commands, words and expansions")

    def count_rereading(self, length: int) -> None:
        """Text that is read twice at each level of nesting would otherwise take exponential time."""
        self.budget.rereading -= length
        if self.budget.rereading < 0:
            raise ShellSyntaxError(
                "the command nests too much text that has to be read twice, such as `((` or heredocs"
            )

    def rewind(self, position: int) -> None:
        self.count_rereading(self.position - position)
        self.position = position

    def error(self, cause: str, position: int | None = None) -> ShellSyntaxError:
        line = self.text.count("\n", 0, self.position if position is None else position) + 1
        return ShellSyntaxError(f"{cause} (line {line})")

    def unclosed(self, opener: str, position: int) -> ShellSyntaxError:
        return self.error(f"{opener} is never closed", position)

    def unexpected(self, wanted: str) -> ShellSyntaxError:
        rest = one_line(self.text[self.position : self.end_of_line()], 30)
        found = f"`{rest}`" if rest else "the end of the line" if self.peek() else "the end of the command"
        return self.error(f"expected {wanted} but found {found}")
