"""Showing what a set-up command will do, and asking first."""

import difflib
import json
import os
import sys
from collections.abc import Mapping
from typing import Any

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.cli.output import say, short_path, warn
from jackline.config.settings import Settings
from jackline.finish.reachable import warnings
from jackline.harnesses import registry
from jackline.harnesses.install import Change
from jackline.policy.examples import check_examples
from jackline.session.world import live_world

_DIFF_LINES = 14


def show_change(change: Change, whole: bool = False) -> None:
    verb = "Create" if change.before is None else "Delete" if change.after is None else "Change"
    say(f"{verb} {short_path(change.path)}: {change.purpose}", style="bold")
    diff = difflib.unified_diff((change.before or "").splitlines(), (change.after or "").splitlines(), n=0)
    lines = [line for line in list(diff)[2:] if not line.startswith("@@")]
    shown = lines if whole or len(lines) <= _DIFF_LINES + 6 else lines[:_DIFF_LINES]
    for line in shown:
        say(f"  {line if whole else line[:200]}", style="green" if line.startswith("+") else "red")
    if len(shown) < len(lines):
        say(f"  ... and {len(lines) - len(shown)} more lines; --dry-run shows them all", style="dim")


def show_loosening(loosening: Mapping[str, Any]) -> None:
    say("Trust these settings of jackline.toml, which run commands or loosen rules:", style="bold")
    for key, value in loosening.items():
        say(f"  {key} = {json.dumps(value, ensure_ascii=False)}")
    if any(key.endswith("checks") and value for key, value in loosening.items()):
        say("  Checks run the project's code as you, outside any sandbox of the harness.", style="yellow")


def validate(settings: Settings, root: str) -> None:
    """Raise for a rule that fails its own examples, and warn of settings that cannot work."""
    check_examples(settings)
    world = live_world(root, os.environ, registry.facts(os.environ))
    for warning in warnings(settings, world):
        warn(warning)
    for key in settings.ignored:
        warn(
            f"[{key}] in the project's jackline.toml is ignored. It is read only from {places.user_config(os.environ)}."
        )


def agrees(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer:
        print(file=sys.stderr)
        raise JacklineError("Nobody answered, so nothing was changed. Pass --yes to go ahead without a question.")
    return answer.strip().lower() in ("y", "yes")
