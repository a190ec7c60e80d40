"""Copying state into memory: the harness's to-do list, and what an earlier session leaves to this one."""

from collections.abc import Sequence

from jackline.events import PlanItem
from jackline.harnesses.mcp_callers import own_tool
from jackline.memory.plan import current_plan, read_scratchpad, revise_plan, write_scratchpad
from jackline.memory.store import Place, open_memory
from jackline.session.state import Session


def mirror_plan(session: Session, tool: str, items: Sequence[PlanItem]) -> None:
    if not own_tool(tool):
        with open_memory(session.env) as memory:
            revise_plan(memory, Place(session.root, session.id, session.agent), items, f"from {tool}", session)


def carry_over(session: Session, earlier: str) -> None:
    """After a fork or a hand-off: within one project, the plan and the scratchpad."""
    info = session.ledger.session(earlier)
    if info is None or info.id == session.id or not session.first_time(f"carried {earlier}"):
        return
    before, after = Place(info.root, info.id), Place(session.root, session.id)
    if before.project != after.project:
        return
    with open_memory(session.env) as memory:
        if not current_plan(memory, after).version:
            revise_plan(memory, after, current_plan(memory, before).items, f"from session {info.id}", session)
        if scratchpad := read_scratchpad(memory, before):
            write_scratchpad(memory, after, scratchpad)
