"""Naming tools in rules, roles and budgets."""

from collections.abc import Iterable

from jackline.base.patterns import name_matches
from jackline.events import Call


def matches_tool(names: Iterable[str], call: Call) -> bool:
    """Is the call's tool among `names`? Each is a kind, or a tool's name in any case with * as a wildcard."""
    return any(name == call.kind or name_matches(name.lower(), call.tool.lower()) for name in names)
