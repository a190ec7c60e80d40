"""Every program that Jackline knows, from the table of each family."""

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
