"""Editing a person's TOML settings in place, so that their layout and comments stay as they are."""

import tomllib
from collections.abc import Sequence
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from jackline.base.errors import JacklineError
from jackline.harnesses.json_fields import table, value_at

Path = Sequence[str]


class TomlText:
    def __init__(self, path: str, text: str | None) -> None:
        self.path, self.text = path, text or ""
        self._values = self._decode(self.text)

    def value(self, path: Path = ()) -> Any:
        """What stands at `path`, or None."""
        return value_at(self._values, path)

    def table(self, path: Path) -> dict[str, Any]:
        return table(self.value(path))

    def set(self, path: Path, value: Any, comment: str = "") -> None:
        """Tables on the way are made as needed."""
        if self.value(path) == value:
            return
        depth = next((n for n in range(1, len(path)) if self.value(path[:n]) is None), len(path))
        if depth > 1 and not isinstance(self.value(path[: depth - 1]), dict):
            raise JacklineError(f"{self.path}: {'.'.join(path[: depth - 1])} is not a table. Mend it, then try again.")
        wanted = _with(self._values, path, value)
        # A new table goes at the end, which leaves every line as it is. Only an inline table forbids that.
        if self.value(path) is None and (isinstance(value, dict) or depth < len(path)):
            piece = tomlkit.document()
            _put(piece, path, 1, value, comment)
            newline = "\r\n" if "\r\n" in self.text else "\n"
            gap = "" if not self.text else newline if self.text.endswith("\n") else newline * 2
            if self._accept(self.text + gap + piece.as_string().replace("\n", newline), wanted):
                return
        document = self._document()
        _put(document, path, depth, value, comment)
        self._finish(document, wanted, path)

    def delete(self, path: Path) -> None:
        """Tables that this leaves empty go too."""
        if self.value(path) is None:
            return
        while len(path) > 1 and len(self.value(path[:-1])) == 1:
            path = path[:-1]
        document = self._document()
        del _walk(document, path[:-1])[path[-1]]
        before, _, after = self.text.partition(self.text.strip("\r\n"))  # tomlkit leaves blank lines at the ends
        self._finish(document, _with(self._values, path, None), path)
        self.text = before + self.text.strip("\r\n") + after if self.text.strip() else ""

    def comment_on(self, path: Path) -> str:
        if self.value(path) is None:
            return ""
        parent = _walk(self._document(), path[:-1])
        line = next((line for line in self.text.splitlines() if path[-1] in line.partition("=")[0]), "")
        return "" if isinstance(parent, InlineTable) else line.partition("#")[2].strip()

    def _document(self) -> Any:
        try:
            return tomlkit.parse(self.text.removeprefix("\ufeff"))
        except (TOMLKitError, RecursionError) as error:
            raise JacklineError(f"{self.path} cannot be edited ({error}). Simplify it, then try again.") from error

    def _finish(self, document: Any, wanted: dict[str, Any], path: Path) -> None:
        mark = "\ufeff" if self.text.startswith("\ufeff") else ""
        text = mark + document.as_string()
        if 0 < self.text.count("\r\n") == self.text.count("\n"):
            text = text.replace("\r\n", "\n").replace("\n", "\r\n")
        if not self._accept(text, wanted):
            raise JacklineError(
                f"{self.path}: {'.'.join(path)} cannot be changed without harm to other settings. "
                f"Write {path[0]} as an ordinary [table], then try again."
            )

    def _accept(self, text: str, wanted: dict[str, Any]) -> bool:
        """Take an edit only if it says exactly what was meant."""
        try:
            if _comparable(self._decode(text)) != _comparable(wanted):
                return False
        except JacklineError:
            return False
        self.text, self._values = text, wanted
        return True

    def _decode(self, text: str) -> dict[str, Any]:
        try:
            return tomllib.loads(text.removeprefix("\ufeff"))
        except (ValueError, RecursionError) as error:
            raise JacklineError(f"{self.path} is not valid TOML ({error}). Mend it, then try again.") from error


def _put(document: Any, path: Path, depth: int, value: Any, comment: str) -> None:
    """Assign at `path[:depth]`, whose parent exists."""
    parent = _walk(document, path[: depth - 1])
    is_inline = isinstance(parent, InlineTable)
    item = _inline(value) if is_inline else tomlkit.item(value)
    if comment and not is_inline:
        item.comment(comment)
    for key in reversed(path[depth:]):
        outer: Any = tomlkit.inline_table() if is_inline else tomlkit.table(isinstance(item, dict))
        outer[key] = item
        item = outer
    parent[path[depth - 1]] = item


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return tomlkit.item(value)
    inline = tomlkit.inline_table()
    inline.update(value)
    return inline


def _walk(document: Any, path: Path) -> Any:
    for key in path:
        document = document[key]
    return document


def _with(values: dict[str, Any], path: Path, value: Any) -> dict[str, Any]:
    """A copy with `value` at `path`. None takes the key out."""
    inner = _with(values.get(path[0], {}), path[1:], value) if path[1:] else value
    return {key: each for key, each in {**values, path[0]: inner}.items() if each is not None}


def _comparable(value: Any) -> Any:
    """As text, because nan does not equal itself."""
    return {key: _comparable(each) for key, each in value.items()} if isinstance(value, dict) else repr(value)
