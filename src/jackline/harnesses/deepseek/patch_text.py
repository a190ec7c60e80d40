"""Editing cordis.patch.yml, a YAML or JSON list, in place, so that its layout and comments stay as they are."""

import io
import json
from collections.abc import Callable
from itertools import accumulate
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from jackline.base.errors import JacklineError

SIZE_LIMIT, NESTING_LIMIT = 256 << 10, 100  # beyond these, the YAML parser takes long


def entries_in(path: str, text: str | None) -> list[Any]:
    if len(text or "") > SIZE_LIMIT:
        raise JacklineError(f"{path} is larger than the limit of {SIZE_LIMIT >> 10} KB.")
    if max(accumulate((each in "[{") - (each in "]}") for each in text or " ")) > NESTING_LIMIT:
        raise JacklineError(f"{path} is nested deeper than the limit of {NESTING_LIMIT} levels.")
    try:
        entries = YAML().load(text or "")
    except (YAMLError, RecursionError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise JacklineError(f"{path} is not valid YAML ({cause}). Mend it, then try again.") from error
    if entries is not None and not isinstance(entries, list):
        raise JacklineError(f"{path} does not hold a list. Mend it, then try again.")
    return [] if entries is None else entries


def edited(path: str, text: str, kept: Callable[[Any], Any], added: list[Any]) -> str:
    """`kept(entry)` is what stays of an entry, or None. `added` goes at the end."""
    entries = entries_in(path, text)
    remains = [kept(entry) for entry in entries]
    wanted = [each for each in remains if each is not None] + added
    mark, result = ("\ufeff", text[1:]) if text.startswith("\ufeff") else ("", text)
    try:
        for number in reversed(range(len(entries))):
            if remains[number] is None:
                result = _without(result, number)
        for entry in added:
            result = _with(result, json.dumps(entry, ensure_ascii=False))
        if _plain(entries_in(path, result)) == _plain(wanted):
            return mark + result
    except (JacklineError, YAMLError):
        pass
    # An unusual layout, or an entry that is shared with other rows: ruamel.yaml keeps the comments.
    for number in reversed(range(len(entries))):
        if remains[number] is None:
            del entries[number]
        else:
            entries[number] = remains[number]
    entries.extend(added)
    YAML().dump(entries, dumped := io.StringIO())
    return dumped.getvalue()


def _plain(entries: list[Any]) -> str:
    return json.dumps(entries, default=lambda tagged: str(getattr(tagged, "value", tagged)))


def _with(text: str, entry: str) -> str:
    top, newline = YAML().compose(text), "\r\n" if "\r\n" in text else "\n"
    if top is None or not getattr(top, "flow_style", False):
        indent = " " * top.start_mark.column if top else ""
        return f"{text}{newline if text and text[-1] != chr(10) else ''}{indent}- {entry}{newline}"
    at = top.value[-1].end_mark.index if top.value else top.start_mark.index + 1
    return f"{text[:at]}{',' if top.value else ''}{newline}  {entry}{text[at:]}"


def _without(text: str, number: int) -> str:
    top = YAML().compose(text)
    items = top.value
    if not top.flow_style:
        start, end = text.rfind("\n", 0, items[number].start_mark.index) + 1, text.find("\n", _end_of(items[number]))
        return text[:start] + (text[end + 1 :] if end >= 0 else "")
    start, end = len(text[: items[number].start_mark.index].rstrip()), items[number].end_mark.index
    if number and text[start - 1] == ",":
        return text[: start - 1] + text[end:]
    return text[:start] + text[end:].removeprefix(",")


def _end_of(node: Any) -> int:
    """A block's own end mark lies beyond the comments that follow it."""
    while isinstance(node.value, list) and node.value and not node.flow_style:
        node = node.value[-1][1] if isinstance(node.value[-1], tuple) else node.value[-1]
    return int(node.end_mark.index)
