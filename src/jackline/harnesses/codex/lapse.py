"""Noticing, as a session starts, that Codex is about to skip the hook that judges calls."""

import json
import os
import tomllib

from jackline import places
from jackline.errors import JacklineError
from jackline.files import read_text
from jackline.harnesses.codex import approval
from jackline.harnesses.hook_lists import handlers_in


def approved_events(cwd: str, env: places.Environment) -> set[str]:
    """The events at which Jackline's hook is approved. One can be void while the others still run."""
    own = approval.user_folder(env)
    files = (os.path.join(own, "hooks.json"), os.path.join(places.project_root(cwd), ".codex", "hooks.json"))
    try:
        config = tomllib.loads((read_text(os.path.join(own, "config.toml")) or "").removeprefix("\ufeff"))
        state = config["hooks"]["state"]
        hooks = [hook for path in files for hook in handlers_in(path, json.loads(read_text(path) or "{}"))]
        return {hook.event for hook in hooks if hook.is_ours and approval.standing(state, hook) == "approved"}
    except (JacklineError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return set()  # `jackline doctor` names a malformed file
