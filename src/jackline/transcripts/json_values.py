"""From a file's bytes to JSON values, one line at a time where the file allows it."""

import codecs
import contextlib
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

import zstandard
from pydantic_core import from_json

from jackline.base.errors import JacklineError

LINE_LIMIT = 64 << 20
DOCUMENT_LIMIT = 256 << 20
SQLITE = b"SQLite format 3\x00"

# Stands for a line that is not JSON.
UNREADABLE: Any = object()

_BUFFER = 1 << 18
_ZSTD_STEP = 1 << 10  # this much can unpack to 32 MB
_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_DECODER = json.JSONDecoder(strict=False)
_GAP = re.compile(r"[\s\ufeff]*")


class _Chunks(io.RawIOBase):
    """A stream over an iterator of bytes."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._left = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        return size


def plain(file: "io.BufferedReader[Any]", name: str, unread: list[str] | None = None) -> "io.BufferedReader[Any]":
    """The content as UTF-8 without a BOM, however it was compressed or saved. What is lost is noted in `unread`."""
    start = file.peek(4)
    if start.startswith((_GZIP, _ZSTD)):
        file = io.BufferedReader(_Chunks(_decompressed(file, name, [] if unread is None else unread)), _BUFFER)
        start = file.peek(4)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        source = file
        texts = codecs.iterdecode(iter(lambda: source.read(_BUFFER), b""), "utf-16", "replace")
        return io.BufferedReader(_Chunks(text.encode() for text in texts), _BUFFER)
    if start.startswith(codecs.BOM_UTF8):
        file.read(len(codecs.BOM_UTF8))
    return file


def _decompressed(file: "io.BufferedReader[Any]", name: str, unread: list[str]) -> Iterator[bytes]:
    try:
        if file.peek(4).startswith(_GZIP):
            yield from iter(partial(gzip.GzipFile(fileobj=file).read1, _BUFFER), b"")
        else:
            yield from _zstd_frames(file)
    except EOFError:  # what came before is good
        unread.append(f"{name} is cut off, or still being written. The rest of it was not read.")
    except (zlib.error, gzip.BadGzipFile, zstandard.ZstdError) as error:
        raise JacklineError(f"{name} is damaged: {error}. The rest of it was not read.") from error


def _zstd_frames(file: IO[bytes]) -> Iterator[bytes]:
    """Raises EOFError for a cut frame, which the library's stream reader takes for the end."""
    decompressor, frame, data = zstandard.ZstdDecompressor(), None, b""
    while data := data or file.read(_ZSTD_STEP):
        frame = frame or decompressor.decompressobj()
        yield frame.decompress(data)
        frame, data = (None, frame.unused_data) if frame.eof else (frame, b"")
    if frame:
        raise EOFError


class Values:
    """Each line's value, or those of documents that span lines. Blank lines give nothing.

    With a `cursor` from an earlier reading, the lines between the first and the cursor are passed over.
    """

    def __init__(self, file: IO[bytes], name: str, cursor: int = 0, unread: list[str] | None = None) -> None:
        self._file, self._name, self._start = file, name, cursor
        self._unread = [] if unread is None else unread
        self.cursor = 0  # the end of the last whole line

    def __iter__(self) -> Iterator[Any]:
        lines = self._lines(self._file)
        first = next(lines, None)
        if first is None:
            return
        value = _value(first)
        if value is UNREADABLE and _opens_document(first):
            content = self._rest(first)
            documents = _documents(content)
            value = next(documents)
            if value is not UNREADABLE:
                del content
                yield value
                yield from documents
                return
            if first.strip() in (b"{", b"["):
                raise JacklineError(f"{self._name} cannot be read: its JSON is broken, cut off or nested too deeply.")
            lines = self._lines(io.BytesIO(content[len(first) :]))  # lines after all, of which the first is damaged
            del content, documents
        elif self._start > self.cursor:
            self._skip()
        yield value
        yield from map(_value, lines)

    def _rest(self, first: bytes) -> bytes:
        chunks, size = [first], len(first)
        while chunk := self._file.read(_BUFFER):
            chunks.append(chunk)
            size += len(chunk)
            if size > DOCUMENT_LIMIT:
                raise JacklineError(f"{self._name} is one document larger than the limit of {DOCUMENT_LIMIT >> 20} MB.")
        return b"".join(chunks)

    def _skip(self) -> None:
        file = self._file
        if file.seekable():
            here = file.tell()
            there = here + self._start - self.cursor
            if there <= file.seek(0, io.SEEK_END):  # else the file was replaced by a shorter one
                here, self.cursor = there, self._start
            file.seek(here)
        else:
            while chunk := file.read(min(self._start - self.cursor, _BUFFER)):
                self.cursor += len(chunk)

    def _lines(self, file: IO[bytes]) -> Iterator[bytes]:
        number = 0
        while line := file.readline(LINE_LIMIT + 1):
            number += 1
            if len(line) > LINE_LIMIT:
                limit = f"longer than the limit of {LINE_LIMIT >> 20} MB"
                self._unread.append(f"{self._name}, line {number:,}: {limit}. That line was not read.")
                size = len(line)
                while line and not line.endswith(b"\n"):
                    size += len(line := file.readline(_BUFFER))
                self.cursor += size if line else 0
                yield b"?"  # stands for it, as one line that is not JSON
                continue
            if line.endswith(b"\n"):
                self.cursor += len(line)
            if not line.isspace():
                yield line


def _value(data: bytes) -> Any:
    try:
        return from_json(data, cache_strings="keys")
    except ValueError:
        return _lenient_value(data)


def _lenient_value(data: bytes) -> Any:
    """Half as fast, but it takes half a surrogate pair, raw control characters, bad UTF-8 and deeper nesting."""
    try:
        return _DECODER.decode(data.decode(errors="replace").removeprefix("\ufeff"))  # joined files keep their BOMs
    except (ValueError, RecursionError):
        return UNREADABLE


def _documents(data: bytes) -> Iterator[Any]:
    """One value after another, as `jq` prints them. Whatever follows the last whole one counts as one bad line."""
    with contextlib.suppress(ValueError):
        yield from_json(data, cache_strings="keys")
        return
    text, at = data.decode(errors="replace"), 0
    del data
    while (gap := _GAP.match(text, at)) and gap.end() < len(text):
        try:
            value, at = _DECODER.raw_decode(text, gap.end())
        except (ValueError, RecursionError):
            yield UNREADABLE
            return
        yield value


def _opens_document(line: bytes) -> bool:
    """Is this the start of JSON that goes on in the next line?"""
    text = line.decode(errors="replace").strip()
    try:
        _DECODER.decode(text)
    except json.JSONDecodeError as error:
        return text.startswith(("{", "[")) and error.pos >= len(text) - 1
    except (ValueError, RecursionError):
        pass
    return False
