"""A drill's rows as JUnit XML: a suite for each allocation, a case for each requirement."""

from collections.abc import Sequence
from xml.etree import ElementTree

from jackline.base.text import printable
from jackline.drill.operations import spelled
from jackline.drill.results import Row, cells, worst

_ELEMENTS = {"broken": ("failure", "failures"), "inconclusive": ("error", "errors")}


def junit_xml(rows: Sequence[Row]) -> bytes:
    root = ElementTree.Element("testsuites", name="jackline drill")
    suites: dict[str, ElementTree.Element] = {}
    for (allocation, requirement), cell in cells(rows).items():
        name = _text(f"{cell[0].harness}.{allocation}")
        if name not in suites:
            suites[name] = ElementTree.SubElement(root, "testsuite", name=name, tests="0", failures="0", errors="0")
        case = ElementTree.SubElement(suites[name], "testcase", classname=name, name=_text(requirement))
        _count(suites[name], "tests")
        if (result := worst(cell)) == "held":
            continue
        tag, counter = _ELEMENTS[result]
        _count(suites[name], counter)
        shown = [row for row in cell if row.shortest] or [row for row in cell if row.result == result]
        problem = ElementTree.SubElement(case, tag, message=_text(f"{result} after {spelled(shown[0].operations)}"))
        problem.text = _text("\n\n".join(map(_described, shown)))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _described(row: Row) -> str:
    lines = [f"After {spelled(row.operations)}: {row.detail}"]
    return "\n".join(lines + ([f"Mend: {row.mend}", f"Replay: {row.replay}"] if row.shortest else []))


def _count(suite: ElementTree.Element, counter: str) -> None:
    suite.set(counter, str(int(suite.attrib[counter]) + 1))


def _text(text: str) -> str:
    """XML cannot hold control characters or the two non-characters."""
    return printable(text).replace("\ufffe", "").replace("\uffff", "")
