"""`jackline uninstall`."""

import os
import sys
from typing import get_args

import typer

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.servers import end_servers
from jackline.cli.consent import agrees
from jackline.cli.init import HarnessesOption
from jackline.cli.output import YesFlag, say, short_path, warn
from jackline.harnesses import registry
from jackline.harnesses.install import Scope
from jackline.setup import registration


def command(harness: HarnessesOption = None, yes: YesFlag = False) -> None:
    """Take Jackline out of your own and this project's harness settings, and leave the rest as it was.

    jackline.toml, the ledger and the memory stay.

    Example: `jackline uninstall --harness codex`
    """
    env, root = os.environ, places.project_root(os.getcwd())
    # In the home folder, a harness's project files are the user's own.
    at_home = root == os.path.realpath(places.home(env))
    scopes = [scope for scope in get_args(Scope) if scope == "user" or (scope == "project" and not at_home)]
    plans, problems = [], []
    for name in dict.fromkeys(registry.harness(name).name for name in harness or registry.names()):
        for scope in scopes:
            try:
                plans.append(registration.plan_uninstall(name, scope, root, env))
            except JacklineError as error:
                problems.append(str(error))  # one harness's broken file must not keep the others installed
    changes = [change for plan in plans for change in plan.changes]
    for change in changes:
        say(f"{short_path(change.path)}: {change.purpose}")
    if changes and not yes and sys.stdin.isatty() and not agrees("Go ahead?"):
        say("Nothing was changed.")
        raise typer.Exit(1)
    for plan in plans:
        registration.uninstall(plan)
    end_servers(env)  # if another harness stays registered, its next hook starts a new one
    for problem in problems:
        warn(f"jackline: {problem}", style="red")
    if problems:
        raise typer.Exit(2)
    kept = f"jackline.toml and the record in {short_path(places.state_folder(env))} stay."
    say(f"Jackline was removed. {kept}" if changes else "Jackline is not registered here.")
