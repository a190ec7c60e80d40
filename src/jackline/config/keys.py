"""How a setting is described: `name: Annotated[type, Key(...)] = default` in a section's named tuple."""

from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any, Literal

Strings = tuple[str, ...]

# One list for each file that sets it. Something is allowed when every list allows it; () means no allowlist.
Allowlist = tuple[Strings, ...]


class Key:
    """What a setting means, and how the project's value meets the user's.

    merge:      "replace" takes the project's value, "add" joins lists, "lowest" takes the smaller number,
                "patterns" joins lists of paths so that one file's `!pattern` cannot undo the other's entries.
                An `Allowlist` always intersects.
    loosens:    the key runs a command or switches something off, so a project's value needs `jackline trust`.
    strictness: for keys that can go either way. A project's value needs trust when it ranks below the user's.
    user_only:  never read from a project's file.
    """

    __slots__ = ("choices", "help", "loosens", "merge", "minimum", "strictness", "user_only")

    def __init__(
        self,
        help: str,
        *,
        merge: Literal["replace", "add", "patterns", "lowest"] = "replace",
        loosens: bool = False,
        strictness: Callable[[Any], float] | None = None,
        user_only: bool = False,
        minimum: float = 0,
        choices: Strings = (),
    ) -> None:
        self.help = help
        self.merge = merge
        self.loosens = loosens
        self.strictness = strictness
        self.user_only = user_only
        self.minimum = minimum
        self.choices = choices


def keys_of(section: Any) -> dict[str, tuple[Any, Key]]:
    """Each setting of a section, with its type. Fields without a `Key` are filled in by the loader."""
    return {
        name: (hint.__origin__, hint.__metadata__[0])
        for name, hint in section.__annotations__.items()
        if hasattr(hint, "__metadata__")
    }


def is_section(kind: Any) -> bool:
    return is_dataclass(kind)
