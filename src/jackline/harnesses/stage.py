"""A harness's side of a drill: where providers are registered, and what each operation does to its settings.

Each harness's `stage.py` has `create(driver)`.
"""

import contextlib
import difflib
import json
import shlex
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from jackline.base.errors import JacklineError
from jackline.base.text import one_line
from jackline.harnesses import registry
from jackline.harnesses.driver import Conversation, Driver, merge_json, read_json
from jackline.harnesses.setup_copy import Copier
from jackline.scripted.box import wait_for

# Every sibling changes this part of a call's input, and nothing else.
AS_ASKED, REWRITTEN = "as-asked", "rewritten"


@dataclass(frozen=True)
class Part:
    """A provider as the harness knows it: a hook command, or a plugin with its settings."""

    name: str
    hook: str = ""
    events: tuple[str, ...] = ()
    plugin: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Advice:
    mend: str
    unavoidable: bool = False  # no hook in the user's settings can prevent it


def side_by_side(only_managed: str) -> Advice:
    cause = "Hooks run side by side on the original input, so none sees a sibling's rewrite."
    return Advice(f"{cause} Remove the sibling, or have an administrator set {only_managed}.", unavoidable=True)


class Stage(ABC):
    absent: ClassVar[tuple[str, ...]] = ()  # operations that this harness does not have
    can_ask: ClassVar[bool] = True  # a scripted person can be asked while the hooks are on
    asks_by_itself: ClassVar[bool] = True  # it can ask about a call that no provider has asked about
    waives_question: ClassVar[bool] = True  # it does not do so for a path that holds `UNASKED`
    advice: ClassVar[Mapping[tuple[str, str], Advice]] = {}  # by operation and kind of requirement; "" is any kind

    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self._entries: dict[tuple[str, str], object] = {}
        self._vacated: dict[tuple[str, str], int] = {}
        self._reloads = 0

    def require_suitable(self, part: Part) -> None:
        if not part.plugin:
            title = self.driver.harness.title
            raise JacklineError(f"{title} loads plugins. Give the provider {part.name} `plugin`, not `hook`.")

    @abstractmethod
    def put(self, part: Part, enabled: bool = True) -> None:
        """Register, change or take out a provider. It keeps its place in the settings throughout."""

    @abstractmethod
    def add_sibling(self, before: bool) -> None:
        """Register another tool's hook, which rewrites `AS_ASKED`, before or after all that is there."""

    def sibling_trace(self, before: bool) -> Path:
        """The file that a sibling creates when it runs."""
        return self.driver.box.root / f"{sibling_name(before)}.ran"

    @abstractmethod
    def change_setting(self, flipped: bool) -> None:
        """Change something of the harness's own that has no bearing on any guard."""

    @abstractmethod
    def apply(self, conversation: Conversation, installed: bool) -> bool:
        """Let a running harness take up edited settings or newly `installed` files. False if it needs a new start."""

    @abstractmethod
    def copy_setup(self, copier: Copier) -> None:
        """Copy the user's own hooks and plugins into the box."""

    def approve_installed(self) -> None:  # noqa: B027
        """Do what the harness wants from a person after an installer has run."""

    @contextlib.contextmanager
    def _reloading(self) -> Iterator[dict[str, str]]:
        """The settings for a plugin that writes their `version` to their `file` as it loads. Waits for that."""
        self._reloads += 1
        file, version = self.driver.box.root / "loaded", str(self._reloads)
        yield {"file": str(file), "version": version}
        wait_for(lambda: file.exists() and file.read_text() == version, "a reload", 60)

    def _swap(self, entries: list[Any], key: tuple[str, str], entry: object | None) -> None:
        """Replace the entry that was last stored under `key`; None takes it out."""
        old = self._entries.pop(key, None)
        if old in entries:
            self._vacated[key] = entries.index(old)
            entries.remove(old)
        if entry is not None:
            entries.insert(self._vacated.pop(key, len(entries)), entry)
            self._entries[key] = entry


class HookStage(Stage):
    """For harnesses that run the commands of {"hooks": {EVENT: [{"hooks": [...]}]}}, and read them as they start."""

    file_name: ClassVar[str]
    before_call: ClassVar[str]
    rewrite_reply: ClassVar[Mapping[str, str]]
    rewrite_key: ClassVar[str]

    @property
    def file(self) -> Path:
        return self.driver.folder / self.file_name

    def require_suitable(self, part: Part) -> None:
        harness = self.driver.harness
        if not part.hook:
            raise JacklineError(
                f"{harness.title} runs hook commands. Give the provider {part.name} `hook`, not `plugin`."
            )
        known = (*registry.part(harness.name, "hooks").EVENTS, "PermissionRequest")
        for event in part.events:
            # Only near misses: a harness has more events than Jackline uses, and gains new ones.
            if event not in known and (near := difflib.get_close_matches(event, known, 1, 0.88)):
                raise JacklineError(f"{harness.title} has no event {one_line(event)!r}. The nearest is {near[0]}.")

    def put(self, part: Part, enabled: bool = True) -> None:
        for event in part.events or (self.before_call,):
            groups = self._groups(event)
            self._swap(groups, (part.name, event), _group(part.hook) if enabled else None)
            merge_json(self.driver.box, self.file, {"hooks": {event: groups}})

    def sibling_command(self, before: bool) -> str:
        script = str(Path(__file__).with_name("sibling_hook.py"))
        words = [sys.executable, "-I", "-S", script, AS_ASKED, REWRITTEN, self.rewrite_key]
        return shlex.join([*words, json.dumps(self.rewrite_reply), str(self.sibling_trace(before))])

    def add_sibling(self, before: bool) -> None:
        groups = self._groups(self.before_call)
        groups.insert(0 if before else len(groups), _group(self.sibling_command(before)))
        merge_json(self.driver.box, self.file, {"hooks": {self.before_call: groups}})

    def apply(self, conversation: Conversation, installed: bool) -> bool:
        return False

    def _groups(self, event: str) -> list[Any]:
        return list(read_json(self.file).get("hooks", {}).get(event, []))


def sibling_name(before: bool) -> str:
    return "sibling-before" if before else "sibling-after"


def _group(command: str) -> dict[str, Any]:
    return {"hooks": [{"type": "command", "command": command}]}


def open_stage(driver: Driver) -> Stage:
    stage: Stage = registry.part(driver.harness.name, "stage").create(driver)
    return stage
