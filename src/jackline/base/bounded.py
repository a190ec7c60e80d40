"""The one bounded dict and list: state that grows with a session keeps only its latest entries."""

from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


def keep_latest(entries: dict[Key, Value], key: Key, value: Value, limit: int) -> None:
    """Make this the newest entry, and drop the oldest beyond `limit`."""
    entries.pop(key, None)
    entries[key] = value
    while len(entries) > limit:
        del entries[next(iter(entries))]


def push(items: list[Value], item: Value, limit: int) -> None:
    """Append, and drop the oldest beyond `limit`."""
    items.append(item)
    del items[:-limit]
