"""`jackline hook`, for the help. A real call is dispatched before the command line is loaded."""

from typing import Annotated

import typer

from jackline.harnesses import registry
from jackline.hook.answer import serve


def hook_command(name: Annotated[str, typer.Argument(help=f"One of {', '.join(registry.names())}.")]) -> None:
    """Answer one hook payload on stdin, in that harness's protocol. `jackline init` registers this.

    Example: `jackline hook claude-code < payload.json`
    """
    serve(name)
