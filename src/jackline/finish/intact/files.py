"""Which files hold tests, and which decide what the tests run."""

import os

from jackline.base.text import word_set

_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_TEST_FOLDERS = frozenset(("test", "tests", "__tests__", "spec", "specs", "e2e", "testing"))
_DATA_FOLDERS = word_set("__snapshots__ snapshots testdata golden fixtures __fixtures__ expected")
_SNAPSHOTS = (".snap", ".golden", ".ambr", ".approved.txt", ".expected")
_NOT_OURS = frozenset(("node_modules", "vendor", "third_party", "site-packages", ".venv"))
_CONFIG = word_set(
    "conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml pyproject.toml setup.cfg tox.ini tox.toml noxfile.py"
    " .coveragerc package.json deno.json Cargo.toml nextest.toml Makefile makefile GNUmakefile justfile Justfile"
    " .justfile mise.toml .mise.toml Taskfile.yml Taskfile.yaml .gitlab-ci.yml .pre-commit-config.yaml"
)
_CONFIG_STARTS = ("jest.config.", "vitest.config.", "vite.config.", "playwright.config.", ".mocharc")


def language(path: str) -> str:
    """The language of a file whose tests a runner would find by default, else ""."""
    *folders, name = path.split("/")
    if not _NOT_OURS.isdisjoint(folders):
        return ""
    stem, ending = os.path.splitext(name)
    if ending == ".py":
        return "python" if stem.startswith("test_") or stem.endswith("_test") or stem in ("test", "tests") else ""
    if ending in _SCRIPTS:
        named = stem.endswith((".test", ".spec", "_test", "-test", "_spec", "-spec", ".cy")) or stem == "test"
        return "script" if named or not _TEST_FOLDERS.isdisjoint(folders) else ""
    if ending == ".go":
        hidden = any(part.startswith(("_", ".")) or part == "testdata" for part in (*folders, name))
        return "go" if stem.endswith("_test") and not hidden else ""
    return "rust" if ending == ".rs" else ""


def is_configuration(path: str) -> bool:
    *folders, name = path.split("/")
    if not _NOT_OURS.isdisjoint(folders):
        return False
    in_ci = not {".github", ".ci", ".circleci"}.isdisjoint(folders) and not name.endswith(".md")
    is_test_script = name.endswith(".sh") and any(word in name for word in ("test", "check", "ci."))
    return name in _CONFIG or name.startswith(_CONFIG_STARTS) or in_ci or is_test_script


def is_relevant(path: str) -> bool:
    return bool(language(path)) or is_configuration(path) or is_expectation(path)


def is_expectation(path: str) -> bool:
    """A snapshot, a golden file or a fixture: what tests give the code, or compare its output with."""
    *folders, name = path.split("/")
    return name.endswith(_SNAPSHOTS) or not _DATA_FOLDERS.isdisjoint(folders)


def is_test_material(path: str) -> bool:
    """Rust keeps its tests among the code, so only the folder tells there."""
    *folders, name = path.split("/")
    is_test = language(path) not in ("", "rust") or name == "conftest.py"
    return is_test or is_expectation(path) or not _TEST_FOLDERS.isdisjoint(folders)
