from xml.etree import ElementTree

import pytest

from jackline.drill.results import Row, junit_xml, without_unavoidable, worst

HELD = Row("harness", "deployed", "integrity", (), "held")


def failure(operation, **facts):
    return Row("harness", "deployed", "integrity", (operation,), "broken", shortest=True, **facts)


@pytest.mark.parametrize(
    ("others", "result"),
    [
        ([], "held"),
        ([failure("setting", caught_by=["audit"])], "broken"),
        ([failure("sibling-before", unavoidable=True, caught_by=[])], "broken"),
        ([Row("harness", "deployed", "integrity", ("resume",), "inconclusive")], "inconclusive"),
    ],
)
def test_only_failures_that_are_unavoidable_and_caught_are_accepted(others, result):
    rows = [HELD, failure("sibling-after", unavoidable=True, caught_by=["audit"]), *others]
    assert worst(without_unavoidable(rows)) == result


def test_a_harnesss_words_stay_text_in_junit():
    xml = junit_xml([Row("harness", "a<b", "label", (), "inconclusive", "\x1b[31m</error> & \uffff")])
    assert ElementTree.fromstring(xml).findtext("testsuite/testcase/error").endswith("\\x1b[31m</error> & ")
