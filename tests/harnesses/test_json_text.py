import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jackline.base.errors import JacklineError
from jackline.harnesses.json_text import JsonText

_TEXT = st.text('ab"\\/*{}[],: \u00e9\n', max_size=5)
_VALUES = st.recursive(
    st.integers() | st.booleans() | _TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_TEXT, inner, max_size=3),
    max_leaves=8,
)

COMMENTED = """\
// mine
{
  "url": "http://a//b", /* block */
  "list": [
    1, // one
    2 // two
  ],
  "last": {"a": 1,},
}
"""


@given(
    st.dictionaries(_TEXT, _VALUES, max_size=4),
    st.sampled_from([None, 2, 4, "\t"]),
    st.sampled_from(["\n", "\r\n"]),
    _VALUES,
    st.booleans(),
)
def test_adding_then_removing_gives_the_same_bytes(settings, indent, newline, item, comments):
    original = json.dumps(settings, indent=indent).replace("\n", newline)
    file = JsonText("file", original, comments)
    file.append(["ours", "list"], item)
    file.set(["ours", "key"], item)
    assert json.loads(file.text) == {**settings, "ours": {"list": [item], "key": item}}
    file.remove(["ours", "list"], lambda _: True)
    file.delete(["ours", "key"])
    assert file.text == original


def test_comments_and_trailing_commas_stay():
    file = JsonText("file", COMMENTED, comments=True)
    file.append(["list"], 3)
    file.set(["new"], True)
    assert file.value() == {"url": "http://a//b", "list": [1, 2, 3], "last": {"a": 1}, "new": True}
    file.remove(["list"], lambda item: item == 3)
    file.delete(["new"])
    assert file.text == COMMENTED


@pytest.mark.parametrize("unwanted", [1, 2, 3])
def test_any_item_can_be_removed(unwanted):
    file = JsonText("file", json.dumps({"list": [1, 2, 3]}, indent=2))
    file.remove(["list"], lambda item: item == unwanted)
    assert file.text == json.dumps({"list": [item for item in (1, 2, 3) if item != unwanted]}, indent=2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        (COMMENTED, "not valid JSON"),
        ("[]", "object"),
        ('{"a": []}', "a is not an object"),
        ('{"a": {"b": 1}}', "a.b is not a list"),
    ],
)
def test_a_file_that_cannot_take_the_entry_is_refused(text, cause):
    with pytest.raises(JacklineError, match=cause):
        JsonText("file", text).append(["a", "b"], 1)
