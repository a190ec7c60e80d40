"""What the gate says: to the agent about the definition of done and a refused stop, and to the user at the end."""

from itertools import groupby

from jackline.base.text import both_ends, one_line, some
from jackline.config.settings import Done
from jackline.events import SIGNATURE
from jackline.finish.closing import DEVIATION, TEST_CHANGE
from jackline.finish.conditions import Condition, must_commit

_WAY_OUT = "If this cannot be done, run `jackline blocked REASON` and say what is in the way."
_ROWS = 6  # of one condition
_OUTPUT = 5000  # of all checks together; a harness moves a longer text out of the agent's sight
_DEVIATE = f'Mend it, or add a line "{DEVIATION}: what and why" to your closing message. The user will see it.'
_MENDS = {
    "committed": "Commit these files, or remove those that are not part of the work.",
    "tests-intact": (
        f'Restore it, or add a line "{TEST_CHANGE}: why it is right" to your closing message. The user will see it.'
    ),
    "scope": _DEVIATE,
    "keep": _DEVIATE,
    "requirements": "Run it in full, and mend what it finds.",
    "claims": "Do it, or correct the message.",
    "protected": "Put them back as they were.",
    "instructions": "Take that back if you can, and tell the user.",
}


def describe_done(done: Done, attended: bool) -> str:
    """One or two sentences, or "" when nothing is asked."""
    parts = [f"`{one_line(check, 200)}` passes" for check in done.checks]
    if must_commit(done, attended):
        parts.append("your changes are committed")
    if done.required:
        parts.append(
            f"{some(done.required)} {'exists and is' if len(done.required) == 1 else 'exist and are'} not empty"
        )
    if done.tests_intact:
        parts.append("no test is deleted, skipped or weakened without an explanation")
    return f"The work is done when: {'; '.join(parts)}. {_WAY_OUT}" if parts else ""


def refusal(unmet: list[Condition]) -> str:
    lines = [f"{SIGNATURE}: the definition of done is not met yet."]
    share = _OUTPUT // max(1, sum(bool(each.detail) for each in unmet))
    for name, group in groupby(unmet, lambda each: each.name):
        rows = list(group)
        for each in rows[:_ROWS]:
            lines.append(f"- {each.line}")
            lines += [f"    {line}" for line in both_ends(each.detail, share).splitlines()]
        if len(rows) > _ROWS:
            lines.append(f"- {name}: {len(rows) - _ROWS} more; `jackline done` lists them")
        if name in _MENDS:
            lines.append(f"  {_MENDS[name]}")
    return "\n".join([*lines, _WAY_OUT])


def listed(conditions: list[Condition]) -> str:
    more = f"; and {len(conditions) - _ROWS} more (`jackline done`)" if len(conditions) > _ROWS else ""
    return "; ".join(each.evidence for each in conditions[:_ROWS]) + more


def declared_notice(declared: list[Condition]) -> list[str]:
    return [
        f"{SIGNATURE}: {listed(list(group))}. The agent's explanation: {explanation}"
        for explanation, group in groupby(declared, lambda each: each.detail)
    ]


def blocked_notice(reason: str) -> str:
    return f"{SIGNATURE}: the agent is blocked: {one_line(reason, 600)}"
