"""Test commands and test configuration that now run less, or can no longer fail."""

import os
from collections.abc import Iterator, Mapping

from jackline.base.text import one_line
from jackline.finish.intact import commands, options
from jackline.finish.intact.files import is_configuration
from jackline.finish.intact.model import Weakening

_MOST_FILES = 20


def narrowed(path: str, before: Mapping[str, str], after: Mapping[str, str]) -> list[Weakening]:
    old, new = before.get(path, ""), after.get(path, "")
    # Settings and commands may move from one file to another.
    others = [name for name in sorted({*before, *after}) if name != path and is_configuration(name)][:_MOST_FILES]
    found = [
        *options.narrowed(path, old, new, {name: before.get(name, "") for name in others}),
        *commands.narrowed(path, old, new, {name: after.get(name, "") for name in others}),
        *(_collection_hooks(old, new) if os.path.basename(path) == "conftest.py" else ()),
    ]
    return [Weakening("narrowed", path, f"{path}: {one_line(what, 200)}") for what in dict.fromkeys(found)]


def _collection_hooks(old: str, new: str) -> Iterator[str]:
    known = {line.strip() for line in old.split("\n")}
    hooks = ("pytest_collection_modifyitems", "pytest_runtest_", "pytest_sessionfinish", "pytest_pyfunc_call")
    effects = ("mark.skip", "mark.xfail", ".skip(", ".xfail(", "items[:]", "items.remove", "items.clear", "items.pop")
    in_hook = was_decorator = False
    for line in new.split("\n"):
        code = line.partition("#")[0].strip()
        if line.startswith(("def ", "class ", "@")):
            in_hook = any(hook in line for hook in (*hooks, "autouse=True")) or (in_hook and was_decorator)
        was_decorator = line.startswith("@")
        changes_results = any(each in code for each in (*effects, "exitstatus =", "outcome =", "del items"))
        if line.strip() not in known and (
            (in_hook and changes_results) or code.startswith("def pytest_ignore_collect")
        ):
            yield f"tests are now left out or excused by `{code}`"
