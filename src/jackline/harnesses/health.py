"""What a harness's `health.py` gives `jackline doctor` and `jackline run`. It changes nothing.

Doctor itself reports the harness's version and its missing capabilities, and runs the probe.
GAP_CAUSES holds what the audit suggests. A module may also have FOLDER_OPTIONS, the options that make the harness
work in another folder, and `capabilities(site)` where they depend on the version.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from jackline.base.places import Environment
from jackline.events import Capabilities
from jackline.harnesses import registry
from jackline.harnesses.base import Answer
from jackline.harnesses.install import Scope, Target


@dataclass(frozen=True, slots=True)
class Check:
    """It fails when Jackline is not in the path or its set-up is broken. A limit or a sibling is a warning."""

    check: str
    level: Literal["ok", "warning", "fail"]
    detail: str
    mend: str = ""
    harness: str = ""  # filled in by doctor


@dataclass(frozen=True, slots=True)
class Site:
    """Where and how the harness would be started."""

    root: str
    cwd: str
    env: Environment
    launcher: tuple[str, ...]
    version: str = ""  # "" when the harness was not found
    arguments: tuple[str, ...] = ()  # its command line under `jackline run`
    program: str = ""  # its executable, if that told its version

    def target(self, scope: Scope) -> Target:
        return Target(scope, self.root, self.env, self.launcher)


@dataclass(frozen=True, slots=True)
class Sample:
    """A shell call that the rules of a throw-away project refuse. Nobody runs it."""

    session: str
    cwd: str
    command: str


@dataclass(frozen=True, slots=True)
class Probe:
    """The registered command, to be started as the harness starts it."""

    argv: Sequence[str]
    stdin: str
    refusal: Callable[[Answer], str]  # the reason, if the harness would take this answer as a refusal; else ""
    env: Mapping[str, str] = field(default_factory=dict)  # what the harness adds


class Health(Protocol):
    def is_registered(self, site: Site) -> bool:
        """Is there any entry of Jackline's, working or not? A broken file must not raise."""

    def inspect(self, site: Site) -> Iterable[Check]:
        """Each way of being off that files, `site.env` or `site.arguments` show; siblings; the harness's limits."""

    def probes(self, site: Site, sample: Sample) -> Iterable[Probe]:
        """One for each distinct command. Never one that a cloned repository chose: that would run its code."""


def capabilities_at(harness: str, site: Site) -> Capabilities:
    """Those of `site.version`."""
    by_version = getattr(registry.part(harness, "health"), "capabilities", None)
    return by_version(site) if by_version else registry.harness(harness).capabilities


def option_values(arguments: Sequence[str], *names: str) -> list[str]:
    """What follows each of these options, as `--name value`, `--name=value` or `-nvalue`."""
    options, values = before_separator(arguments), []
    for word, following in zip(options, [*options[1:], ""], strict=False):
        for name in names:
            if word == name:
                values.append(following)
            elif word.startswith(name + "=") or (len(name) == 2 and word.startswith(name)):
                values.append(word.removeprefix(name).removeprefix("="))
    return values


def has_flag(arguments: Sequence[str], *names: str) -> str:
    """The first of these flags that is given, or ""."""
    given = {word.removesuffix("=true") for word in before_separator(arguments)}
    return next((name for name in names if name in given), "")


def before_separator(arguments: Sequence[str]) -> Sequence[str]:
    return arguments[: arguments.index("--")] if "--" in arguments else arguments
