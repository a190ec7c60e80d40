"""Redirections, and the heredoc bodies that follow the next newline."""

from __future__ import annotations

from jackline.shell.grammar.dollars import ExpansionReader
from jackline.shell.grammar.scanner import DIGITS, NAME_CHARACTERS, Budget
from jackline.shell.grammar.words import plain_word
from jackline.shell.syntax import Literal, Redirection, Word

_OPERATORS = ("<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">|", ">&", ">", "&>>", "&>")
_LARGEST_DESCRIPTOR = 2**31 - 1


class RedirectionReader(ExpansionReader):
    def __init__(self, text: str, budget: Budget) -> None:
        super().__init__(text, budget)
        self.awaiting_body: list[Redirection] = []  # each still has its delimiter as the target
        self.in_substitution = False

    def redirection(self) -> Redirection | None:
        """The redirection that comes next, if one does."""
        character = self.skip_blanks()
        if character not in DIGITS and character not in ("<", ">", "&", "{"):
            return None
        descriptor = self._descriptor()
        operator = "" if self.at_word() else self.take_any(_OPERATORS)
        if not operator:
            return None
        self.skip_blanks()
        duplicates = operator in ("<&", ">&")
        if duplicates and self.take("-"):  # a token of its own: `>&-ls` runs ls
            return Redirection(descriptor, operator, plain_word("-"))
        start = self.position
        if (following := self._descriptor()) and not (duplicates and following.isdigit()):
            raise self.unexpected(f"a word after `{operator}`")
        self.position = start
        redirection = Redirection(descriptor, operator, self.word())
        if operator in ("<<", "<<-"):
            self.awaiting_body.append(redirection)
        return redirection

    def skip_newlines(self) -> str:
        """Move past blank lines, comments and heredoc bodies, and return the next character."""
        while (character := self.skip_blanks()) == "\n":
            self.position += 1
            if self.awaiting_body:
                self.read_heredocs()
        return character

    def read_heredocs(self) -> None:
        awaiting, self.awaiting_body = self.awaiting_body, []
        self.last_uncountable = self.position
        for redirection in awaiting:
            delimiter, quoted = self._delimiter(redirection.target)
            body = self._body(delimiter, quoted, redirection.operator == "<<-", redirection is awaiting[-1])
            expands = not quoted and ("$" in body or "`" in body or "\\" in body)
            redirection.target = Word(self.expansions_in(body) if expands else [Literal(body, True)], body)

    def _descriptor(self) -> str:
        """The `2` of `2>` or the `{name}` of `{name}>`."""
        start = self.position
        if self.take("{"):
            name = self.take_name()
            if name and self.take("["):
                name += f"[{self.take_while(NAME_CHARACTERS)}]"
                if not self.take("]"):
                    self._refuse_computed_descriptor(start)
                    name = ""
            descriptor = f"{{{name}}}" if name and self.take("}") else ""
        else:
            descriptor = self.take_while(DIGITS)
            significant = descriptor.lstrip("0")[:11]
            if significant and int(significant) > _LARGEST_DESCRIPTOR:
                descriptor = ""
        if descriptor and self.peek() in ("<", ">") and not self.at_word():
            return descriptor
        self.position = start
        return ""

    def _refuse_computed_descriptor(self, start: int) -> None:
        self.position = start
        if self.word().text.replace("\\\n", "").endswith("]}") and self.peek() in ("<", ">"):
            raise self.error("a descriptor with a computed subscript is not supported")
        self.rewind(start)

    def _delimiter(self, word: Word) -> tuple[str, bool]:
        """The line that ends a heredoc, and whether it was quoted. Bash does not expand it."""
        if (literal := word.literal) is not None:
            return literal, any(isinstance(part, Literal) and part.quoted for part in word.parts)
        quoted = word.text[0] == word.text[-1] == '"'
        text = word.text[1:-1] if quoted else word.text
        if not set(text) <= NAME_CHARACTERS | {"$", "{", "}"}:
            raise self.error("a heredoc's delimiter holds an expansion")
        return text, quoted

    def _body(self, delimiter: str, quoted: bool, strip_tabs: bool, last: bool) -> str:
        lines = []
        while self.position < len(self.text):
            start = self.position
            written = self._line(join=not quoted)
            line = written.lstrip("\t") if strip_tabs else written
            if delimiter in (written, line):
                break
            if self.in_substitution and line.startswith(delimiter) and ")" in line[len(delimiter) :]:
                # Bash ends the heredoc at `EOF)`, and reads the rest of that line as commands.
                if not last or not self.text.startswith(written, start):
                    raise self.error("it is unclear where a heredoc inside `$(` ends", start)
                self.rewind(start + len(written) - len(line) + len(delimiter))
                break
            lines.append(line + "\n")
        return "".join(lines)

    def _line(self, join: bool) -> str:
        pieces: list[str] = []
        while True:
            end = self.end_of_line()
            piece = self.text[self.position : end]
            self.position = min(end + 1, len(self.text))
            if not (join and end < len(self.text) and (len(piece) - len(piece.rstrip("\\"))) % 2):
                return "".join([*pieces, piece])
            pieces.append(piece[:-1])
