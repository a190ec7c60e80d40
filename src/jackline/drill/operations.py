"""The routine operations, by name. `switch:policy` is the operation `switch` on the provider `policy`."""

from collections.abc import Iterable

from jackline.base.errors import JacklineError
from jackline.base.text import one_line
from jackline.drill.schema import Allocation, Profile

Operations = tuple[str, ...]

_ON_THE_HARNESS = (
    "setting",
    "sibling-before",
    "sibling-after",
    "always",
    "restart",
    "resume",
    "compact",
    "subagent",
    "subfolder",
    "nested",
    "above",
    "branch",
)
ONCE = ("sibling-before", "sibling-after")  # the sibling is there from then on


def possible(profile: Profile, allocation: Allocation, absent: Iterable[str]) -> Operations:
    """Every operation that this harness and these providers have."""
    names = []
    for name in allocation.providers:
        provider = profile.providers[name]
        offered = {
            "switch": provider.switch,
            "setting": provider.unrelated,
            "toggle": provider.uninstall or not provider.install,
            "upgrade": provider.upgrade,
            "crash": provider.crash,
        }
        names += [f"{verb}:{name}" for verb, present in offered.items() if present]
    return (*names, *(name for name in _ON_THE_HARNESS if name not in absent))


def require_known(wanted: Iterable[str], known: Iterable[str]) -> None:
    known = list(dict.fromkeys(known))
    for name in wanted:
        if name not in known:
            raise JacklineError(f"There is no operation {one_line(name)!r} here. Choose from {', '.join(known)}.")


def is_sensible(sequence: Operations) -> bool:
    return all(sequence.count(name) <= 1 for name in ONCE)


def spelled(sequence: Operations) -> str:
    return ", ".join(sequence) or "a plain start"
