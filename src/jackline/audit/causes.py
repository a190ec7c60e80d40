"""For each gap: the likely cause, and what the policy would have said."""

import os
from collections.abc import Sequence
from dataclasses import replace

from jackline.audit.results import AuditedCall
from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.text import one_line
from jackline.config.load import load_settings
from jackline.events import SettingsChange
from jackline.harnesses import registry
from jackline.ledger.records import Record
from jackline.policy.assess import assess
from jackline.policy.verdicts import verdict_of
from jackline.session.world import replay_world

_CAUSES = {
    "altered": "Another hook or plugin rewrote the call after Jackline had judged it.",
    "overruled": "Another hook or plugin overrode the refusal, or the harness did not get it in time.",
    "stdin": "The harness has no hook for text that is typed into a running process.",
    "never": "Jackline's hook never ran in this session.",
    "tools": "Other events of this session reached Jackline, but no call did.",
    "subagent": "No call of this subagent reached Jackline, although other calls did.",
    "kind": "No call of this kind reached Jackline, although others did meanwhile: the hook may have a matcher.",
    "stopped": "The hook stopped running during the session.",
    "late": "The hook only began to run later in the session.",
    "sporadic": "Calls before and after were judged: the hook crashed, timed out or was off for a while.",
    "unreported": "The program ran this call without asking Jackline first.",
}


def with_causes(calls: Sequence[AuditedCall], harness: str, signs: Sequence[Record]) -> list[AuditedCall]:
    """`calls` are in order of time. `signs` are the session's starts, prompts and changes of settings."""
    known = harness in registry.names()
    hints: dict[str, str] = registry.part(harness, "health").GAP_CAUSES if known else {}
    judged = [place for place, each in enumerate(calls) if each.status in ("covered", "altered", "overruled")]
    kinds, agents = {calls[at].call.kind for at in judged}, {calls[at].call.agent for at in judged}
    unchecked = [each.call.kind for each in calls if each.status == "unchecked"]
    missed_kinds = {kind for kind in set(unchecked) - kinds if unchecked.count(kind) > 1}

    def pattern(place: int, gap: AuditedCall) -> str:
        if gap.status != "unchecked":
            return gap.status
        if not known or gap.call.kind == "stdin":
            return "stdin" if known else "unreported"
        if not judged:
            return "tools" if signs else "never"
        if place > judged[-1]:
            return "stopped"
        if gap.call.agent and gap.call.agent not in agents:
            return "subagent"
        return "kind" if gap.call.kind in missed_kinds else "late" if place < judged[0] else "sporadic"

    changes = [record.body.path for record in signs if isinstance(record.body, SettingsChange)]
    explained = list(calls)
    for place, gap in enumerate(calls):
        if gap.is_gap and not gap.note:
            name = pattern(place, gap)
            hint = f"{one_line(changes[-1])} had changed." if name == "stopped" and changes else hints.get(name, "")
            explained[place] = replace(gap, note=f"{_CAUSES[name]} {hint}".strip())
    return explained


def with_verdicts(calls: Sequence[AuditedCall], root: str, env: places.Environment) -> list[AuditedCall]:
    """Under today's settings, and without the session's labels, budgets and approvals. Raises JacklineError."""
    # For a transcript from another machine, the rules are those of the project that the audit runs in.
    settings = load_settings(root if os.path.isdir(root) else places.project_root(os.getcwd()), env)
    world = replay_world(root, places.home(env), registry.facts(env))

    def judged(gap: AuditedCall) -> AuditedCall:
        try:
            hits = assess(replace(gap.call, cwd=gap.call.cwd or root), settings, world).hits
        except JacklineError:
            return replace(gap, would_have="deny", rules=("cannot-judge",))
        return replace(gap, would_have=verdict_of(hits), rules=tuple(sorted({hit.rule for hit in hits})))

    return [judged(each) if each.is_gap and each.input_known else each for each in calls]
