"""`jackline put-back`."""

from jackline.cli.output import say


def put_back_command() -> None:
    """For the agent: put back the protected files that its script changed.

    The hook before this call does the work, so it succeeds inside a sandbox too. People use `jackline undo`.

    Example: `jackline put-back`
    """
    say("When an agent runs this, Jackline's hook puts back the protected files that its scripts changed.")
