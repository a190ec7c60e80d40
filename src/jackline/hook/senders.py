"""Which harness sent a payload. Several load another's settings, so the hook's own argument does not settle it."""

from typing import Any

from jackline.harnesses import registry
from jackline.harnesses.base import Hooks, Payload
from jackline.hook import unknown_sender

_ADAPTERS: dict[str, Any] = {name: registry.part(name, "hooks") for name in registry.names()}
_BORROWERS = {name: hooks for name, hooks in _ADAPTERS.items() if hasattr(hooks, "BORROWS_FROM")}
# Harnesses that Jackline does not know load these settings too.
_SHARED = {name for borrower, hooks in _BORROWERS.items() for name in (borrower, *hooks.BORROWS_FROM)}


def sender_of(payload: Payload, registered: str) -> tuple[str, Hooks]:
    if registered not in _SHARED:
        return registered, _ADAPTERS[registered]
    for name, hooks in _BORROWERS.items():
        if hooks.has_sent(payload):
            return name, hooks
    if unknown_sender.has_sent(payload, _ADAPTERS[registered].EVENTS, _ADAPTERS[registered].has_sent(payload)):
        return unknown_sender.NAME, unknown_sender
    return registered, _ADAPTERS[registered]
