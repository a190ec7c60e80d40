"""A first jackline.toml for a project, with its fast test command."""

import glob
import json
import os
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from jackline.base.errors import JacklineError
from jackline.base.files import read_text

# A project that has one of the first names keeps its slow suite under the last.
_TASKS = ("test-fast", "test:fast", "test-quick", "test-unit", "test:unit", "unit", "test")
_NODE_RUNNERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun run", "bun.lockb": "bun run"}
_PYTHON_RUNNERS = {
    "uv.lock": "uv run pytest",
    "poetry.lock": "poetry run pytest",
    ".venv/bin/pytest": ".venv/bin/pytest",
}

_TEMPLATE = """\
# Jackline's rules for this project. The built-in rules apply as well; try one with `jackline check COMMAND`.

[done]
# Jackline runs these itself when the agent wants to stop. Keep them fast.
{checks}
# An unattended run must end with its work committed. Your own turns need not.
committed = "unattended"

# [paths]
# readonly = ["migrations/**"]    # may be read; never written, moved or deleted

# [[rules]]
# name = "no-publishing"
# run = "npm publish"
# instead = "ask the user to publish"
"""


def starter_config(root: str) -> str:
    command = fast_test_command(root)
    return _TEMPLATE.format(checks=f"checks = [{json.dumps(command)}]" if command else '# checks = ["make test"]')


def fast_test_command(root: str) -> str | None:
    return next(_test_commands(root), None)


def _test_commands(root: str) -> Iterator[str]:
    """A task that the project defines comes before a language's default, since it knows the flags."""
    mise = {name for file in ("mise.toml", ".mise.toml") for name in _table(root, file, "tasks")}
    yield from (f"mise run {task}" for task in _TASKS if task in mise)
    for runner, files in (
        ("just", ("justfile", "Justfile", ".justfile")),
        ("make", ("Makefile", "makefile", "GNUmakefile")),
    ):
        text = "\n".join(_text(root, file) for file in files)
        yield from (
            f"{runner} {task}" for task in _TASKS if re.search(rf"(?m)^@?{task}(?: +[*\w][^:\n]*| *):(?![=\w])", text)
        )
    scripts = _table(root, "package.json", "scripts")
    runner = _first_present(root, _NODE_RUNNERS) or "npm"
    for task in _TASKS:
        if task in scripts and "no test specified" not in str(scripts[task]):
            yield f"npm run {task}" if runner == "npm" and task != "test" else f"{runner} {task}"
    if _text(root, "Cargo.toml"):
        yield "cargo test"
    if _text(root, "go.mod"):
        yield "go test ./..."
    configured = any("pytest" in _text(root, file) for file in ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini"))
    layouts = (
        "test*/**/test_*.py",
        "test*/**/*_test.py",
        "test_*.py",
        "*/tests/test_*.py",
        "conftest.py",
        "pytest.ini",
    )
    if configured or any(next(glob.iglob(layout, root_dir=root, recursive=True), None) for layout in layouts):
        yield f"{_first_present(root, _PYTHON_RUNNERS) or 'pytest'} -q"


def _first_present(root: str, runners: dict[str, str]) -> str | None:
    return next((runner for file, runner in runners.items() if os.path.exists(os.path.join(root, file))), None)


def _text(root: str, name: str) -> str:
    try:
        return read_text(os.path.join(root, name)) or ""
    except JacklineError:
        return ""  # only a guess depends on it


def _table(root: str, name: str, key: str) -> dict[str, Any]:
    try:
        found = (json.loads if name.endswith(".json") else tomllib.loads)(_text(root, name))[key]
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}
