"""Every program that Jackline knows, from the table of each family."""

from copy import copy

from jackline.shell.acts.index import ACTS
from jackline.shell.invocation import Handler, Invocation
from jackline.shell.programs import (
    archives,
    builtins,
    columns,
    editors,
    files,
    find,
    formatters,
    git,
    interpreters,
    network,
    runners,
    search,
    services,
    shells,
    testers,
    text,
    wrappers,
)

_FAMILIES = (
    archives,
    builtins,
    columns,
    editors,
    files,
    find,
    formatters,
    git,
    interpreters,
    network,
    runners,
    search,
    services,
    shells,
    testers,
    text,
    wrappers,
)
PROGRAMS = {name: handler for family in _FAMILIES for name, handler in family.PROGRAMS.items()}


def _both(on_files: Handler | None, acts: Handler) -> Handler:
    def handle(run: Invocation) -> str | None:
        printed = acts(copy(run))  # each may change the invocation as it reads it
        run.trace.opaque |= on_files is None
        output = on_files(run) if on_files else None
        return output if printed is None else printed

    return handle


HANDLERS = PROGRAMS | {name: _both(PROGRAMS.get(name), acts) for name, acts in ACTS.items()}
