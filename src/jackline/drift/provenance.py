"""Where a statement comes from: an instruction, a tool's result, or the agent's own inference."""

from typing import Any

from jackline.base.text import both_ends
from jackline.drift.stateful import Stateful, remember
from jackline.events import Event, Prompt, Provenance, Result

RECENT_CHARACTERS = 96_000
_ONE_TEXT = 24_000
_NAMES = 300


def tag(event: Event) -> Provenance:
    """The tag of an event's own text. A notification in the user's seat is a report, not an instruction."""
    if isinstance(event, Prompt):
        return "verified" if event.source == "machine" else "instruction"
    return "verified" if isinstance(event, Result) else "inference"


class Sources(Stateful):
    """The latest text that the agent was given, to look up where a name that it uses came from."""

    def begin(self) -> None:
        self.texts: list[list[Any]] = []  # [tag, text], oldest first
        self.size = 0
        self.names: dict[str, Provenance] = {}  # outlives the text that a name was found in

    def add(self, provenance: Provenance, text: str) -> None:
        text = both_ends(text, _ONE_TEXT)
        self.texts.append([provenance, text])
        self.size += len(text) + 200  # the surcharge bounds the number of short texts
        while self.size > RECENT_CHARACTERS:
            self.size -= len(self.texts.pop(0)[1]) + 200

    def of(self, name: str) -> Provenance:
        """ "inference" when neither an instruction nor a result that is still remembered has the name."""
        if name in self.names:
            return self.names[name]
        for provenance, text in reversed(self.texts):
            if name in text:
                remember(self.names, name, provenance, _NAMES)
                return self.names[name]
        return "inference"
