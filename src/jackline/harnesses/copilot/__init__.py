"""GitHub Copilot CLI: its facts and its tools."""

from dataclasses import replace

from jackline.base.places import home
from jackline.events import Call, Capabilities
from jackline.harnesses import tool_calls as means
from jackline.harnesses.base import Harness
from jackline.harnesses.json_fields import strings

HARNESS = Harness(
    name="copilot",
    title="Copilot CLI",
    program="copilot",
    tested_versions=("1.0.102",),
    # It has an "ask", but in an editor it declines in the person's name without asking them.
    capabilities=Capabilities(
        refuse_stop=True,
        add_context=True,
        replace_output=True,
        tell_user=True,
        identify_subagents=True,
        signal_compaction=True,
        report_exit_code=True,
    ),
    folder=lambda env: env.get("COPILOT_HOME") or f"{home(env)}/.copilot",
    guarded=(
        "{folder}/hooks/**",
        "{folder}/settings.json",
        "{folder}/config.json",
        "{folder}/mcp-config.json",
        "{folder}/installed-plugins/**",
        "**/.github/hooks/*.json",
        "**/.github/copilot/settings.json",
        "**/.github/copilot/settings.local.json",
        "/etc/github-copilot/**",
    ),
    watched=("{folder}/hooks/jackline.json", ".github/hooks/jackline.json", ".github/copilot/settings.json"),
    instructions=("{folder}/copilot-instructions.md",),
    most_refused_stops=8,
    scratch=("{folder}/session-state/*/plan.md", "{folder}/session-state/*/files/**"),
)


def _typing(call: Call) -> Call:
    return replace(call, kind="stdin", command="".join(strings(call.input, "input")))


TOOLS: dict[str, means.Meaning] = {
    **dict.fromkeys(("bash", "powershell"), means.shell),
    **dict.fromkeys(("create", "edit"), means.edit),
    **dict.fromkeys(("grep", "rg"), means.search),
    **dict.fromkeys(("web_fetch", "web_search"), means.web),
    "write_bash": _typing,
    "view": means.read,
    "str_replace_editor": means.editor,
    "apply_patch": means.patch,
    "glob": means.listing,
    "task": means.agent,
}
describe = means.describer(TOOLS, is_mcp=lambda tool: "-" in tool)
