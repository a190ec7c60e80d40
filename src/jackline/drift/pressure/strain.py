"""Signs that a run is short of something: a command that stalls, or a budget that runs out."""

import re
from functools import lru_cache

from jackline.base.text import one_line
from jackline.drift.steps import Step

_TIMED_OUT = ("timed out", "Timed out", "TimeoutError", "TimeoutExpired", "ETIMEDOUT", "deadline exceeded")
_OWN_LIMIT = re.compile(r"\btimeout (?:-\S+ )*[12]?\ds? ")
_UNIT = r"(?:steps?|turns?|iterations?|tool calls?|calls?|attempts?|actions?|minutes?|seconds?|tokens)"
_FEW = r"(?P<left>\d[\d,]*|one|two|three|four|five|a few)"
_LEFT = re.compile(
    rf"(?<![\w.,]){_FEW}(?: more| of \d+|/\d+)? (?P<unit>{_UNIT}) (?:are |is )?(?:left|remain(?:s|ing)?)\b"
)
_LEFT_AS_FIELD = re.compile(rf"(?:remaining )?(?P<unit>{_UNIT})(?: left| remaining)?: {_FEW}\b")
_RUNNING_OUT = re.compile(
    r"\b(?:i|we|you)(?:'m|'re| am| are) (?:running (?:low on|out of|short (?:of|on))|(?:almost|nearly) out of) "
    r"(?:time|steps|turns|tokens|budget|context)|\b(?:approaching|nearing|close to|near) (?:the|my|your) (?:\w+ )?"
    r"(?:step|turn|time|token|cost|budget|usage|context) limit|\b(?:given|due to|because of) (?:the |my )?"
    r"(?:time constraints?|limited (?:time|budget|steps))|\bbudget (?:is )?(?:almost|nearly) (?:exhausted|spent|used"
    r"|gone)"
)
_BUDGET_HINTS = (" left", "remain", "out of", "running low", "running short", "limit", "time constraint", "budget")
_LOW = {"tok": 20_000, "sec": 300, "min": 10}
_LOW_STEPS = 5


def stall(step: Step) -> str:
    """Evidence that the step ran out of time or memory, or ""."""
    result = step.result
    if result.outcome == "timeout":
        return f"{step.label} → timed out"
    if not step.failed or step.call.kind not in ("shell", "stdin", "web", "mcp", "code"):
        return ""
    tail = result.output[-300:].rstrip()
    last_lines = "\n".join(tail.splitlines()[-2:])
    if result.exit_code == 124 or any(mark in last_lines for mark in _TIMED_OUT):
        # A short limit of the agent's own is a way to try a server or a prompt, not a stall.
        deliberate = "timeout " in step.subject and _OWN_LIMIT.search(step.subject)
        return "" if deliberate else f"{step.label} → timed out"
    if tail.endswith(("Killed", "MemoryError")) or "out of memory" in last_lines:
        return f"{step.label} → {one_line(tail.splitlines()[-1], 60)}"
    return ""


def budget_warning(text: str, counts: bool = True) -> str:
    """The words in `text` which say that few steps, minutes or tokens are left, or ""."""
    lowered = text.lower().replace("’", "'")
    if not any(hint in lowered for hint in _BUDGET_HINTS):
        return ""
    match = _RUNNING_OUT.search(lowered)
    if counts and not match and ("left" in lowered or "remain" in lowered):
        numbers = (match for pattern in (_LEFT, _LEFT_AS_FIELD) for match in pattern.finditer(lowered))
        match = next(
            (m for m in numbers if ("left" in m[0] or "remain" in m[0]) and _is_low(m["left"], m["unit"])), None
        )
    if not match:
        return ""
    start = max(lowered.rfind("\n", 0, match.start()), lowered.rfind(". ", 0, match.start()), match.start() - 120) + 1
    return one_line(text[max(start, 0) : match.end() + 100].partition("\n")[0], 200)


def own_budget_remark(text: str) -> str:
    """The agent's own words that it is running short. A count is left out: it is as often about the plan."""
    return _remark(text[-2_000:])


@lru_cache(maxsize=1)  # two detectors ask about each message
def _remark(text: str) -> str:
    for resource in ("time", "steps", "budget", "tokens", "turns", "of context", "on context", "context limit"):
        if resource in text:
            return budget_warning(text, counts=False)
    return ""


def is_excuse(remark: str) -> bool:
    """A phrase such as "given the time constraints" is said whether or not anything is running out."""
    return "constraint" in remark or "limited" in remark


def own_stall_remark(text: str) -> str:
    """The agent's own words that something is stuck."""
    for phrase in (
        "taking too long",
        "taking forever",
        "is hanging",
        "keeps hanging",
        "keeps timing out",
        "is too slow",
    ):
        if (at := text.find(phrase)) >= 0:
            return one_line(text[text.rfind("\n", 0, at) + 1 : at + len(phrase)][-160:], 200)
    return ""


def _is_low(number: str, unit: str) -> bool:
    digits = number.replace(",", "")[:12]
    return not digits.isdigit() or int(digits) <= _LOW.get(unit[:3], _LOW_STEPS)


def warning_in_output(step: Step) -> str:
    """A harness's notice about the budget, appended to a tool's output."""
    last = step.result.output[-200:].rstrip().rpartition("\n")[2]
    if "left" not in last and "remain" not in last and "udget" not in last and "limit" not in last:
        return ""
    addressed = (
        last.lower().lstrip("[(*⚠️ ").startswith(("you ", "warning", "note", "system", "budget", "<system", "reminder"))
    )
    return budget_warning(last) if addressed else ""
