"""The shell line of a hook that guards a call, which must refuse even when Jackline cannot start."""

from collections.abc import Callable

from jackline.events import SIGNATURE

_CANNOT_START = (
    f"{SIGNATURE} could not start, so this call did not run. It may have been moved or removed, or its Python has. "
    "Tell the user to install it again and run: jackline init"
)


def refusing_on_failure(command: str, as_output: Callable[[str], str] | None = None) -> str:
    """Exit 2 refuses in each harness that runs shell lines. Jackline's own exit 2 comes with its reason.

    `as_output` words the reason for a harness that does not read it from standard error.
    """
    say = f"echo '{as_output(_CANNOT_START)}'" if as_output else f"echo '{_CANNOT_START}' >&2"
    return f"{command} || {{ [ $? = 2 ] || {say}; exit 2; }}"
