"""The one hash that Jackline uses: BLAKE2b, 128 bits, in hex."""

import os
import stat
from hashlib import blake2b

_LARGEST_READ = 8 << 20


def hash_of(content: str | bytes, key: bytes = b"") -> str:
    data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    return blake2b(data, digest_size=16, key=key).hexdigest()


def file_hash(path: str) -> str:
    """Empty for a missing file. A very large file is known by its size and time instead."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return "not a file"
        if status.st_size > _LARGEST_READ:
            return f"{status.st_size} {status.st_mtime_ns}"
        with open(path, "rb") as file:
            return hash_of(file.read())
    except PermissionError:
        return "unreadable"
    except OSError:
        return ""
