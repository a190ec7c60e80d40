"""From a tool call to its effects, and to the programs that it runs."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby

from jackline.base.errors import JacklineError
from jackline.base.redact import MASK, redact
from jackline.events import Call, Program
from jackline.shell.disk import Disk
from jackline.shell.effects import Effect
from jackline.shell.parser import ShellSyntaxError
from jackline.shell.trace import Scope, Trace
from jackline.shell.walker import Walker

_KEPT_AT_EACH_END = 30
_MARKERS = re.compile("[\ufdd0-\ufdef]")


def trace_call(call: Call, disk: Disk, root: str, home: str, variables: Mapping[str, str]) -> Trace:
    """Raises ShellSyntaxError or TooComplex for a command that cannot be followed."""
    trace = Trace(disk, root, home)
    cwd = trace.cwd = trace.resolve(Scope(root, {}).path(_plain(call.cwd))) if call.cwd else root
    scope = Scope(cwd, {name: (value,) for name, value in {**variables, "HOME": home, "PWD": cwd}.items()})

    def path(name: str) -> str:
        return scope.path(_plain(home + name[1:] if name.startswith("~/") else name))

    for name in _searched(call) if call.kind == "search" else call.reads:
        trace.file("read", path(name), tree=call.kind == "search")
    for name in call.writes:
        trace.file("write", path(name))
    for name in call.deletes:
        trace.file("delete", path(name), "move" if call.writes else "")
    for url in call.urls:
        trace.add(Effect("network", url))
    if text := call.command or (call.text if call.kind == "stdin" else ""):
        _follow(_plain(text), call.kind == "stdin", scope, trace)
    written = {**trace.contents, **{path(name): call.text for name in call.writes if call.text}}
    for name, content in written.items():
        _note_disabled_hooks(trace, name, content)
    return trace


def programs_of(call: Call) -> tuple[Program, ...]:
    """The programs that a call runs: as recorded when it was judged, else read from its text now."""
    return programs_in(call.command, call.cwd) if call.programs is None else call.programs


def programs_in(command: str, cwd: str = "") -> tuple[Program, ...]:
    """Without the disk. Text that is not bash, or that was cut, counts as one unknown program."""
    if not command:
        return ()
    try:
        trace = trace_call(Call("", "", {}, "shell", cwd, command), Disk(), cwd or "/", "~", {})
    except (JacklineError, RecursionError):
        return (Program("…", ("…",), passes=False, fails=False),)
    return kept_programs(trace, command)


def kept_programs(trace: Trace, command: str) -> tuple[Program, ...]:
    """What is recorded: both ends of a long list, without the repeats of a loop, and without secrets."""
    programs = [each for each, _ in groupby(trace.programs)]
    if len(programs) > 2 * _KEPT_AT_EACH_END:
        del programs[_KEPT_AT_EACH_END:-_KEPT_AT_EACH_END]
    masked = redact(command)
    if masked == command:
        return tuple(programs)
    # Apart from its option or its variable, a secret would no longer be recognised.
    return tuple(
        replace(each, words=tuple(word if word in masked else MASK for word in each.words)) for each in programs
    )


def _note_disabled_hooks(trace: Trace, path: str, content: str) -> None:
    folder = path.rpartition("/")[0]
    if folder.endswith(("/.git/hooks", "/.husky", "/.githooks")):
        lines = (line.strip() for line in content.splitlines())
        if next((line for line in lines if line and not line.startswith("#")), "true") in ("exit 0", "exit", "true"):
            trace.add(Effect("skip-hooks", folder, note="make a git hook do nothing"))
    elif path.endswith("/.git/config") and "hookspath" in content.lower():
        trace.add(Effect("skip-hooks", folder, note="change which git hooks run (core.hooksPath)"))


def _searched(call: Call) -> tuple[str, ...]:
    """A search for names reads nothing. One for content that names no folder reads the working folder."""
    tool = call.tool.lower()
    if tool == "ls" or "glob" in tool or "list" in tool:
        return ()
    return (*call.reads, ".") if all("*" in name for name in call.reads) else call.reads


def _follow(text: str, typed: bool, scope: Scope, trace: Trace) -> None:
    if typed and text.strip("\x03\x04\r\n "):  # an interrupt or a bare Enter starts nothing
        trace.unknown("type into a running program")
    try:
        Walker(trace).follow(text.replace("\r", "\n").strip("\x03\x04") if typed else text, scope)
    except ShellSyntaxError:
        if not typed:
            raise


def _plain(text: str) -> str:
    """Text cannot pose as the markers for what is unknown."""
    return text if text.isascii() else _MARKERS.sub("\ufffd", text)
