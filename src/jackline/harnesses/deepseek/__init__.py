"""DeepSeek Harness: its facts and its tools."""

from jackline.base.places import home
from jackline.events import Capabilities
from jackline.harnesses import tool_calls as means
from jackline.harnesses.base import Harness

HARNESS = Harness(
    name="deepseek",
    title="DeepSeek Harness",
    program="dsh",
    tested_versions=("0.2.1-rc.2",),
    capabilities=Capabilities(
        ask=True,
        refuse_stop=True,
        add_context=True,
        replace_output=True,
        tell_user=True,
        identify_subagents=True,
        signal_compaction=True,
        report_exit_code=True,
        judge_final_input=True,
    ),
    folder=lambda env: env.get("DSH_HOME") or f"{home(env)}/.dsh",
    instructions=("{folder}/AGENTS.md",),
    guarded=("{folder}/cordis.patch.yml", "{folder}/profiles/**", "{folder}/plugins/**"),
    watched=("{folder}/cordis.patch.yml", "{folder}/plugins/jackline.mjs"),
)

TOOLS: dict[str, means.Meaning] = {
    **dict.fromkeys(("bash", "pwsh"), means.shell),
    **dict.fromkeys(("read", "read_image"), means.read),
    **dict.fromkeys(("write", "edit"), means.edit),
    **dict.fromkeys(("web_fetch", "web_search"), means.web),
    **dict.fromkeys(("subagent", "subagent_fork"), means.agent),
    **dict.fromkeys(("run_code", "workflow"), means.code),
    "grep": means.search,
    "glob": means.listing,
    "todo_write": means.todo_list,
    "exit_plan_mode": means.plan_for_approval,
    "str_replace_editor": means.editor,
}
describe = means.describer(TOOLS)
