"""Lists, pipelines and simple commands."""

from __future__ import annotations

from jackline.shell.grammar.redirections import RedirectionReader
from jackline.shell.grammar.scanner import METACHARACTERS
from jackline.shell.grammar.words import BARE, VALUE, plain_word
from jackline.shell.syntax import (
    Array,
    Assignment,
    Chain,
    Command,
    Literal,
    Part,
    Pipeline,
    Redirection,
    Script,
    Simple,
    Substitution,
    Word,
)

CLOSING_KEYWORDS = frozenset(("then", "elif", "else", "fi", "do", "done", "esac", "}", "in", "]]"))
OPENING_KEYWORDS = frozenset(("{", "if", "while", "until", "for", "select", "case", "[["))
_KEYWORDS = OPENING_KEYWORDS | CLOSING_KEYWORDS | {"!", "time", "coproc", "function"}
_TAKE_ARRAYS = frozenset(("declare", "typeset", "local", "export", "readonly", "alias", "eval", "let"))


class CommandReader(RedirectionReader):
    def command(self) -> Command:
        raise NotImplementedError

    def whole_script(self) -> Script:
        script = self.script()
        if self.peek():
            raise self.unexpected("a command or an operator")
        self.read_heredocs()  # the end of the text ends them too
        return script

    def script(self) -> Script:
        """Chains up to the first token that cannot start one."""
        self.descend()
        chains = []
        while self.skip_newlines() not in ("", ")", ";") and self.keyword() not in CLOSING_KEYWORDS:
            chain = self._chain()
            chains.append(chain)
            if self.take("&"):
                chain.background = True
            elif self.peek() != "\n" and (self.sees(";;", ";&") or not self.take(";")):
                break
        self.ascend()
        return Script(chains)

    def substitution(self, kind: str, quoted: bool) -> Substitution:
        start, outer = self.position, (self.awaiting_body, self.in_substitution)
        self.awaiting_body, self.in_substitution = [], True
        body = self.script()
        if not self.peek():
            raise self.unclosed(f"`{kind}`", start)
        self.expect(")")
        if self.awaiting_body:
            raise self.error(f"a heredoc that starts inside `{kind}` must end inside it")
        self.awaiting_body, self.in_substitution = outer
        return Substitution(kind, body, quoted)

    def simple(self) -> Simple:
        command = Simple([], [], [])
        takes_arrays = False
        while True:
            if redirection := self.redirection():
                command.redirections.append(redirection)
            elif not self.at_word():
                break
            elif command.words:
                command.words.append(self._declaration() if takes_arrays else self.word())
            elif isinstance(item := self._assignment_or_program(command), Assignment):
                command.assignments.append(item)
            else:
                command.words.append(item)
                takes_arrays = item.text.replace("\\\n", "") in _TAKE_ARRAYS
        if not (command.words or command.assignments or command.redirections):
            raise self.unexpected("a command")
        return command

    def _chain(self) -> Chain:
        chain = Chain([self._pipeline()], [])
        while operator := self.take_any(("&&", "||")):
            self.skip_newlines()
            chain.operators.append(operator)
            chain.pipelines.append(self._pipeline())
        return chain

    def _pipeline(self) -> Pipeline:
        pipeline = Pipeline([])
        prefixed = False
        while True:
            self.count_piece()
            if self.take_keyword("!"):  # also in `!(ls)`, which is a pattern only after `shopt -s extglob`
                pipeline.negated = not pipeline.negated
            elif self.take_keyword("time"):
                pipeline.timed = True
                self.take_keyword("-p")
                self.take_keyword("--")
            else:
                break
            prefixed = True
        if prefixed and self.peek() in ("", "\n", ";"):
            return pipeline
        pipeline.commands.append(self.command())
        while self.skip_blanks() == "|" and not self.sees("||"):
            if self.take_any(("|&", "|")) == "|&":
                pipeline.commands[-1].redirections.append(Redirection("2", ">&", plain_word("1")))
            self.skip_newlines()
            pipeline.commands.append(self.command())
        return pipeline

    def _assignment_or_program(self, command: Simple) -> Assignment | Word:
        if self.in_substitution and command.redirections and not command.assignments and self.keyword() in _KEYWORDS:
            # Bash 5.2 prints a substitution with its redirections last and reads it again: `$(>f ! ls)` runs ls.
            raise self.error("a reserved word after a redirection is ambiguous")
        start = self.position
        name = self.take_name()
        index = None
        parts: list[Part] = [Literal(name, False)] if name else []
        if name and self.take("["):
            index_start = self.position
            parts += self._subscript()
            # Bash forgets in some places that an assignment could stand there, and then operators end the word.
            breaks = METACHARACTERS if command.redirections else frozenset(";&|\n")
            if any(isinstance(part, Literal) and not part.quoted and breaks & set(part.text) for part in parts):
                raise self.error("it is unclear whether `[` starts a subscript", start)
            if self.sees("=", "+="):
                self.rewind(index_start)
                index = self.enclosed("]", VALUE)
        operator = self.take_any(("=", "+=")) if name else ""
        if not operator:
            return self.rest_of_word(start, parts)
        start = self.position
        value = self._array(start, []) if self.take("(") else self.rest_of_word(start, [])
        return Assignment(name, value, operator == "+=", index)

    def _subscript(self) -> list[Part]:
        """Where an assignment could stand, `[` opens a subscript in which blanks and operators are plain text."""
        return [Literal("[", False), *self.enclosed("]", BARE).parts, Literal("]", False)]

    def _declaration(self) -> Word:
        start = self.position
        name = self.take_name()
        if name and (operator := self.take_any(("=(", "+=("))):
            return self._array(start, [Literal(name + operator[:-1], False)])
        self.position = start
        return self.word()

    def _array(self, start: int, parts: list[Part]) -> Word:
        elements = []
        while (character := self.skip_blanks()) != ")":
            if character != "\n":
                elements.append(self._element())
            elif self.awaiting_body:
                raise self.error("an array goes on where a heredoc's body should start")
            else:
                self.position += 1
        self.position += 1
        word = Word([*parts, Array(elements)], self.text[start : self.position])
        if self.at_word():
            raise self.unexpected("a space after the array")
        return word

    def _element(self) -> Word:
        start = self.position
        if not self.at_word():
            raise self.unexpected("a word or the array's `)`")
        if not self.take("["):
            return self.word()
        parts = self._subscript()
        if self.sees("=", "+="):
            # Bash expands this subscript twice, so quoting does not stop a substitution in it.
            text = "".join(part.text for part in parts if isinstance(part, Literal))
            if "$(" in text or "`" in text:
                raise self.error("an array's subscript holds a quoted substitution", start)
        return self.rest_of_word(start, parts)
