"""Claude Code."""

from jackline.base.places import home
from jackline.events import Capabilities
from jackline.harnesses.base import Harness

HARNESS = Harness(
    name="claude-code",
    title="Claude Code",
    program="claude",
    tested_versions=("2.1.358",),
    capabilities=Capabilities(
        ask=True,
        refuse_stop=True,
        add_context=True,
        replace_output=True,
        tell_user=True,
        identify_subagents=True,
        signal_compaction=True,
        report_exit_code=True,
    ),
    folder=lambda env: env.get("CLAUDE_CONFIG_DIR") or f"{home(env)}/.claude",
    guarded=(
        "{folder}/settings.json",
        "{folder}/plugins/**",
        "{folder}/.claude.json",
        "{home}/.claude.json",
        "**/.claude/settings.json",
        "**/.claude/settings.local.json",
        "/etc/claude-code/**",
        "/Library/Application Support/ClaudeCode/**",
    ),
    watched=("{folder}/settings.json", ".claude/settings.json"),
    scratch=("{folder}/plans/**", "{folder}/projects/*/memory/**", "{folder}/agent-memory/**", "{folder}/todos/**"),
)
