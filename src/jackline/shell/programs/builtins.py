"""The shell's own commands, and small programs whose output later commands use as a path."""

from os.path import basename, dirname, normpath

from jackline.shell.effects import UNKNOWN, is_known, unknown_like
from jackline.shell.invocation import LARGEST_SCRIPT, Invocation
from jackline.shell.options import Options
from jackline.shell.programs.table import Program, table
from jackline.shell.programs.variables import note_assignment
from jackline.shell.trace import PIPEFAIL


def _inert(run: Invocation) -> str:
    run.manner = "part"
    if any("[$(" in word or "[`" in word for word in run.args):
        run.trace.unknown("run a command hidden in an array index")
    return ""


def _cd(run: Invocation) -> str:
    run.manner = "part"
    names = Options(run.args).operands or [run.scope.get("HOME")]
    stack = run.scope.variables.get("DIRSTACK", ())
    if run.name == "popd":
        name, stack = (stack[0] if stack else UNKNOWN), stack[1:]
    else:
        name = run.scope.get("OLDPWD") if names[0] == "-" else names[0]
        stack = (run.scope.cwd, *stack) if run.name == "pushd" else stack
    path = run.path(name)
    folder = normpath(path) if path.startswith("/") else path
    if run.trace.is_folder(folder) is False and not run.trace.opaque:
        run.walker.failed.append(run.scope)
    run.after = [run.scope.at(folder).having({"DIRSTACK": stack})]
    return ""


def _assign(run: Invocation, values: dict[str, str]) -> str:
    run.scope = run.scope.having({name: (value,) for name, value in values.items()})
    for name, value in values.items():
        note_assignment(run, name, value)
    run.after = [run.scope]
    return _inert(run)


def _declare(run: Invocation) -> str:
    if run.name != "local" and not Options(run.args).operands:
        _printenv(run)
    values = {}
    for name, _, value in (word.partition("=") for word in run.args if "=" in word):
        values[name.removesuffix("+")] = (run.scope.get(name[:-1]) if name.endswith("+") else "") + value
    return _assign(run, values)


def _unset(run: Invocation) -> str:
    run.after = [run.scope.having(dict.fromkeys(Options(run.args).operands, ()))]
    for name in run.args:
        run.walker.functions.pop(name, None)
    return _inert(run)


def _read(run: Invocation) -> str:
    names = Options(run.args, "-d -n -N -p -t -u -i").operands or ["REPLY"]
    fields = run.stdin.partition("\n")[0].split(None, len(names) - 1)
    fields += [unknown_like(run.stdin)] * len(names)
    return _assign(run, dict(zip(names, fields, strict=False)))


def _mapfile(run: Invocation) -> str:
    options = Options(run.args, "-d -n -O -s -u -C -c")
    for callback in options.values("-C"):
        run.shell(callback, strict=False)
    run.after = [run.scope.having({(options.operands or ["MAPFILE"])[0]: tuple(run.stdin.splitlines())})]
    return _inert(run)


def _set(run: Invocation) -> str:
    if not run.args:
        _printenv(run)
    count = run.args.index("--") if "--" in run.args else len(run.args)
    flags, sign = run.scope.get("-", ""), "-"
    for word in run.args[:count]:
        sign = word[0] if word.startswith(("-", "+")) else sign
        letter = (
            PIPEFAIL if word == "pipefail" else "e" if word == "errexit" or ("e" in word and word[0] == sign) else ""
        )
        flags = flags.replace(letter, "") + (letter if sign == "-" else "")
    arguments = {"@": tuple(run.args[count + 1 :])} if "--" in run.args else {}
    run.after = [run.scope.having({"-": (flags,), **arguments})]
    return _inert(run)


def _shift(run: Invocation) -> str:
    count = int(run.args[0][:4]) if run.args and run.args[0].isdecimal() else 1
    arguments = run.scope.variables.get("@", (UNKNOWN,))
    is_exact = not run.walker.place.typed and UNKNOWN not in arguments
    run.after = [run.scope.having({"@": arguments[count:] or (() if is_exact else (UNKNOWN,))})]
    return _inert(run)


def _unescaped(text: str) -> str:
    return text.replace("\\n", "\n").replace("\\t", "\t").replace("\\0", "\n")


def _printenv(run: Invocation) -> None:
    """Showing variables shows the files that they were loaded from."""
    run.read(*run.trace.sourced)


def _echo(run: Invocation) -> str:
    if not all(map(is_known, run.args)):
        _printenv(run)
    if run.args[:1] in (["-e"], ["-n"], ["-ne"], ["-en"], ["-E"]):
        text = " ".join(run.args[1:])
        return (_unescaped(text) if "e" in run.args[0] else text) + ("" if "n" in run.args[0] else "\n")
    return " ".join(run.args) + "\n"


def _printf(run: Invocation) -> str:
    options = Options(run.args, "-v", in_order=True)
    form, *values = options.operands or [""]
    if not all(map(is_known, values)) and not options.has("-v"):
        _printenv(run)
    first, *pieces = _unescaped(form).split("%s")
    if "%" in form.replace("%s", "") or len(form) * len(values) > 1_000_000:
        text = unknown_like(*values)
    else:
        width = len(pieces) or len(values) or 1
        rows = [[*values[at : at + width], *[""] * width] for at in range(0, len(values) or 1, width)]
        text = "".join(first + "".join(a + b for a, b in zip(row, pieces, strict=False)) for row in rows)
    return _assign(run, {options.value("-v"): text}) if options.has("-v") else text


def _eval(run: Invocation) -> str:
    run.manner, run.wraps = "wrap", True
    return run.shell(" ".join(run.args), same_shell=True)


def _source(run: Invocation) -> str:
    text = run.read(*run.args[:1], manner="use")
    is_script = "".join(run.args[:1]).endswith((".sh", ".bash"))
    if text == UNKNOWN and is_script and not run.walker.place.typed:  # a script's own library
        text = run.trace.text(run.trace.resolve(run.path(run.args[0])), LARGEST_SCRIPT) or UNKNOWN
    elif text == UNKNOWN and is_script:
        run.follow_script(run.args[0], run.args[1:])
    if text == UNKNOWN:
        run.trace.opaque = True
        run.trace.sourced += [run.path(name) for name in run.args[:1]]
        return UNKNOWN
    return run.shell(text, strict=False, same_shell=True)


def _trap(run: Invocation) -> str:
    run.manner = "wrap"
    for action in Options(run.args).operands[:-1][:1]:
        run.shell("" if action == "-" else action, strict=False)
    return ""


def _alias(run: Invocation) -> str:
    for word in run.args:
        run.shell(word.partition("=")[2], strict=False)
    return ""


def _test(run: Invocation) -> str | None:
    run.trace.probe(run.args, run.scope)
    return _inert(run)


def _mktemp(run: Invocation) -> str:
    options = Options(run.args, "-p --suffix")
    folder = options.value("-p --tmpdir") or run.scope.get("TMPDIR", "/tmp")
    template = (options.operands or ["tmp.XXXXXX"])[0]
    path = f"{folder}/{template}" if options.has("-t -p --tmpdir") or not options.operands else template
    run.write(path, manner="create")
    if options.has("-d --directory"):
        run.trace.folders.add(run.trace.resolve(run.path(path)))
    return path + "\n"


def _name_part(run: Invocation) -> str:
    path, *suffix = Options(run.args).operands or [UNKNOWN]
    if run.name == "dirname":
        return (dirname(path.rstrip("/")) or ("." if is_known(path) else UNKNOWN)) + "\n"
    return basename(path.rstrip("/")).removesuffix("".join(suffix[:1])) + "\n"


def _realpath(run: Invocation) -> str:
    return "".join(run.trace.resolve(run.path(name)) + "\n" for name in Options(run.args).operands)


PROGRAMS = table(
    {
        ": true false exit return break continue wait let shopt umask ulimit getopts": _inert,
        "test [": _test,
        "cd pushd popd": _cd,
        "export declare local readonly typeset": _declare,
        "unset": _unset,
        "read": _read,
        "mapfile readarray": _mapfile,
        "set": _set,
        "shift": _shift,
        "echo": _echo,
        "printenv": _printenv,
        "printf": _printf,
        "eval": _eval,
        "source .": _source,
        "trap": _trap,
        "alias": _alias,
        "mktemp": _mktemp,
        "dirname basename": _name_part,
        "realpath readlink": _realpath,
        "pwd": lambda run: run.scope.cwd + "\n",
        "whoami": lambda run: run.scope.get("USER"),
        "which": lambda run: "\n".join(Options(run.args).operands),
        "sleep date uname id hostname seq type ps pgrep df du stat nproc jobs lsof expr yes": Program(),
    }
)
