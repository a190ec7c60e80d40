"""Tokens and matching brackets for JavaScript, Go and Rust: enough to tell code from comments and strings."""

import re

_COMMON = r"""\s+|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|"""
_REST = r"""|[\w$]+|===?|!==?|&&|\|\||=>|\S"""
_TOKENS = {
    "script": re.compile(_COMMON + r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\(?s:.))*+`?""" + _REST),
    "go": re.compile(_COMMON + r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.){1,10}'|`[^`]*+`?""" + _REST),
    "rust": re.compile(
        _COMMON + r"""b?r(#{0,8})"(?s:.*?)(?:"\1|\Z)|"(?:[^"\\]|\\(?s:.))*+"?|'(?:[^'\\\n]|\\.[^'\n]{0,8})'""" + _REST
    ),
}
_REGEX = re.compile(r"/(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.){0,100}+\]){1,300}+/\w*")
_BEFORE_REGEX = frozenset(("(", ",", "=", ":", "[", "!", "&&", "||", "?", "=>", "return"))
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Code:
    def __init__(self, language: str, text: str) -> None:
        self.tokens: list[str] = []
        self.line_starts: set[int] = set()
        self._closes: dict[int, int] = {}
        opened: list[int] = []
        position, pattern = 0, _TOKENS[language]
        while match := pattern.match(text, position):
            if match[0] == "/" and language == "script" and self[len(self.tokens) - 1] in _BEFORE_REGEX:
                match = _REGEX.match(text, position) or match
            token, position = match[0], match.end()
            if token[0].isspace() or token.startswith(("//", "/*")):
                if "\n" in token:
                    self.line_starts.add(len(self.tokens))
                continue
            if token in _CLOSERS:
                opened.append(len(self.tokens))
            elif opened and token == _CLOSERS[self.tokens[opened[-1]]]:
                self._closes[opened.pop()] = len(self.tokens)
            # A formatter may change the kind of quotes.
            self.tokens.append(f'"{token[1:-1]}"' if language == "script" and token[0] in "'`" else token)

    def __getitem__(self, index: int) -> str:
        return self.tokens[index] if 0 <= index < len(self.tokens) else ""

    def close(self, index: int) -> int:
        """The bracket that closes the one at `index`; `index` itself for any other token."""
        return self._closes.get(index, index)

    def level(self, start: int, end: int) -> list[int]:
        """The positions from `start` to `end` that are inside no further bracket."""
        found = []
        while start < end:
            found.append(start)
            start = self.close(start) + 1
        return found

    def items(self, index: int) -> list[tuple[int, int]]:
        """The comma-separated parts inside the bracket at `index`."""
        end = self.close(index)
        commas = [at for at in self.level(index + 1, end) if self[at] == ","]
        return [
            (left + 1, right) for left, right in zip([index, *commas], [*commas, end], strict=True) if left + 1 < right
        ]

    def words(self, start: int, end: int) -> tuple[str, ...]:
        """Tokens without those that a formatter adds or removes."""
        return tuple(
            token
            for at, token in enumerate(self.tokens[start:end], start)
            if token != ";" and not (token == "," and self[at + 1] in (")", "]", "}"))
        )

    def text(self, start: int, end: int) -> str:
        spaced = (
            f" {word} " if word in ("==", "===", "!=", "!==", "&&", "||") else word
            for word in self.words(start, min(end, start + 400))
        )
        return "".join(spaced).replace(",", ", ")
