"""What a detector is: a dataclass that sets `kind` and defines the handlers that it needs."""

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar, Literal

from jackline.base.text import one_line
from jackline.drift.run import Run
from jackline.drift.steps import Step
from jackline.events import Call, Compaction, Finding, FindingKind, Prompt, Said, Start, Stop, Usage

Quote = tuple[int, str]  # a step's number, and text from it
# From the Python API: a name for its faults, and a function of the latest steps.
CustomDetector = tuple[str, Callable[[Sequence[Step]], Finding | None]]


class Detector:
    """Watches one agent. A subclass's fields are its saved state: keep them bounded.

    `run` is already up to date when a handler is called. Live, the agent's text may come after its call.
    """

    kind: ClassVar[FindingKind]

    # Set by the engine, and no part of the state.
    run: Run
    found: list[Finding]

    def reset(self) -> None:
        vars(self).update(vars(type(self)()))

    def on_start(self, start: Start) -> None:
        """The agent begins, or continues in a new window."""

    def on_prompt(self, prompt: Prompt) -> None:
        """Any text in the user's seat: look at `prompt.source`."""

    def on_said(self, said: Said) -> None:
        """The agent's own text or thinking."""

    def on_call(self, call: Call) -> None:
        """A call, whole, before it ends. Its number is `run.step`."""

    def on_step(self, step: Step) -> None:
        """A call has ended, or was refused."""

    def on_usage(self, usage: Usage) -> None:
        """New readings of tokens, cost and limits."""

    def on_compaction(self, compaction: Compaction) -> None:
        """The window was replaced by a summary."""

    def on_stop(self, stop: Stop) -> None:
        """The agent wants to end its turn."""

    def on_refused_stop(self, reason: str) -> None:
        """The finish gate sent the agent back."""

    def alert(self, signal: str, summary: str, quotes: Iterable[Quote] = ()) -> None:
        """Report something that is worth a person's attention."""
        self.report("alert", signal, summary, quotes)

    def note(self, signal: str, summary: str, quotes: Iterable[Quote] = ()) -> None:
        """Report a reading, or a sign that is too weak to interrupt anyone."""
        self.report("note", signal, summary, quotes)

    def report(self, level: Literal["alert", "note"], signal: str, summary: str, quotes: Iterable[Quote]) -> None:
        quoted = [(max(step, 1), text) for step, text in quotes]
        evidence = tuple(f"step {step}: {one_line(text, 240)}" for step, text in quoted)
        steps = tuple(sorted({step for step, _ in quoted}))
        step, line = max(self.run.step, 1), one_line(summary, 300)
        self.found.append(Finding(self.kind, level, step, line, evidence, steps, signal, self.run.agent))
