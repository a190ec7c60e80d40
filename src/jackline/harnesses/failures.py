"""What is said when an event cannot be handled, in the same words for hooks and for the Python API."""

from jackline.base.errors import JacklineError
from jackline.base.text import one_line
from jackline.events import SIGNATURE

CALL_LIMIT = 16 << 20


def too_large() -> JacklineError:
    return JacklineError(f"The call's input is larger than the limit of {CALL_LIMIT >> 20} MB. Split it up.")


def cause_of(error: BaseException) -> str:
    if isinstance(error, JacklineError):
        return str(error)
    return f"It met an internal error ({one_line(repr(error), 300)}). Run `jackline doctor`, and report this."


def unjudged(cause: str, enforced: bool) -> str:
    if enforced:
        return f"{SIGNATURE} could not judge this call, so it did not run. {cause}"
    return f"{SIGNATURE} could not judge a call, and let it run because it only observes. {cause}"


def unhandled(cause: str, at_stop: bool) -> str:
    return f"{SIGNATURE} {'could not check whether the work is done' if at_stop else 'is not working'}. {cause}"
