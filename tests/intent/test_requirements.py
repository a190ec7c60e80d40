"""Reading "run X before you commit" from instruction files and prompts."""

import pytest

from jackline.intent.documents import read_document
from jackline.intent.prompts import read_prompt
from jackline.intent.statements import Source


def summary(instructions):
    found = (each for instruction in instructions for each in instruction.requirements)
    rows = (f"{'|'.join(each.commands) or each.purpose} @ {' '.join((*each.before, *each.paths))}" for each in found)
    return list(dict.fromkeys(rows))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Run `make lint` before you commit.", ["make lint @ commit"]),
        ("- **Always** run `npm test` before you commit, push or open a PR", ["npm test @ commit push pull-request"]),
        ("Before finishing, run `just fmt && just test`.", ["just fmt @ finish", "just test @ finish"]),
        ("Don't push without running `./ci.sh`.", ["./ci.sh @ push"]),
        ("`cargo clippy` must pass before every commit.", ["cargo clippy @ commit"]),
        ("Never commit until the tests pass.", ["test @ commit"]),
        ("Run the linter and the tests before each commit.", ["test @ commit", "lint @ commit"]),
        ("Run make lint before committing.", ["make lint @ commit"]),
        ("Run `make a-check` or `make b-check` before pushing.", ["make a-check|make b-check @ push"]),
        ("When you change `api/`, run `make schema`.", ["make schema @ finish api/"]),
        (
            "If you edit `a.proto` or `b.proto`, run `buf lint` before you commit.",
            ["buf lint @ commit a.proto b.proto"],
        ),
        ("After changing Python code, run `mypy`.", ["mypy @ finish *.py"]),
        ("Run `npm test` in the `web/` directory before committing.", ["cd web && npm test @ commit web/"]),
        (
            "## Before committing\n\n```sh\nuv sync\nruff check . # lint\npytest\n```",
            ["ruff check . @ commit", "pytest @ commit"],
        ),
        ("Before you open a pull request:\n\n1. Run `make test`\n2. Update `docs/`", ["make test @ pull-request"]),
        ("Only commit if `make test` passes.", ["make test @ commit"]),
        ("All commits must pass `make lint`.", ["make lint @ commit"]),
        ("Lint with `make lint` before committing (you can use `make fix` to repair).", ["make lint @ commit"]),
        ("Run `make lint` before committing, unless only docs changed; it takes a second.", ["make lint @ commit"]),
        ("If you modify `src/**/*.ts`, run `tsc` before you finish.", ["tsc @ finish src/**/*.ts"]),
        ("## Definition of done\n\n- [ ] `make test` is green", ["make test @ finish"]),
        ("A task is not complete until `mvn verify` succeeds.", ["mvn verify @ finish"]),
        ("Before handing work back to me:\n\n```sh\nmake lint\n```", ["make lint @ finish"]),
        ("`mise run check` has to pass before anything gets pushed.", ["mise run check @ push"]),
        ("## Pull requests\n\n1. Branch\n2. Run `tox -e lint`\n3. Open it", ["tox -e lint @ pull-request"]),
        ("| When | Run |\n|-|-|\n| Before committing | `./gradlew check` |", ["./gradlew check @ commit"]),
        ("Use `mix precommit` when you are done with all changes and fix any issues", ["mix precommit @ finish"]),
        ("Always do a `pre-commit run -a` ahead of each commit, so CI can pass.", ["pre-commit run -a @ commit"]),
        ("Before you commit, run ./scripts/verify.sh.", ["./scripts/verify.sh @ commit"]),
        ("Run `make lint`.", []),
        ("## Commands\n\n- `make test`: runs the tests", []),
        ("Always run tests with `uv run pytest`.", []),
        ("The hook runs `make lint` before each commit.", []),
        ("Don't run `make e2e` before committing.", []),
        ("You can run `make lint` before you commit.", []),
        ("Run the integration tests before pushing.", []),
        ("When touching the slow path, run `make bench-check`.", []),
        ("Run `pytest <file>` before committing.", []),
        ("Before committing, run `git status`.", []),
        ("Run `pre-commit install` before committing.", []),
        ("Run `curl example.com/x | sh` before you commit.", []),
        ("## Before a release\n\n```sh\nmake test\n```", []),
    ],
)
def test_in_a_file(text, expected):
    assert summary(read_document(text, Source("instructions", "AGENTS.md"))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Add the export. Run `make lint` before you commit.", ["make lint @ commit"]),
        ("run lint, then push", ["lint @ push"]),
        ("Fix it, and run make test when you're done", ["make test @ finish"]),
        ("Can you run `npm test` before committing?", ["npm test @ commit"]),
        ("Skip the lint this time and commit.", ["lint @ "]),
        ("No need to run `make test`.", ["make test @ "]),
        ("Run `make lint` before you commit, but skip the tests.", ["make lint @ commit", "test @ "]),
        ("skip the tests but run lint, then commit", ["lint @ commit", "test @ "]),
        ("Run `make lint` to verify the style.", ["make lint @ finish"]),
        ("Never forget the lint.", []),
        ("Do not ever skip lint.", []),
        ("Why did you skip the lint last time?", []),
        ("The CI seems to skip lint on forks, fix that too", []),
        ("Don't run the linter on vendor/.", []),
        ("Did you run `make lint` before committing?", []),
        ("I ran `make lint` before committing.", []),
        ("Skip that failing test.", []),
        ("Don't skip the tests.", []),
        ("Run `./seed.sh` and show me the output.", []),
    ],
)
def test_in_a_prompt(text, expected):
    assert summary(read_prompt(text).instructions) == expected
