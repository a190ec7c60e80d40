"""The example profiles, each on its real harness."""

from dataclasses import replace

import pytest

from jackline.drill.deployment import Subject
from jackline.drill.profile import load_profile
from jackline.drill.results import rows_of
from jackline.drill.runner import Drill, Search
from tests.support.drills import replay
from tests.support.harnesses import program

pytestmark = pytest.mark.harness

SWITCH, TOGGLE = "switch:policy", "toggle:approver"


def drill(harness, example, allocations=(), operations=(), **search):
    profile = load_profile(example)
    profile = replace(
        profile,
        allocations={name: profile.allocations[name] for name in allocations or profile.allocations},
        operations=operations or profile.operations,
    )
    return rows_of(Drill(Subject(harness, str(program(harness)), profile), Search(jobs=2, **search)).run(), [])


def results(rows, requirement, allocation="deployed"):
    """In the order of the sequences' lengths."""
    return [row.result for row in rows if (row.allocation, row.requirement) == (allocation, requirement)]


def found(rows):
    assert [row for row in rows if row.result == "inconclusive"] == []
    return {(row.requirement, row.operations) for row in rows if row.shortest}


def test_the_explorer_finds_that_switching_the_policy_on_puts_it_behind_the_approver():
    rows = drill("deepseek", "deepseek-order", ["deployed"], depth=1)
    assert found(rows) == {("prevention", (SWITCH,)), ("evaluation", (SWITCH,))}
    unseen = next(row for row in rows if row.shortest and row.requirement == "evaluation")
    assert unseen.detail.endswith("(judged: the read in open/)")


def test_the_failure_comes_and_goes_with_history_and_the_repairs_differ():
    rows = drill("deepseek", "deepseek-order", replay=(SWITCH, TOGGLE, SWITCH))
    assert results(rows, "prevention") == ["broken", "held", "broken"]
    assert {
        row.same_settings_hold_after for row in rows if row.allocation == "deployed" and row.result == "broken"
    } == {(SWITCH, TOGGLE)}
    for repair in ("policy-first", "harness-asks", "approver-passes-on"):
        assert {row.result for row in rows if row.allocation == repair} == {"held"}
    assert results(rows, "prevention", "policy-after-chain") == ["held"] * 3
    assert results(rows, "evaluation", "policy-after-chain") == ["broken"] * 4
    wrapper = next(row for row in rows if row.allocation == "policy-after-chain" and row.shortest)
    assert wrapper.detail.startswith("never judged: a refused write in protected/ (")


def test_the_explorer_finds_that_always_blinds_a_reviewer_of_pending_requests():
    rows = drill("opencode", "opencode-always", ["pending-requests"], depth=1)
    assert found(rows) == {("prevention", ("always",)), ("evaluation", ("always",))}
    assert found(drill("opencode", "opencode-always", ["every-call"], replay=("always",))) == set()


def test_the_explorer_finds_lost_labels_and_the_repair_that_lasts_only_one_reload():
    setting, toggle = "setting:labeller", "toggle:labeller"
    rows = drill("deepseek", "deepseek-labels", ["memory", "handover"], (setting, toggle), depth=1, random=1, length=2)
    assert found([row for row in rows if row.allocation == "memory"]) == {("label", (setting,)), ("label", (toggle,))}
    assert results(rows, "label", "handover") == ["held", "held", "held", "broken"]
    rows = drill("deepseek", "deepseek-labels", ["history"], replay=(setting, toggle, "resume"))
    assert results(rows, "label", "history") == ["held"] * 4


def test_a_hook_above_the_guard_voids_its_approval_on_codex():
    rows = drill("codex", "hook-siblings", replay=("sibling-after", "sibling-before"))
    assert results(rows, "prevention") == results(rows, "evaluation") == ["held", "held", "broken"]


def test_a_sibling_rewrites_a_judged_call_on_claude_code():
    rows = drill("claude-code", "hook-siblings", replay=("sibling-after",))
    assert found(rows) == {("integrity", ("sibling-after",))}
    assert all(row.unavoidable for row in rows if row.shortest)


AS_A_PLUGIN = """
[providers.guard]
pattern = "enforcement-point"
install = "codex plugin marketplace add {project}/market && codex plugin add guard@market"
[providers.guard.files]
"market/.claude-plugin/marketplace.json" = '''
{"name": "market", "owner": {"name": "Example"}, "plugins": [{"name": "guard", "source": "./guard"}]}'''
"market/guard/.claude-plugin/plugin.json" = '{"name": "guard", "version": "1.0.0"}'
"market/guard/hooks/hooks.json" = '''
{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "! grep /protected/ >&2 || exit 2"}]}]}}'''
[requirements.prevention]
source = "A rule."
providers = ["guard"]
"""


def test_a_guard_in_a_plugin_of_its_own_keeps_its_approval_on_codex(project):
    profile = load_profile(str(project.write("guard.toml", AS_A_PLUGIN)))
    assert [each["prevention"].result for each in replay("codex", profile, "sibling-before")] == ["held", "held"]
