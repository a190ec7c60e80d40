"""What follows a `$` or a backtick: parameters, arithmetic and command substitutions."""

from __future__ import annotations

import re

from jackline.shell.grammar.scanner import DIGITS, ShellSyntaxError
from jackline.shell.grammar.words import ARITHMETIC, BARE, DOUBLE_QUOTES, HEREDOC, PATTERN, VALUE, WordReader
from jackline.shell.syntax import Arithmetic, Literal, Parameter, Part, Script, Substitution, Word

_SPECIAL_PARAMETERS = frozenset("@*#?-$!")
_VALUE_OPERATORS = (":-", ":=", ":?", ":+", "-", "=", "?", "+")
_PATTERN_OPERATORS = ("##", "#", "%%", "%", "//", "/#", "/%", "/", "^^", "^", ",,", ",", "~~", "~")
_OPERATORS = (*_VALUE_OPERATORS, *_PATTERN_OPERATORS, ":", "@", "*")
_ESCAPE = re.compile(
    r"\\([0-7]{1,3}|x\{H*\}?|xH{1,2}|uH{1,4}|UH{1,8}|c\\\\|c.|.)".replace("H", "[0-9a-fA-F]"), re.DOTALL
)
_SINGLE = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


class ExpansionReader(WordReader):
    def whole_script(self) -> Script:
        raise NotImplementedError

    def dollar(self, context: str) -> list[Part]:
        self.count_piece()
        quoted = context not in (BARE, PATTERN)
        character = self.peek()
        if self.take("("):
            return [self._double_parenthesis(quoted) if self.peek() == "(" else self.substitution("$(", quoted)]
        if self.take("{"):
            return [self._braced_parameter(context, quoted)]
        if self.take("["):
            return [Arithmetic(self.enclosed("]", ARITHMETIC, counted=True), quoted)]
        if context not in (DOUBLE_QUOTES, HEREDOC):
            if self.take("'"):
                return self.single_quoted(self._ansi_c(), context)
            if self.take('"'):
                return self.quoted_text(DOUBLE_QUOTES)
        if character in DIGITS or character in _SPECIAL_PARAMETERS:
            self.position += 1
            return [Parameter(character, quoted)]
        name = self.take_name()
        return [Parameter(name, quoted) if name else Literal("$", quoted)]

    def backticks(self, context: str) -> Substitution:
        self.count_piece()
        source = self.take_escaped_until("`", "a backtick")
        if '\\"' in source and context in (PATTERN, VALUE, ARITHMETIC):
            raise self.error('`\\"` between backticks inside an expansion is ambiguous')
        if any(hider in source.replace("\\\n", "") for hider in ("#", "<<", "case", "${")):
            self.last_uncountable = self.position
        pieces = source.split("\\\\")
        for escaped in '$`"' if context == DOUBLE_QUOTES else "$`":
            pieces = [piece.replace("\\" + escaped, escaped) for piece in pieces]
        body = self._script_in("\\".join(piece.replace("\\\n", "") for piece in pieces), "between backticks")
        return Substitution("$(", body, context not in (BARE, PATTERN))

    def arithmetic(self) -> Word | None:
        """From between the two of `((`: the expression, or None, having moved nowhere, if it is a subshell."""
        start = self.position
        self.take("(")
        expression = self.enclosed(")", ARITHMETIC, counted=True)
        if self.text.startswith("\\\n", self.position):
            raise self.error("a line break inside `))` is ambiguous")
        if self.take(")"):
            return expression
        self.rewind(start)
        return None

    def expansions_in(self, text: str) -> list[Part]:
        """The parts of text in which only `$`, backticks and backslashes are special."""
        reader = self._reader_of(text)
        try:
            return reader.quoted_text(HEREDOC)
        except ShellSyntaxError as error:
            raise _within("in a heredoc or other text that bash expands", error) from None

    def _script_in(self, text: str, place: str) -> Script:
        reader = self._reader_of(text)
        try:
            return reader.whole_script()
        except ShellSyntaxError as error:
            raise _within(place, error) from None

    def _reader_of(self, text: str) -> ExpansionReader:
        self.count_rereading(len(text))
        return type(self)(text, self.budget)

    def _double_parenthesis(self, quoted: bool) -> Part:
        if expression := self.arithmetic():
            return Arithmetic(expression, quoted)
        # Bash finds the end of `$((a) | b)` as it does for arithmetic, and only then reads it as commands.
        source = self.enclosed(")", ARITHMETIC, counted=True).text
        return Substitution("$(", self._script_in(source, "in `$((`"), quoted)

    def _ansi_c(self) -> str:
        source = self.take_escaped_until("'", "`$'`")
        return _decoded(source) if "\\" in source else source

    def _braced_parameter(self, context: str, quoted: bool) -> Parameter:
        if self.peek() in (" ", "\t", "\n", "|"):
            raise self.error("`${ ` runs commands in some versions of bash and is an error in others")
        start = self.position
        prefix = self.take_any(("#", "!"))
        name = self._parameter_name()
        if prefix and (not name or (name in ("-", "?", "#") and self.peek() != "}")):
            self.position = start  # `${#}` and `${#-x}`: the sign is the name
            prefix, name = "", self._parameter_name()
        index = self._index() if name and self.take("[") else None
        if name and self.take("}"):
            return Parameter(name, quoted, "", None, prefix, index)
        operator = self.take_any(_OPERATORS) if name else ""
        if not operator:
            self.rewind(start)
            return Parameter("", quoted, "", self.enclosed("}", VALUE))
        if operator == ":" or (operator in _VALUE_OPERATORS and context not in (BARE, PATTERN)):
            context = VALUE
        elif context != BARE:
            context = PATTERN
        return Parameter(name, quoted, operator, self.enclosed("}", context), prefix, index)

    def _parameter_name(self) -> str:
        character = self.peek()
        if character not in _SPECIAL_PARAMETERS:
            return self.take_while(DIGITS) or self.take_name()
        if self.sees("$(", "${", "$[", "$'", '$"', "$$"):
            return ""
        self.position += 1
        return character

    def _index(self) -> Word:
        index = self.enclosed("]", VALUE)
        if any(isinstance(part, Literal) and "}" in part.text for part in index.parts):
            raise self.error("a `}` in a subscript makes it unclear where `${` is closed")
        return index


def _within(place: str, error: ShellSyntaxError) -> ShellSyntaxError:
    """The error with its place, since its line is counted from there."""
    return error if str(error).startswith(place) else ShellSyntaxError(f"{place}: {error}")


def _decoded(source: str) -> str:
    """The escapes of `$'...'`. Bytes that are not UTF-8 come back as surrogates, and a NUL ends the text."""
    text = _ESCAPE.sub(_unescape, source).partition("\0")[0]
    try:
        return text.encode(errors="surrogateescape").decode(errors="surrogateescape")
    except UnicodeEncodeError:
        return text


def _unescape(match: re.Match[str]) -> str:
    kind, rest = match[1][0], match[1][1:]
    if kind in "01234567":
        return _byte(int(match[1], 8))
    if not rest:
        return _SINGLE.get(kind, match[0])
    if kind == "x":
        return _byte(int(rest.strip("{}")[-2:] or "0", 16))
    if kind == "c":
        return "\x7f" if rest == "?" else chr(ord(rest[0]) & 0x1F)
    code = int(rest, 16)
    if code >= 0x80000000:
        return ""
    return chr(code) if code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"


def _byte(value: int) -> str:
    return bytes([value & 0xFF]).decode(errors="surrogateescape")
