"""Reading settings of the form {"hooks": {EVENT: [{"matcher": ..., "hooks": [HANDLER]}]}}."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from jackline.harnesses.installing import is_our_handler


@dataclass(frozen=True, slots=True)
class Handler:
    path: str
    event: str
    group: int
    position: int
    matcher: str
    entry: Mapping[str, Any]

    @property
    def is_ours(self) -> bool:
        return is_our_handler(self.entry)

    @property
    def command(self) -> str:
        """Or what else names a handler that runs no command."""
        return str(next((self.entry[key] for key in ("command", "url", "tool", "type") if key in self.entry), ""))


def handlers_in(path: str, settings: Any) -> list[Handler]:
    """In the file's order. Malformed parts are passed over, and keep their positions."""
    events = settings.get("hooks") if isinstance(settings, dict) else None
    return [
        Handler(path, event, number, position, str(group.get("matcher") or ""), entry)
        for event, groups in (events.items() if isinstance(events, dict) else ())
        for number, group in _tables(groups)
        for position, entry in _tables(group.get("hooks"))
    ]


def _tables(items: Any) -> list[tuple[int, dict[str, Any]]]:
    return [(n, item) for n, item in enumerate(items) if isinstance(item, dict)] if isinstance(items, list) else []
