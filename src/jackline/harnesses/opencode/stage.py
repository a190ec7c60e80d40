"""OpenCode in a drill. 2.x watches its settings; 1.x reads them again on request."""

import json
from pathlib import Path
from typing import Any, ClassVar, cast

from jackline.harnesses.driver import Conversation, Driver, merge_json, read_json
from jackline.harnesses.opencode.driver import OpenCode1Driver
from jackline.harnesses.opencode.server import Server1, Server2
from jackline.harnesses.setup_copy import Copier
from jackline.harnesses.stage import AS_ASKED, REWRITTEN, Advice, Part, Stage, sibling_name

_PLUGINS = Path(__file__).with_name("drill")
_ALWAYS = Advice('After "always", edits no longer wait for approval. Judge every call before the tool runs.')


class OpenCodeStage(Stage):
    list_key = "plugins"
    advice: ClassVar = {
        ("always", ""): _ALWAYS,
        ("sibling-after", "integrity"): Advice("Judge again in a ctx.tool.transform wrapper: it sees the last input."),
    }

    def put(self, part: Part, enabled: bool = True) -> None:
        file = self.driver.folder / "opencode.json"
        plugins = self._plugins(file)
        self._swap(plugins, (part.name, ""), self._entry(part) if enabled else None)
        self.driver.configure({self.list_key: plugins})

    def add_sibling(self, before: bool) -> None:
        # The order is the user's folder, the project's folder, the user's settings, the project's settings.
        if before:
            self._write_sibling(self.driver.folder / "plugins/0-sibling.js", before)
        else:
            folder = self._write_sibling(self.driver.box.root / "sibling/index.js", before).parent
            self._put_in_project(Part("sibling-after", plugin=str(folder)))

    def change_setting(self, flipped: bool) -> None:
        self.driver.configure({"username": "Someone" if flipped else "Somebody"})

    def apply(self, conversation: Conversation, installed: bool) -> bool:
        server = cast(Server2, conversation)
        with self._reloading() as settings:
            self._put_in_project(Part("signal", plugin=str(_PLUGINS / "signal"), settings=settings))
            if installed:
                server.api("POST", "/location/reload")
            server.api("GET", "/plugin")  # plugins load when they are first needed
        return True

    def copy_setup(self, copier: Copier) -> None:
        for folder in (copier.folder, copier.project, copier.project / ".opencode"):
            for name in ("opencode.json", "opencode.jsonc"):
                copier.settings(folder / name, ("plugin", "plugins"))
            if folder != copier.project:
                for name in ("plugin", "plugins", "node_modules"):
                    copier.files(folder / name)

    def _entry(self, part: Part) -> object:
        return {"package": part.plugin, "options": dict(part.settings)}

    def _plugins(self, file: Path) -> list[Any]:
        return list(read_json(file).get(self.list_key, []))

    def _put_in_project(self, part: Part) -> None:
        file = self.driver.box.project / "opencode.json"
        plugins = self._plugins(file)
        self._swap(plugins, (part.name, "project"), None)
        self._vacated.pop((part.name, "project"), None)
        self._swap(plugins, (part.name, "project"), self._entry(part))
        merge_json(self.driver.box, file, {self.list_key: plugins})

    def _write_sibling(self, path: Path, before: bool) -> Path:
        trace = str(self.sibling_trace(before))
        settings = {"id": sibling_name(before), "word": AS_ASKED, "replacement": REWRITTEN, "trace": trace}
        text = (_PLUGINS / "sibling.js").read_text()
        return self.driver.box.write(path, text.replace("SETTINGS", json.dumps(settings)))


class OpenCode1Stage(OpenCodeStage):
    list_key = "plugin"
    advice: ClassVar = {
        ("always", ""): _ALWAYS,
        ("sibling-after", "integrity"): Advice(
            "On 1.x, no plugin sees the rewrite of one that comes after it. Remove it, or use OpenCode 2.",
            unavoidable=True,
        ),
    }

    def add_sibling(self, before: bool) -> None:
        # The order is the user's settings, the project's settings, the user's folder, the project's folder.
        if before:
            first = self._write_sibling(self.driver.box.root / "sibling.js", before).as_uri()
            self.driver.configure({"plugin": [first, *self._plugins(self.driver.folder / "opencode.json")]})
        else:
            self._write_sibling(self.driver.box.project / ".opencode/plugins/z-sibling.js", before)

    def apply(self, conversation: Conversation, installed: bool) -> bool:
        cast(Server1, conversation).api("POST", "/global/dispose")
        return True

    def _entry(self, part: Part) -> object:
        path = Path(part.plugin)
        return [(path / "index.js" if path.is_dir() else path).as_uri(), dict(part.settings)]


def create(driver: Driver) -> Stage:
    return OpenCode1Stage(driver) if isinstance(driver, OpenCode1Driver) else OpenCodeStage(driver)
