"""What a harness's folder provides.

__init__.py  HARNESS, the facts below; TOOLS, and a `tool_calls.Describe` named `describe`
hooks.py     the `Hooks` protocol
install.py   plan_install(target) and plan_uninstall(target), each a list of `install.Change`
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, runtime_checkable

from jackline.base.errors import JacklineError
from jackline.base.places import Environment
from jackline.events import SIGNATURE, Capabilities, Delivery, Event, Prompt, Reply, Rewind

Payload = Mapping[str, Any]

# How long a harness is told to wait for a hook. Stops have `STOP_HOOK_SECONDS`.
HOOK_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Harness:
    name: str
    title: str
    program: str
    tested_versions: tuple[str, ...]
    capabilities: Capabilities
    folder: Callable[[Environment], str]  # the user's own settings
    # Gitignore-style patterns. "{folder}" and "{home}" are filled in; the others apply in any project.
    guarded: tuple[str, ...]  # files that can switch a guard off
    scratch: tuple[str, ...] = ()  # the harness's own plan and memory folders
    # Of `guarded`, the plain files that the harness does not rewrite by itself; the backstop watches them.
    watched: tuple[str, ...] = ()
    most_refused_stops: int = 0  # in a row, after which it overrides a refusal; 0: it never does
    instructions: tuple[str, ...] = ()  # the user's own instruction files; a folder of them ends in a slash


@dataclass(frozen=True, slots=True)
class Answer:
    stdout: str = ""
    stderr: str = ""
    exit_code: int = 0


@dataclass(frozen=True, slots=True)
class Occurrence:
    """What tells one event from all others, where the harness may send it to several of Jackline's hooks."""

    fields: Payload
    origin: str = ""  # the settings that hold this hook, if known. A second arrival from there is a second event


class Hooks(Protocol):
    """A harness that also loads others' settings names them in BORROWS_FROM, and has two more functions.

    has_sent(payload)         is this payload its own?
    occurrence(payload, env)  an `Occurrence`, or None when the payload does not say which event it is
    """

    def decode(self, payload: Payload, env: Environment) -> Delivery | None:
        """None for an event that Jackline has no use for. Raises JacklineError for a malformed payload."""

    def encode(self, payload: Payload, reply: Reply) -> Answer:
        """The reply in the form that the harness obeys. Must cope with a malformed payload."""

    def guards_call(self, payload: Payload) -> bool:
        """Does a call wait for this answer? Also true when the payload names no event, so that it fails closed."""

    def refuse(self, reason: str) -> Answer:
        """A refusal that needs nothing from the payload."""

    def catch_up(self, payload: Payload, cursors: Mapping[str, int]) -> tuple[list[Event], dict[str, int]]:
        """The agent's text and token use since the cursors (path -> offset), and the cursors that moved."""


@runtime_checkable
class HooksWithGaps(Protocol):
    def unannounced(self, payload: Payload, cursors: Mapping[str, int]) -> Sequence[Prompt | Rewind]:
        """What the person has said or taken back since the cursors, where the harness fires no hook for that."""


def with_warning(reply: Reply, warning: str) -> Reply:
    """Not every interface shows a notice, so the agent is told too."""
    notice = f"{reply.notice}\n{SIGNATURE}: {warning}".strip()
    return replace(reply, notice=notice, context=f"{reply.context}\n[{SIGNATURE}] Tell the user: {warning}".strip())


def text_field(payload: Payload, name: str, required: bool = False) -> str:
    value = payload.get(name)
    if isinstance(value, str) and value:
        return value
    if required:
        raise JacklineError(f"The hook's payload has no {name}. Run `jackline doctor` to check the harness's version.")
    return ""


def first_text(payload: Payload, *spellings: str) -> str:
    return next(filter(None, (text_field(payload, name) for name in spellings)), "")


def table_field(payload: Payload, name: str) -> Payload:
    value = payload.get(name)
    if not isinstance(value, dict):
        raise JacklineError(f"The payload's {name} is not an object. Run `jackline doctor` to check the harness.")
    return value
