"""Shells."""

from jackline.shell.effects import UNKNOWN
from jackline.shell.invocation import Invocation
from jackline.shell.options import Options
from jackline.shell.programs.table import table
from jackline.shell.trace import PIPEFAIL


def _shell(run: Invocation) -> str:
    args = ["-" + word[1:] if word in ("+o", "+O", "+e", "+x") else word for word in run.args]
    options = Options(args, "-o -O --rcfile --init-file", in_order=True)
    words = options.operands
    if options.has("--version --help"):
        return UNKNOWN
    if options.has("-n"):
        run.read(*words[:1], manner="use")
        return ""
    flags = "e" * options.has("-e") + PIPEFAIL * ("pipefail" in options.values("-o"))
    run.scope = run.scope.having({"-": (flags,)})
    if options.has("-c --command"):
        run.wraps = True
        run.manner = "" if options.has("--rcfile --init-file") else "wrap"
        run.scope = run.scope.having({"0": tuple(words[1:2]), "@": tuple(words[2:])})
        return run.shell("".join(words[:1]), strict=run.name in ("sh", "bash", "dash"))
    name, *args = ["-", *words] if options.has("-s") or not words else words
    text = run.script(name, args)
    if text == UNKNOWN and name != "-":
        run.trace.opaque = True
        run.follow_script(name, args)
        return UNKNOWN
    run.wraps = name == "-"
    run.scope = run.scope.having({"0": (name,), "@": tuple(args)})
    return run.shell(text, UNKNOWN, strict=name == "-" and run.name in ("sh", "bash", "dash"))


PROGRAMS = table({"sh bash dash zsh ksh ash fish csh tcsh": _shell})
