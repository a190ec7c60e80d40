"""From words to the arguments that a program gets, as far as they can be known."""

from collections.abc import Callable
from os.path import dirname

from jackline.base.patterns import has_wildcard, name_matches
from jackline.base.secrets import is_secret_variable
from jackline.shell.effects import UNKNOWN, is_known, secret, unknown_like
from jackline.shell.globs import expand_braces, expand_glob
from jackline.shell.syntax import Arithmetic, Literal, Parameter, Part, Substitution, Word
from jackline.shell.trace import Scope, TooComplex, Trace

_LONGEST_VALUE = 4_000_000

# Quoted characters hide behind non-characters while braces, spaces and wildcards do their work.
_ACTIVE = "{},~*?[\\() \t\n"
_EXPANDING = frozenset(_ACTIVE)
_HIDDEN = "".join(chr(0xFDE0 + number) for number in range(len(_ACTIVE)))
_KEEP = "\ufdef"  # makes "" an argument
_QUOTE = str.maketrans(_ACTIVE, _HIDDEN)
_QUOTE_VALUE = str.maketrans(_ACTIVE[:4] + "\t\n", _HIDDEN[:4] + "  ")
_UNQUOTE = str.maketrans(_HIDDEN, _ACTIVE, _KEEP)
_AS_PATTERN = _UNQUOTE | {ord(_HIDDEN[at]): "\\" + _ACTIVE[at] for at in range(4, 8)}


class Expander:
    """`substitute` follows the commands inside a word, and returns what stands in their place."""

    def __init__(self, trace: Trace, scope: Scope, substitute: Callable[[Substitution], str]) -> None:
        self.trace, self.scope, self.substitute = trace, scope, substitute

    def arguments(self, words: list[Word]) -> list[str]:
        return [field for word in words for field in self._fields(word)]

    def text(self, word: Word | None) -> str:
        """One string, as in an assignment or a heredoc: no splitting and no wildcards."""
        if word is None or not word.parts:
            return ""
        text = self._bounded("".join(" ".join(self._values(part)) for part in word.parts))
        first = word.parts[0]
        return self._tilde(text) if isinstance(first, Literal) and not first.quoted and first.text[:1] == "~" else text

    def arithmetic(self, text: str) -> None:
        if "[$(" in text or "[`" in text:
            self.trace.unknown("run a command hidden in an array index")

    def _bounded(self, text: str) -> str:
        if len(text) > _LONGEST_VALUE:
            raise TooComplex(f"a word in it expands to more than {_LONGEST_VALUE:,} characters")
        self.trace.step(len(text) // 2000)
        return text

    def _fields(self, word: Word) -> list[str]:
        if len(word.parts) == 1 and isinstance(only := word.parts[0], Literal) and _stands_for_itself(only):
            return [only.text]
        pieces = []
        for part in word.parts:
            values = self._values(part)
            if getattr(part, "quoted", True):
                pieces.append(" ".join(_KEEP + value.translate(_QUOTE) for value in values))
            else:
                pieces.append(values[0] if isinstance(part, Literal) else " ".join(values).translate(_QUOTE_VALUE))
        text = self._bounded("".join(pieces))
        choices = [text]
        if "{" in text and ("," in text or ".." in text):
            choices = expand_braces(text)
            self.trace.step(len(choices) // 4)
        return [path for choice in choices for field in choice.split(" ") if field for path in self._paths(field)]

    def _paths(self, field: str) -> list[str]:
        if "~" in field:
            name, equals, value = field.partition("=")
            field = name + equals + self._tilde(value) if equals and name.isidentifier() else self._tilde(field)
        is_pattern = (has_wildcard(field) or field.endswith(")")) and field not in ("[", "[[") and len(field) < 4096
        if is_pattern and (found := expand_glob(field.translate(_AS_PATTERN), self.scope, self.trace)):
            return found
        return [field.translate(_UNQUOTE)]

    def _tilde(self, text: str) -> str:
        if not text.startswith("~"):
            return text
        user, slash, rest = text[1:].partition("/")
        if variable := {"": "HOME", "+": "PWD", "-": "OLDPWD"}.get(user):
            return self.scope.get(variable) + slash + rest
        if not user.replace("-", "_").isidentifier():
            return text
        homes = dirname(self.trace.home).rstrip("/") or "/home"
        return ("/root" if user == "root" else f"{homes}/{user}") + slash + rest

    def _values(self, part: Part) -> list[str]:
        if isinstance(part, Literal):
            return [part.text]
        if isinstance(part, Parameter):
            return self._parameter(part)
        if isinstance(part, Substitution):
            return [self.substitute(part)]
        if isinstance(part, Arithmetic):
            self.arithmetic(self.text(part.expression))
            return [UNKNOWN]
        return self.arguments(part.elements)

    def _parameter(self, part: Parameter) -> list[str]:
        index, operand = self.text(part.index), self.text(part.operand)
        values = self._lookup(part.name, index)
        if part.operator == "@" and operand == "P":
            self.trace.unknown("run the commands in a variable's value")
        if part.prefix:
            return [self.scope.get(values[0]) if part.prefix == "!" and values else UNKNOWN]
        if part.operator in (":-", "-", ":=", "="):
            # The default is the one value that the text tells.
            return [operand] if values in ([], [""], [UNKNOWN]) else values
        if part.operator in (":+", "+"):
            return [operand if any(values) else ""]
        if part.operator in ("", ":?", "?"):
            self.trace.checks_variables |= part.operator == ":?"
            return values
        return [_edited(value, part.operator, operand) for value in values]

    def _lookup(self, name: str, index: str) -> list[str]:
        variables = self.scope.variables
        if name in ("?", "$", "!", "#", "RANDOM"):
            return ["0"]  # one number is as good as another
        if name.isdecimal() and name != "0" and "@" in variables:
            name, index = "@", str(int(name[:6]) - 1)
        elif name in ("@", "*"):
            name, index = "@", "@"
        values = list(variables.get(name, (secret(name) if is_secret_variable(name) else UNKNOWN,)))
        if index in ("@", "*") or values == [UNKNOWN]:
            return values
        if index.isdecimal() or not index:
            return values[int(index[:6] or 0) :][:1] or [""]
        return [UNKNOWN]


def _stands_for_itself(literal: Literal) -> bool:
    """A quick yes for most words. False means "not sure"."""
    text = literal.text
    return 0 < len(text) < 1000 and text.isascii() and (literal.quoted or _EXPANDING.isdisjoint(text))


def _edited(value: str, operator: str, operand: str) -> str:
    """`${value%operand}` and its kind."""
    if not is_known(value + operand) or len(value) + len(operand) > 512:
        folder = value.partition(UNKNOWN)[0].rpartition("/")[0]
        return f"{folder}/{UNKNOWN}" if folder and operator == "%" and "/" not in operand else unknown_like(value)
    cuts = range(len(value) + 1)
    if operator in ("#", "##"):
        ends = [at for at in cuts if name_matches(operand, value[:at])] or [0]
        return value[ends[0 if operator == "#" else -1] :]
    if operator in ("%", "%%"):
        starts = [at for at in cuts if name_matches(operand, value[at:])] or [len(value)]
        return value[: starts[-1 if operator == "%" else 0]]
    old, _, new = operand.partition("/")
    if operator in ("/", "//") and old and not has_wildcard(old):
        return value.replace(old, new, 1 if operator == "/" else -1)
    return {",,": value.lower(), "^^": value.upper()}.get(operator, UNKNOWN)
