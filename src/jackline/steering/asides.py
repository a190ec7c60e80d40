"""A question in the middle of a task is the user's latest request, but the task is still theirs."""

from dataclasses import replace

from jackline.base.text import word_set
from jackline.drift.engine import VERSION
from jackline.drift.goal import Goal, own_words
from jackline.drift.handoff_text import users_words
from jackline.drift.run import Situation
from jackline.ledger.records import Fold, Record, State
from jackline.session.state import Session

_ASKING = word_set("what what's whats why how where which who explain")
_POLITE = ("can you ", "could you ", "would you ", "will you ", "can we ", "could we ")
_TELLING = word_set("explain tell remind show describe summarise summarize clarify")


def with_task_behind(session: Session, now: Situation) -> Situation:
    """The main agent's situation, in which a goal that only asks something follows the last request for work."""
    if not _is_question(now.goal):
        return now
    task = session.fold(_TASK)["task"]
    return replace(now, goal=task[0], follow_ups=(*task[1:], now.goal, *now.follow_ups)) if task else now


def _is_question(prompt: str) -> bool:
    text = own_words(prompt).lower().strip()
    words = text.split(None, 4)
    if text.startswith(_POLITE):
        return not _TELLING.isdisjoint(words[2:4])
    return bool(words) and (text.endswith("?") or words[0] in _ASKING)


def _initial() -> State:
    return {"goal": {}, "task": []}


def _apply(state: State, record: Record) -> None:
    if record.agent:
        return
    goal, data = Goal(state["goal"]), record.data
    if record.event == "start" and data.get("source") == "clear":
        state.update(_initial())
    elif record.event == "stop":
        goal.propose(data.get("message", ""))
    elif record.event == "prompt" and data.get("source", "person") == "person":
        goal.hear(users_words(data.get("text", "")), 0)
        if not _is_question(goal.request):
            state["task"] = [goal.request, *goal.follow_ups]


# The state holds a Goal, whose shape follows the engine's version.
_TASK = Fold("task-behind", VERSION, _initial, _apply, ("start", "stop", "prompt"))
