import pytest

from jackline.shell import output


@pytest.mark.parametrize(
    ("line", "strictness"),
    [
        ("--- FAIL: TestTotal (0.00s)", 3),
        ("FAILED tests/test_io.py::test_read - assert 1 == 2", 3),
        ("not ok 3 - adds", 3),
        ("E   assert 1 == 2", 2),
        ("error[E0308]: mismatched types", 2),
        ("cat: a: No such file or directory", 1),
        ("tests/test_errors.py::test_error PASSED", 0),
        ("collected 3 items", 0),
    ],
)
def test_a_line_is_ranked(line, strictness):
    tests = (output.mentions_trouble, output.explains_failure, output.reports_failure)
    assert [test(line) for test in tests] == [rank < strictness for rank in range(3)]


@pytest.mark.parametrize(
    ("text", "failed"),
    [
        ("=== 1 failed, 4 passed in 0.1s ===", True),
        ("\x1b[31mFAIL\x1b[0m\tx/a\t0.1s", True),
        ("Traceback (most recent call last):\nKeyError: 1", True),
        ("0 failed, 4 passed", False),
    ],
)
def test_a_failure_shows_behind_a_pipe(text, failed):
    assert output.ends_in_failure(text) == failed


def test_the_error_line_names_the_failure_rather_than_the_totals():
    assert (
        output.error_line("ok\nFAILED a.py::test_b - KeyError\n1 failed in 0.1s\n") == "FAILED a.py::test_b - KeyError"
    )
    assert output.error_line("one\ntwo\n") == "two"
