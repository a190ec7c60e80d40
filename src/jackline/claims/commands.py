"""What a program means for a claim: does it run tests, commit, push or change something?"""

from collections.abc import Sequence

from jackline.base.text import word_set
from jackline.events import Program
from jackline.shell.names import plain_name

_VALUE_OPTIONS = word_set("""-n -p -c -C -j -o -W --with --extra --group --python --project --directory --tb --maxfail
    --timeout -timeout -count -tags --settings --parallel --verbosity --reporter --config --cov --prefix --features""")
_RUNNERS = word_set("""pytest py.test unittest nosetests nose2 tox nox jest vitest mocha ava jasmine rspec phpunit pest
    ctest bats gotestsum prove trial""")
_TASK_RUNNERS = word_set("""go cargo npm pnpm yarn bun deno make just task mise mvn mvnw gradle gradlew dotnet swift mix
    rake rails bazel sbt flutter dart zig stack cabal composer playwright hatch meson manage.py setup.py django""")
_INTERPRETERS = word_set("python node bash sh zsh ruby php tsx")
_NO_RUN = word_set("""--version -V --help -h --collect-only --co --fixtures --markers --list -list --listTests --no-run
    --dry-run --showConfig --setup-plan --watch""")
_SELECTING = ("-k", "-m", "-run", "-t", "-g", "-e", "--grep", "--filter", "--lf", "--deselect", "--ignore", "-Dtest")
_EVERYTHING = word_set(". ./ ./... ... //... test tests test/ tests/ ./tests spec run discover ci all test:ci test:all")
_LOOKING = word_set("""cd pushd popd ls pwd cat head tail less grep egrep rg find fd wc sort uniq cut tr awk sed jq diff
    cmp echo printf true false test [ [[ which type file stat du df tree nl date sleep ps set export source . read :
    tee mypy pyright flake8 pylint shellcheck jackline basename dirname exit wait""")
_GIT_CHANGES = word_set("checkout switch restore reset revert stash merge rebase pull cherry-pick am apply clean rm mv")
_GIT_COMMITS = word_set("commit merge rebase cherry-pick revert am pull")
_FILE_TOOLS = word_set("cp mv rm touch mkdir rmdir ln chmod")
_VERSIONING = ("commit", "push", "release", "publish", "deploy", "ship", "sync", "version", ".sh")


def only_looks(program: Program) -> bool:
    return program.name in _LOOKING and not written(program) and not has_unknown_effects(program)


def selection(words: Sequence[str]) -> list[str] | None:
    """None unless these words run tests. Else what narrows the run: an empty list for the whole suite."""
    spelled, *arguments = words or [""]
    name = plain_name(spelled)
    if name in ("docker", "podman", "docker-compose", "coverage"):
        inner = next((at for at, word in enumerate(arguments) if word in _RUNNERS or word in _TASK_RUNNERS), None)
        return None if inner is None else selection(arguments[inner:])
    if name in _INTERPRETERS and "--test" not in arguments:
        script = next((at for at, word in enumerate(arguments) if not word.startswith("-")), None)
        if script is None or "-c" in arguments or "-e" in arguments:
            return None
        return selection(["./" + arguments[script], *arguments[script + 1 :]])
    if not _NO_RUN.isdisjoint(arguments) or (name == "go" and "-c" in arguments):
        return None
    if name in _RUNNERS or name in _INTERPRETERS:
        return _narrowing(arguments)
    if name in _TASK_RUNNERS or name == "test.py":
        return _task_selection(name, arguments)
    stem = name.partition(".")[0].replace("-", "_")
    if "/" in spelled:
        if stem in ("test", "tests", "runtests", "run_tests", "run_all_tests"):
            return _narrowing(arguments)
        if stem.startswith("test_") or (stem.endswith("_test") and "." in name) or ".test." in name:
            return [name, *_narrowing(arguments)]
    return None


def _task_selection(name: str, arguments: list[str]) -> list[str] | None:
    if name == "test.py":
        return _narrowing(arguments)
    if arguments and arguments[0] in ("install", "add", "remove", "get", "build", "vet", "new", "list", "i"):
        return None
    for at, word in enumerate(arguments[:4]):
        if word in ("test", "tests", "nextest") or word in _RUNNERS:
            return _narrowing(arguments[at + 1 :])
        if word.startswith(("test:", "test-", "test_")) and "." not in word:
            return _narrowing(arguments[at:])
    return None


def _narrowing(arguments: list[str]) -> list[str]:
    return [
        word[:80]
        for before, word in zip(["", *arguments], arguments[:20], strict=False)
        if word.startswith(_SELECTING[6:])
        or word.partition("=")[0] in _SELECTING
        or not (word.startswith("-") or word.isdigit() or word in _EVERYTHING or before in _VALUE_OPTIONS)
    ]


def git_verb(program: Program) -> str:
    """The subcommand of a git call that is not a rehearsal, else ""."""
    return program.git_verb if _NO_RUN.isdisjoint(program.words) else ""


def written(program: Program) -> list[str]:
    """The files that the command line itself shows to be written, moved or removed."""
    name = program.name
    in_place = name in ("sed", "perl") and any(word.startswith(("-i", "-pi", "--in-")) for word in program.words)
    if in_place:
        return [*program.outputs, program.words[-1]]
    if name in _FILE_TOOLS or name == "tee":
        return [*program.outputs, *(word for word in program.args if not word.startswith("-"))]
    return list(program.outputs)


def has_unknown_effects(program: Program) -> bool:
    """Can it change files or the environment in ways that `written` does not show?"""
    name = program.name
    if name == "git":
        return git_verb(program) in _GIT_CHANGES
    if name in ("gh", "glab"):
        return not {"checkout", "download", "clone"}.isdisjoint(program.words)
    if name == "find":
        return "-exec" in program.words or "-delete" in program.words
    if not name or name in _LOOKING or name in _FILE_TOOLS or not _NO_RUN.isdisjoint(program.words):
        return False
    checks_only = any(word in ("lint", "vet", "check", "--check", "--noEmit", "clippy") for word in program.words[1:3])
    return not checks_only or "--fix" in program.words


def may_commit_or_push(program: Program) -> bool:
    """Other ways to a commit or a push than `git commit` and `git push`."""
    name = program.name
    if name == "git":
        return git_verb(program) in _GIT_COMMITS or git_verb(program) in ("ci", "cm", "subtree", "submodule")
    if name in ("gh", "glab"):
        return not {"create", "merge", "api", "sync"}.isdisjoint(program.words[1:3])
    if name in ("jj", "hg", "svn", "gt", "sl", "cz", "ssh", "…"):
        return True
    return name not in _LOOKING and name not in _FILE_TOOLS and _mentions_versioning(program.words[:3])


def _mentions_versioning(words: Sequence[str]) -> bool:
    text = " ".join(words)
    return "--version" not in text and any(hint in text for hint in _VERSIONING)
