"""Finding the harnesses: each folder here is one."""

import functools
import os
import sys
from typing import Any

from jackline import places
from jackline.errors import JacklineError
from jackline.harnesses.base import Harness


@functools.cache
def names() -> tuple[str, ...]:
    here = os.path.dirname(__file__)
    folders = (entry for entry in os.listdir(here) if os.path.exists(os.path.join(here, entry, "__init__.py")))
    return tuple(sorted(folder.replace("_", "-") for folder in folders))


def part(name: str, module: str = "") -> Any:
    """A module of a harness's folder, such as "hooks" or "install"."""
    if name not in names():
        raise JacklineError(f"Unknown harness {name!r}. Choose from {', '.join(names())}.")
    return _module(name, module)


def harness(name: str) -> Harness:
    facts: Harness = part(name).HARNESS
    return facts


def harnesses() -> list[Harness]:
    return [_module(name).HARNESS for name in names()]


def guarded_paths(env: places.Environment) -> tuple[str, ...]:
    """Every harness's hook and plugin settings: absolute patterns, and relative ones for any folder."""
    return tuple(_filled(pattern, each, env) for each in harnesses() for pattern in each.guarded)


def scratch_paths(env: places.Environment) -> tuple[str, ...]:
    return tuple(_filled(pattern, each, env) for each in harnesses() for pattern in each.scratch)


def watched_paths(name: str, env: places.Environment) -> tuple[str, ...]:
    """One harness's settings files: absolute, or relative to the project."""
    if name not in names():
        return ()
    owner = harness(name)
    return tuple(_filled(path, owner, env) for path in owner.watched)


def _filled(pattern: str, owner: Harness, env: places.Environment) -> str:
    return pattern.replace("{folder}", owner.folder(env)).replace("{home}", places.home(env))


def _module(name: str, module: str = "") -> Any:
    dotted = f"{__package__}.{name.replace('-', '_')}.{module}".rstrip(".")
    __import__(dotted)
    return sys.modules[dotted]
