"""For hooks: reading only what a harness has appended to its transcript."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from typing import BinaryIO

from jackline.events import Event, Said, Usage
from jackline.harnesses.transcript import BAD_ROW, Reader

# A hook that joins a long session reads its end only.
CATCH_UP_LIMIT = 2 << 20

ReadNew = Callable[[str, int], tuple[list[Event], int]]


def follow(
    read_new: ReadNew, path: str, cursors: Mapping[str, int], starting: bool
) -> tuple[list[Event], dict[str, int]]:
    """What `Hooks.catch_up` returns for one file."""
    if not os.path.isfile(path) or os.path.getsize(path) == cursors.get(path):
        return [], {}
    if starting:  # what a fork or a resumed session said before is not news
        return [], {} if path in cursors else {path: os.path.getsize(path)}
    events, cursor = read_new(path, cursors.get(path, 0))
    return events, {path: cursor} if cursor != cursors.get(path, 0) else {}


def read_part(path: str, size: int, from_end: bool, after: int = 0) -> bytes:
    """The start or the end of a file, from `after` on at the earliest, or nothing when it cannot be read."""
    try:
        with _opened(path) as file:
            file.seek(max(os.fstat(file.fileno()).st_size - size, after) if from_end else 0)
            return file.read(size)
    except (OSError, ValueError):
        return b""


def words_and_usage(
    reader: Reader, path: str, cursor: int, marks: tuple[bytes, ...], kinds: tuple[type, ...] = (Said, Usage)
) -> tuple[list[Event], int]:
    """Events of these kinds from the whole lines after `cursor`, and the new cursor.

    Only lines with one of the `marks` are decoded. A file that cannot be read gives nothing.
    """
    try:
        with _opened(path) as file:
            size = os.fstat(file.fileno()).st_size
            start = max(cursor if cursor <= size else 0, size - CATCH_UP_LIMIT)
            file.seek(start)
            data = file.read(size - start)
    except (OSError, ValueError):
        return [], cursor
    *lines, unfinished = data.split(b"\n")
    events: list[Event] = [event for event in _events(reader, lines, marks) if isinstance(event, kinds)]
    return events, start + len(data) - len(unfinished)


def _opened(path: str) -> BinaryIO:
    """Without O_NONBLOCK, a pipe in the transcript's place would hang the hook."""
    return open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb")


def _events(reader: Reader, lines: list[bytes], marks: tuple[bytes, ...]) -> Iterator[Event]:
    for line in lines:
        if any(mark in line for mark in marks):
            try:
                yield from reader.read(json.loads(line))
            except BAD_ROW:
                continue
    yield from reader.finish()
