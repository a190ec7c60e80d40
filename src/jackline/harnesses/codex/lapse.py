"""Noticing, as a session starts, that Codex is about to skip the hook that judges calls."""

import json
import os
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.files import read_text
from jackline.harnesses.codex import approval, folders
from jackline.harnesses.hook_lists import Handler, handlers_in


def has_lapsed(event: str, running: str, cwd: str, env: places.Environment) -> bool:
    """Has every hook of Jackline's for `event` been moved off its approval, while the one for `running` kept its own?

    A hook that runs without approval is managed, or Codex was told to skip the check.
    """
    own = folders.user_folder(env)
    files = (os.path.join(own, "hooks.json"), *folders.project_hook_files(os.path.realpath(cwd)))
    try:
        state = _toml(os.path.join(own, "config.toml"))["hooks"]["state"]
        hooks = [hook for path in files for hook in handlers_in(path, json.loads(read_text(path) or "{}"))]
        ours = [hook for hook in (*hooks, *handlers_in("", _toml(folders.MANAGED_FILE))) if hook.is_ours]
        judging = [hook for hook in ours if hook.event == event]
        is_approved = any(hook.event == running and approval.standing(state, hook) == "approved" for hook in ours)
        return is_approved and bool(judging) and all(hook.path and _was_moved(hook, hooks, state) for hook in judging)
    except (JacklineError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return False  # `jackline doctor` names a malformed file


def _was_moved(hook: Handler, hooks: Sequence[Handler], state: Mapping[str, Any]) -> bool:
    """A hash that fits no hook proves nothing: Codex may hash an edited hook differently."""
    entry = state.get(approval.key_of(hook))
    return not entry or any(entry.get("trusted_hash") == approval.hash_of(each) for each in hooks if not each.is_ours)


def _toml(path: str) -> dict[str, Any]:
    return tomllib.loads((read_text(path) or "").removeprefix("\ufeff"))
