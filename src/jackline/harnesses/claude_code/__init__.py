"""Claude Code: its facts, and its tools under today's names and earlier ones."""

from dataclasses import replace

from jackline.base.places import home
from jackline.events import Call, Capabilities
from jackline.harnesses import tool_calls as means
from jackline.harnesses.base import Harness
from jackline.harnesses.json_fields import strings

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
    instructions=("{folder}/CLAUDE.md", "{folder}/rules/"),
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
    most_refused_stops=8,
    scratch=("{folder}/plans/**", "{folder}/projects/*/memory/**", "{folder}/agent-memory/**", "{folder}/todos/**"),
)


def _monitor(call: Call) -> Call:
    socket = call.input.get("ws")
    if isinstance(socket, dict) and "command" not in call.input:
        return replace(call, kind="web", urls=strings(socket, "url"))
    return means.shell(call)


def _schedule(call: Call) -> Call:
    return replace(call, schedules=" ".join(strings(call.input, "prompt")))


def _new_task(call: Call) -> Call:
    # The task's number is only in the result, so its subject stands in for it.
    subject = " ".join(strings(call.input, "subject"))
    return replace(call, kind="plan", plan=(means.plan_item(subject, "pending", f"+{subject}"),))


def _changed_task(call: Call) -> Call:
    status, number = call.input.get("status"), call.input.get("taskId")
    subject = " ".join(strings(call.input, "subject"))
    return replace(call, kind="plan", plan=(means.plan_item(subject, status, str(number)),) if status else ())


TOOLS: dict[str, means.Meaning] = {
    **dict.fromkeys(("Bash", "PowerShell"), means.shell),
    **dict.fromkeys(("Read", "NotebookRead", "View", "LSP"), means.read),
    **dict.fromkeys(("Write", "Edit", "MultiEdit", "NotebookEdit", "Replace"), means.edit),
    **dict.fromkeys(("Grep", "GrepTool"), means.search),
    **dict.fromkeys(("Glob", "GlobTool", "LS"), means.listing),
    **dict.fromkeys(("WebFetch", "WebSearch"), means.web),
    **dict.fromkeys(("Agent", "Task"), means.agent),
    **dict.fromkeys(("ExitPlanMode", "exit_plan_mode"), means.plan_for_approval),
    "Monitor": _monitor,
    **dict.fromkeys(("CronCreate", "ScheduleWakeup"), _schedule),
    "Workflow": means.code,
    "TodoWrite": means.todo_list,
    "TaskCreate": _new_task,
    "TaskUpdate": _changed_task,
}
describe = means.describer(TOOLS)
