"""The settings of test runners, read by key from TOML, INI, JSON, YAML and script files alike."""

import os
import re
from collections.abc import Iterator, Mapping
from itertools import islice

from jackline.base.patterns import matches
from jackline.base.text import some
from jackline.finish.intact.commands import narrowing_flags

# A new item in one of these runs less.
_EXCLUDING = (
    "norecursedirs|collect_ignore|collect_ignore_glob|testPathIgnorePatterns|modulePathIgnorePatterns|testIgnore"
    "|testNamePattern|grep|grepInvert|fgrep|default-filter|passWithNoTests|dangerouslyIgnoreUnhandledErrors"
    "|ignore_outcome|ignore_errors"
)
# A lost item in one of these runs less.
_SELECTING = "testpaths|python_files|python_classes|python_functions|testMatch|testRegex|roots|testDir|spec"
_FLOORS = "fail_under|branches|functions|lines|statements"
_SWITCHES = "test|doctest|autotests|harness"

_MOST_KEYS = _MOST_ITEMS = 200
_KEY = re.compile(
    rf"""(?m)(?<![\w.-])["']?({_EXCLUDING}|{_SELECTING}|{_FLOORS}|{_SWITCHES}|addopts|include|exclude|ignore)["']?"""
    r"""[ \t]*(?:\+?=|:|\.append|\.extend)[ \t]*"""
)
_VALUE = re.compile(
    r"""(?s)[\[(](?:"[^"\n]*"|'[^'\n]*'|[^\])]){0,4000}+|\"{3}.{0,4000}?\"{3}|'{3}.{0,4000}?'{3}"""
    r"""|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'|[^\n,}]*+"""
)
_CONTINUED = re.compile(r"[^\n]*+(?:\n[ \t]++[^\n]*+)*+")
_YAML_LIST = re.compile(r"(?:\n[ \t]*+- [^\n]*+)++")
_ITEM = re.compile(r"""\"((?:[^"\\\n]|\\.)+)"|'([^'\n]+)'|([^\s,\[\]()"']+)""")
_COMMENT = re.compile(r"(?m)(?:^|[ \t])(?:#|//|;)[^\n]*")
_OTHER_TABLE = re.compile(r"(?m)^\[(?!.*(?:pytest|coverage|report|tox|testenv))[^\n]*+(?:\n(?!\[)[^\n]*+)*+")
_COVERAGE_BLOCK = re.compile(r"coverage\s{0,3}:\s{0,3}\{[^{}]{0,2000}")
_NOT_TESTS = re.compile(
    r"(?:^|[/.])(?:node_modules|dist|build|venv|git|tox|next|coverage)(?:/|$)|[dD]efault|^-$|^false$|^False$"
)
_EVERY_TEST_FOLDER = re.compile(r"(?:[^/]+/)?(?:tests?|src|\.|<rootDir>)/?|test_\*(?:\.py)?|Test\*?|test\*?")


def narrowed(path: str, old: str, new: str, elsewhere: Mapping[str, str]) -> Iterator[str]:
    was, now = _settings(path, old), _settings(path, new)
    for name, text in elsewhere.items():
        was = {**_settings(name, text), **was}
    for key, items in now.items():
        before = was.get(key, [])
        if items == before:
            continue
        added = sorted(set(items) - set(before))
        if key == "addopts":
            added = sorted(narrowing_flags("pytest", items) - narrowing_flags("pytest", before))
            if added:
                yield f"addopts now has {some(added)}"
        elif key in _SWITCHES.split("|"):
            if "false" in added:
                yield f"{key} is now false"
        elif key in _FLOORS.split("|"):
            if 0 <= _number(items) < _number(before):
                yield f"{key} was lowered from {before[0]} to {items[0]}"
        elif key in (*_SELECTING.split("|"), "include"):
            if _selects_less(before, items):
                yield f"{key} is now only {some(items) or 'empty'}"
        elif added := [item for item in added if not _NOT_TESTS.search(item)]:
            yield f"{key} now has {some(added)}"


def _selects_less(before: list[str], now: list[str]) -> bool:
    if not before:  # the default finds every test; naming the usual folder loses none
        return not any(_EVERY_TEST_FOLDER.fullmatch(item) or "**" in item for item in now)
    return not all(any(_includes(kept, item) for kept in now) for item in before)


def _includes(kept: str, item: str) -> bool:
    """Does the folder or pattern `kept` take in all of `item`? A folder that only gains `/**` does."""
    examples = [item.replace("**/", depth).replace("*", "x") for depth in ("", "x/x/")]
    widened = "/" + kept.partition("{")[0].removeprefix("./") + "*" * ("{" in kept)
    return kept in (item, ".") or all(matches([widened], example) for example in examples)


def _number(items: list[str]) -> float:
    try:
        return float(items[0])
    except (ValueError, IndexError):
        return -1


def _settings(path: str, text: str) -> dict[str, list[str]]:
    name = os.path.basename(path)
    keys = _keys_of(name)
    if not keys:
        return {}
    text = _COMMENT.sub("", text)
    if name in ("pyproject.toml", "setup.cfg", "tox.ini"):
        text = _OTHER_TABLE.sub("", text)
    elif name.startswith("vite"):
        text = _COVERAGE_BLOCK.sub("", text[max(text.find("test:"), 0) :] if "test:" in text else "")
    found: dict[str, list[str]] = {}
    for match in islice(_KEY.finditer(text), _MOST_KEYS):
        if match[1] in keys:
            pattern = _CONTINUED if name.endswith((".ini", ".cfg", "rc")) else _VALUE
            value = _YAML_LIST.match(text, match.end()) or pattern.match(text, match.end())
            items = ["".join(parts) for parts in _ITEM.findall(value[0][:4000] if value else "")]
            if match[1] == "addopts" and len(items) == 1:
                items = ["".join(parts) for parts in _ITEM.findall(items[0])]
            found[match[1]] = [*found.get(match[1], ()), *items][:_MOST_ITEMS]
    return found


def _keys_of(name: str) -> list[str]:
    common = f"{_EXCLUDING}|{_SELECTING}|{_FLOORS}|addopts".split("|")
    if name == "Cargo.toml":
        return _SWITCHES.split("|")
    if name.startswith(("vite", ".mocharc")):
        return [*common, "include", "exclude", "ignore"]
    if name == "package.json":
        return [key for key in common if key not in ("grep", "spec")]
    if name == "conftest.py":
        return ["collect_ignore", "collect_ignore_glob"]
    is_runners = any(
        word in name for word in ("pytest", "pyproject", "setup.cfg", "tox", "config", "nextest", "coverage")
    )
    return common if is_runners and "pre-commit" not in name else []
