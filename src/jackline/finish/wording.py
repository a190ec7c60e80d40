"""The definition of done in words, for the agent."""

from jackline.base.text import one_line, some
from jackline.config.settings import Done

WAY_OUT = "If this cannot be done, run `jackline blocked REASON` and say what is in the way."


def must_commit(done: Done, attended: bool) -> bool:
    return done.committed is True or (done.committed == "unattended" and not attended)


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
    return f"The work is done when: {'; '.join(parts)}. {WAY_OUT}" if parts else ""
