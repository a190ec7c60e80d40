"""DeepSeek Harness."""

from jackline.base.places import home
from jackline.events import Capabilities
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
    guarded=("{folder}/cordis.patch.yml", "{folder}/profiles/**", "{folder}/plugins/**"),
    watched=("{folder}/cordis.patch.yml", "{folder}/plugins/jackline.mjs"),
)
