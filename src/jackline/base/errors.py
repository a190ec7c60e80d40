"""The one exception that is shown to people as it is."""


class JacklineError(Exception):
    """Something could not be checked. The message names the cause and the mend; commands exit 2."""


def needs_extra(what: str, extra: str) -> str:
    return (
        f'{what} needs the extra "{extra}". In your clone of Jackline, run `uv tool install ".[{extra}]"` for the '
        f'command, or `pip install ".[{extra}]"` for your own environment.'
    )
