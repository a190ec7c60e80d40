"""Finding the harnesses: each folder here is one."""

import functools
import os
import sys
from typing import Any

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.events import Capabilities, HarnessFacts
from jackline.harnesses.base import Harness
from jackline.harnesses.instruction_files import AT_THE_ROOT, IN_ANY_FOLDER


@functools.cache
def names(having: str = "__init__") -> tuple[str, ...]:
    """With `having`, only those with that part, such as "transcript" or "driver"."""
    here = os.path.dirname(__file__)
    folders = (entry for entry in os.listdir(here) if os.path.exists(os.path.join(here, entry, f"{having}.py")))
    return tuple(sorted(folder.replace("_", "-") for folder in folders))


def part(name: str, module: str = "") -> Any:
    """A module of a harness's folder, such as "hooks" or "install"."""
    if name not in names():
        raise JacklineError(f"Unknown harness {name!r}. Choose from {', '.join(names())}.")
    if module and name not in names(module):
        raise JacklineError(f"{harness(name).title} has no {module} here. These have: {', '.join(names(module))}.")
    return _module(name, module)


def harness(name: str) -> Harness:
    facts: Harness = part(name).HARNESS
    return facts


def harnesses() -> list[Harness]:
    return [_module(name).HARNESS for name in names()]


def facts(env: places.Environment, running: str = "") -> HarnessFacts:
    """For the core, which knows no vendor. `running` names the harness of the session, if there is one."""
    known, home = harnesses(), places.home(env)
    folders = {each.name: each.folder(env) for each in known}

    def filled(pattern: str, owner: Harness) -> str:
        return pattern.replace("{folder}", folders[owner.name]).replace("{home}", home)

    return HarnessFacts(
        name=running,
        capabilities=next((each.capabilities for each in known if each.name == running), Capabilities()),
        guarded=tuple(filled(pattern, each) for each in known for pattern in each.guarded),
        scratch=tuple(filled(pattern, each) for each in known for pattern in each.scratch),
        watched=tuple(filled(path, each) for each in known if each.name == running for path in each.watched),
        programs=frozenset(name for each in known for name in (each.program, each.name, f"{each.name}-cli")),
        instruction_names=IN_ANY_FOLDER,
        instruction_places=(*AT_THE_ROOT, *(filled(path, each) for each in known for path in each.instructions)),
    )


def _module(name: str, module: str = "") -> Any:
    dotted = f"{__package__}.{name.replace('-', '_')}.{module}".rstrip(".")
    __import__(dotted)
    return sys.modules[dotted]
