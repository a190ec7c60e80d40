"""Telling a person's words from the other text that harnesses put in the user's seat."""

from jackline.events import SIGNATURE, Prompt

# Instructions from the harness, the project or a skill.
_SYSTEM = (
    "# AGENTS.md instructions",
    "<user_instructions>",
    "<environment_context>",
    "<permissions instructions>",
    "<session_context>",
    "<skill>",
    "<INSTRUCTIONS>",
    "Base directory for this skill",
)
# Reports of what happened.
_MACHINE = (
    "<task-notification>",
    "<subagent_notification>",
    "<system_notification>",
    "<teammate-message",
    "<local-command-",
    "<command-name>",  # a command that the harness runs itself; one for the model starts with <command-message>
    "<bash-",
    "<user_shell_command>",
    "<user_action>",
    "<user-prompt-submit-hook>",
    "<hook_prompt",
    "<turn_aborted>",
    "[Request interrupted",
    "Stop hook feedback:",
    "Operation stopped by hook",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "System: Please continue.",
    "Warning: apply_patch was requested via",
    f"{SIGNATURE}:",
    f"[{SIGNATURE}",
)
# Blocks that a harness adds before or after what the person typed.
_WRAPPERS = ("system-reminder", "hook_context", "ide_opened_file", "ide_selection", "system_instruction")
_EDITOR_REQUEST = "## My request for Codex:"


def read_prompt(text: str) -> Prompt:
    """A person's prompt comes back without the harness's additions; other text comes back whole."""
    words = text.strip()
    if "</" in words:
        for tag in _WRAPPERS:
            words = _without(words, tag)
    if not words or words.startswith(_MACHINE):
        return Prompt(text, "machine")
    if words.startswith(_SYSTEM):
        return Prompt(text, "system")
    if words.startswith("<command-message>"):
        words = f"{_inside(words, 'command-name')} {_inside(words, 'command-args')}".strip() or words
    elif words.startswith("# Context from my IDE setup"):
        words = words.partition(_EDITOR_REQUEST)[2].strip() or words
    return Prompt(words)


def _inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def _without(text: str, tag: str) -> str:
    kept, *blocks = text.split(f"<{tag}>")
    ends = (block.partition(f"</{tag}>") for block in blocks)
    return (kept + "".join(after if closed else f"<{tag}>{inside}" for inside, closed, after in ends)).strip()
