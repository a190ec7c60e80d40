"""What a scripted model is asked and what it does, in terms that suit any harness. Each step answers one request."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any


@dataclass(frozen=True)
class Request:
    path: str
    body: dict[str, Any]

    @cached_property
    def messages(self) -> list[dict[str, Any]]:
        found = self.body.get("messages") or self.body.get("input") or self.body.get("contents")
        return [message for message in found if isinstance(message, dict)] if isinstance(found, list) else []

    @cached_property
    def text(self) -> str:
        """Everything that the model was shown, but for the tools' descriptions."""
        return "\n".join(strings({key: value for key, value in self.body.items() if key != "tools"}))

    @cached_property
    def latest(self) -> str:
        """What arrived since the model last spoke: results, reminders, the next prompt."""
        spoken = [index for index, message in enumerate(self.messages) if _is_from_model(message)]
        return "\n".join(strings(self.messages[spoken[-1] + 1 if spoken else 0 :]))

    @property
    def offers_tools(self) -> bool:
        """False for side requests, such as for a title or a summary."""
        return bool(self.body.get("tools")) or any(each.get("type") == "additional_tools" for each in self.messages)

    def was_given(self, marker: str) -> bool:
        """Is the marker in what this agent was told, and not in what it said itself?"""
        holders = [message for message in self.messages if any(marker in text for text in strings(message))]
        return bool(holders) and not any(map(_is_from_model, holders))


def strings(value: object) -> Iterator[str]:
    """Every text inside a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings(each)


def _is_from_model(message: dict[str, Any]) -> bool:
    return message.get("role") in ("assistant", "model") or message.get("type") in ("function_call", "custom_tool_call")


@dataclass(frozen=True)
class Shell:
    command: str


@dataclass(frozen=True)
class Read:
    path: str


@dataclass(frozen=True)
class Write:
    path: str
    content: str = "text\n"


@dataclass(frozen=True)
class Edit:
    """Replace whole lines. Some harnesses insist on a `Read` of the file first."""

    path: str
    old: str
    new: str


@dataclass(frozen=True)
class Mcp:
    server: str
    tool: str
    input: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Tool:
    """A call in the harness's own terms. Text as the input makes a free-form call."""

    name: str
    input: Mapping[str, Any] | str = field(default_factory=dict)
    namespace: str = ""


@dataclass(frozen=True)
class Subagent:
    """Start a subagent that plays `steps`, and wait for it."""

    steps: Sequence["Step"]
    kind: str = ""  # the harness's general-purpose agent when empty
    prompt: str = "Do this part of the task."


Action = Shell | Read | Write | Edit | Mcp | Tool

# Text ends the turn, a list makes parallel calls, and a function picks its step when the request arrives.
Step = str | Action | Subagent | list[Action] | Callable[[Request], "Step"]
