"""A way in: the agent's requests to memory, over MCP or from its shell."""
