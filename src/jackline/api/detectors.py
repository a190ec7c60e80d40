"""Runs a detector that was written as a function inside the drift engine."""

from dataclasses import asdict
from typing import Any, ClassVar

from jackline.api import values
from jackline.base.text import both_ends, one_line
from jackline.drift.detector import Detector
from jackline.drift.stateful import push
from jackline.drift.steps import Step
from jackline.events import Finding

RECENT_STEPS = 30
_CHARACTERS = 2_000


def as_detector(function: values.Detector, place: int) -> type[Detector]:
    name = values.name_of(function)

    class Custom(Detector):
        kind: ClassVar[Any] = "custom"  # each alert has its own, and `drift.off` is for the built-in detectors

        def begin(self) -> None:
            self.recent: list[dict[str, Any]] = []

        def on_step(self, step: Step) -> None:
            latest = values.Step(
                number=step.number,
                tool=step.call.tool,
                subject=both_ends(step.subject, _CHARACTERS),
                output=both_ends(step.result.output, _CHARACTERS),
                failed=step.failed,
                refused=step.result.outcome == "refused",
            )
            push(self.recent, asdict(latest), RECENT_STEPS)
            alert: object = function(tuple(values.Step(**fields) for fields in self.recent))
            if isinstance(alert, values.Alert):
                evidence = (f"step {step.number}: {one_line(step.subject, 240)}",)
                summary = one_line(alert.summary, 300)
                self._found.append(Finding(alert.kind, "alert", step.number, summary, evidence, (step.number,), name))
            elif alert is not None:
                raise TypeError(f"a detector gives an Alert or None, not {type(alert).__name__}")

    # The engine tells detectors apart by these, and two functions can have one name.
    Custom.__module__, Custom.__qualname__ = f"detectors[{place}]", name
    return Custom
