"""Decoded TOML, kept between hook calls: importing the TOML parser is a tenth of a hook's time."""

import json
import os
from contextlib import suppress
from typing import Any

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.files import write_atomically
from jackline.base.hashing import digest
from jackline.base.redact import redact


def recall(path: str, text: str, env: places.Environment) -> Any:
    """What exactly this text decoded to, or None."""
    try:
        with open(_entry(path, env), "rb") as file:
            seal, table = file.read().split(b"\n", 1)
    except (OSError, ValueError):
        return None
    return json.loads(table) if seal.decode(errors="replace") == _seal(text, table) else None


def remember(path: str, text: str, table: Any, env: places.Environment) -> None:
    if os.path.isdir(places.state_folder(env)) and redact(text) == text:
        encoded = json.dumps(table).encode()
        with suppress(JacklineError):
            write_atomically(_entry(path, env), _seal(text, encoded).encode() + b"\n" + encoded, mode=0o600)


def _entry(path: str, env: places.Environment) -> str:
    return os.path.join(places.state_folder(env), "cache", digest(path))


def _seal(text: str, table: bytes) -> str:
    return digest(text) + digest(table)
