"""What a project's files say about its checks: what a task runs, what CI runs, and the usual command of a kind."""

import glob
import os
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property

from jackline.base.errors import JacklineError
from jackline.base.files import read_text
from jackline.base.text import word_set
from jackline.events import Program
from jackline.finish.workflows import CiCheck, ci_checks
from jackline.shell.analysis import programs_in
from jackline.shell.checks import Purpose, purpose_of
from jackline.shell.disk import Disk, LiveDisk

# A project that has one of the first names keeps its slow suite under the last.
_TASKS: dict[Purpose, tuple[str, ...]] = {
    "test": ("test-fast", "test:fast", "test-quick", "test-unit", "test:unit", "unit", "test"),
    "lint": ("lint",),
    "format": ("format", "fmt"),
    "types": ("typecheck", "type-check", "check-types", "types"),
}
_NODE_RUNNERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun run", "bun.lockb": "bun run"}
_PYTHON_RUNNERS = {
    "uv.lock": "uv run pytest",
    "poetry.lock": "poetry run pytest",
    ".venv/bin/pytest": ".venv/bin/pytest",
}
_PYTEST_FILES = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini")
_PYTEST_LAYOUTS = (
    "test*/**/test_*.py",
    "test*/**/*_test.py",
    "test_*.py",
    "*/tests/test_*.py",
    "conftest.py",
    "pytest.ini",
)
# Where one of these lies, a run of the tool in another folder is a run of something else.
_MANIFESTS = {
    "npm": ("package.json",),
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "cargo": ("Cargo.toml",),
    "go": ("go.mod", "go.work"),
    "mvn": ("pom.xml",),
    "pytest": (*_PYTEST_FILES, "setup.py", "tests"),
    "mise": (),  # these find their tasks from any folder below
    "just": (),
}
# The tools of a language, and how the names of its sources and manifests end.
_LANGUAGES = (
    (word_set("go gofmt gofumpt golangci-lint gotestsum staticcheck"), (".go", "go.mod", "go.sum")),
    (word_set("cargo rustfmt"), (".rs", "Cargo.toml", "Cargo.lock")),
    (
        word_set("pytest unittest ruff mypy pyright flake8 pylint black isort"),
        (".py", ".pyi", ".ipynb", ".toml", ".cfg", ".ini", ".txt"),
    ),
    (word_set("jest vitest mocha eslint oxlint tsc"), ("js", "jsx", "ts", "tsx", ".vue", ".svelte", ".json", ".snap")),
)
_EXPANSIONS = 2_000


class Project:
    """Reads each file once, so it lives for one event, or for one scan. Without a root there is no project."""

    def __init__(self, root: str) -> None:
        self.root, self._disk = root or "/project", LiveDisk() if root else Disk()
        self._programs: dict[tuple[str, str], tuple[Program, ...]] = {}

    @cached_property
    def ci(self) -> list[CiCheck]:
        return ci_checks(self.root) if self._disk.live else []

    def programs(self, command: str, folder: str = "") -> tuple[Program, ...]:
        """Those typed, each followed by those that it runs as a task. All have their folder."""
        if (command, folder) not in self._programs:
            if len(self._programs) > _EXPANSIONS:
                self._programs.clear()
            cwd = os.path.normpath(os.path.join(self.root, folder))
            found = programs_in(command, cwd, disk=self._disk, root=self.root)
            self._programs[command, folder] = tuple(replace(each, folder=each.folder or cwd) for each in found)
        return self._programs[command, folder]

    def is_about(self, command: str, folder: str, paths: Collection[str]) -> bool:
        """Is one of these files in a language that the check reads? True when its tools do not tell."""
        tools = {each.name for each in self.programs(command, folder)}
        endings = tuple(ending for known, own in _LANGUAGES if known & tools for ending in own)
        return any(not endings or path.endswith((*endings, "…")) for path in paths)

    def decides_place(self, tool: str, folder: str) -> bool:
        """False when "run `cargo test`" cannot be meant for this folder, which has no Cargo.toml."""
        if tool not in _MANIFESTS:
            return True
        return any(os.path.exists(os.path.join(self.root, folder, name)) for name in _MANIFESTS[tool])

    def usual_command(self, purpose: Purpose) -> str | None:
        """A task that the project defines comes before a language's default, since it knows the flags."""
        return next(self._commands(purpose), None) if self._disk.live else None

    def _commands(self, purpose: Purpose) -> Iterator[str]:
        node = self._first_present(_NODE_RUNNERS) or "npm run"
        for runner in ("mise run", "just", "make", node):
            for task in _TASKS.get(purpose, ()):
                programs = self.programs(command := f"{runner} {task}")
                if len(programs) > 1 and [each.name for each in programs[1:]] != ["exit"]:
                    yield "npm test" if command == "npm run test" else command
        if purpose != "test":
            yield from (each.command for each in self.ci if purpose_of(each.command) == purpose)
            return
        if self._text("Cargo.toml"):
            yield "cargo test"
        if self._text("go.mod"):
            yield "go test ./..."
        layouts = (next(glob.iglob(layout, root_dir=self.root, recursive=True), None) for layout in _PYTEST_LAYOUTS)
        if any("pytest" in self._text(name) for name in _PYTEST_FILES) or any(layouts):
            yield f"{self._first_present(_PYTHON_RUNNERS) or 'pytest'} -q"

    def _first_present(self, runners: dict[str, str]) -> str | None:
        return next((runner for file, runner in runners.items() if os.path.exists(os.path.join(self.root, file))), None)

    def _text(self, name: str) -> str:
        try:
            return read_text(os.path.join(self.root, name)) or ""
        except JacklineError:
            return ""  # only a guess depends on it
