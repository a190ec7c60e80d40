"""Copying ahead the memory that a worker will write to. It changes no value, and does nothing outside Linux.

A fork shares the server's pages until it writes to one, and Python writes to every object that it uses. Those copies
are half of a hook's time. So the first workers note which pages they copied, and a waiting worker copies the same.
"""

import contextlib
import ctypes
import mmap
import re
from pathlib import Path

_POPULATE_WRITE = 23  # madvise, since Linux 5.14
_OWN = bytes(byte & 1 for byte in range(256))  # bit 56 of a pagemap entry: no other process maps this page
_WRITABLE = re.compile(r"^(\w+)-(\w+) rw-p", re.M)
_MOST_RANGES = 4096

_madvise = ctypes.CDLL(None).madvise
_madvise.argtypes = (ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int)


class HotPages:
    def __init__(self) -> None:
        # Pairs of address and length, in memory that all forks share. A torn pair costs time at worst.
        self._ranges = memoryview(mmap.mmap(-1, 16 * _MOST_RANGES)).cast("Q")

    def copy(self) -> None:
        for address, length in zip(self._ranges[::2], self._ranges[1::2], strict=True):
            if not length:
                break
            _madvise(address, length, _POPULATE_WRITE)

    def note(self) -> None:
        found: list[int] = []
        with contextlib.suppress(OSError), open("/proc/self/pagemap", "rb", buffering=0) as pagemap:
            for region in _WRITABLE.finditer(Path("/proc/self/maps").read_text(errors="replace")):
                first, end = (int(address, 16) // mmap.PAGESIZE for address in region.groups())
                pagemap.seek(8 * first)
                for run in re.finditer(b"\1+", pagemap.read(8 * (end - first))[7::8].translate(_OWN)):
                    found += (first + run.start()) * mmap.PAGESIZE, len(run[0]) * mmap.PAGESIZE
        for place, number in enumerate([*found, 0, 0][: len(self._ranges)]):
            self._ranges[place] = number
