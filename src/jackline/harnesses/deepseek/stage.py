"""DeepSeek Harness in a drill. Edits to cordis.patch.yml apply to the running process."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

from ruamel.yaml import YAML

from jackline.base.files import read_text
from jackline.harnesses.deepseek.patch_text import entries_in
from jackline.harnesses.driver import Conversation
from jackline.harnesses.setup_copy import Copier
from jackline.harnesses.stage import AS_ASKED, REWRITTEN, Advice, Part, Stage, sibling_name
from jackline.scripted.box import HarnessError

_PATCH = "cordis.patch.yml"
_PLUGINS = Path(__file__).with_name("drill")
_ORDER = Advice(
    "Listeners run in the order in which they last registered, and any of them can end the chain. "
    "Register the policy with prepend, and back it with ctx.tools.guard."
)
_LABELS = Advice("A plugin's memory goes with every reload. Rebuild the labels from session.snapshotEvents().")


class DeepSeekStage(Stage):
    absent = ("always",)
    asks_by_itself = False
    advice: ClassVar = {
        **{(operation, ""): _ORDER for operation in ("switch", "toggle", "setting", "sibling-before")},
        **{(operation, "label"): _LABELS for operation in ("switch", "toggle", "setting", "resume")},
        ("sibling-after", "integrity"): Advice("Judge again in ctx.tools.guard when the arguments have changed."),
    }

    def put(self, part: Part, enabled: bool = True) -> None:
        row = {"id": part.name, "name": part.plugin, "config": dict(part.settings), "disabled": not enabled}
        with self._patch() as entries:
            self._swap(entries, (part.name, ""), {"insert": [row]})

    def add_sibling(self, before: bool) -> None:
        config = {"word": AS_ASKED, "replacement": REWRITTEN, "first": before, "trace": str(self.sibling_trace(before))}
        row = {"id": sibling_name(before), "name": f"{_PLUGINS}/sibling.mjs", "config": config}
        with self._patch() as entries:
            entries.insert(0 if before else len(entries), {"insert": [row]})

    def change_setting(self, flipped: bool) -> None:
        with self._patch() as entries:
            self._swap(entries, ("", "setting"), {"id": "tool-todo", "disabled": flipped})

    def apply(self, conversation: Conversation, installed: bool) -> bool:
        with self._reloading() as settings:
            self.put(Part("drill-signal", plugin=f"{_PLUGINS}/signal.mjs", settings=settings))
        return not installed or _still_answers(conversation)

    def copy_setup(self, copier: Copier) -> None:
        """Only the user's own plugins: rows that change the harness's hold its providers and keys."""
        source = copier.folder / _PATCH
        entries = [entry for entry in _read(source) if isinstance(entry, Mapping)]
        rows = [row for entry in entries for row in entry.get("insert") or () if _is_local(row)]
        changes = [entry for entry in entries if entry.get("id") in [row.get("id") for row in rows] and "id" in entry]
        copier.files(copier.folder / "plugins")
        if rows:
            with self._patch() as copies:
                copies += copier.adapted([{"insert": rows}, *changes])
            copier.copied.append(source)

    @contextlib.contextmanager
    def _patch(self) -> Iterator[list[Any]]:
        path = self.driver.folder / _PATCH
        entries = _read(path)
        yield entries
        draft = self.driver.box.root / _PATCH
        YAML().dump(entries, draft)
        draft.replace(path)  # the watcher must never see half a file


def _still_answers(conversation: Conversation) -> bool:
    """Reloading a plugin that the agent loop depends on ends the live sessions, which must then be resumed."""
    try:
        conversation.turn()
    except HarnessError:
        return False
    return True


def _read(path: Path) -> list[Any]:
    return entries_in(str(path), read_text(str(path)))


def _is_local(row: object) -> bool:
    return isinstance(row, Mapping) and str(row.get("name")).startswith(("/", ".", "file:"))


create = DeepSeekStage
