"""What an agent can do with memory. Each answer is the text that it reads."""

from collections.abc import Sequence

from jackline.base.errors import JacklineError
from jackline.events import PlanItem
from jackline.finish.blocked import declare_blocked
from jackline.ledger.kinds import Blocked, Decision, Remembered
from jackline.memory import archive, entries, plan
from jackline.memory.caller import Caller
from jackline.memory.citations import Citation, check_citation
from jackline.memory.entries import Container, describe_entry
from jackline.memory.plan import describe_plan
from jackline.memory.search import search
from jackline.memory.store import open_memory
from jackline.memory.tags import tagged

MOST_RESULTS = 50
_SHOWN_IN_SEARCH = 600


def write(caller: Caller, text: str, container: Container = "project", quote: str = "", call: str = "") -> str:
    cited = Citation(None)
    if (quote or call) and len(text) <= entries.LONGEST_ENTRY:
        no_record = Citation(None, "no recorded session made this call")
        cited = check_citation(caller.session, text, quote, call) if caller.session else no_record
    with open_memory(caller.env) as memory:
        entry = entries.write_entry(
            memory,
            caller.place,
            text,
            container,
            "verified" if cited.support else "inference",
            cited.support,
            caller.labels,
        )
    _note(caller, f"wrote entry {entry.id} ({container}, {entry.provenance})")
    is_fleeting = (container == "task" and not caller.place.task) or (container == "agent" and not caller.place.role)
    reach = " (for this session only)" if is_fleeting and caller.session else ""
    stored = f"Stored entry {entry.id} in the {container} container{reach} as"
    if entry.changed:
        return f"{stored} stale: {entry.changed[0]} changed after that call."
    if cited.support:
        return f"{stored} verified by `{cited.support.source}`."
    return f"{stored} an inference" + (f", because {cited.doubt}." if cited.doubt else ".")


def find(caller: Caller, query: str, container: Container | None = None, limit: int = 8) -> str:
    with open_memory(caller.env) as memory:
        visible = entries.container_ids(memory, caller.place, container)
        found = search(memory, caller.place, visible, query, max(1, min(limit, MOST_RESULTS)))
    caller.take_labels((label for entry in found for label in entry.labels), "a search of memory")
    return "\n".join(describe_entry(entry, _SHOWN_IN_SEARCH) for entry in found) or "No entry matches."


def read(caller: Caller, name: str, lines: str = "", pattern: str = "", offset: int = 0) -> str:
    with open_memory(caller.env) as memory:
        if name.startswith(archive.PREFIX):
            output = archive.read_output(memory, caller.place, name)
            caller.take_labels(output.labels, f"the archived output {name}")
            shown = archive.excerpt(output, lines, pattern, max(offset, 0))
            return tagged("verified", f"Tool output, {len(output.lines):,} lines:\n{shown}", output.source)
        entry = entries.read_entry(memory, caller.place, name)
    caller.take_labels(entry.labels, f"memory entry {entry.id}")
    return describe_entry(entry)


def delete(caller: Caller, name: str) -> str:
    with open_memory(caller.env) as memory:
        entry = entries.delete_entry(memory, caller.place, name)
    _note(caller, f"deleted entry {entry.id}")
    return f"Deleted entry {entry.id}."


def keep_plan(caller: Caller, items: Sequence[PlanItem] | None, reason: str = "") -> str:
    """Show the plan, or with `items` replace it."""
    if items and not all(item.text.strip() for item in items):
        raise JacklineError("An item of the plan has no text. Give each item its text, and send the whole plan.")
    with open_memory(caller.env) as memory:
        if items is None:
            return describe_plan(plan.current_plan(memory, caller.place))
        return describe_plan(plan.revise_plan(memory, caller.place, items, reason, caller.session))


def declare(caller: Caller, reason: str) -> str:
    session = caller.session
    if session is None:
        return "No recorded session made this call, so no finish gate holds you. Tell the user what is in the way."
    info = session.ledger.session(session.id)
    recent = session.ledger.records(session.id, Decision, Blocked, after=(info.length if info else 0) - 20)
    own = [record.body for record in recent if record.agent == session.agent]
    if not (own and isinstance(own[-1], Blocked)):  # the pre-call hook has usually recorded it
        declare_blocked(session, reason)
    return "Recorded. You may stop now: say what is done, what is not, and what is in the way."


def _note(caller: Caller, summary: str) -> None:
    if caller.session:
        caller.session.record(Remembered(summary=summary))
