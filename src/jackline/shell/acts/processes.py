"""Ending processes by a name that other people's processes have too."""

import re
from collections.abc import Sequence

from jackline.base.text import word_set
from jackline.shell.acts.verbs import PROCESSES, Target, Tool
from jackline.shell.effects import is_known
from jackline.shell.invocation import Invocation
from jackline.shell.names import plain_name
from jackline.shell.options import Options
from jackline.shell.programs.table import table

# Runtimes, shells, editors, browsers, agents and services: each runs much that is not the agent's.
_SHARED = word_set("""node nodejs deno bun npm npx pnpm yarn tsx ts-node python pypy uv ruby perl php php-fpm java
    dotnet go cargo beam.smp erl electron sh bash zsh fish tmux screen ssh sshd ssh-agent git vim nvim emacs code cursor
    zed terminal iterm2 chrome chromium chromium-browser google-chrome firefox safari msedge finder dock explorer
    claude codex gemini opencode mcp docker dockerd containerd postgres postgresql mysql mysqld mariadbd mongod redis
    redis-server nginx apache2 httpd systemd server dev app main test worker""") | {
    "google chrome",
    "visual studio code",
}
_HARMLESS_SIGNAL = re.compile(r"-(?:-signal=)?(?:SIG)?(?:0|HUP|USR[12]|CONT|WINCH|l|-list|-help|V)")
_SIGNAL = re.compile(r"-(?:\d+|(?:SIG)?[A-Z]{3,})")
_MATCHING = "-u -U --euid --uid --user -g -G -P --parent -s --session -t --terminal -F --pidfile --signal -d"


def _is_broad(pattern: str) -> bool:
    """A pattern is a regular expression for a part of a name, so `no` takes node too."""
    for choice in re.split(r"\\?\|", pattern.lower()):
        name = plain_name(re.sub(r"\.[*+]|[][()^$*]", "", choice).strip())
        if is_known(choice) and (name in _SHARED or len(name) < 3):
            return True
    return False


def _broad_match(args: Sequence[str]) -> str:
    """What pkill or pgrep would take with these arguments, if that is too much."""
    options = Options([word for word in args if not _SIGNAL.fullmatch(word)], _MATCHING)
    if options.has("-P --parent -F --pidfile -g -s --session -n --newest"):
        return ""
    if not options.operands:
        return "of a user" if options.has("-u -U --euid --uid --user") else ""
    broad = [word for word in options.operands if _is_broad(word) or options.has("-v --inverse")]
    return f"that matches `{broad[0]}`" if broad else ""


def _note(run: Invocation, which: str) -> None:
    if which and not any(map(_HARMLESS_SIGNAL.fullmatch, run.args)):
        PROCESSES.note(run, f"end every process {which}, also those that this session did not start", Target())


def _killall(run: Invocation) -> None:
    """Only a name as particular as `billing-api` is taken to be the agent's own."""
    options = Options([word for word in run.args if not _SIGNAL.fullmatch(word)], "-s -u --user --signal")
    names = [name for name in options.operands if name.isalpha() or _is_broad(name)]
    _note(
        run,
        f"named `{names[0]}`" if names else "of a user" if options.has("-u --user") and not options.operands else "",
    )


def _kill(run: Invocation) -> None:
    if "-1" in run.args[1:]:
        _note(run, "of this user")
    elif not all(map(is_known, run.args)):
        _note(run, _listed(run))


def _listed(run: Invocation) -> str:
    """From the commands that gave `kill` its ids, as in `ps aux | grep node | awk ... | xargs kill`."""
    patterns: list[str] = []
    for program in reversed(run.trace.programs[-8:]):
        if program.printing == "shown" and program.name != "read":
            break
        if program.name in ("grep", "egrep", "rg") and "-v" not in program.args:
            patterns += Options(program.args).operands[:1]
        elif program.name == "awk":
            patterns += re.findall(r"(?<!!)/([^/]+)/", " ".join(program.args))
        elif program.name in ("ps", "pgrep", "pidof"):
            if not all(map(_is_broad, patterns)) or {"-p", "--ppid"} & set(program.args):
                return ""
            own = Options(program.args, "-C").values("-C") if program.name == "ps" else program.args
            return _broad_match(own or patterns or ["."])
        elif program.name == "lsof" and "-c" in program.args and not any(":" in word for word in program.args):
            return _broad_match(Options(program.args, "-c").values("-c"))
        elif program.name in ("lsof", "fuser", "cat", "jobs", "ss"):
            break
    return ""


def _powershell(run: Invocation) -> None:
    named = re.search(
        r"(?i)Stop-Process .*?-Name +(\w+)|Get-Process +(?:-Name +)?(\w+) *\| *Stop-Process", " ".join(run.args)
    )
    if named and _is_broad(name := named[1] or named[2]):
        _note(run, f"named `{name}`")


def _taskkill(run: Invocation) -> None:
    for option, name in zip(run.args, run.args[1:], strict=False):
        if option.lstrip("/-").lower() == "im" and _is_broad(name):
            _note(run, f"named `{name}`")


ACTS = table(
    {
        "pkill": lambda run: _note(run, _broad_match(run.args)),
        "killall": _killall,
        "killall5": lambda run: _note(run, "on the machine"),
        "kill": _kill,
        "taskkill": _taskkill,
        "powershell pwsh": _powershell,
        "tmux": Tool(PROCESSES("kill-server", "end every tmux session", unless="-L -S"), valued="-L -S"),
        "pm2": Tool(
            PROCESSES("kill", "end every process of pm2"), PROCESSES("stop|delete all", "end every process of pm2")
        ),
        "reboot poweroff halt shutdown": Tool(PROCESSES("", "shut the machine down", unless="-c"), valued="-h?"),
    }
)
