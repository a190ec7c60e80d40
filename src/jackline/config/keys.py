"""How a setting is described: `name: Annotated[type, Key(...)] = default` in its table's dataclass."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal, TypeVar

from pydantic import ConfigDict, Field, GetJsonSchemaHandler, ValidateAs, with_config
from pydantic.json_schema import JsonSchemaValue, SkipJsonSchema

T = TypeVar("T")

# Marks the dataclass of a whole file. Its tables inherit this.
toml_file = with_config(ConfigDict(strict=True, extra="forbid", allow_inf_nan=False))

Count = Annotated[int, Field(ge=0)]
Text = Annotated[str, Field(pattern=r"^\s*[^\s\x00][^\x00]*$")]  # not blank, and fit for a path
Strings = tuple[Text, ...]

# One list for each file that sets it. Something is allowed when every list allows it; () means no allowlist.
Allowlist = Annotated[tuple[Strings, ...], ValidateAs(Strings, lambda entries: (entries,))]

# A field that code fills in. A file cannot, since TOML has no None.
NotInFile = Annotated[T, ValidateAs(type(None), lambda _: None), SkipJsonSchema()]


@dataclass(frozen=True, slots=True)
class Key:
    """What a setting means, and how the project's value meets the user's: lists add up, and other values replace.

    merge:      "lowest" takes the smaller number. "patterns" joins lists of paths so that one file's `!pattern`
                cannot undo the other's entries.
    loosens:    the key runs a command or switches something off, so a project's value needs `jackline trust`.
    strictness: for keys that can go either way. A project's value needs trust when it ranks below the user's.
    user_only:  never read from a project's file.
    """

    help: str
    _: KW_ONLY
    merge: Literal["patterns", "lowest"] | None = None
    loosens: bool = False
    strictness: Callable[[Any], float] | None = None
    user_only: bool = False

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        return {**handler(schema), "description": self.help}


def key_of(table: type, name: str) -> Key:
    key: Key = table.__annotations__[name].__metadata__[-1]
    return key
