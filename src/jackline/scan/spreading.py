"""Spreading files over processes. Results come in the files' order, and only a few wait in memory."""

import gc
import itertools
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

from jackline.base.errors import JacklineError
from jackline.scan.files import ScannedFile, scan_files
from jackline.scan.replay import Setup
from jackline.transcripts.files import STDIN

Pending = Callable[[], list[ScannedFile]]

_BATCH_BYTES = 256 << 10
_BATCH_FILES = 32
_AHEAD = 16  # batches for each worker, so that one long session does not leave the others idle


def size_of(path: str) -> int:
    try:
        return 0 if path == STDIN else os.path.getsize(path)
    except OSError:
        return 0


def is_plain_file(path: str) -> bool:
    """False for stdin and pipes, which only this process has open."""
    return path != STDIN and not path.startswith("/dev/") and os.path.isfile(path)


def batches(paths: Iterable[str]) -> Iterator[list[str]]:
    """Small files travel together."""
    batch, size = list[str](), 0
    for path in paths:
        batch.append(path)
        size += size_of(path)
        if size >= _BATCH_BYTES or len(batch) >= _BATCH_FILES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def in_order(submitted: Iterator[Pending], ahead: int) -> Iterator[ScannedFile]:
    waiting = deque(itertools.islice(submitted, ahead))
    while waiting:
        scanned = waiting.popleft()()
        waiting.extend(itertools.islice(submitted, 1))
        yield from scanned


def scan_locally(paths: Sequence[str], setup: Setup, jobs: int = 0) -> Generator[ScannedFile]:
    work = list(batches(paths))
    workers = min(jobs or _cores(), len(work))
    gc.freeze()  # else each worker's collector goes through all that was imported, and so copies its pages
    try:
        if workers > 1:
            yield from _scan_in_pool(work, setup, workers)
        else:
            yield from (scanned for batch in work for scanned in scan_files(batch, setup))
    finally:
        gc.unfreeze()


def _scan_in_pool(work: list[list[str]], setup: Setup, workers: int) -> Iterator[ScannedFile]:
    # A fork saves each worker the imports.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(workers, context, signal.signal, (signal.SIGINT, signal.SIG_DFL))

    def submit(batch: list[str]) -> Pending:
        if all(is_plain_file(path) or os.path.isdir(path) for path in batch):
            return pool.submit(scan_files, batch, setup).result
        return lambda: scan_files(batch, setup)

    try:
        yield from in_order(map(submit, work), _AHEAD * workers)
    except BrokenExecutor as error:
        raise JacklineError("A worker was killed, perhaps for lack of memory. Try again with --jobs 1.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
