"""The goal, the constraints, the definition of done, the plan and the role, in words for the agent."""

from collections.abc import Sequence
from dataclasses import replace

from jackline.base.text import both_ends, count, one_line, some, word_set
from jackline.drift.goal import APPROVED, Goal
from jackline.drift.handoff_text import AGREED
from jackline.drift.live import run_of
from jackline.drift.run import Run
from jackline.finish.messages import describe_done
from jackline.finish.task import current_task
from jackline.intent.wishes import wishes_of
from jackline.memory.caller import place_of
from jackline.memory.entries import persons_instructions
from jackline.memory.plan import Plan, current_plan, plan_lines, read_scratchpad
from jackline.memory.store import Place, open_memory
from jackline.memory.tags import tagged
from jackline.session.state import Session
from jackline.session.turn import TURN

_STORED_CHARACTERS = 3_000
_RECENT_SESSIONS = 5
# Without the question that they answered, these say nothing.
_BARE_ANSWERS = word_set("yes yeah yep yup y ok okay sure no nope n")


def goal_lines(session: Session, run: Run, room: int) -> list[str]:
    """The user's own words, cut to `room` characters, and their constraints. Empty when no goal is known."""
    users = users_goal(session)
    task = current_task(session)
    whose = "The user asked the main agent" if session.agent else "The user asked"
    goals = {
        "Your task": run.goal.request if session.agent else "",
        "The task": task.goal if task else "",
        whose: "" if task and task.goal.strip() == users.request.strip() else users.request,
    }
    given = [(label, text) for label, text in goals.items() if text]
    later = [text for text in users.follow_ups if text.lower().strip(".! ") not in _BARE_ANSWERS]
    given += [_follow_up(text) for text in later] if given else []
    limit = _fair_share([len(text) for _, text in given], room)
    lines = [f"{label}: {both_ends(text, limit)}" for label, text in given]
    if task and task.scope:
        lines.append(f"Work only in: {some(task.scope, 8)}")
    if task and task.keep:
        lines.append(f"Keep: {some(task.keep, 8)}")
    shown = " ".join(" ".join(lines).split())
    said = sorted((*wishes_of(session).said, *run.wishes.said), key=lambda each: each.enforced)
    standing = [text for text in dict.fromkeys(each.text for each in said) if one_line(text) not in shown]
    if standing:
        kept = _latest(standing, max(600, room // 2))
        lines.append("Standing instructions: " + " / ".join(kept))
        if len(kept) < len(standing):
            lines.append(f"Also in force, and not repeated here: {count(len(standing) - len(kept), 'earlier one')}.")
    return [tagged("instruction", line) for line in lines]


def stored_lines(session: Session) -> list[str]:
    """What the person stored with `jackline memory add`: the latest, as far as they fit."""
    stored = persons_instructions(session.env, place_of(session))
    kept = _latest(stored, _STORED_CHARACTERS, longest=1_000)
    more = [f"{count(len(stored) - len(kept), 'older one')} can be found with memory_search."] * (
        len(kept) < len(stored)
    )
    return [tagged("instruction", f"The user's standing instruction: {text}") for text in kept] + more


def unfinished_lines(session: Session) -> list[str]:
    """One line, if the project's last session that did any work left it open."""
    for info in session.ledger.sessions(session.root)[:_RECENT_SESSIONS]:
        outcome = session.ledger.fold(info.id, TURN).settled if info.id != session.id else ""
        if outcome in ("unfinished", "blocked"):
            request = run_of(replace(session, id=info.id), "").goal.with_task_behind().request
            text = f'An earlier session ended {outcome}: "{one_line(request, 160)}".'
            more = f"If the user wants it taken up, `jackline handoff {one_line(info.id, 80)}` has more."
            return [tagged("verified", f"{text} {more}", "the record")]
        if outcome == "done":
            break
    return []


def users_goal(session: Session) -> Goal:
    """What the user asked of the main agent, whichever agent `session` is about."""
    return run_of(session, "").goal.with_task_behind()


def done_lines(session: Session) -> list[str]:
    """The project's definition of done binds the main agent. A subagent has only its role's."""
    role = session.settings.roles.get(session.role)
    if session.agent and not (role and role.done):
        return []
    text = describe_done(session.settings.done_for(session.role), session.attended)
    return [tagged("instruction", both_ends(text, 700))] if text else []


def role_prompt(session: Session, run: Run) -> str:
    role = session.settings.roles.get(session.role)
    return role.prompt if role else run.role


def role_lines(session: Session, run: Run) -> list[str]:
    role = session.settings.roles.get(session.role)
    parts = [_condensed(role_prompt(session, run), 400)]
    if role:
        limits = {"Tools": role.tools, "Programs": role.allow, "You may write": role.writable}
        parts += [f"{label}: {some(each) or 'nothing'}." for label, lists in limits.items() for each in lists]
        parts += [f"Read-only: {some(role.readonly)}."] if role.readonly else []
    text = " ".join(filter(None, parts))
    name = f" ({one_line(session.role, 40)})" if session.role else ""
    return [tagged("instruction", both_ends(f"Your role{name}: {text}", 800))] if text else []


def own_notes(session: Session) -> tuple[Plan, str]:
    """The agent's plan and scratchpad."""
    place = Place(session.root, session.id, session.agent)
    with open_memory(session.env) as memory:
        scratchpad = "" if "scratchpad" in session.settings.steering.off else read_scratchpad(memory, place)
        return current_plan(memory, place), scratchpad


def plan_summary(plan: Plan, room: int) -> list[str]:
    """The open items in about `room` characters."""
    if not plan.open_items:
        return []
    done = sum(item.status == "done" for item in plan.items)
    shown = plan.open_items[: max(1, room // 90)]
    lines = plan_lines(shown, room // len(shown))
    lines += [f"- and {len(plan.open_items) - len(shown)} more"] if len(shown) < len(plan.open_items) else []
    title = f"Your plan, version {plan.version}, {done} of {len(plan.items)} done:"
    return [tagged("inference", "\n".join([title, *lines]))]


def scratchpad_lines(scratchpad: str) -> list[str]:
    return [tagged("inference", f"Your scratchpad: {scratchpad}")] if scratchpad else []


def _follow_up(text: str) -> tuple[str, str]:
    label = AGREED if text.startswith(APPROVED) else "Then"
    return label, " ".join(text.removeprefix(APPROVED).split())


def _fair_share(lengths: list[int], room: int) -> int:
    """The length to cut the longest texts to, so that all fit and the short ones stay whole."""
    for shorter, length in enumerate(sorted(lengths)):
        if length * (len(lengths) - shorter) > room:
            return room // (len(lengths) - shorter)
        room -= length
    return max(lengths, default=0)


def _latest(texts: Sequence[str], room: int, longest: int = 240) -> list[str]:
    kept: list[str] = []
    for text in reversed(texts):
        line = one_line(text, longest)
        room -= len(line)
        if kept and room < 0:
            break
        kept.insert(0, line)
    return kept


def _condensed(prompt: str, limit: int) -> str:
    """Its first sentence, then those that forbid or restrict something, then the others, as far as they fit."""
    text = " ".join(prompt.split())
    if len(text) <= limit:
        return text
    sentences = [sentence.removesuffix(".") + "." for sentence in text.split(". ")]
    marks = ("not ", "n't ", "never ", "only ", "must ", "always ")
    ranked = sorted(range(len(sentences)), key=lambda n: (n > 0, not any(m in sentences[n].lower() for m in marks)))
    kept = []
    for number in ranked:
        if len(sentences[number]) < limit:
            limit -= len(sentences[number]) + 1
            kept.append(number)
    return " ".join(sentences[number] for number in sorted(kept)) or one_line(text, limit)
