"""Recognising a hand-off when it comes back as a fresh session's prompt."""

OPENING = "Continue the work of session "
CLOSING = "Check inferences before you rely on them. memory_search has more."
AGREED = "Then the user agreed to the agent's words"

_TAGS = ("[instruction]", "[inference", "[verified")
_USERS_LABELS = ("The user asked", "The task", "Then", AGREED, "Standing instructions")


def handed_from(prompt: str) -> str:
    """The id of the session whose hand-off is in the prompt, or ""."""
    return prompt.partition(OPENING)[2].partition("\n")[0].strip().removesuffix(".")[:200]


def users_words(prompt: str, handed_over: bool = True) -> str:
    """The prompt without a hand-off's plan, facts and failures: pasting them does not make them the user's request.

    Unless `handed_over`, it is also without the user's earlier words that the hand-off quotes.
    """
    before, opening, rest = prompt.partition(OPENING)
    if not (opening and any(tag in rest for tag in _TAGS)):
        return prompt
    kept, is_users = [before.rstrip()], True
    for line in rest.splitlines()[1:]:
        # Quoted text is indented and has no tags, so it can neither open an item nor end the hand-off.
        if line.lstrip().startswith(_TAGS):
            label, _, text = line.lstrip().removeprefix("[instruction] ").partition(": ")
            is_users = handed_over and label in _USERS_LABELS
            kept += _as_said(label, text) if is_users else []
        elif line.startswith((" ", "- ")):
            kept += [line.removeprefix("  ")] if is_users else []
        elif line:
            kept.append(line.removeprefix(CLOSING))
            is_users = True
    return "\n".join(line for line in kept if line.strip()).strip()


def _as_said(label: str, text: str) -> list[str]:
    if label == AGREED:
        return [f"> Agreed to: {text}"]  # as a quotation, so that no standing instruction is taken from it
    return text.split(" / ") if label == "Standing instructions" else [text]
