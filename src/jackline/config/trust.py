"""Which of a project's commands and loosening keys a person has seen and accepted."""

import json
import os
from collections.abc import Mapping
from typing import Any

from jackline.base import places
from jackline.base.files import read_text, write_atomically
from jackline.base.hashing import digest

CHECKS = "done.checks"


def is_trusted(root: str, loosening: Mapping[str, Any], env: places.Environment) -> bool:
    """Was each of these values accepted? Dropping an accepted key needs no new consent, but see `with_dropped`."""
    wanted = set(_fingerprints(loosening))
    notes = (read_text(_note(folder, env)) or "" for folder in {root, places.main_checkout(root)})
    return any(wanted <= set(note.split()) for note in notes)


def with_dropped(root: str, loosening: Mapping[str, Any], env: places.Environment) -> dict[str, Any]:
    """`loosening`, and an empty list for accepted checks that are gone: without them any work would count as done."""
    if CHECKS in loosening:
        return dict(loosening)
    note = read_text(_note(root, env)) or read_text(_note(places.main_checkout(root), env)) or ""
    return {**loosening, CHECKS: []} if CHECKS in note.split() else dict(loosening)


def record_trust(root: str, loosening: Mapping[str, Any], env: places.Environment) -> None:
    places.make_state_folder(env)
    lines = [*_fingerprints(loosening), *([CHECKS] if loosening.get(CHECKS) else [])]
    write_atomically(_note(root, env), "\n".join(lines), mode=0o600)


def _note(root: str, env: places.Environment) -> str:
    return os.path.join(places.state_folder(env), "trust", digest(os.path.realpath(root)))


def _fingerprints(loosening: Mapping[str, Any]) -> list[str]:
    return [digest(json.dumps(entry, sort_keys=True)) for entry in loosening.items()]
