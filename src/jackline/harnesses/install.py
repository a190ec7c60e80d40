"""What a harness's `install.py` works with. It only plans: `jackline init` shows the plan, then applies it.

plan_install(target)    the changes that register Jackline; none when it already is
plan_uninstall(target)  the changes that take it out again
"""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from jackline.base.errors import JacklineError
from jackline.base.places import Environment
from jackline.harnesses.json_text import JsonText

Scope = Literal["user", "project", "managed"]

MCP_SERVER = "jackline"
SETTINGS_LIMIT = 64 << 20

# A teammate's Jackline is on their PATH, or was linked here by their own `jackline init`.
# Gemini CLI fills variables in by itself, and cannot nest them.
_TEAM_PATH = 'PATH="$PATH:${JACKLINE_HOME:-/dev/null}/bin:${XDG_STATE_HOME:-$HOME/.local/state}/jackline/bin"'
_OUR_HOOK = re.compile(r"\bjackline['\"]? hook \w")


@dataclass(frozen=True, slots=True)
class Target:
    scope: Scope  # "managed" changes are printed for an administrator, never written
    root: str
    env: Environment
    launcher: tuple[str, ...]  # starts this Jackline, by an absolute path

    def argv(self, *arguments: str) -> list[str]:
        """A file that is shared with a team cannot name this machine's paths."""
        if self.scope == "project":
            return ["sh", "-c", f'{_TEAM_PATH} exec jackline "$@"', "jackline", *arguments]
        return [*self.launcher, *arguments]

    def command(self, *arguments: str) -> str:
        """`argv` as a line for a shell."""
        if self.scope == "project":
            return f"env {_TEAM_PATH} jackline {shlex.join(arguments)}"
        return shlex.join(self.argv(*arguments))


@dataclass(frozen=True, slots=True)
class Change:
    path: str
    before: str | None  # None: there is no such file
    after: str | None
    purpose: str  # completes "This will ...", as in "register the hooks"
    question: str = ""  # the change is a consent of its own, and is skipped unless the person says yes to this
    shared: bool = False  # another project's set-up stays in the file, so its text before `init` must not come back


def read_settings(path: str) -> str | None:
    """A file exactly as it is, with its line endings and any BOM."""
    try:
        with open(path, "rb") as file:
            data = file.read(SETTINGS_LIMIT + 1)
        if len(data) > SETTINGS_LIMIT:
            raise JacklineError(f"{path} is larger than the limit of {SETTINGS_LIMIT >> 20} MB.")
        return data.decode()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except UnicodeDecodeError as error:
        raise JacklineError(f"{path} is not UTF-8 text. Save it as UTF-8, then try again.") from error
    except OSError as error:
        raise JacklineError(f"Cannot read {path}: {error.strerror}.") from error


class JsonFile(JsonText):
    """A settings file to edit. For the managed scope it starts empty, since the result is only printed."""

    def __init__(self, path: str, target: Target, comments: bool = False) -> None:
        self.before = None if target.scope == "managed" else read_settings(path)
        super().__init__(path, self.before, comments)
        self._unedited = self.text

    def changes(self, purpose: str) -> list[Change]:
        return [Change(self.path, self.before, self.text, purpose)] if self.text != self._unedited else []


def is_our_handler(handler: Any) -> bool:
    return isinstance(handler, dict) and bool(_OUR_HOOK.search(str(handler.get("command"))))


def has_our_handler(group: Any) -> bool:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return isinstance(handlers, list) and any(map(is_our_handler, handlers))


def set_hook_groups(file: JsonText, wanted: Mapping[str, Mapping[str, Any]]) -> None:
    """Make `wanted` (event -> group) Jackline's only entries in {"hooks": {EVENT: [{"hooks": [...]}]}}.

    A new group goes last and an existing one keeps its place, because order matters to some harnesses.
    """
    registered = file.value(["hooks"])
    for event in {**(registered if isinstance(registered, dict) else {}), **wanted}:
        _set_group(file, ["hooks", event], wanted.get(event))


def set_listed_hooks(file: JsonText, wanted: Mapping[str, Mapping[str, Any]]) -> None:
    """As `set_hook_groups`, for files without groups: {"version": 1, "hooks": {EVENT: [HANDLER]}}."""
    if wanted and file.value(["version"]) is None:
        file.set(["version"], 1)
    registered = file.value(["hooks"])
    for event in {**(registered if isinstance(registered, dict) else {}), **wanted}:
        path, handler = ["hooks", event], wanted.get(event)
        file.remove(path, lambda each: is_our_handler(each) and each != handler)  # noqa: B023
        if handler:
            file.append(path, handler)
    if registered and file.value() == {"version": 1}:
        file.delete(["version"])


def _set_group(file: JsonText, path: list[str], wanted: Mapping[str, Any] | None) -> None:
    groups, placed = file.value(path), wanted is None
    for number, group in enumerate(groups if isinstance(groups, list) else []):
        if not has_our_handler(group):
            continue
        if others := [handler for handler in group["hooks"] if not is_our_handler(handler)]:
            file.replace_item(path, number, {**group, "hooks": others})
        elif not placed:
            file.replace_item(path, number, wanted)
            placed = True
    file.remove(path, lambda group: has_our_handler(group) and group != wanted)
    if not placed:
        file.append(path, wanted)


@dataclass(frozen=True, slots=True)
class Handler:
    path: str
    event: str
    group: int
    position: int
    matcher: str
    entry: Mapping[str, Any]

    @property
    def is_ours(self) -> bool:
        return is_our_handler(self.entry)

    @property
    def command(self) -> str:
        """Or what else names a handler that runs no command."""
        return str(next((self.entry[key] for key in ("command", "url", "tool", "type") if key in self.entry), ""))


def handlers_in(path: str, settings: Any) -> list[Handler]:
    """In the file's order. Malformed parts are passed over, and keep their positions."""
    events = settings.get("hooks") if isinstance(settings, dict) else None
    return [
        Handler(path, event, number, position, str(group.get("matcher") or ""), entry)
        for event, groups in (events.items() if isinstance(events, dict) else ())
        for number, group in _tables(groups)
        for position, entry in _tables(group.get("hooks"))
    ]


def _tables(items: Any) -> list[tuple[int, dict[str, Any]]]:
    return [(n, item) for n, item in enumerate(items) if isinstance(item, dict)] if isinstance(items, list) else []
