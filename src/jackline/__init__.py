"""Jackline's Python API: the names in `__all__`. See docs/python-api.md.

The hook imports this package for every tool call, so the names are loaded on first use.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from jackline.api.messages import mask_old_output, tag_messages
    from jackline.api.supervisors import AsyncSupervisor, Supervisor
    from jackline.api.values import Action, Alert, Decision, Finish, Objection, Question, Step, ToolCall
    from jackline.base.errors import JacklineError
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'jackline' has no attribute {name!r}")
        from jackline.api import messages, supervisors, values
        from jackline.base import errors

        return next(vars(module)[name] for module in (values, supervisors, messages, errors) if name in vars(module))

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Action",
    "Alert",
    "AsyncSupervisor",
    "Decision",
    "Finish",
    "JacklineError",
    "Objection",
    "Question",
    "Step",
    "Supervisor",
    "ToolCall",
    "mask_old_output",
    "tag_messages",
]
