"""Gemini CLI."""

from jackline.base.places import home
from jackline.events import Capabilities
from jackline.harnesses.base import Harness

HARNESS = Harness(
    name="gemini",
    title="Gemini CLI",
    program="gemini",
    tested_versions=("0.72.0",),
    capabilities=Capabilities(refuse_stop=True, add_context=True, tell_user=True, report_exit_code=True),
    folder=lambda env: f"{env.get('GEMINI_CLI_HOME') or home(env)}/.gemini",
    guarded=(
        "{folder}/settings.json",
        "{folder}/trustedFolders.json",
        "{folder}/extensions/**",
        "**/.gemini/settings.json",
        "**/.gemini/.env",
        "/etc/gemini-cli/**",
        "/Library/Application Support/GeminiCli/**",
    ),
    watched=("{folder}/settings.json", ".gemini/settings.json"),
    scratch=("{folder}/tmp/*/plans/**", "{folder}/tmp/*/*/plans/**", "{folder}/tmp/*/memory/**", "{folder}/GEMINI.md"),
)
