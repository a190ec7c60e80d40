"""Test runners and build tools: the options that name an output or another program."""

from jackline.shell.invocation import Invocation
from jackline.shell.options import Options
from jackline.shell.programs.table import Program, table, with_endings

_PYTEST_FILES = "--junitxml --junit-xml --log-file --html --report-log --json-report-file --result-log"


def pytest(run: Invocation) -> None:
    run.trace.opaque = True
    options = Options(run.args, f"{_PYTEST_FILES} --basetemp --cov-report -k -m -p -o -c -W -n -r")
    run.write(*options.values(f"{_PYTEST_FILES} --debug"))
    run.delete(*options.values("--basetemp"), tree=True)
    reports = (report.partition(":") for report in options.values("--cov-report"))
    defaults = {"html": "htmlcov", "xml": "coverage.xml", "json": "coverage.json", "lcov": "coverage.lcov"}
    run.write(*(path or defaults.get(kind, "") for kind, _, path in reports if not kind.startswith("term")))
    if options.has("--snapshot-update"):
        _update_snapshots(run)


def jest(run: Invocation) -> None:
    Program(writes="--outputFile", fills="--coverageDirectory", opaque=True)(run)
    if {"-u", "--update", "--updateSnapshot", "--update-snapshot"} & set(run.args):
        _update_snapshots(run)


def _update_snapshots(run: Invocation) -> None:
    run.write(".", manner="tidy", only=with_endings(".snap .ambr"))


PROGRAMS = table(
    {
        "pytest py.test": pytest,
        "jest vitest": jest,
        "go": Program(
            writes="-o -coverprofile -cpuprofile -memprofile", runs="-exec -toolexec", opaque=True, bundles=False
        ),
        "gcc g++ cc c++ clang clang++ rustc": Program(writes="-o", opaque=True, bundles=False),
        "tsc": Program(writes="--outFile", fills="--outDir", opaque=True),
    }
)
