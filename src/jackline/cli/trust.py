"""`jackline trust`."""

import os
import sys

import typer

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.files import read_text
from jackline.cli.consent import agrees, show_loosening, validate
from jackline.cli.output import YesFlag, say
from jackline.config.load import preview_settings
from jackline.config.trust import is_trusted, record_trust


def command(yes: YesFlag = False) -> None:
    """Check this project's jackline.toml, show its commands and loosening settings, and accept them.

    A project's restrictions always apply. Its checks and off switches apply only as you last accepted them.

    Example: `jackline trust`
    """
    env, root = os.environ, places.project_root(os.getcwd())
    text = read_text(os.path.join(root, places.CONFIG_NAME))
    if text is None:
        raise JacklineError(f"There is no {places.CONFIG_NAME} in {root}. `jackline init` writes one.")
    validate(preview_settings(root, text, env, trusted=True), root)
    loosening = preview_settings(root, text, env).untrusted
    if not loosening:
        say("jackline.toml is valid, and holds nothing that needs your trust.")
        return
    show_loosening(loosening)
    if not (yes or is_trusted(root, loosening, env)) and sys.stdin.isatty() and not agrees("Trust them?"):
        say("Nothing was changed.")
        raise typer.Exit(1)
    record_trust(root, loosening, env)
    say("Trusted.", style="green")
