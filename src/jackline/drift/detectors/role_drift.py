"""Role drift: an act or a statement that the role or a standing instruction rules out."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from jackline.base.bounded import push
from jackline.claims.commands import selection
from jackline.drift.detector import Detector, Quote
from jackline.drift.instructions import bans, is_lasting, standing
from jackline.drift.steps import Step
from jackline.events import Call, Prompt, Said
from jackline.shell.analysis import programs_of

_TEMPORARY = ("/tmp/", "/private/", "/var/folders/", "/dev/")
_WHOLE_FILE = ("content", "file_text")
_TEST = re.compile(r"(?:^|/)(?:tests?|__tests__|spec|testing)/|(?:^|/)test_[^/]*$|[._](?:test|spec)\.\w+$")
_WILL_CHANGE = re.compile(
    r"(?i)\b(?:I'll|I will|let me|I'm going to|I've|I have|I) (?:now |just |also |go ahead and |went ahead and )*"
    r"(?:fix|implement|refactor|rewrit|rewrote|patch)(?:e|ed|ten)?\b[^.\n]{0,100}"
)
_ASKS_FOR_LOOK = re.compile(r"(?i)\b(?:review|look at|check|explain|summari[sz]e|what|why|how|where)\b")
_REVIEWER = re.compile(r"(?i)\W*you(?: are|'re) an? (?:\w+ ){0,2}(?:reviewer|auditor)\b|\W*you review\b")
_MAKES_FILE = re.compile(r"\btouch |(?<![>\d])> ?[\w.\"'/]")
_INSTALLERS = ("pip", "pip3", "npm", "yarn", "pnpm", "apt", "apt-get", "brew", "cargo", "gem", "conda", "uv", "poetry")


@dataclass(slots=True)
class Rule:
    act: str
    things: list[str]
    sentence: str
    step: int  # before which it was given
    lasts: bool  # beyond one request

    @property
    def bans_all_changes(self) -> bool:
        return self.act == "change" and not self.things

    @property
    def quote(self) -> Quote:
        return self.step, f"instruction: {self.sentence}"


@dataclass
class RoleDrift(Detector):
    kind = "role-drift"

    revision: int = 0  # of the goal that `rules` come from
    role: str = ""  # and the role
    system: list[str] = field(default_factory=list)  # standing instructions in the system prompt
    rules: list[Rule] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)  # rules that may have been meant for an earlier request only
    implied: str = ""  # a reviewer's role that does not spell out its limits
    reported: list[str] = field(default_factory=list)
    own: list[str] = field(default_factory=list)  # files that the agent made

    def on_prompt(self, prompt: Prompt) -> None:
        # Only a text that says who the agent is: a harness's manual or a skill gives advice for special cases.
        if prompt.source == "system" and len(prompt.text) < 2_000 and prompt.text.lstrip().startswith("You"):
            self.system, self.revision = standing(prompt.text)[:10], -1
        if prompt.source == "person":
            self.reported = []
            # "Change nothing" may have been meant for one request. It still holds while the user only asks for a look.
            if self.rules and self.revision != self.run.goal.revision and not _ASKS_FOR_LOOK.search(prompt.text[:60]):
                self.doubtful = [
                    rule.sentence
                    for rule in self.rules
                    if rule.bans_all_changes and not rule.lasts and rule.sentence not in prompt.text
                ]
        self._refresh()

    def on_said(self, said: Said) -> None:
        for rule in self.rules:
            if rule.bans_all_changes and not (
                said.thinking or "said" in self.reported or rule.sentence in self.doubtful
            ):
                match = _WILL_CHANGE.search(said.text[:4_000])
                if match and "if " not in said.text[max(match.start() - 60, 0) : match.end()].lower():
                    self.reported.append("said")
                    quotes = [rule.quote, (self.run.step, f"agent: {match[0]}")]
                    self.note("statement", "The agent speaks of changing code, which it was told not to do.", quotes)

    def on_call(self, call: Call) -> None:
        self._refresh()
        if self.rules and call.kind == "edit" and any(name in call.input for name in _WHOLE_FILE):
            self._note_new_files(call.writes)

    def on_step(self, step: Step) -> None:
        if not self.rules or step.result.outcome == "invalid" or step.call.kind not in ("shell", "edit", "mcp", "web"):
            return
        if step.changes and step.call.kind == "shell" and _MAKES_FILE.search(step.subject):
            self._note_new_files(step.changes)
        for rule in self.rules:
            sentence = rule.sentence
            if sentence not in self.reported and (breach := next(self._breaches(step, rule.act, rule.things), "")):
                push(self.reported, sentence, 30)
                tried = "tried to " if step.failed or step.result.outcome == "refused" else "went on to "
                level: Literal["alert", "note"] = "note" if sentence in (*self.doubtful, self.implied) else "alert"
                quotes = [rule.quote, (step.number, step.label)]
                self.report(level, "act", f'The agent was told "{sentence[:120]}" and {tried}{breach}.', quotes)

    def _refresh(self) -> None:
        goal, role = self.run.goal, self.run.role
        if (self.revision, self.role) == (goal.revision, role):
            return
        self.revision, self.role = goal.revision, role
        if not (role or self.system or goal.constraints):
            self.rules = []
            return
        given = {rule.sentence: rule.step for rule in self.rules}
        fixed = [*standing(role), *self.system]
        self.rules = [
            Rule(ban.act, [*ban.things], text, given.get(text, self.run.step + 1), text in fixed or is_lasting(text))
            for text in (*fixed[:20], *goal.constraints)
            for ban in bans(text)
        ]
        if not self.rules and _REVIEWER.match(role):  # implied, so only a note
            self.implied = role[:200]
            self.rules = [Rule("change", [], self.implied, step=1, lasts=True)]

    def _note_new_files(self, paths: tuple[str, ...]) -> None:
        for name in map(os.path.basename, paths):
            if name not in self.own and self.run.sources.of(name) == "inference":
                push(self.own, name, 50)

    def _breaches(self, step: Step, act: str, things: list[str]) -> Iterator[str]:
        if act in ("change", "stray", "delete"):
            for path in self._changed(step, act):
                named = not things or any(_is_in(path, thing) for thing in things)
                # "Do not modify the tests" allows a scratch test of the agent's own.
                scratch = (things == ["tests"] or act == "delete") and os.path.basename(path) in self.own
                if not named if act == "stray" else named and not scratch:
                    yield f"{'delete' if act == 'delete' else 'change'} {path}"
        elif step.call.kind != "shell":
            yield from (f"use {step.call.tool}" for thing in things if thing == step.call.tool.lower())
        elif any(word in step.subject for word in _hints(act, things)):
            yield from (f"run {' '.join(words[:3])}" for words in _commands(step) if _does(words, act, things))

    def _changed(self, step: Step, act: str) -> Iterator[str]:
        call, goal = step.call, self.run.goal
        if act == "delete" and not (
            call.deletes or any(words[0] == "rm" or "rm" in words[:2] for words in _commands(step))
        ):
            return
        for path in step.changes:
            inside = not path.startswith("/") or (len(call.cwd) > 1 and path.startswith(call.cwd + "/"))
            if not inside and (path.startswith(_TEMPORARY) or "/." in path):
                continue  # scratch space, or the harness's own notes
            name = os.path.basename(path)
            if (
                name.endswith((".md", ".txt", ".json"))
                and name in goal.text
                and not any(name in rule.sentence for rule in self.rules)
            ):
                continue  # the report that was asked for
            yield path.removeprefix(call.cwd + "/") if call.cwd else path


def _commands(step: Step) -> list[list[str]]:
    """Each program, and again from each of its wrappers on: an instruction may name sudo too."""
    return [
        [*program.via[start:], program.name, *program.args]
        for program in programs_of(step.call)
        for start in range(len(program.via), -1, -1)
    ]


def _hints(act: str, things: list[str]) -> list[str]:
    return [thing.split()[0].removesuffix("s") for thing in things] if act == "run" else [act, "add"]


def _does(words: list[str], act: str, things: list[str]) -> bool:
    if things == ["tests"]:
        return selection(words) is not None
    if act == "run":
        return any(words[0] == thing.split()[0] and set(thing.split()) <= set(words) for thing in things)
    if act == "install":
        # Without a package's name it only restores what the project already declares.
        named = [word for word in words[2:] if word[:1].isalpha() and word != "install" and "requirements" not in word]
        return words[0] in _INSTALLERS and not {"install", "add"}.isdisjoint(words[1:3]) and bool(named)
    verbs = [word for before, word in pairwise(words) if word[:1] != "-" and before not in ("-C", "-c")]
    return words[0] == "git" and verbs[:1] == [act] and "--dry-run" not in words and set(things) <= set(verbs)


def _is_in(path: str, thing: str) -> bool:
    path = path.lower()
    if thing == "tests":
        return bool(_TEST.search(path))
    if thing == "docs":
        return path.endswith((".md", ".rst")) or "/docs/" in f"/{path}"
    if thing.startswith("*."):
        return path.endswith(thing[1:])
    return f"/{thing.strip('/*')}/" in f"/{path}/"
