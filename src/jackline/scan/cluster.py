"""Scanning on a Dask cluster. Files travel as bytes, so the workers need not share this machine's disk."""

import os
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from jackline.base.errors import JacklineError, needs_extra
from jackline.base.text import one_line
from jackline.config.settings import Settings
from jackline.harnesses.transcript import Reader
from jackline.scan.files import ScannedFile, scan_file, scan_transcripts
from jackline.scan.replay import Setup
from jackline.scan.spreading import Pending, batches, in_order, is_plain_file
from jackline.transcripts.files import Transcript, read_content
from jackline.transcripts.json_values import SQLITE

LARGEST_SENT = 64 << 20

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_AHEAD = 4  # batches for each thread of the cluster


def scan_on_cluster(paths: Sequence[str], setup: Setup, address: str) -> Generator[ScannedFile]:
    try:
        import distributed
    except ImportError as error:
        raise JacklineError(f"{needs_extra('--dask', 'dask')} The workers need it too.") from error
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise JacklineError(f"No Dask scheduler answers at {one_line(address)}: {one_line(str(error))}") from error
    # The judge's and the collector's addresses are nobody else's business.
    blank = Settings()
    sent = replace(setup, settings=replace(setup.settings, judge=blank.judge, export=blank.export, files=()))

    def submit(batch: list[str]) -> Pending:
        future = client.submit(_scan_contents, _Parcel([(path, _content(path)) for path in batch], sent), pure=False)
        return lambda: [each or scan_file(path, setup) for path, each in zip(batch, future.result(), strict=True)]

    with client:
        threads = _ready_threads(client, address)
        try:
            yield from in_order(map(submit, batches(paths)), _AHEAD * threads)
        except (dask.KilledWorker, CancelledError, OSError) as error:
            raise JacklineError(f"The cluster at {address} failed: {one_line(str(error), 300)}") from error


class _Parcel:
    """Dask looks into lists and tuples for tasks and keys; it leaves this alone."""

    def __init__(self, files: list[tuple[str, bytes | None]], setup: Setup) -> None:
        self.files, self.setup = files, setup


def _ready_threads(client: Any, address: str) -> int:
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
    except TimeoutError as error:
        raise JacklineError(f"The cluster at {address} had no worker for {_WORKER_SECONDS} s. Start one.") from error
    own = version("jackline")
    try:
        others = set(client.run(version, "jackline").values()) - {own}
    except PackageNotFoundError:
        others = {"none"}
    if others:
        raise JacklineError(f"A worker has another Jackline ({min(others)}). Install version {own} on every worker.")
    return max(sum(client.nthreads().values()), 1)


def _content(path: str) -> bytes | None:
    """None for what is read here: a folder, a pipe, a huge file, or a database, whose newest rows lie beside it."""
    try:
        if not is_plain_file(path) or os.path.getsize(path) > LARGEST_SENT:
            return None
        with open(path, "rb") as file:
            return None if file.peek(len(SQLITE)).startswith(SQLITE) else file.read()
    except OSError:
        return None


def _scan_contents(parcel: _Parcel) -> list[ScannedFile | None]:
    """Runs on a worker. None hands a file back."""
    return [None if content is None else _scan_content(path, content, parcel.setup) for path, content in parcel.files]


def _scan_content(path: str, content: bytes, setup: Setup) -> ScannedFile | None:
    needs_neighbours = False

    def self_contained() -> Iterator[Transcript]:
        nonlocal needs_neighbours
        for transcript in read_content(content, path):
            # A reader that looks at the file's place may find facts in other files.
            if needs_neighbours := type(transcript.reader).locate is not Reader.locate:
                return
            yield transcript

    scanned = scan_transcripts(path, self_contained(), setup)
    return None if needs_neighbours else scanned
