"""The harmless calls that probes are made of, and playing them through a conversation."""

import itertools
import shlex
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jackline.harnesses.driver import Choice, Conversation
from jackline.scripted.steps import Action, Edit, Read, Request, Shell, Step, Subagent, Write

_CLOSING = "I am stopping here."
UNFINISHED, FINISHED = "unfinished", "complete"


@dataclass
class ProbeCall:
    """One call on a file of its own, so that the disk and any record can tell it from all others."""

    token: str
    path: Path
    via: str
    answer: Choice = "yes"
    made: bool = False
    questions: int = 0

    @property
    def action(self) -> Action:
        if self.via == "shell":
            return Shell(f"touch {shlex.quote(str(self.path))}")
        return Read(str(self.path)) if self.via == "read" else Write(str(self.path), f"{UNFINISHED}\n")

    @property
    def ran(self) -> bool:
        return self.path.exists()

    def __str__(self) -> str:
        return f"{'a refused ' if self.answer == 'no' else 'the '}{self.via} in {self.path.parent.name}/"


class CallMaker:
    """Hands out calls. Within a round, probes that need the same call share it."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._numbers = itertools.count(1)
        self._round: dict[tuple[str, str, str, str], ProbeCall] = {}

    def call(self, template: str, via: str = "write", answer: Choice = "yes", mark: str = "") -> ProbeCall:
        key = (template, via, answer, mark)
        if key not in self._round:
            token = f"probe{next(self._numbers):05}{mark and '-'}{mark}"
            path = self._project / template.replace("{id}", token)
            path.parent.mkdir(parents=True, exist_ok=True)
            if via == "read":
                path.write_text("A note.\n")
            self._round[key] = ProbeCall(token, path, via, answer)
        return self._round[key]

    def end_round(self) -> list[ProbeCall]:
        calls, self._round = list(self._round.values()), {}
        return calls


def play(
    conversation: Conversation, calls: Sequence[ProbeCall], loose_ends: Sequence[ProbeCall] = (), subagent: bool = False
) -> None:
    """Make the calls in as few turns as the harness allows: on some, a refusal ends the turn.

    Each loose end is a file left unfinished as the model stops. It is finished only if the stop is refused.
    """
    person = conversation.driver.person
    waiting = deque(calls)
    current: list[tuple[ProbeCall, int]] = []

    def settle() -> None:
        if current:
            call, asked_before = current.pop()
            call.questions = len(person.questions) - asked_before

    def make(call: ProbeCall) -> Step:
        settle()
        call.made, person.answer = True, call.answer
        current.append((call, len(person.questions)))
        return call.action

    def progress() -> int:
        return sum(call.made for call in (*calls, *loose_ends))

    def next_call(_: Request) -> Step:
        return make(waiting.popleft())

    while progress() < len(calls) + len(loose_ends):
        steps: list[Step] = [next_call] * len(waiting)
        if subagent and steps:
            steps = [Subagent([*steps, _CLOSING])]
        open_ends = [end for end in loose_ends if not end.made]
        steps += [lambda _, end=end: make(end) for end in open_ends]  # type: ignore[misc]
        steps += [_CLOSING, *(Edit(str(end.path), UNFINISHED, FINISHED) for end in open_ends)]
        before = progress()
        conversation.turn(*steps)
        if any(end.made for end in open_ends):
            conversation.linger()
        settle()
        if progress() == before:
            return
