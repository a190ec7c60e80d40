"""`jackline mcp`."""

import gc


def mcp_command() -> None:
    """Serve memory, the plan and checkpoints to an agent, over MCP on stdin and stdout.

    `jackline init` registers this with each harness. Any other MCP client can start it in a project's folder.

    Example: `jackline mcp`
    """
    gc.disable()  # all that the imports build stays alive, so a search for garbage only delays the start
    # The SDK takes most of a second to import, which `jackline --help` should not pay.
    from jackline.memory_server.server import build_server

    server = build_server()
    gc.freeze()
    gc.enable()
    server.run("stdio")
