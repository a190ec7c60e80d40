"""What only Claude Code's transcript tells of the person's prompts: those typed mid-turn, and those taken back."""

import json
from collections.abc import Iterator

from jackline.base.bounded import keep_latest
from jackline.events import Call, Prompt, Rewind
from jackline.harnesses.json_fields import Row, string, table, tables, text_of
from jackline.harnesses.prompts import read_prompt
from jackline.harnesses.transcript import BAD_ROW
from jackline.harnesses.transcript_tail import CATCH_UP_LIMIT, read_part

_USER_SAID = "the user said:\n"
_ROWS = 20_000
_PROMPTS = 200


class Branch:
    """Rows form a tree by `parentUuid`. A prompt that hangs below an earlier row takes back the prompts since."""

    def __init__(self) -> None:
        self.prompts: dict[int, str] = {}  # those on the present branch, by their number
        self._count = 0
        self._counts: dict[str, int] = {}  # a row -> the prompts up to it

    def note(self, row: Row) -> None:
        keep_latest(self._counts, string(row.get("uuid")), self._count, _ROWS)

    def add(self, row: Row, text: str) -> tuple[str, ...]:
        """The prompts that this one takes back."""
        parent = row.get("parentUuid", "")
        since = self._counts.get("root" if parent is None else string(parent) or "unknown", self._count)
        if parent is None:
            self._counts["root"] = since
        taken = tuple(self.prompts.pop(number) for number in list(self.prompts) if number >= since)
        keep_latest(self.prompts, self._count, text, _PROMPTS)
        self._count += 1
        self.note(row)
        return taken


class Queue:
    """What is typed while the agent works waits here. "remove" hands it to the running turn."""

    def __init__(self) -> None:
        self.waiting: list[str] = []

    def apply(self, row: Row) -> str:
        """The text that the running turn is given, if any."""
        operation, text = row.get("operation"), text_of(row.get("content"))
        if operation == "enqueue":
            self.waiting = [*self.waiting[-_PROMPTS:], text]
        elif operation == "popAll":
            self.waiting = []
        elif self.waiting:
            left = self.waiting.pop(self.waiting.index(text) if text in self.waiting else 0)
            return left if operation == "remove" else ""
        return ""


def unannounced(path: str, cursor: int) -> list[Prompt | Rewind]:
    """For hooks: what happened after `cursor` that no hook was told of."""
    tail = read_part(path, CATCH_UP_LIMIT, from_end=True, after=cursor)
    events: list[Prompt | Rewind] = []
    if any(_is_fork(row, path) for row in _rows(tail, b'"user"') if _typed(row)):
        events += _rewinds(path)
    queue, texts = Queue(), []
    for row in _rows(tail, b'"queue-operation"'):
        texts.append(queue.apply(row) if row.get("type") == "queue-operation" else "")
    texts += (_feedback_in(row) for row in _rows(tail, b'"toolDenialKind"'))
    # One that still waits holds at once: the call that it forbids may be the very next.
    prompts = map(read_prompt, filter(None, (*texts, *queue.waiting)))
    return events + [each for each in prompts if each.source == "person"]


def answers(call: Call | None, response: Row) -> tuple[tuple[str, str], ...]:
    given = table(response.get("answers")) if call and call.tool == "AskUserQuestion" else {}
    return tuple((question, string(answer)) for question, answer in given.items())


def feedback(output: str) -> str:
    """What the person typed on turning a call down."""
    return output.partition(_USER_SAID)[2] if output.startswith("The user doesn't") else ""


def _feedback_in(row: Row) -> str:
    blocks = tables(table(row.get("message")).get("content")) if "toolDenialKind" in row else []
    return "".join(feedback(text_of(block.get("content"))) for block in blocks)


def _rows(data: bytes, mark: bytes) -> Iterator[Row]:
    for line in data.split(b"\n")[:-1] if mark in data else ():
        if mark in line and (mark != b'"user"' or b'"tool_use_id"' not in line):
            try:
                yield table(json.loads(line))
            except BAD_ROW:
                continue


def _typed(row: Row) -> str:
    if row.get("type") != "user" or row.get("isMeta") or row.get("isSidechain") or row.get("isCompactSummary"):
        return ""
    content = table(row.get("message")).get("content")
    is_result = isinstance(content, list) and any(table(each).get("type") == "tool_result" for each in content)
    prompt = read_prompt("" if is_result else text_of(content))
    return prompt.text if prompt.source == "person" else ""


def _is_fork(row: Row, path: str) -> bool:
    """Its parent is named three times: by itself, and by two children."""
    parent = string(row.get("parentUuid"))
    return not parent or read_part(path, CATCH_UP_LIMIT, from_end=True).count(f'"{parent}"'.encode()) > 2


def _rewinds(path: str) -> list[Rewind]:
    branch, taken = Branch(), list[str]()
    for row in _rows(read_part(path, CATCH_UP_LIMIT, from_end=True), b'"parentUuid"'):
        if text := _typed(row):
            taken += branch.add(row, text)
        else:
            branch.note(row)
    gone = tuple(text for text in dict.fromkeys(taken) if text not in branch.prompts.values())
    return [Rewind(gone)] if gone else []
