"""`jackline init`."""

import os
from dataclasses import replace
from typing import Annotated

import typer

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.files import read_text
from jackline.cli.consent import agrees, show_change, show_loosening, validate
from jackline.cli.output import YesFlag, say, warn
from jackline.config.load import preview_settings
from jackline.config.trust import is_trusted, record_trust
from jackline.doctor.checks import obstacles, site_at
from jackline.harnesses import registry
from jackline.harnesses.install import Change, Scope
from jackline.setup import registration
from jackline.setup.launcher import is_temporary
from jackline.setup.starter import starter_config

HarnessesOption = Annotated[
    list[str] | None,
    typer.Option("--harness", metavar="NAME", help=f"One of {', '.join(registry.names())}. Repeatable."),
]
_SCOPE_HELP = (
    "user: your own settings, for every project and subfolder. project: files to commit and share with a team. "
    "managed: print the administrator's settings, which users and agents cannot switch off."
)


def command(
    harness: HarnessesOption = None,
    scope: Annotated[Scope, typer.Option(help=_SCOPE_HELP)] = "user",
    yes: YesFlag = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show every change, and make none.")] = False,
) -> None:
    """Write a first jackline.toml and register Jackline with your harnesses.

    Without --harness, it sets up those that it finds. An existing jackline.toml is kept.

    Example: `jackline init --harness claude-code`
    """
    env, root = os.environ, places.project_root(os.getcwd())
    names = list(dict.fromkeys(harness or registration.harnesses_in_use(env)))
    if not names:
        raise JacklineError(f"No harness was found. Name one with --harness: {', '.join(registry.names())}.")
    plans = [registration.plan_install(name, scope, root, env) for name in names]
    if scope == "managed":
        return _print_for_administrator(plans)
    new_config, text = _config_for(root)
    loosening = preview_settings(root, text, env).untrusted
    needs_trust = bool(loosening) and not is_trusted(root, loosening, env)
    changes = [*new_config, *(change for plan in plans for change in plan.changes)]
    for change in changes:
        show_change(change, whole=dry_run)
    if needs_trust:
        show_loosening(loosening)
    validate(preview_settings(root, text, env, trusted=True), root)
    if is_temporary():
        warn("This copy of Jackline lives in a cache that may be cleared. Install it for good, then run init again.")
    if dry_run:
        return None
    if (changes or needs_trust) and not (yes or agrees("Go ahead?")):
        say("Nothing was changed.")
        raise typer.Exit(1)
    plans = [replace(plan, changes=[each for each in plan.changes if yes or _consents(each)]) for plan in plans]
    for change in new_config:
        registration.apply(change)
    if needs_trust:
        record_trust(root, loosening, env)
    for plan in plans:
        registration.install(plan)
    titles = ", ".join(registry.harness(name).title for name in names)
    say(f"Jackline is {'now' if changes or needs_trust else 'already'} set up for {titles}.", style="green")
    return _say_whether_it_guards(names, root)


def _say_whether_it_guards(names: list[str], root: str) -> None:
    found = [(name, check) for name in names for check in obstacles(name, site_at(root, os.environ))]
    for name, check in found:
        warn(f"{registry.harness(name).title} is not guarded yet. {check.detail} {check.mend}".strip(), "red")
    promise = "" if found else "It guards sessions that start from now on. "
    say(f"{promise}`jackline doctor` checks that it is really in the path.")


def _config_for(root: str) -> tuple[list[Change], str]:
    path = os.path.join(root, places.CONFIG_NAME)
    text = read_text(path)
    if text is not None:
        return [], text
    if root == os.path.realpath(places.home(os.environ)):
        warn("This is your home folder, so no jackline.toml is written. Run init in a project to get one.")
        return [], ""
    text = starter_config(root)
    return [Change(path, None, text, "the project's rules and its definition of done")], text


def _consents(change: Change) -> bool:
    if not change.question or agrees(change.question):
        return True
    warn(f"Skipped: {change.purpose}. Without it that harness is not guarded.")
    return False


def _print_for_administrator(plans: list[registration.Plan]) -> None:
    warn("Nothing was written. As an administrator, merge each of these into the file named above it.", style="")
    for plan in plans:
        if not plan.changes:
            warn(f"{registry.harness(plan.harness).title} has no managed settings for hooks.")
        for change in plan.changes:
            warn(f"# {change.path}", style="bold")
            print((change.after or "").rstrip("\n"), flush=True)
