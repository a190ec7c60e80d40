"""Editing a person's JSON settings in place, so that their layout and comments stay as they are."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from jackline.base.errors import JacklineError
from jackline.harnesses.json_fields import value_at

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = r"//[^\n]*|/\*.*?\*/"
_TOKEN = re.compile(rf"(?:[\s\ufeff]|{_COMMENT})*+({_STRING}|[{{}}\[\]:,]|[^\s{{}}\[\]:,/]+)", re.S)
_EXTRAS = re.compile(rf"({_STRING})|{_COMMENT}|,(?=(?:\s|{_COMMENT})*+[}}\]])", re.S)

Path = Sequence[str]


@dataclass(frozen=True, slots=True)
class _Node:
    start: int  # of its key, if it has one
    value: int
    end: int
    key: str
    children: "list[_Node]"


class JsonText:
    """A JSON object as text. `comments` accepts comments and trailing commas, as some harnesses do."""

    def __init__(self, path: str, text: str | None, comments: bool = False) -> None:
        self.path, self._comments = path, comments
        self.text = text if text and text.strip() else "{}\n"
        self.value()

    def value(self, path: Path = ()) -> Any:
        """What stands at `path`, or None."""
        found = self._decode(self.text)
        if not isinstance(found, dict):
            raise JacklineError(f"{self.path} does not hold a JSON object. Mend it, then try again.")
        return value_at(found, path)

    def set(self, path: Path, value: Any) -> None:
        """Objects on the way are made as needed."""
        if self.value(path) == value:
            return
        node, missing = self._nearest(path)
        if not missing:
            self._replace(node.value, node.end, self._layout(value, self._indent_of(node.start)))
            return
        for key in reversed(missing[1:]):
            value = {key: value}
        self._add(node, json.dumps(missing[0]) + ": ", value)

    def append(self, path: Path, item: Any) -> None:
        """Add to the end of a list, unless the item is in it."""
        items = self.value(path)
        if items is None:
            self.set(path, [item])
        elif not isinstance(items, list):
            raise JacklineError(f"{self.path}: {'.'.join(path)} is not a list. Mend it, then try again.")
        elif item not in items:
            self._add(self._nearest(path)[0], "", item)

    def delete(self, path: Path) -> None:
        """Objects that this leaves empty go too."""
        parent, missing = self._nearest(path[:-1]) if self.value(path) is not None else (None, path)
        if parent is None or missing:
            return
        self._cut(parent, max(n for n, child in enumerate(parent.children) if child.key == path[-1]))
        if path[:-1] and self.value(path[:-1]) == {}:
            self.delete(path[:-1])

    def remove(self, path: Path, unwanted: Callable[[Any], bool]) -> None:
        """Take items out of a list. A list that this leaves empty goes too."""
        items = self.value(path)
        numbers = [n for n, item in enumerate(items) if unwanted(item)] if isinstance(items, list) else []
        for number in reversed(numbers):
            self._cut(self._nearest(path)[0], number)
        if numbers and len(numbers) == len(items):
            self.delete(path)

    def replace_item(self, path: Path, number: int, item: Any) -> None:
        """Change one item of a list and keep its place."""
        if self.value(path)[number] != item:
            node = self._nearest(path)[0].children[number]
            self._replace(node.value, node.end, self._layout(item, self._indent_of(node.start)))

    def _decode(self, text: str) -> Any:
        if self._comments:
            text = _EXTRAS.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
        try:
            return json.loads(text.removeprefix("\ufeff"))
        except (ValueError, RecursionError) as error:
            raise JacklineError(f"{self.path} is not valid JSON ({error}). Mend it, then try again.") from error

    def _nearest(self, path: Path) -> tuple[_Node, Path]:
        """The deepest node on the path, and the keys below it that do not exist."""
        node = self._parse(0)
        for depth, key in enumerate(path):
            if self.text[node.value] != "{":
                raise JacklineError(f"{self.path}: {'.'.join(path[:depth])} is not an object. Mend it, then try again.")
            child = next((child for child in reversed(node.children) if child.key == key), None)
            if child is None:
                return node, path[depth:]
            node = child
        return node, ()

    def _token(self, at: int) -> re.Match[str]:
        token = _TOKEN.match(self.text, at)
        assert token, "the text was decoded before"
        return token

    def _parse(self, at: int, keyed: bool = False) -> _Node:
        token = self._token(at)
        start, key, children = token.start(1), "", []
        if keyed:
            key = json.loads(token[1])
            token = self._token(self._token(token.end()).end())
        end = token.end()
        while token[1] in ("{", "["):
            following = self._token(end)
            if following[1] not in ("}", "]", ","):
                children.append(self._parse(end, keyed=token[1] == "{"))
                end = children[-1].end
                continue
            end = following.end()
            if following[1] != ",":
                break
        return _Node(start, token.start(1), end, key, children)

    def _add(self, parent: _Node, key: str, value: Any) -> None:
        outer = self._indent_of(parent.start)
        last = parent.children[-1] if parent.children else None
        if last and "\n" not in self.text[parent.value : last.start]:
            self._replace(last.end, last.end, f", {key}{json.dumps(value, ensure_ascii=False)}")
            return
        indent = self._indent_of(last.start) if last else outer + self._step()
        entry = f"\n{indent}{key}{self._layout(value, indent)}"
        if not last:
            self._replace(parent.value + 1, parent.value + 1, f"{entry}\n{outer}")
            return
        remark = re.compile(r"[ \t]*//[^\r\n]*").match(self.text, last.end)
        self._replace(last.end, remark.end() if remark else last.end, f",{remark[0] if remark else ''}{entry}")

    def _cut(self, parent: _Node, number: int) -> None:
        child = parent.children[number]
        start = len(self.text[: child.start].rstrip())
        following = self._token(child.end)
        if following[1] == ",":
            self._replace(start, following.end(), self.text[child.end : following.start(1)].rstrip(" "))
        elif number:
            comma = self._token(parent.children[number - 1].end).start(1)
            between = self.text[comma + 1 : start]
            ends_line = "//" in between and not self.text[child.end :].lstrip(" \t").startswith(("\n", "\r"))
            self._replace(comma, child.end, between + "\n" * ends_line)
        else:
            rest = self.text[child.end : parent.end - 1]
            bare = start == parent.value + 1 and not rest.strip()
            self._replace(start if bare else child.start, parent.end - 1 if bare else child.end, "")

    def _replace(self, start: int, end: int, text: str) -> None:
        if "\r\n" in self.text:
            text = text.replace("\r\n", "\n").replace("\n", "\r\n")
        self.text = self.text[:start] + text + self.text[end:]

    def _layout(self, value: Any, indent: str) -> str:
        return json.dumps(value, indent=self._step(), ensure_ascii=False).replace("\n", "\n" + indent)

    def _step(self) -> str:
        indented = re.search(r'\n([ \t]+)"', self.text)
        return indented[1] if indented else "  "

    def _indent_of(self, at: int) -> str:
        line = self.text[self.text.rfind("\n", 0, at) + 1 : at]
        return line[: len(line) - len(line.lstrip(" \t"))]
