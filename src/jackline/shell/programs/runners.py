"""Package managers, task runners, and the tools that run a command in a project's environment."""

from jackline.shell.effects import UNKNOWN
from jackline.shell.invocation import Invocation
from jackline.shell.options import Options
from jackline.shell.programs.table import table
from jackline.shell.programs.testers import jest
from jackline.shell.programs.wrappers import Wrapper
from jackline.shell.tasks import packages, python, tables
from jackline.shell.tasks.just import just
from jackline.shell.tasks.make import make

_UV = Wrapper(
    """--with -w --with-editable --with-requirements --python -p --project --package --extra --group --only-group
    --no-group --env-file --from --spec --index --index-url --default-index --config-file --cache-dir --color""",
    folder="--directory",
)
_NPX = Wrapper("-p --package -w --workspace --prefix --filter --registry", shell="-c --call")
_CONDA = Wrapper("-n --name -p --prefix -e --environment", folder="--cwd")
_FOLDERS = "-C --directory --dir --cwd --prefix"
_WORKSPACES = "--workspace --filter -F"
_GLOBAL = f"{_FOLDERS} {_WORKSPACES} --project --loglevel --registry --color --config-file --cache-dir"
_HIJACKS = "--script-shell --node-options --userconfig --globalconfig"

# The subcommands that are followed by a command.
_STARTING = {
    "uv": {"run": _UV, "tool run": _UV},
    "pipx": {"run": _UV},
    "npm": {"exec": _NPX, "x": _NPX},
    "pnpm": {"exec": _NPX, "dlx": _NPX},
    "yarn": {"exec": _NPX, "dlx": _NPX},
    "bundle": {"exec": Wrapper()},
    "direnv": {"exec": Wrapper(skip=1)},
    **{name: {"exec": Wrapper()} for name in ("pyenv", "rbenv", "asdf")},
    **{name: {"run": _CONDA} for name in ("poetry", "pipenv", "pdm", "hatch", "rye", "pixi")},
    **{name: {"run": _CONDA} for name in ("conda", "mamba", "micromamba")},
}
_NPM_SCRIPTS = {"test": "test", "t": "test", "start": "start", "stop": "stop", "restart": "restart"}
# pnpm, yarn and bun take any other word for a script, or else for a program of the project's.
OWN_COMMANDS = """add install i ci remove rm uninstall update up upgrade link unlink publish pack init create list ls
    why outdated audit config set info cache store version npm env patch prune dedupe fetch import rebuild pm"""


def _manager(run: Invocation) -> str | None:
    run.trace.opaque = True
    valued = f"{_GLOBAL} -w" if run.name != "pnpm" else _GLOBAL
    own = Options(run.args, f"{valued} {_HIJACKS}")
    if own.has(_HIJACKS):
        run.trace.unknown(f"make {run.name} run other code than the project's script")
    options = Options(run.args, valued, in_order=True)
    run.move_to(options.value(_FOLDERS))
    words = run.essential = options.operands or run.args
    if run.name == "yarn" and words[:1] == ["workspace"] and words[2:]:
        packages.enter_workspace(run, words[1])
        words = words[2:]
    elif run.name == "pdm" and words[:1] == ["run"] and words[1:]:
        tables.pyproject_task(run, words[1], words[2:])
    for subcommand, wrapper in _STARTING[run.name].items():
        if words[: subcommand.count(" ") + 1] == subcommand.split():
            return wrapper.follow(run, words[subcommand.count(" ") + 1 :])
    if run.name == "npm":
        _npm_script(run, own, options)
    elif run.name in ("pnpm", "yarn") and options.operands:
        for name in options.values(_WORKSPACES)[:1]:
            packages.enter_workspace(run, name)
        script_or_program(run, words)
    words = words[words[:1] == ["run"] :]
    if words[:1] == ["test"] and "--" in words:
        run.args = words[words.index("--") + 1 :]
        jest(run)
    return None


def _npm_script(run: Invocation, own: Options, leading: Options) -> None:
    """npm takes options anywhere before `--` for itself."""
    verb, *words = own.operands or [""]
    if verb in _NPM_SCRIPTS:
        words.insert(0, _NPM_SCRIPTS[verb])
    if words and (verb in _NPM_SCRIPTS or verb in ("run", "run-script")) and not own.has("-h --help"):
        run.move_to("" if leading.has(_FOLDERS) else own.value(_FOLDERS))
        for name in own.values("-w --workspace")[:1]:
            packages.enter_workspace(run, name)
        if own.has("--workspaces -ws"):
            packages.run_in_workspaces(run, words[:1])
        else:
            packages.run_script(run, words[0], words[1:])


def script_or_program(run: Invocation, words: list[str]) -> None:
    if words[0] in OWN_COMMANDS.split() or (run.name, words[0]) == ("pnpm", "deploy"):
        return
    name, *arguments = Options(words[1:], _GLOBAL, in_order=True).operands or [""] if words[0] == "run" else words
    is_program = name in run.walker.handlers or run.disk.exists(run.path(f"node_modules/.bin/{name}"))
    if name not in ("", "test") and is_program and not packages.has_script(run, name):
        run.wraps = True
        run.start([name, *arguments], manner="part")
    elif name and Options(run.args, _GLOBAL, in_order=True).has("-r --recursive"):
        packages.run_in_workspaces(run, [name])
    elif name:
        packages.run_script(run, name, arguments[arguments[:1] == ["--"] :])


def _after_dashes(run: Invocation) -> str:
    """`doppler run -- COMMAND` and its kind."""
    run.trace.opaque = True
    for mark in ("--", "--command"):
        if mark in run.args and (run.name, run.args[0]) != ("nix", "run"):
            run.wraps = True
            return run.start(run.args[run.args.index(mark) + 1 :])
    return UNKNOWN


def _with_env_file(run: Invocation) -> str:
    """dotenv and env-cmd."""
    args = run.args[run.args[:1] == ["run"] :]
    options = Options(args, "-e -f --file --env-file -c -v", in_order=True)
    run.trace.opaque = run.wraps = True
    run.trace.sourced += [run.path(name) for name in options.values("-e -f --file --env-file")]
    words = options.operands[options.operands[:1] == ["run"] :]
    return run.start(words[words[:1] == ["--"] :])


def _mise(run: Invocation) -> str | None:
    options = Options(run.args, "-C --cd -E --env -j --jobs", in_order=True)
    verb, *words = options.operands or [""]
    if verb in ("exec", "x"):
        return _after_dashes(run)
    run.trace.opaque = True
    run.move_to(options.value("-C --cd"))
    task = Options(words if verb in ("run", "r") else options.operands, "-C --cd -j --jobs", in_order=True)
    if task.operands and not task.has("-n --dry-run -h --help"):
        tables.mise_task(run, task.operands[0], [word for word in task.operands[1:] if word != "--"])
    return None


def _poe(run: Invocation) -> None:
    name, *arguments = run.args or [""]
    tables.pyproject_task(run, name, arguments)


def _hook_manager(run: Invocation) -> None:
    run.trace.opaque = True
    if Options(run.args).operands[:1] == ["uninstall"]:
        run.note("skip-hooks", "remove the repository's git hooks", run.scope.cwd)


PROGRAMS = table(
    {
        " ".join(_STARTING): _manager,
        "uvx": _UV,
        "npx pnpx bunx": _NPX,
        "nix doppler op infisical": _after_dashes,
        "dotenv dotenvx env-cmd": _with_env_file,
        "pre-commit prek lefthook husky": _hook_manager,
        "make gmake": make,
        "just": just,
        "mise": _mise,
        "task": tables.taskfile,
        "poe": _poe,
        "tox": python.tox,
        "nox": python.nox,
        "composer": packages.composer,
        "turbo nx lerna": packages.monorepo_task,
        "npm-run-all run-s run-p": packages.run_all,
    }
)
