"""What a command is for, and whether a run of one counts for another."""

import pytest

from jackline.shell.analysis import programs_in
from jackline.shell.checks import as_check, purpose_of


@pytest.mark.parametrize(
    ("purpose", "commands"),
    [
        (
            "test",
            ["uv run pytest -q", "npm t", "mise run test:ci", "./scripts/run_tests.sh", "cargo nextest run", "tox"],
        ),
        ("lint", ["ruff check .", "go vet ./...", "pnpm lint:fix", "tox -e lint", "cargo clippy", "bash lint.sh"]),
        ("format", ["ruff format .", "gofmt -w .", "make fmt", "npx prettier --write .", "./gradlew spotlessApply"]),
        ("types", ["mypy src", "pnpm tsc --noEmit", "npm run type-check", "cargo check"]),
        ("check", ["make check", "just ci", "./validate.sh"]),
        (
            "",
            ["npm ci", "npm install -D jest", "pre-commit install", "npm run test:watch", "go run ./cmd/x", "ls tests"],
        ),
    ],
)
def test_what_a_command_is_for(purpose, commands):
    assert [command for command in commands if purpose_of(command) != purpose] == []


def covers(ran, wanted):
    return as_check(programs_in(ran)[0].words).covers(as_check(programs_in(wanted)[0].words))


@pytest.mark.parametrize(
    ("ran", "wanted"),
    [
        ("pnpm run test", "npm test"),
        ("mise lint", "mise run lint"),
        ("make -j4 lint test", "make lint"),
        ("python -m pytest -x -v --tb short", "uv run pytest -q"),
        ("pytest tests/", "pytest"),
        ("pytest", "pytest tests/unit -m 'not slow'"),
        ("pytest tests/unit", "pytest tests/unit/test_a.py"),
        ("go test -count=1 -tags integration ./...", "go test -tags=integration -race ./..."),
        ("ruff format .", "ruff format --check src"),
        ("tox", "tox -e lint"),
        ("pre-commit run -a", "pre-commit run --all-files"),
        ("python -m unittest", "python3 -m unittest discover -s tests -t ."),
    ],
)
def test_another_spelling_or_a_wider_run_counts(ran, wanted):
    assert covers(ran, wanted)


@pytest.mark.parametrize(
    ("ran", "wanted"),
    [
        ("pytest -k add", "pytest"),
        ("pytest -kadd", "pytest"),
        ("pytest --lf", "pytest"),
        ("pytest tests/test_a.py", "pytest tests"),
        ("pytest --collect-only", "pytest"),
        ("npm test -- -t adds", "npm test"),
        ("npm test -w web", "npm test"),
        ("npm run test:unit", "npm test"),
        ("go test ./pkg/...", "go test ./..."),
        ("go test", "go test ./..."),
        ("go test -run TestA ./...", "go test ./..."),
        ("go test -short ./...", "go test ./..."),
        ("go test ./...", "go test -tags=integration ./..."),
        ("cargo test -p core", "cargo test"),
        ("cargo clippy", "cargo clippy --workspace"),
        ("ruff check src/a.py", "ruff check ."),
        ("ruff check --select E .", "ruff check ."),
        ("ruff format .", "ruff check ."),
        ("make -n lint", "make lint"),
        ("make test TEST=one", "make test"),
        ("./gradlew check -x test", "./gradlew check"),
        ("mvn verify -Dmaven.test.skip=true", "mvn verify"),
        ("cargo clippy", "cargo clippy -- -D warnings"),
        ("tsc -p node.json", "tsc -p app.json"),
        ("ruff check --diff .", "ruff check ."),
        ("tox -e py311", "tox"),
        ("pre-commit run ruff --all-files", "pre-commit run --all-files"),
    ],
)
def test_a_narrower_run_does_not(ran, wanted):
    assert not covers(ran, wanted)
