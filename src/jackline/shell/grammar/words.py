"""Words and their quoting. What starts with `$` or a backtick is left to `dollars`."""

from __future__ import annotations

from jackline.shell.grammar.scanner import METACHARACTERS, Scanner
from jackline.shell.syntax import Literal, Part, Substitution, Word

_SPECIAL_IN_WORD = METACHARACTERS | frozenset("\\'\"$`")
_SPECIAL_IN_QUOTES = frozenset('\\"$`')
_SPECIAL_IN_BRACKETS = frozenset("\\'\"$`()[]}<>")
_OPENERS = {")": "(", "]": "[", "}": "${"}

# Where text stands decides what its quotes and backslashes mean.
BARE = "bare"
DOUBLE_QUOTES = "double quotes"
HEREDOC = "heredoc"
PATTERN = "pattern"  # `"${x#here}"`: quotes work as in bare text
VALUE = "value"  # `"${x:-here}"` and subscripts: single quotes hide a closing bracket, but not an expansion
ARITHMETIC = "arithmetic"  # as VALUE, and `<(` is a comparison


def plain_word(text: str) -> Word:
    return Word([Literal(text, False)], text)


def joined(parts: list[Part]) -> list[Part]:
    """`parts` with neighbouring literals of the same quoting made one."""
    if len(parts) < 2:
        return parts
    result: list[Part] = []
    texts: list[str] = []
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        if not isinstance(part, Literal):
            result.append(part)
            continue
        texts.append(part.text)
        if not (isinstance(following, Literal) and following.quoted == part.quoted):
            result.append(Literal("".join(texts), part.quoted))
            texts.clear()
    return result


class WordReader(Scanner):
    """The first four methods are supplied by the layers above, since words hold commands."""

    def dollar(self, context: str) -> list[Part]:
        raise NotImplementedError

    def backticks(self, context: str) -> Substitution:
        raise NotImplementedError

    def substitution(self, kind: str, quoted: bool) -> Substitution:
        raise NotImplementedError

    def expansions_in(self, text: str) -> list[Part]:
        raise NotImplementedError

    def word(self, regex: bool = False) -> Word:
        """The word that must come next. In the `regex` after `=~`, `|` and `(...)` belong to the word."""
        self.skip_blanks()
        word = self.rest_of_word(self.position, [], regex)
        if not word.parts:
            raise self.unexpected("a word")
        return word

    def rest_of_word(self, start: int, parts: list[Part], regex: bool = False) -> Word:
        self.count_piece()
        end = self.position
        while character := self.peek():
            if character not in _SPECIAL_IN_WORD:
                parts.append(Literal(self.take_plain(_SPECIAL_IN_WORD), False))
            elif character not in METACHARACTERS:
                parts += self._quoted_or_expanded(character, BARE)
            elif character in "<>" and (kind := self.take_any(("<(", ">("))):
                parts.append(self.substitution(kind, False))
            elif character == "(" and (regex or _ends_in_extglob_operator(parts)):
                self.position += 1
                parts += [Literal("(", False), *self.enclosed(")", BARE, counted=True).parts, Literal(")", False)]
            elif regex and self.take("|"):
                parts.append(Literal("|", False))
            else:
                break
            end = self.position
        return Word(joined(parts), self.text[start:end])

    def quoted_text(self, context: str) -> list[Part]:
        """The rest of a string in DOUBLE_QUOTES, or all of a HEREDOC."""
        start = self.position
        closer = '"' if context == DOUBLE_QUOTES else ""
        parts: list[Part] = []
        while (character := self.peek()) != closer:
            if not character:
                raise self.unclosed("a double quote", start)
            if character in "\\$`":
                parts += self._quoted_or_expanded(character, context)
            else:
                parts.append(Literal(self.take_plain(_SPECIAL_IN_QUOTES), True))
        self.position += len(closer)
        return joined(parts) or [Literal("", True)]

    def enclosed(self, closer: str, context: str, counted: bool = False) -> Word:
        """The text before the matching `closer`, which is passed too.

        Where it is `counted`, bash finds the closer by counting brackets, even those inside an expansion.
        """
        self.descend()
        start, quoted = self.position, context in (VALUE, ARITHMETIC)
        parts: list[Part] = []
        opened = {")": 0, "]": 0, "}": 0}
        while (character := self.peek()) != closer or opened[closer]:
            before = self.position
            if not character:
                raise self.unclosed(f"`{_OPENERS[closer]}`", start)
            if character in "\\'\"$`":
                parts += self._quoted_or_expanded(character, context)
            elif character in "<>" and context != ARITHMETIC and (kind := self.take_any(("<(", ">("))):
                parts.append(self.substitution(kind, False))
            else:
                self._count_bracket(character, opened)
                parts.append(Literal(self.take_plain(_SPECIAL_IN_BRACKETS), quoted))
                continue
            if counted and character in "$`<>":
                self._refuse_miscounting(before, closer)
        if any(opened.values()):
            self.last_uncountable = self.position
        self.position += 1
        self.ascend()
        return Word(joined(parts), self.text[start : self.position - 1])

    def single_quoted(self, text: str, context: str) -> list[Part]:
        if context in (VALUE, ARITHMETIC) and ("$" in text or "`" in text):
            return self.expansions_in(text)
        return [Literal(text, True)]

    def _count_bracket(self, character: str, opened: dict[str, int]) -> None:
        if character in "([":
            opened[")" if character == "(" else "]"] += 1
        elif character in ")]" and opened[character]:
            opened[character] -= 1
        elif character in ")]":
            self.last_uncountable = self.position

    def _refuse_miscounting(self, start: int, closer: str) -> None:
        """Refuse the expansion just read if counting its brackets could end the text around it elsewhere."""
        source = self.text[start : self.position] if closer == "]" else ""
        if self.last_uncountable > start or ("(" in source and ("[" in source or "]" in source)):
            raise self.error(f"an expansion makes it unclear where `{_OPENERS[closer]}` is closed", start)

    def _quoted_or_expanded(self, character: str, context: str) -> list[Part]:
        self.position += 1
        if character == "$":
            return self.dollar(context)
        if character == "`":
            return [self.backticks(context)]
        if character == '"':
            return self.quoted_text(DOUBLE_QUOTES)
        if character == "\\":
            return [self._escaped(context)]
        start, end = self.position, self.text.find("'", self.position)
        if end < 0:
            raise self.unclosed("a single quote", start)
        self.position = end + 1
        parts = self.single_quoted(self.text[start:end], context)
        return parts if context in (BARE, PATTERN) else [Literal("'", True), *parts, Literal("'", True)]

    def _escaped(self, context: str) -> Literal:
        character = self.text[self.position : self.position + 1]
        self.position += len(character)
        if context in (BARE, PATTERN):
            return Literal(character or "\\", True)
        escapable = "\\$`" if context == HEREDOC else '\\$`"' if context == DOUBLE_QUOTES else '\\$`"}'
        return Literal(character if character and character in escapable else "\\" + character, True)


def _ends_in_extglob_operator(parts: list[Part]) -> bool:
    last = parts[-1] if parts else None
    return isinstance(last, Literal) and not last.quoted and last.text[-1] in "?*+@!"
