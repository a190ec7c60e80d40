"""A detector that was written as a function, in the terms of the drift engine."""

from collections.abc import Sequence
from functools import partial

from jackline.api import values
from jackline.base.text import both_ends, one_line
from jackline.drift.detector import CustomDetector
from jackline.drift.steps import Step
from jackline.events import Finding

_SUBJECT_CHARACTERS = 2_000


def as_detector(function: values.Detector, place: int) -> CustomDetector:
    return f"detectors[{place}].{values.name_of(function)}", partial(_detect, function)  # two can have one name


def _detect(function: values.Detector, steps: Sequence[Step]) -> Finding | None:
    alert: object = function(tuple(map(_public, steps)))
    if alert is None:
        return None
    if not isinstance(alert, values.Alert):
        raise TypeError(f"a detector gives an Alert or None, not {type(alert).__name__}")
    step = steps[-1]
    return Finding(
        kind=alert.kind,
        level="alert",
        step=step.number,
        summary=one_line(alert.summary, 300),
        evidence=(f"step {step.number}: {one_line(step.subject, 240)}",),
        steps=(step.number,),
        signal=values.name_of(function),
    )


def _public(step: Step) -> values.Step:
    return values.Step(
        number=step.number,
        tool=step.call.tool,
        subject=both_ends(step.subject, _SUBJECT_CHARACTERS),
        output=step.result.output,
        failed=step.failed,
        refused=step.result.outcome == "refused",
    )
