"""`parse(text)`: bash source to the tree in `syntax`. Nothing is run or expanded.

This file adds compound commands to the layers in `grammar`.
Where versions or options of bash would disagree about which commands a text holds, the text is refused.
"""

from __future__ import annotations

from jackline.shell.grammar.lists import CLOSING_KEYWORDS, OPENING_KEYWORDS, CommandReader
from jackline.shell.grammar.scanner import MAX_DEPTH, MAX_LENGTH, MAX_PIECES, Budget, ShellSyntaxError
from jackline.shell.grammar.words import plain_word
from jackline.shell.syntax import Chain, Command, Compound, Literal, Parameter, Pipeline, Script, Word

__all__ = ["MAX_DEPTH", "MAX_LENGTH", "MAX_PIECES", "ShellSyntaxError", "parse"]

_NOT_AFTER_COPROC = CLOSING_KEYWORDS | {"!", "function", "coproc"}
_UNARY_TESTS = "abcdefghknoprstuvwxzGLNORS"
_BINARY_TESTS = frozenset(("=", "==", "!=", "=~", "-nt", "-ot", "-ef", "-eq", "-ne", "-lt", "-le", "-gt", "-ge"))


def parse(text: str) -> Script:
    """The tree of `text`, or ShellSyntaxError. Takes time in proportion to the length."""
    if len(text) > MAX_LENGTH:
        raise ShellSyntaxError(f"the command is longer than {MAX_LENGTH:,} characters")
    if "\0" in text:
        raise ShellSyntaxError("the command holds a NUL character")
    try:
        return _Parser(text, Budget(len(text))).whole_script()
    except RecursionError:  # only if the caller had used most of the stack
        raise ShellSyntaxError("the command is nested too deeply") from None


class _Parser(CommandReader):
    def command(self) -> Command:
        keyword = self.keyword()
        if keyword in OPENING_KEYWORDS or self.peek() == "(":
            return self._compound()
        if keyword in CLOSING_KEYWORDS or keyword == "!":
            raise self.unexpected("a command")
        if keyword == "function":
            self.take(keyword)
            return self._function(self.word())
        if keyword == "coproc":
            self.take(keyword)
            return self._coproc()
        command = self.simple()
        if self.peek() == "(" and len(command.words) == 1 and not command.assignments and not command.redirections:
            if not self._take_empty_parentheses():
                raise self.unexpected("an argument or an operator")
            return self._function(command.words[0], has_parentheses=True)
        return command

    def _at_compound(self) -> bool:
        return self.keyword() in OPENING_KEYWORDS or self.peek() == "("

    def _compound(self) -> Compound:
        keyword = self.keyword() or "("
        self.take(keyword)
        if keyword == "(":
            expression = self.arithmetic() if self.peek() == "(" else None
            command = Compound("arithmetic", [expression], []) if expression else self._block("subshell", ")")
        elif keyword == "{":
            command = self._block("group", "}")
        elif keyword == "if":
            command = self._if()
        elif keyword in ("while", "until"):
            command = Compound(keyword, [], [self._body_until("do"), self._body_until("done")])
        elif keyword in ("for", "select"):
            command = self._for(keyword)
        else:
            command = self._case() if keyword == "case" else self._test()
        while redirection := self.redirection():
            command.redirections.append(redirection)
        if command.redirections and self.at_word():
            raise self.unexpected("an operator")
        return command

    def _block(self, kind: str, closer: str) -> Compound:
        return Compound(kind, [], [self._body_until(closer)])

    def _commands(self) -> Script:
        body = self.script()
        if not body.chains:
            raise self.unexpected("a command")
        return body

    def _body_until(self, closer: str) -> Script:
        body = self._commands()
        self.expect(closer)
        return body

    def _if(self) -> Compound:
        bodies = [self._body_until("then"), self._commands()]
        while self.take_keyword("elif"):
            bodies += [self._body_until("then"), self._commands()]
        if self.take_keyword("else"):
            bodies.append(self._commands())
        self.expect("fi")
        return Compound("if", [], bodies)

    def _for(self, keyword: str) -> Compound:
        if keyword == "for" and self.skip_blanks() == "(" and self.sees("(("):
            self.take("(")
            header = self.arithmetic()
            if header is None or header.text.count(";") < 2:
                raise self.error("expected `for ((start; test; step))`")
            self.skip_blanks()
            self.take(";")
            return Compound("arithmetic-for", [header], [self._loop_body()])
        name = _name(self.word())
        items = [Word([Parameter("@", True)], '"$@"')]
        self.skip_blanks()
        if not self.take(";"):
            self.skip_newlines()
            if self.take_keyword("in"):
                items = []
                while self.skip_blanks() != "\n" and not self.take(";"):
                    items.append(self.word())
        return Compound(keyword, items, [self._loop_body()], name)

    def _loop_body(self) -> Script:
        self.skip_newlines()
        if self.take_keyword("{"):
            return self._body_until("}")
        self.expect("do")
        return self._body_until("done")

    def _case(self) -> Compound:
        command = Compound("case", [self.word()], [])
        self.skip_newlines()
        self.expect("in")
        self.last_uncountable = self.position
        while self.skip_newlines() and self.keyword() != "esac":
            self.take("(")
            command.words.append(self.word())
            while self.skip_blanks() == "|":
                self.position += 1
                command.words.append(self.word())
            self.expect(")")
            command.branches += [len(command.bodies)] * (len(command.words) - 1 - len(command.branches))
            command.bodies.append(self.script())
            if not self.take_any((";;&", ";;", ";&")):
                break
        self.expect("esac")
        return command

    def _test(self) -> Compound:
        words: list[Word] = []
        depth = 0
        while True:
            while self.skip_newlines() == "(" or self.keyword() == "!":
                self.count_piece()
                depth += self.peek() == "("
                words.append(plain_word(self.take_any(("(", "!"))))
            words += self._comparison()
            while depth and self.take(")"):
                depth -= 1
                words.append(plain_word(")"))
                self.skip_newlines()
            if not (operator := self.take_any(("&&", "||"))):
                self.expect(")" if depth else "]]")
                return Compound("test", words, [])
            words.append(plain_word(operator))

    def _comparison(self) -> list[Word]:
        first = self.keyword()
        words = [self._test_operand()]
        if len(first) == 2 and first[0] == "-" and first[1] in _UNARY_TESTS:
            words.append(self._test_operand())
        elif (operator := self.keyword() or self.peek()) in _BINARY_TESTS or operator in ("<", ">"):
            self.take(operator)
            words += [plain_word(operator), self._test_operand(regex=operator == "=~")]
        else:
            return words
        self.skip_newlines()
        return words

    def _test_operand(self, regex: bool = False) -> Word:
        if self.keyword() == "]]":
            raise self.unexpected("a word")
        return self.word(regex)

    def _take_empty_parentheses(self) -> bool:
        start = self.position
        if self.skip_blanks() == "(" and self.take("(") and self.skip_blanks() == ")":
            return self.take(")")
        self.position = start
        return False

    def _refuse_pattern(self, name: Word) -> None:
        """Without extglob, `name+(ls)` is a name and a subshell."""
        if any(isinstance(part, Literal) and not part.quoted and "(" in part.text for part in name.parts):
            raise self.error("a name that holds `(` is ambiguous")

    def _function(self, name: Word, has_parentheses: bool = False) -> Compound:
        self._refuse_pattern(name)
        if not has_parentheses:
            self._take_empty_parentheses()
        self.skip_newlines()
        if not self._at_compound():
            raise self.unexpected("the function's body")
        return Compound("function", [], [_script_of(self._compound())], _name(name))

    def _coproc(self) -> Compound:
        if self._at_compound():
            return Compound("coproc", [], [_script_of(self._compound())])
        start = self.position
        if self.keyword() in _NOT_AFTER_COPROC:
            raise self.unexpected("a command")
        if self.at_word() and not (self.take_name() and self.sees("=", "+=", "[")):
            self.position = start
            name = self.word()
            self._refuse_pattern(name)
            if self._at_compound():
                # Bash expands the name, so one that is not plain stays in the tree as a word.
                return Compound("coproc", [] if name.literal else [name], [_script_of(self._compound())], _name(name))
            if self.keyword() in _NOT_AFTER_COPROC or (self.take_name() and self.sees("[")):
                raise self.error("the second word after `coproc` is ambiguous")
        self.rewind(start)
        return Compound("coproc", [], [_script_of(self.simple())])


def _name(word: Word) -> str:
    return word.literal or word.text


def _script_of(command: Command) -> Script:
    return Script([Chain([Pipeline([command])], [])])
