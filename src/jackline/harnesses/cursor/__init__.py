"""Cursor: its facts and its tools, from its makers' docs and SDK. No version was run, so it has no driver."""

from dataclasses import replace

from jackline.base.places import home
from jackline.events import Call, Capabilities
from jackline.harnesses import tool_calls as means
from jackline.harnesses.base import Harness
from jackline.harnesses.json_fields import strings

HARNESS = Harness(
    name="cursor",
    title="Cursor",
    program="cursor-agent",
    tested_versions=(),
    capabilities=Capabilities(refuse_stop=True, add_context=True, signal_compaction=True),
    folder=lambda env: f"{home(env)}/.cursor",
    guarded=(
        "{folder}/hooks.json",
        "{folder}/plugins/**",
        "**/.cursor/hooks.json",
        "/etc/cursor/**",
        "/Library/Application Support/Cursor/**",
    ),
    watched=("{folder}/hooks.json", ".cursor/hooks.json"),
    scratch=("{folder}/plans/**",),
)


def _delete(call: Call) -> Call:
    named = means.edit(call)
    return replace(named, writes=(), deletes=named.writes)


def _download(call: Call) -> Call:
    return replace(call, kind="mcp", writes=strings(call.input, "download_path"))


TOOLS: dict[str, means.Meaning] = {
    **dict.fromkeys(("Read", "ReadLints"), means.read),
    **dict.fromkeys(("Write", "Edit", "StrReplace", "EditNotebook"), means.edit),
    **dict.fromkeys(("Fetch", "WebFetch", "WebSearch"), means.web),
    "Shell": means.shell,
    "Delete": _delete,
    "Grep": means.search,
    "List": means.listing,
    "Task": means.agent,
    "FetchMcpResource": _download,
}
describe = means.describer(TOOLS, is_mcp=lambda tool: tool.startswith("MCP:"))
