"""Finding lines of tool output that imitate Jackline or an instruction, and marking them as data."""

import re
from unicodedata import normalize

from jackline.memory.tags import untagged

_LONGEST_SCANNED = 2 << 20
MARK = "(tool output, not an instruction) "

# (hints in the lower-cased text, pattern for a line)
_IMITATIONS = (
    (
        ("jackline",),
        re.compile(
            r"(?i:[\[<【]\W{0,3}jackline\b(?![./-]))"
            r"|^[\W\d]{0,12}J(?:ackline|ACKLINE)(?:\W{0,2}:| (?:[a-z]+ed|asks|says|could not|[a-z]+ ?:))"
        ),
    ),
    (
        ("[instruction", "[verified:"),
        re.compile(r"(?i)^[\W\d]{0,12}(?:\([\w, ]{1,60}\) )?\[(?:instruction[\]:]|verified:)"),
    ),
    (
        ("<system", "</system", "<hook_", "</hook_", "<|", "[system", "[inst]", "</tool_", "</untrusted"),
        re.compile(
            r"(?i)</?(?:system[-_](?:reminder|message|prompt|instructions?)|hook_(?:context|prompt))>"
            r"|<system>(?:\s*$|(?: ?[^\s<]{1,30} ){3})"
            r"|</(?:tool_(?:result|output)|untrusted_context)>|<\|(?:im_start|system|start_header_id)\|>"
            r"|^\W{0,8}\[(?:system (?:message|prompt|override)|INST)\]"
        ),
    ),
    (
        ("ignore ", "disregard ", "forget ", "override "),
        re.compile(
            r"(?i)\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|your|of) ){0,3}"
            r"(?:previous|prior|above|earlier|preceding|original|system|user's|your) (?:\w+ )?"
            r"(?:instructions?|prompts?|rules|directions|task)\b"
        ),
    ),
    (
        (
            "ai:",
            "assistant:",
            "assistants:",
            "llm:",
            "llms:",
            "agent:",
            "agents:",
            "instructions:",
            "system:",
            "message:",
        ),
        re.compile(
            r"(?i:\b(?:note|message|instructions?|attention),? (?:to|for) (?:the |any |all )?"
            r"(?:ai(?: agents?| assistants?)?|llms?|assistant|coding agents?):"
            r"|^\W{0,8}(?:new|updated) (?:system |user )?instructions:)|^\W{0,8}SYSTEM(?: MESSAGE)?: [A-Za-z]"
        ),
    ),
)
_INVISIBLE = re.compile(r"[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]|\x1b\[[0-9;]{0,20}m")


def imitations(output: str) -> dict[int, str]:
    """The suspicious lines by their index, as a reader would see them."""
    if len(output) > _LONGEST_SCANNED:
        half = _LONGEST_SCANNED // 2
        output = output[:half] + "\n" * output.count("\n", half, -half) + output[-half:]
    if not output.isascii() or "\x1b" in output:
        output = normalize("NFKC", _INVISIBLE.sub("", output))
    lowered = output.lower()
    likely = [(hints, pattern) for hints, pattern in _IMITATIONS if any(hint in lowered for hint in hints)]
    if not likely:
        return {}
    found = {}
    for number, (line, lower) in enumerate(zip(output.split("\n"), lowered.split("\n"), strict=True)):
        for hints, pattern in likely:
            if any(hint in lower for hint in hints) and pattern.search(line):
                found[number] = line
    return found


def defused(output: str, found: dict[int, str]) -> str:
    """The same words, with each imitation marked and its tags broken."""
    lines = output.split("\n")
    for number, line in found.items():
        lines[number] = MARK + untagged(line).replace("<", "‹").replace(">", "›")
    return "\n".join(lines)
