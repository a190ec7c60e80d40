"""Reading and writing people's files without losing anything."""

import codecs
import os
import re

from jackline.base.errors import JacklineError

SETTINGS_LIMIT = 1 << 20
_MARKED_BYTES = 1024


def read_text(path: str, limit: int = SETTINGS_LIMIT) -> str | None:
    """A small text file as editors save it (UTF-8, or UTF-16 with a BOM). None when there is no such file."""
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except (FileNotFoundError, NotADirectoryError):
        if os.path.islink(path):
            raise JacklineError(f"{path} is a link to a file that does not exist. Mend or remove the link.") from None
        return None
    except OSError as error:
        raise JacklineError(f"Cannot read {path}: {error.strerror}.") from error
    return decode_text(data, path, limit)


def decode_text(data: bytes, path: str, limit: int) -> str:
    if len(data) > limit:
        raise JacklineError(f"{path} is larger than the limit of {limit:,} bytes.")
    try:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return data.decode("utf-16")
        return data.removeprefix(codecs.BOM_UTF8).decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise JacklineError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from error


def refuse_foreign(path: str, mark: re.Pattern[bytes]) -> None:
    """Raises JacklineError if writing to `path` would harm a file: one whose start lacks the `mark` of our own."""
    try:
        if os.path.isdir(path):
            raise JacklineError(f"{path} is a folder. Name a file.")
        if not os.path.isfile(path):
            return
        with open(path, "rb") as file:
            start = file.read(_MARKED_BYTES)
    except OSError as error:
        raise JacklineError(f"Cannot write {path}: {error.strerror}.") from error
    if start and not mark.search(start):
        raise JacklineError(f"{path} exists, and this command did not write it. Give another name, or remove it first.")


def write_output(path: str, content: bytes, mark: re.Pattern[bytes], mode: int = 0o666) -> None:
    """A command's result, which may replace only an earlier one. A pipe or a device is written to."""
    refuse_foreign(path, mark)
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as stream:
            stream.write(content)
    else:
        write_atomically(path, content, mode)


def write_atomically(path: str, content: str | bytes, mode: int = 0o666) -> None:
    """Replace the file in one step. An existing file keeps its permissions, and a link stays a link."""
    path = os.path.realpath(path)
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            if os.path.exists(path):
                os.fchmod(file.fileno(), os.stat(path).st_mode & 0o7777)
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    except OSError as error:
        if os.path.exists(draft):
            os.unlink(draft)
        raise JacklineError(f"Cannot write {path}: {error.strerror}.") from error
