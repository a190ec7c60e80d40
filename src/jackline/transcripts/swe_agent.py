"""SWE-agent's `.traj` files: the prompts are in `history`, and every step is in `trajectory`."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any

from jackline.events import Event, Stop
from jackline.harnesses.json_fields import Row, arguments, string, table, tables
from jackline.harnesses.transcript import Reader
from jackline.transcripts.messages import ListReader

_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|(\S+)""")
# The names of each command's leading arguments.
_COMMANDS = {
    "open": ("path",),
    "create": ("filename",),
    "goto": ("line_number",),
    "scroll_up": (),
    "scroll_down": (),
    "search_dir": ("search_term", "dir"),
    "search_file": ("search_term", "file"),
    "find_file": ("file_name", "dir"),
    "str_replace_editor": ("command", "path"),
    "edit": (),
    "insert": (),
    "submit": (),
}


def reader_for(row: Row) -> Reader | None:
    steps = row.get("trajectory")
    is_run = isinstance(steps, list) and ("history" in row or any("action" in step for step in tables(steps[:1])))
    return TrajectoryReader() if is_run else None


class TrajectoryReader(ListReader):
    format = "swe-agent"

    def unpack(self, row: Row) -> Iterable[Any] | None:
        self.version = string(table(row.get("info")).get("swe_agent_version"))
        history = (message for message in tables(row.get("history")) if not message.get("is_demo"))
        return [*itertools.takewhile(lambda message: message.get("role") != "assistant", history), *row["trajectory"]]

    def read(self, row: Row) -> Iterator[Event]:
        yield from super().read(row)
        if "action" not in row:
            return
        action, thought = string(row["action"]).strip(), string(row.get("thought"))
        yield from self.said(thought)
        if action:
            yield self.step(None, _function(action), 0)
            yield self.result("", string(row.get("observation")), 0)
        state = table(arguments(row.get("state")))
        self._open_file = string(state.get("open_file")).removeprefix("n/a") or self._open_file
        self.cwd = string(state.get("working_dir")) or self.cwd
        if action == "submit":
            yield Stop(thought)


def _function(action: str) -> Row:
    name, *rest = action.split(maxsplit=1)
    if name not in _COMMANDS:
        return {"name": "bash", "input": {"command": action}}
    text = "".join(rest)
    words = (match[match.lastindex or 0] for match in _WORD.finditer(text))
    given = dict(zip(_COMMANDS[name], words, strict=False))
    if name in ("edit", "insert", "str_replace_editor"):
        given["new_str" if name == "str_replace_editor" else "text"] = text
    return {"name": name, "input": given}
