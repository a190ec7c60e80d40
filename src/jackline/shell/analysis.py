"""From a tool call to its effects."""

import re
from collections.abc import Mapping

from jackline.events import Call
from jackline.shell.disk import Disk
from jackline.shell.effects import Effect
from jackline.shell.trace import Scope, Trace

_MARKERS = re.compile("[\ufdd0-\ufdef]")


def trace_call(call: Call, disk: Disk, root: str, home: str, variables: Mapping[str, str]) -> Trace:
    """Raises ShellSyntaxError or TooComplex for a command that cannot be followed."""
    trace = Trace(disk, root, home)
    cwd = trace.resolve(Scope(root, {}).path(_plain(call.cwd))) if call.cwd else root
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
    for name in (name for name in written if "/.git" in name or "/.husky/" in name):
        from jackline.shell.hook_files import note_disabling

        note_disabling(trace, name, written[name])
    return trace


def _searched(call: Call) -> tuple[str, ...]:
    """A search for names reads nothing. One for content that names no folder reads the working folder."""
    tool = call.tool.lower()
    if tool == "ls" or "glob" in tool or "list" in tool:
        return ()
    return (*call.reads, ".") if all("*" in name for name in call.reads) else call.reads


def _follow(text: str, typed: bool, scope: Scope, trace: Trace) -> None:
    from jackline.shell.parser import ShellSyntaxError
    from jackline.shell.walker import Walker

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
