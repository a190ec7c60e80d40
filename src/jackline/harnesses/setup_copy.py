"""Copying a user's hooks and plugins into a box. Credentials stay behind, and the originals are only read."""

import json
import os
import re
import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jackline.base.errors import JacklineError
from jackline.base.files import read_text
from jackline.base.redact import redact
from jackline.harnesses.driver import Driver, merge_json
from jackline.harnesses.json_text import JsonText

SIZE_LIMIT = 200 << 20
_SECRET_FILE = re.compile(
    r"^\.(env|npmrc|netrc|git$|mcp\.json)|\.(env|pem|key|p12)$|^id_[a-z]*(sa|25519)|^auth\.json$", re.I
)
_SECRET_WORD = r"(credential|secret|token|passw(or)?d|cookie|(api|access|private|secret)[-_]?key)s?"
_SECRET_FOLDER = re.compile(rf"\.?{_SECRET_WORD}|\.ssh|\.aws", re.I)
_SECRET_DATA = re.compile(rf"{_SECRET_WORD}(\.|$)", re.I)
_SECRET_KEY = re.compile(rf"({_SECRET_WORD}(?<!tokens)|authorization|^env|^headers|^mcp_?servers)$", re.I)
_CODE_SUFFIXES = (".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".md")
_DATA_SUFFIXES = ("", ".json", ".jsonc", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".txt")


@dataclass
class Copier:
    driver: Driver
    folder: Path  # the harness's settings in the user's home
    project: Path
    copied: list[Path] = field(default_factory=list)
    _size: int = 0

    def settings(self, source: Path, keys: Collection[str]) -> None:
        """Merge some keys of a JSON file into its twin in the box."""
        text = read_text(str(source))
        values = JsonText(str(source), text, comments=True).value()
        if kept := {key: value for key, value in values.items() if key in keys}:
            merge_json(self.driver.box, self.twin(source), self.adapted(kept))
            self.copied.append(source)

    def files(self, source: Path) -> None:
        if source.is_dir():
            try:
                shutil.copytree(
                    source,
                    self.twin(source),
                    ignore=lambda folder, names: [name for name in names if _stays_behind(Path(folder, name))],
                    copy_function=self._copy,
                    dirs_exist_ok=True,
                )
            except shutil.Error as error:
                raise JacklineError(f"Cannot copy {error.args[0][0][0]}: {error.args[0][0][2]}") from error
            except OSError as error:
                raise JacklineError(f"Cannot copy {error.filename}: {error.strerror}.") from error
            self.copied.append(source)

    def twin(self, source: Path) -> Path:
        """Where a file of the user's goes in the box."""
        if source.is_relative_to(self.folder):
            return self.driver.folder / source.relative_to(self.folder)
        return self.driver.box.project / source.relative_to(self.project)

    def adapted(self, value: Any) -> Any:
        """The value without anything that looks like a credential."""
        if isinstance(value, Mapping):
            return {key: self.adapted(item) for key, item in value.items() if not _SECRET_KEY.search(str(key))}
        if isinstance(value, list):
            return [self.adapted(item) for item in value]
        return redact(value) if isinstance(value, str) else value

    def moved(self, text: str) -> str:
        """The text with the user's folders replaced by their twins."""
        for folder in (self.folder, self.project):
            text = text.replace(f"{folder}/", f"{self.twin(folder)}/")
        return text

    def _copy(self, source: str, target: str) -> None:
        self._size += os.path.getsize(source)
        if self._size > SIZE_LIMIT:
            raise JacklineError(f"Your hooks and plugins exceed {SIZE_LIMIT >> 20} MB at {source}. Write a profile.")
        shutil.copyfile(source, target)
        if _is_data(Path(source)):
            self._clean(Path(target))
        shutil.copymode(source, target)

    def _clean(self, copy: Path) -> None:
        """A file without credentials keeps its bytes, since a harness may have approved their hash."""
        text = copy.read_bytes().decode(errors="surrogateescape")
        try:
            values = json.loads(text.removeprefix("\ufeff"))
            cleaned = text if (kept := self.adapted(values)) == values else json.dumps(kept)
        except (ValueError, RecursionError):
            cleaned = redact(text)
        if cleaned != text:
            copy.write_bytes(cleaned.encode(errors="surrogateescape"))


def _stays_behind(path: Path) -> bool:
    """Credentials, under their own name or a link's, and what is no file or folder, such as a socket."""
    if not (path.is_file() or path.is_dir()):
        return True
    return any(_names_a_secret(each) for each in (path, path.resolve()))


def _names_a_secret(path: Path) -> bool:
    if _SECRET_FILE.search(path.name):
        return True
    if "node_modules" in path.parts:
        return False
    if path.is_dir():  # by the whole name: "block-secrets" is a guard
        return bool(_SECRET_FOLDER.fullmatch(path.name))
    is_program = path.suffix in _CODE_SUFFIXES or (not path.suffix and os.access(path, os.X_OK))
    return bool(_SECRET_DATA.search(path.name)) and not is_program


def _is_data(path: Path) -> bool:
    """Code and packages are copied as they are: masking them would change what a guard does."""
    if path.suffix.lower() not in _DATA_SUFFIXES or "node_modules" in path.parts:
        return False
    with path.open("rb") as file:
        start = file.read(1024)
    return not (start.startswith(b"#!") or b"\0" in start)
