"""Formatters and fixing linters."""

from jackline.base.patterns import has_wildcard, matches
from jackline.shell.effects import Selection
from jackline.shell.globs import expand_braces, expand_glob
from jackline.shell.invocation import Invocation
from jackline.shell.options import Options
from jackline.shell.programs.table import Program, table, with_endings

_EXCLUDES = "--exclude --extend-exclude --ignore-pattern --skip"
_VALUED = f"""{_EXCLUDES} --config --ignore-path --line-length --select --ignore --extend-select --target-version --ext
    --parser --plugin --profile --dialect --rules --edition --style --log-level --output-format --stdin-filename"""
_CHECKS = "--check --diff --check-only --dry-run --version --help"
_SCRIPTS = ".js .jsx .mjs .cjs .ts .tsx .vue"
_WEB = f"{_SCRIPTS} .json .css .scss .less .html .md .yaml .yml"


class Formatter:
    """It writes files with these `endings` when given an option in `writes` or a subcommand in `verbs`.

    With neither, it always does. An option in `checks` makes it only look.
    """

    def __init__(self, endings: str, writes: str = "", verbs: str = "", checks: str = "", valued: str = "") -> None:
        self.endings, self.writes, self.verbs = endings, writes, verbs.split()
        self.checks, self.valued = f"{_CHECKS} {checks}", f"{_VALUED} {valued}"

    def __call__(self, run: Invocation) -> None:
        options = Options(run.args, self.valued, bundles=run.name not in ("terraform", "tofu"))
        names = options.operands
        verb = names[0] if names and names[0] in (*self.verbs, "check", "lint", "format") else ""
        wanted = options.has(self.writes) or verb in self.verbs or not (self.writes or self.verbs)
        if not wanted or options.has(self.checks):
            run.trace.opaque |= bool(self.verbs) and not verb
            return
        excluded = options.values(_EXCLUDES) + [name[1:] for name in names if name.startswith("!")]
        for name in names[bool(verb) :] or ["."]:
            for each in _expanded(run, name):
                top = run.trace.resolve(run.path(each))
                is_folder = run.trace.is_folder(top)
                if is_folder or (is_folder is None and "." not in top.rpartition("/")[2]):
                    run.write(each, manner="tidy", only=self._files(top, excluded))
                else:
                    run.write(each, manner="tidy" if each != name else "")

    def _files(self, top: str, excluded: list[str]) -> Selection:
        formats = with_endings(self.endings)
        patterns = [".*", "node_modules", *(each for listed in excluded for each in listed.split(","))]
        return lambda path, is_folder: formats(path, is_folder) and not matches(patterns, path[len(top) :].lstrip("/"))


def _expanded(run: Invocation, name: str) -> list[str]:
    """These tools expand quoted globs themselves."""
    if name.startswith("!"):
        return []
    if not has_wildcard(name):
        return [name.removesuffix("...") or "."]
    return [path for pattern in expand_braces(name) for path in expand_glob(pattern, run.scope, run.trace)]


PROGRAMS = table(
    {
        "prettier": Formatter(_WEB, "--write -w"),
        "eslint oxlint": Formatter(_SCRIPTS, "--fix", valued="-c -f --format --rule --max-warnings"),
        "biome": Formatter(f"{_SCRIPTS} .json .css", "--write --fix --apply"),
        "stylelint": Formatter(".css .scss .less", "--fix"),
        "markdownlint markdownlint-cli2": Formatter(".md", "--fix -f"),
        "mdformat": Formatter(".md"),
        "black isort pyupgrade": Formatter(".py .pyi", checks="-c", valued="-l -t"),
        "ruff": Formatter(".py .pyi", "--fix --fix-only --add-noqa", "format"),
        "autopep8 autoflake yapf docformatter": Formatter(".py", "-i --in-place"),
        "gofmt goimports gofumpt": Formatter(".go", "-w", valued="-r"),
        "rustfmt": Formatter(".rs"),
        "clang-format": Formatter(".c .h .cc .cpp .hpp", "-i"),
        "shfmt": Formatter(".sh .bash", "-w --write", valued="-i"),
        "rubocop": Formatter(".rb", "-a -A -x --autocorrect --autocorrect-all"),
        "sqlfluff": Formatter(".sql", verbs="fix format", valued="-d"),
        "sqlfmt": Formatter(".sql"),
        "pg_format": Formatter(".sql", "-i --inplace"),
        "sql-formatter": Program("read", "-l --language -c --config", in_place="--fix", writes="-o --output"),
        "dprint": Formatter(_WEB, verbs="fmt"),
        "yamlfmt yamlfix": Formatter(".yaml .yml", checks="-d -l"),
        "taplo": Formatter(".toml", verbs="fmt format"),
        "terraform tofu": Formatter(".tf", verbs="fmt", checks="-check"),
        "codespell typos": Formatter(f"{_WEB} .py .sql .txt .go .rs", "-w --write-changes"),
    }
)
