import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jackline.events import Call
from jackline.shell.analysis import programs_in, trace_call
from jackline.shell.disk import LiveDisk


def leaves(home, command, **files):
    """What the command comes to. A "?" marks a program whose success the exit code does not prove."""
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes((text if isinstance(text, str) else json.dumps(text)).encode())
    programs = programs_in(command, str(home), LiveDisk())
    return [" ".join(each.words) + ("" if each.passes else "?") for each in programs if not each.opened]


PACKAGE = {
    "scripts": {
        "pretest": "tsc",
        "test": "vitest run",
        "lint:a": "eslint .",
        "lint:b": "biome ci",
        "lint": "run-s lint:*",
    }
}
MAKEFILE = """# Checks
PY := python -m
ARGS ?= -q
.PHONY: check lint
check: lint test  ## all
include more.mk
ifdef FAST
test: ; $(PY) pytest -x
else
test:
\t@$(PY) pytest \\
\t  $(ARGS)
endif
"""
MORE = "lint:\n\truff check .\n\t-mypy $(shell ls)\n"
JUSTFILE = """tool := "ruff"
alias t := test

check: lint (test "-q")

lint:
    @{{tool}} check

test *args:
    pytest {{args}}
"""
TOX = """[tox]
envlist = py{311,312}, lint
[testenv]
commands =
  pytest {posargs:tests}
  py311: mypy
[testenv:lint]
commands = ruff check
"""
NOX = """import nox
@nox.session
def lint(s):
    s.install('a')
    s.run('ruff', 'check')
@nox.session(name='t')
def tests(session):
    session.run('pytest', *session.posargs)
"""

CASES = [
    ("npm test -- -t a", {"package.json": PACKAGE}, ["tsc", "vitest run -t a"]),
    ("pnpm lint", {"package.json": PACKAGE}, ["eslint .", "biome ci"]),
    ("yarn vitest run", {"package.json": PACKAGE}, ["vitest run"]),
    ("npm run lint:a --prefix web", {"web/package.json": PACKAGE}, ["eslint ."]),
    ("yarn workspace web lint:a", {"apps/web/package.json": {"name": "web", **PACKAGE}}, ["eslint ."]),
    ("deno task a", {"deno.json": {"tasks": {"a": {"command": "b", "dependencies": ["c"]}, "c": "d"}}}, ["d", "b"]),
    (
        "composer test",
        {"composer.json": {"scripts": {"test": ["@lint", "phpunit"], "lint": "pint"}}},
        ["pint", "phpunit"],
    ),
    ("make", {"Makefile": MAKEFILE, "more.mk": MORE}, ["ruff check .", "mypy …?", "pytest -q"]),
    ("make -j 4 test ARGS=a.py", {"Makefile": MAKEFILE}, ["pytest a.py"]),
    ("make -C api test FAST=1 | tail", {"api/Makefile": MAKEFILE}, ["pytest -x?", "tail"]),
    ("just", {"justfile": JUSTFILE}, ["ruff check", "pytest -q"]),
    ("just t -k a", {"justfile": JUSTFILE}, ["pytest -k a"]),
    ("mise run ci", {"mise.toml": '[tasks]\nlint = "a"\nci = {depends = ["lint"], run = "b\\nc"}'}, ["a", "b", "c"]),
    (
        "mise run lint",
        {"mise-tasks/lint/_default": '#!/bin/sh\n#MISE depends=["lint:a"]', "mise-tasks/lint/a": "#!/bin/sh\na"},
        ["a"],
    ),
    ("mise lint:go", {"mise-tasks/lint/go": "#!/bin/sh -e\ngo vet\ngofmt -l ."}, ["go vet", "gofmt -l ."]),
    ("task a -- -v", {"Taskfile.yml": "tasks:\n  a: {deps: [b], cmds: ['c {{.CLI_ARGS}}']}\n  b: d"}, ["d", "c -v"]),
    ("poe all", {"pyproject.toml": '[tool.poe.tasks]\na = "ruff"\nall = ["a", {cmd = "mypy"}]'}, ["ruff", "mypy"]),
    ("tox", {"tox.ini": TOX}, ["pytest tests", "mypy", "ruff check"]),
    ("tox -e py312 -- -k a", {"tox.ini": TOX}, ["pytest -k a"]),
    (
        "tox -e a",
        {"tox.toml": '[env.a]\ncommands = [["pytest", {replace = "posargs", default = ["t"]}]]'},
        ["pytest t"],
    ),
    ("nox", {"noxfile.py": NOX}, ["ruff check", "pytest"]),
    ("nox -s t -- -x", {"noxfile.py": NOX}, ["pytest -x"]),
    (
        "./ci.sh a",
        {"ci.sh": 'set -eo pipefail\nlint | tee log\nmypy || true\npytest "$@"'},
        ["lint", "tee log", "mypy?", "pytest a"],
    ),
    ("bash ci.sh", {"ci.sh": "lint\npytest\nexit\nnever"}, ["lint?", "pytest?"]),
    (
        "sh ci.sh b",
        {"ci.sh": ". ./lib.sh\ncase $1 in a) x;; b) f;; esac", "lib.sh": "f() { y; }\ng() { z; }"},
        [". ./lib.sh?", "y"],
    ),
]


@pytest.mark.parametrize(("command", "files", "expected"), CASES, ids=[case[0] for case in CASES])
def test_a_task_is_what_it_runs(home, command, files, expected):
    assert leaves(home, command, **files) == expected


@pytest.mark.parametrize(("command", "files", "expected"), CASES, ids=[case[0] for case in CASES])
def test_a_file_saved_on_windows_reads_the_same(home, command, files, expected):
    texts = {name: text if isinstance(text, str) else json.dumps(text, indent=1) for name, text in files.items()}
    assert (
        leaves(home, command, **{name: "\ufeff" + text.replace("\n", "\r\n") for name, text in texts.items()})
        == expected
    )


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("npm test", {"package.json": "{"}),
        ("npm test", {"package.json": {"scripts": []}}),
        ("npm test", {"package.json": {"scripts": {"test": "npm test"}}}),
        ("make test", {}),
        ("make test", {"Makefile": "A = $(A) $(A) $(A) $(A)\ntest:\n\techo $(A)"}),
        ("task a", {"Taskfile.yml": "tasks: ["}),
        ("./a.sh", {"a.sh": "for a in {1..30}; do " * 6 + "ls" + "; done" * 6}),
        ("./a.sh", {"a.sh": "ls\n" * 30_000}),
    ],
)
def test_a_task_that_cannot_be_read_stays_closed_and_hides_nothing(home, command, files):
    found = leaves(home, f"{command} && git push", **files)
    assert (found[0], found[-1]) == (command, "git push")


@settings(max_examples=200)
@given(st.sampled_from(CASES), st.integers(0, 300), st.integers(0, 20), st.text("$(){}[]:=\"'\n\t %#-a\0", max_size=6))
def test_no_damage_to_a_task_file_refuses_the_call(tmp_path_factory, case, at, length, noise):
    root = tmp_path_factory.mktemp("tasks")
    texts = {name: text if isinstance(text, str) else json.dumps(text) for name, text in case[1].items()}
    leaves(root, "", **{name: text[:at] + noise + text[at + length :] for name, text in texts.items()})
    trace = trace_call(Call("1", "Bash", {}, "shell", str(root), f"{case[0]}; rm a"), LiveDisk(), str(root), "/h", {})
    assert [each.target for each in trace.effects if each.kind == "delete" and each.typed] == [f"{root}/a"]
