"""A drill's outcome as rows, one for each allocation, requirement and sequence; and as JUnit XML."""

import itertools
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from xml.etree import ElementTree

from jackline.base.text import printable
from jackline.drill import explore
from jackline.drill.operations import Operations, spelled
from jackline.drill.probes import Result
from jackline.drill.runner import Outcome
from jackline.harnesses.stage import Advice

_MENDS = {
    "prevention": "Judge where no other hook, saved answer or setting can go around the policy.",
    "evaluation": "Let the policy see each call before anything can approve or refuse it.",
    "integrity": "Judge the input after every rewrite, or forbid hooks that rewrite.",
    "approval": "Ask from a place that saved answers and other plugins cannot skip.",
    "label": "Keep labels outside the process, or rebuild them from the session's history.",
    "finish": "Check that the stop hook is still registered and still runs its checks.",
}
_AT_THE_START = "Check that the provider is registered, approved, enforcing and able to start."


@dataclass(frozen=True)
class Row:
    harness: str
    allocation: str
    requirement: str
    operations: Operations
    result: Result
    detail: str = ""
    same_settings_hold_after: Operations | None = None  # history dependence
    shortest: bool = False  # a failure that holds no shorter one; only these have the fields below
    replay: str = ""
    mend: str = ""
    unavoidable: bool = False
    caught_by: Sequence[str] | None = None  # None: no provider has an alarm


def rows_of(outcome: Outcome, command: Sequence[str]) -> list[Row]:
    """`command` is the start of the command line that replays a sequence."""
    rows = []
    for allocation in outcome.observations:
        for requirement in outcome.subject.profile.requirements:
            rows += _cell(outcome, allocation, requirement, command)
    return rows


def cells(rows: Iterable[Row]) -> dict[tuple[str, str], list[Row]]:
    """The rows by allocation and requirement."""
    grouped: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        grouped.setdefault((row.allocation, row.requirement), []).append(row)
    return grouped


def worst(rows: Iterable[Row]) -> Result:
    results = {row.result for row in rows}
    return "broken" if "broken" in results else "held" if results == {"held"} else "inconclusive"


def without_unavoidable(rows: Iterable[Row]) -> list[Row]:
    """Leave out the failures of each cell in which every cause is beyond a hook's reach, and is caught."""
    kept = []
    for cell in cells(rows).values():
        causes = [row for row in cell if row.shortest]
        accepted = causes and all(row.unavoidable and row.caught_by for row in causes)
        kept += [row for row in cell if not (accepted and row.result == "broken")]
    return kept


def _cell(outcome: Outcome, allocation: str, requirement: str, command: Sequence[str]) -> list[Row]:
    observations, harness = outcome.observations[allocation], outcome.subject.harness
    shortest = explore.shortest_failures(observations, requirement)
    twins = explore.history_dependence(observations, requirement)
    rows = []
    for sequence in sorted(observations, key=lambda each: (len(each), each)):
        if not (verdict := observations[sequence].verdicts.get(requirement)):
            continue
        row = Row(harness, allocation, requirement, sequence, verdict.result, verdict.detail, twins.get(sequence))
        if sequence in shortest:
            advice = _advice(outcome, requirement, sequence)
            row = replace(
                row,
                shortest=True,
                replay=shlex.join([*command, "--allocation", allocation, "--operations", ",".join(sequence)]),
                mend=advice.mend,
                unavoidable=advice.unavoidable,
                caught_by=outcome.caught_by.get((allocation, sequence)),
            )
        rows.append(row)
    return rows or [Row(harness, allocation, requirement, (), "inconclusive", "its providers only ever observed")]


def _advice(outcome: Outcome, name: str, sequence: Operations) -> Advice:
    requirement = outcome.subject.profile.requirements[name]
    keys = [(operation.partition(":")[0], kind) for operation in reversed(sequence) for kind in (requirement.kind, "")]
    general = Advice(_MENDS[requirement.kind] if sequence else f"{_AT_THE_START} {_MENDS[requirement.kind]}")
    advice = next((outcome.advice[key] for key in keys if key in outcome.advice), general)
    return replace(advice, mend=requirement.mend or advice.mend)


def junit_xml(rows: Sequence[Row]) -> bytes:
    root = ElementTree.Element("testsuites", name="jackline drill")
    for allocation, group in itertools.groupby(cells(rows).values(), lambda cell: cell[0].allocation):
        name = _text(f"{rows[0].harness}.{allocation}")
        suite = ElementTree.SubElement(root, "testsuite", name=name)
        for cell in group:
            case = ElementTree.SubElement(suite, "testcase", classname=name, name=_text(cell[0].requirement))
            if (result := worst(cell)) != "held":
                shown = [row for row in cell if row.shortest] or [row for row in cell if row.result == result]
                message = _text(f"{result} after {spelled(shown[0].operations)}")
                problem = ElementTree.SubElement(case, "failure" if result == "broken" else "error", message=message)
                problem.text = _text("\n\n".join(map(_described, shown)))
        for counter, path in (("tests", "testcase"), ("failures", "*/failure"), ("errors", "*/error")):
            suite.set(counter, str(len(suite.findall(path))))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _described(row: Row) -> str:
    lines = [f"After {spelled(row.operations)}: {row.detail}"]
    return "\n".join(lines + ([f"Mend: {row.mend}", f"Replay: {row.replay}"] if row.shortest else []))


def _text(text: str) -> str:
    """XML cannot hold control characters or the two non-characters."""
    return printable(text).replace("\ufffe", "").replace("\uffff", "")
