"""The sessions in `intent/cases/*.txt`, and the project that they take place in."""

from pathlib import Path

FILES = {
    **dict.fromkeys(("src/billing.py", "tests/test_billing.py", "web/app.js", "migrations/0001_init.sql"), "a = 1\n"),
    **dict.fromkeys(("config/prod.yaml", "gen/api.ts", "api.yaml", "scripts/deploy.sh", ".env.example"), "# a\n"),
    "pyproject.toml": '[project]\nversion = "1.0"\ndependencies = ["requests>=2"]\n',
    "web/package.json": '{"scripts": {"test": "vitest"}, "dependencies": {"react": "^18.0.0"}}\n',
    "package.json": '{"scripts": {"test": "vitest"}}\n',
}


def blocks():
    """For each block its sessions, each a list of (mark, text)."""
    paths = sorted((Path(__file__).parents[1] / "intent" / "cases").glob("*.txt"))
    return [_sessions(block) for path in paths for block in path.read_text().split("\n\n")[1:]]


def _sessions(block):
    lines = [each.replace("\\n", "\n").split(" ", 1) for each in block.splitlines()]
    choices = [at for at, (mark, _) in enumerate(lines) if len(mark) == 2]
    return [
        [(mark[0], text) for at, (mark, text) in enumerate(lines) if at == chosen or at not in choices]
        for chosen in choices or [None]
    ]


def pieces():
    """The words and marks of the cases, from which the fuzzers make texts."""
    words = {
        word
        for block in blocks()
        for lines in block
        for mark, text in lines
        if mark in "<>|"
        for word in text.split(" ")
    }
    return [
        *sorted(words),
        *["don't", "never", "only", "not", ",", "or", "\n", "\n- ", "`", '"', "(", ")", ":", "|"] * 15,
    ]
