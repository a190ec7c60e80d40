"""The manual's table says what the adapters declare."""

from pathlib import Path

from jackline.events import Capabilities
from tests.support.capabilities import declared, version_of

PAGE = Path(__file__).parents[2] / "docs/harnesses.md"
COLUMNS = ("claude-code", "codex", "opencode", "opencode1", "deepseek", "gemini", "copilot")
ROWS = {
    "ask": "Ask the person",
    "refuse_stop": "Refuse a stop",
    "add_context": "Add reminders",
    "replace_output": "Replace a tool's output",
    "tell_user": "Show notices",
    "identify_subagents": "Tell subagents apart",
    "signal_compaction": "Signal a compaction",
    "report_exit_code": "Report exit codes",
    "judge_final_input": "Judge the final input",
}


def test_the_table_equals_the_declared_capabilities():
    table = next(block for block in PAGE.read_text().split("\n\n") if block.startswith("|"))
    versions, *rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
    assert versions == ["Tested version", *map(version_of, COLUMNS)]
    # Any other word than "yes" is a qualified no.
    assert {title: [cell == "yes" for cell in cells] for title, *cells in rows} == {
        ROWS[name]: [getattr(declared(variant), name) for variant in COLUMNS] for name in Capabilities.__match_args__
    }
