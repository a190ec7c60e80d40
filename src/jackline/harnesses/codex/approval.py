"""Codex's record of the hooks that the user approved.

An entry of [hooks.state] in the user's config.toml is keyed by a hook's file and position, and holds the hash of
its definition. A hook without a matching entry is skipped in silence.
"""

import hashlib
import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.files import read_text
from jackline.harnesses.codex import MANAGED_FILE, project_hook_files, user_folder
from jackline.harnesses.codex.toml_text import TomlText
from jackline.harnesses.install import Handler, handlers_in

STATE = ("hooks", "state")
END_SECONDS = 3  # Codex's limit for SessionEnd
_DEFAULT_SECONDS = 600


def key_of(hook: Handler) -> str:
    return f"{hook.path}:{_snake_case(hook.event)}:{hook.group}:{hook.position}"


def hash_of(hook: Handler) -> str:
    definition: dict[str, Any] = {
        "event_name": _snake_case(hook.event),
        "hooks": [{"async": False, "timeout": _DEFAULT_SECONDS, **hook.entry}],
        **({"matcher": hook.matcher} if hook.matcher else {}),
    }
    text = json.dumps(definition, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode(errors="replace")).hexdigest()


def standing(state: Mapping[str, Any], hook: Handler) -> str:
    """One of "approved", "disabled", "void" (it was changed or moved) and "unapproved"."""
    found = state.get(key_of(hook))
    entry = found if isinstance(found, dict) else {}
    if entry.get("enabled") is False:
        return "disabled"
    if entry.get("trusted_hash") == hash_of(hook):
        return "approved"
    return "void" if entry or keys_approving(state, [hook], hook.path) else "unapproved"


def approve(config: TomlText, hooks: Sequence[Handler]) -> None:
    for hook in hooks:
        if standing(config.table(STATE), hook) == "approved":
            continue
        for stale in keys_approving(config.table(STATE), [hook], hook.path):
            config.delete((*STATE, stale))
        config.set((*STATE, key_of(hook)), {"trusted_hash": hash_of(hook)})


def keys_approving(state: Mapping[str, Any], hooks: Sequence[Handler], path: str = "") -> list[str]:
    """The entries that approve one of these definitions, at any position in `path` or, without it, in any file."""
    hashes = [hash_of(hook) for hook in hooks]
    return [
        key
        for key, entry in state.items()
        if isinstance(entry, dict) and entry.get("trusted_hash") in hashes and key.startswith(f"{path}:" * bool(path))
    ]


def follow_moves(config: TomlText, before: Sequence[Handler], after: Sequence[Handler]) -> None:
    """Keep other hooks' entries valid when a hook of Jackline's above them is taken out."""
    pairs = zip(*([hook for hook in hooks if not hook.is_ours] for hooks in (before, after)), strict=True)
    moves: Mapping[str, str] = {key_of(old): key_of(new) for old, new in pairs if key_of(old) != key_of(new)}
    entries = {new: config.value((*STATE, old)) for old, new in moves.items()}
    for key in (*moves, *moves.values()):
        config.delete((*STATE, key))
    for key, entry in entries.items():
        if entry is not None:
            config.set((*STATE, key), entry)


def _snake_case(event: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()


def has_lapsed(event: str, running: str, cwd: str, env: places.Environment) -> bool:
    """Has every hook of Jackline's for `event` been moved off its approval, while the one for `running` kept its own?

    A hook that runs without approval is managed, or Codex was told to skip the check.
    """
    own = user_folder(env)
    files = (os.path.join(own, "hooks.json"), *project_hook_files(os.path.realpath(cwd)))
    try:
        state = _toml(os.path.join(own, "config.toml"))["hooks"]["state"]
        hooks = [hook for path in files for hook in handlers_in(path, json.loads(read_text(path) or "{}"))]
        ours = [hook for hook in (*hooks, *handlers_in("", _toml(MANAGED_FILE))) if hook.is_ours]
        judging = [hook for hook in ours if hook.event == event]
        is_approved = any(hook.event == running and standing(state, hook) == "approved" for hook in ours)
        return is_approved and bool(judging) and all(hook.path and _was_moved(hook, hooks, state) for hook in judging)
    except (JacklineError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return False  # `jackline doctor` names a malformed file


def _was_moved(hook: Handler, hooks: Sequence[Handler], state: Mapping[str, Any]) -> bool:
    """A hash that fits no hook proves nothing: Codex may hash an edited hook differently."""
    entry = state.get(key_of(hook))
    return not entry or any(entry.get("trusted_hash") == hash_of(each) for each in hooks if not each.is_ours)


def _toml(path: str) -> dict[str, Any]:
    return TomlText(path, read_text(path)).table(())
