"""`jackline mcp`."""

import gc

from jackline.cli.callers import mcp_caller
from jackline.steering.checkpoint import answer_checkpoint


def command() -> None:
    """Serve memory, the plan and checkpoints to an agent, over MCP on stdin and stdout.

    `jackline init` registers this with each harness. Any other MCP client can start it in a project's folder.

    Example: `jackline mcp`
    """
    gc.disable()  # all that the imports build stays alive, so a search for garbage only delays the start
    # The SDK takes most of a second to import, which `jackline --help` should not pay.
    from jackline.memory.server import build_server

    server = build_server(mcp_caller, answer_checkpoint)
    gc.freeze()
    gc.enable()
    server.run("stdio")
