"""Package managers, and the tools that run a command in a project's environment."""

from jackline.shell.effects import UNKNOWN
from jackline.shell.invocation import Invocation
from jackline.shell.options import Options
from jackline.shell.programs.table import table
from jackline.shell.programs.testers import jest
from jackline.shell.programs.wrappers import Wrapper

_UV = Wrapper(
    """--with -w --with-editable --with-requirements --python -p --project --package --extra --group --only-group
    --no-group --env-file --from --spec --index --index-url --default-index --config-file --cache-dir --color""",
    folder="--directory",
)
_NPX = Wrapper("-p --package -w --workspace --prefix --filter --registry", shell="-c --call")
_CONDA = Wrapper("-n --name -p --prefix -e --environment", folder="--cwd")
_FOLDERS = "-C --directory --dir --cwd --prefix"
_GLOBAL = f"{_FOLDERS} --project -w --workspace --filter -F --loglevel --registry --color --config-file --cache-dir"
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


def _manager(run: Invocation) -> str | None:
    run.trace.opaque = True
    own = Options(run.args, f"{_GLOBAL} {_HIJACKS}")
    if own.has(_HIJACKS):
        run.trace.unknown(f"make {run.name} run other code than the project's script")
    options = Options(run.args, _GLOBAL, in_order=True)
    run.move_to(options.value(_FOLDERS))
    words = run.essential = options.operands or run.args
    for subcommand, wrapper in _STARTING[run.name].items():
        if words[: subcommand.count(" ") + 1] == subcommand.split():
            return wrapper.follow(run, words[subcommand.count(" ") + 1 :])
    words = words[words[:1] == ["run"] :]
    if run.name in ("yarn", "pnpm") and words and words[0] in ("prettier", "eslint", "biome", "rimraf", "husky"):
        run.wraps = True
        return run.start(words)
    if words[:1] == ["test"] and "--" in words:
        run.args = words[words.index("--") + 1 :]
        jest(run)
    return None


def _after_dashes(run: Invocation) -> str:
    """`mise exec node@22 -- COMMAND` and its kind."""
    run.trace.opaque = True
    for mark in ("--", "--command"):
        if mark in run.args and (run.name not in ("mise", "nix") or run.args[0] != "run"):
            run.wraps = True
            return run.start(run.args[run.args.index(mark) + 1 :])
    return UNKNOWN


def _hook_manager(run: Invocation) -> None:
    run.trace.opaque = True
    if Options(run.args).operands[:1] == ["uninstall"]:
        run.note("skip-hooks", "remove the repository's git hooks", run.scope.cwd)


PROGRAMS = table(
    {
        " ".join(_STARTING): _manager,
        "uvx": _UV,
        "npx pnpx bunx": _NPX,
        "mise nix dotenv doppler op": _after_dashes,
        "pre-commit prek lefthook husky": _hook_manager,
    }
)
