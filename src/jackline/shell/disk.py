"""What may be asked about the disk. A replay gets `Disk`, which knows nothing; a live call gets `LiveDisk`."""

import os
import tarfile
import zipfile
from collections.abc import Iterator

from jackline.base.git import git

_LARGEST_TEXT = 2_000_000
_MOST_ARCHIVED = 500
_MOST_WALKED = 20_000
_WALKED_LAST = (".git", "node_modules", ".venv", "target")


class Disk:
    live = False

    def exists(self, path: str) -> bool | None:
        return None

    def is_folder(self, path: str) -> bool | None:
        return None

    def size(self, path: str) -> int | None:
        return None

    def names(self, folder: str) -> list[str]:
        return []

    def walk(self, top: str) -> Iterator[tuple[str, bool]]:
        """`top` and the paths below it, each with whether it is a folder. Stops after 20,000."""
        return iter(())

    def real(self, path: str) -> str:
        return os.path.normpath(path)

    def text(self, path: str) -> str | None:
        return None

    def archived(self, path: str) -> list[str] | None:
        """The files in a small zip or tar archive."""
        return None

    def git(self, folder: str, *args: str) -> str | None:
        return None


class LiveDisk(Disk):
    live = True

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def size(self, path: str) -> int | None:
        try:
            return os.lstat(path).st_size
        except (OSError, ValueError):
            return None

    def names(self, folder: str) -> list[str]:
        try:
            return sorted(os.listdir(folder))
        except (OSError, ValueError):
            return []

    def walk(self, top: str) -> Iterator[tuple[str, bool]]:
        if not self.exists(top):
            return
        yield top, self.is_folder(top)
        soon, late, seen = [top], list[str](), 0
        while (soon or late) and seen < _MOST_WALKED:
            try:
                with os.scandir((soon or late).pop()) as listing:
                    entries = [(entry.path, entry.name, entry.is_dir(follow_symlinks=False)) for entry in listing]
            except OSError:
                continue
            seen += len(entries)
            for path, name, is_folder in sorted(entries):
                yield path, is_folder
                if is_folder:
                    (late if name in _WALKED_LAST else soon).append(path)

    def real(self, path: str) -> str:
        try:
            return os.path.realpath(path) if len(path) < 4096 else os.path.normpath(path)
        except (OSError, ValueError):
            return os.path.normpath(path)

    def text(self, path: str) -> str | None:
        try:
            if not os.path.isfile(path) or os.path.getsize(path) > _LARGEST_TEXT:
                return None
            with open(path, "rb") as file:
                return file.read().decode(errors="replace")
        except (OSError, ValueError):
            return None

    def archived(self, path: str) -> list[str] | None:
        if not os.path.isfile(path) or os.path.getsize(path) > _LARGEST_TEXT:
            return None
        try:
            if zipfile.is_zipfile(path):
                with zipfile.ZipFile(path) as packed:
                    names = [name for name in packed.namelist() if not name.endswith("/")]
            else:
                names = []
                with tarfile.open(path) as archive:
                    for member in archive:
                        if member.offset_data + member.size > 50 * _LARGEST_TEXT or len(names) > _MOST_ARCHIVED:
                            return None
                        names += [] if member.isdir() else [member.name]
        except Exception:  # each decompressor has errors of its own
            return None
        return names if len(names) <= _MOST_ARCHIVED else None

    def git(self, folder: str, *args: str) -> str | None:
        try:
            return git(folder, *args, timeout=5)
        except (OSError, ValueError):  # arguments that no program can be given
            return None
