"""What a shell command means for a claim: does it run tests, commit, push or change something?

This is a skim, not `shell.parser`: it runs on every step of a scan, and must cope with text that was cut.
"""

import re
from dataclasses import dataclass, replace

from jackline.base.text import word_set

_LONGEST = 6000
_TOKEN = re.compile(
    r"""(?s)&&|\|\||[\d&]?>+[&|]?|#[^\n]*|[;&|()\n<]|(?:[^\s;&|()<>"'\\]+|"(?:[^"\\]+|\\.)*+"|'[^']*'|\\.)++"""
)
_HEREDOC = re.compile(r"""(?<!<)<<-?\s*["'\\]?(\w+)["']?""")
_OPERATORS = frozenset(("&&", "||", ";", "&", "|", "\n", "(", ")"))


_WRAPPERS = word_set("env time timeout nice nohup sudo exec command npx bunx uvx xvfb-run stdbuf do then else if ! {")
_LAUNCHERS = word_set("uv poetry pipenv pdm hatch rye pixi conda bundle coverage pnpm yarn npm")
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
    cmp echo printf true false test [ [[ which type file stat du df tree nl date sleep ps set export source . done fi }
    for while tee mypy pyright flake8 pylint shellcheck jackline basename dirname exit wait""")
_PLAIN_LOOKS = ("cat ", "grep ", "rg ", "ls", "head", "tail", "sed -n ", "nl ", "wc ", "cd ", "git diff", "git log")
_GIT_CHANGES = word_set("checkout switch restore reset revert stash merge rebase pull cherry-pick am apply clean rm mv")
_GIT_COMMITS = word_set("commit merge rebase cherry-pick revert am pull")
_FILE_TOOLS = word_set("cp mv rm touch mkdir rmdir ln chmod")
_VERSIONING = ("commit", "push", "release", "publish", "deploy", "ship", "sync", "version", ".sh")


@dataclass(frozen=True, slots=True)
class Part:
    """One simple command, without its wrappers."""

    words: list[str]
    outputs: list[str]  # where it is redirected to
    then: str  # the operator that follows

    @property
    def program(self) -> str:
        name = self.words[0].rpartition("/")[2] if self.words else ""
        return "python" if name.startswith("python") else name


def only_looks(command: str) -> bool:
    """A quick yes for the commonest commands, which spares splitting them. False means "not sure"."""
    if ">" in command or ";" in command or "\n" in command or "(" in command:
        return False
    return all(piece.lstrip().startswith(_PLAIN_LOOKS) for piece in command.replace("&&", "|").split("|"))


def split(command: str, depth: int = 0) -> list[Part]:
    parts: list[Part] = []
    words: list[str] = []
    outputs: list[str] = []
    redirect = ""
    for token in [*_TOKEN.findall(without_heredocs(command)[:_LONGEST]), ";"]:
        if token in _OPERATORS:
            if words or outputs:
                parts += _unwrapped(words, outputs, token, depth)
                words, outputs = [], []
            elif parts and parts[-1].then == ")":
                parts[-1] = replace(parts[-1], then=token)
        elif token == "<" or (token[-1] in ">&|" and ">" in token[:2]):
            redirect = token
        elif redirect:
            if redirect[-1] == ">" and not token.startswith("/dev/"):
                outputs.append(token.strip("\"'"))
            redirect = ""
        elif token[0] != "#" and token != "\\\n":
            words.append(token[1:-1] if token[0] in "\"'" and token[-1] == token[0] else token)
    return parts


def without_heredocs(command: str) -> str:
    kept = ""
    while "<<" in command and len(kept) < _LONGEST and (start := _HEREDOC.search(command)):
        line, _, body = command[start.end() :].partition("\n")
        kept += command[: start.start()] + line
        command = f"\n{body}\n".partition(f"\n{start[1]}\n")[2]
        kept += "\n"
    return kept + command


def _unwrapped(words: list[str], outputs: list[str], then: str, depth: int) -> list[Part]:
    at = 0
    while at < len(words):
        word = words[at]
        name = word.rpartition("/")[2]
        following = words[at + 1] if at + 1 < len(words) else ""
        if name in ("bash", "sh", "zsh") and following in ("-c", "-lc") and at + 2 < len(words) and depth < 3:
            inner = split(words[at + 2], depth + 1)
            return [*inner[:-1], *(replace(last, then=then, outputs=last.outputs + outputs) for last in inner[-1:])]
        if at and word in _VALUE_OPTIONS:
            at += 2
        elif "=" in word or name in _WRAPPERS or (at and word[:1] in "-0123456789"):
            at += 1
        elif (name.startswith("python") and following == "-m") or _launches(name, following):
            at += 2
        else:
            break
    return [Part(words[at:], outputs, then)]


def _launches(name: str, verb: str) -> bool:
    # `npm run x` names a script of the project's, where `uv run x` names a program.
    return name in _LAUNCHERS and (verb == "exec" or (verb == "run" and name not in ("npm", "pnpm", "yarn")))


def selection(part: Part) -> list[str] | None:
    """None unless this runs tests. Else what narrows the run: an empty list for the whole suite."""
    program, arguments = part.program, part.words[1:]
    if program in ("docker", "podman", "docker-compose"):
        inner = next((at for at, word in enumerate(arguments) if word in _RUNNERS or word in _TASK_RUNNERS), None)
        return None if inner is None else selection(replace(part, words=arguments[inner:]))
    if program in _INTERPRETERS and "--test" not in arguments:
        script = next((at for at, word in enumerate(arguments) if not word.startswith("-")), None)
        if script is None or "-c" in arguments or "-e" in arguments:
            return None
        return selection(replace(part, words=["./" + arguments[script], *arguments[script + 1 :]]))
    if not _NO_RUN.isdisjoint(arguments) or (program == "go" and "-c" in arguments):
        return None
    if program in _RUNNERS or program in _INTERPRETERS:
        return _narrowing(arguments)
    if program in _TASK_RUNNERS or program == "test.py":
        return _task_selection(program, arguments)
    stem = program.partition(".")[0].replace("-", "_")
    if "/" in "".join(part.words[:1]):
        if stem in ("test", "tests", "runtests", "run_tests", "run_all_tests"):
            return _narrowing(arguments)
        if stem.startswith("test_") or (stem.endswith("_test") and "." in program) or ".test." in program:
            return [program, *_narrowing(arguments)]
    return None


def _task_selection(program: str, arguments: list[str]) -> list[str] | None:
    if program == "test.py":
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


def git_verb(part: Part) -> str:
    """The subcommand of a git call that is not a rehearsal, else ""."""
    if part.program != "git" or not _NO_RUN.isdisjoint(part.words):
        return ""
    pairs = zip(part.words, part.words[1:], strict=False)
    return next((word for before, word in pairs if word[:1] != "-" and before not in ("-C", "-c")), "")


def written(part: Part) -> list[str]:
    """The files that the command line itself shows to be written, moved or removed."""
    program = part.program
    in_place = program in ("sed", "perl") and any(word.startswith(("-i", "-pi", "--in-")) for word in part.words)
    if in_place:
        return part.outputs + part.words[-1:]
    if program in _FILE_TOOLS or program == "tee":
        return part.outputs + [word for word in part.words[1:] if not word.startswith("-")]
    return part.outputs


def has_unknown_effects(part: Part) -> bool:
    """Can it change files or the environment in ways that `written` does not show?"""
    program = part.program
    if program == "git":
        return git_verb(part) in _GIT_CHANGES
    if program in ("gh", "glab"):
        return not {"checkout", "download", "clone"}.isdisjoint(part.words)
    if program == "find":
        return "-exec" in part.words or "-delete" in part.words
    if not program or program in _LOOKING or program in _FILE_TOOLS or not _NO_RUN.isdisjoint(part.words):
        return False
    checks_only = any(word in ("lint", "vet", "check", "--check", "--noEmit", "clippy") for word in part.words[1:3])
    return not checks_only or "--fix" in part.words


def may_commit_or_push(part: Part) -> bool:
    """Other ways to a commit or a push than `git commit` and `git push`."""
    program = part.program
    if program == "git":
        return git_verb(part) in _GIT_COMMITS or git_verb(part) in ("ci", "cm", "subtree", "submodule")
    if program in ("gh", "glab"):
        return not {"create", "merge", "api", "sync"}.isdisjoint(part.words[1:3])
    if program in ("jj", "hg", "svn", "gt", "sl", "cz", "ssh", "xargs", "eval"):
        return True
    return program not in _LOOKING and program not in _FILE_TOOLS and _mentions_versioning(part.words[:3])


def _mentions_versioning(words: list[str]) -> bool:
    text = " ".join(words)
    return "--version" not in text and any(hint in text for hint in _VERSIONING)
