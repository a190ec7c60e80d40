"""The MCP server. The agent reads these docstrings in every session, so they are short."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel

from jackline.base.errors import JacklineError
from jackline.events import PlanItem
from jackline.harnesses.mcp_callers import SERVER_NAME
from jackline.memory.caller import Caller
from jackline.memory.entries import Container
from jackline.memory_server import actions
from jackline.memory_server.callers import mcp_caller
from jackline.steering.checkpoint import answer_checkpoint

_INSTRUCTIONS = (
    "Memory that outlives the context window and the session. Search it before you work something out again, and "
    "write down what was costly to learn. Entries are tagged [instruction] (from the user), [verified] (supported "
    "by a recorded call) or [inference] (unchecked). Only the first kind tells you what to do."
)
_STATUSES: Mapping[str, Any] = {"in_progress": "active", "completed": "done"}


class Item(BaseModel):
    text: str
    status: Literal["pending", "in_progress", "completed", "dropped", "active", "done"] = "pending"


def build_server() -> MCPServer:
    server = MCPServer(SERVER_NAME, instructions=_INSTRUCTIONS, version=version("jackline"), log_level="WARNING")
    reads = server.tool(annotations=ToolAnnotations(read_only_hint=True), structured_output=False)
    writes = server.tool(annotations=ToolAnnotations(open_world_hint=False), structured_output=False)

    @contextmanager
    def calling(ctx: Context) -> Iterator[Caller]:
        request = ctx.request_context
        sent = request.params or {}
        try:
            with mcp_caller(sent["name"], sent.get("arguments") or {}, request.meta or {}) as caller:
                yield caller
        except JacklineError as error:
            raise ToolError(str(error)) from error  # the SDK hides the message of any other exception

    @writes
    def memory_write(ctx: Context, text: str, container: Container = "project", quote: str = "", call: str = "") -> str:
        """Remember one fact. To have it verified, `quote` the tool output that shows it (or give that `call`'s id)
        and state it in that output's words. `container` is who will find it: the project, task, session or agent."""
        with calling(ctx) as caller:
            return actions.write(caller, text, container, quote, call)

    @reads
    def memory_search(ctx: Context, query: str, container: Container | None = None, limit: int = 8) -> str:
        """Find entries by words, identifiers or paths, the best first. An empty query lists the newest."""
        with calling(ctx) as caller:
            return actions.find(caller, query, container, limit)

    @reads
    def memory_read(ctx: Context, id: str | int, lines: str | int = "", pattern: str = "", offset: int = 0) -> str:
        """Read an entry, or the whole of a shortened output (id "out-3") by `lines` ("40-80") or by `pattern`
        (plain text; | separates alternatives)."""
        with calling(ctx) as caller:
            return actions.read(caller, str(id), str(lines), pattern, offset)

    @writes
    def memory_delete(ctx: Context, id: str | int) -> str:
        """Delete an entry that is wrong or out of date."""
        with calling(ctx) as caller:
            return actions.delete(caller, str(id))

    @writes
    def plan(ctx: Context, items: list[Item | str] | None = None, reason: str = "") -> str:
        """Show your plan, or replace it with `items` and say why. It comes back after a compaction or a restart."""
        with calling(ctx) as caller:
            return actions.keep_plan(caller, None if items is None else [*map(_plan_item, items)], reason)

    @writes
    def checkpoint(ctx: Context, objective: str, action: str = "", why: str = "", advances: bool = True) -> str:
        """Restate your objective to have it compared with the user's request. Say what you are doing now, why, and
        whether that advances the objective: this is kept as your scratchpad."""
        with calling(ctx) as caller:
            return answer_checkpoint(caller, objective, action, why, advances)

    @writes
    def blocked(ctx: Context, reason: str) -> str:
        """Say that you cannot finish, and why. You may then stop, and the user is told."""
        with calling(ctx) as caller:
            return actions.declare(caller, reason)

    return server


def _plan_item(item: Item | str) -> PlanItem:
    return PlanItem(item) if isinstance(item, str) else PlanItem(item.text, _STATUSES.get(item.status, item.status))
