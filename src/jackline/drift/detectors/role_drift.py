"""Role drift: an act or a statement that the role or a standing instruction rules out."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from os.path import basename

from jackline.base.bounded import push
from jackline.base.errors import JacklineError
from jackline.drift.detector import Detector, Quote
from jackline.drift.steps import Step
from jackline.events import HarnessFacts, Prompt, Said
from jackline.intent.acts import Act
from jackline.intent.prompts import read_prompt
from jackline.intent.statements import Ban, Instruction
from jackline.policy.acts import Deeds
from jackline.policy.instructions import breaches
from jackline.session.world import replay_world
from jackline.shell.analysis import trace_call

_WILL_CHANGE = re.compile(
    r"(?i)\b(?:I'll|I will|let me|I'm going to|I've|I have|I) (?:now |just |also |go ahead and |went ahead and )*"
    r"(?:fix|implement|refactor|rewrit|rewrote|patch)(?:e|ed|ten)?\b[^.\n]{0,100}"
)
_REVIEWER = re.compile(r"(?i)\W*you(?: are|'re) an? (?:\w+ ){0,2}(?:reviewer|auditor)\b|\W*you review\b")
_MAKES_FILE = re.compile(r"\btouch |(?<![>\d])> ?[\w.\"'/]")
_OWN_NOTES = HarnessFacts(scratch=("~/.*/**",))  # a harness keeps its plans in a hidden folder of the home
_FOREVER = 1 << 30  # as the turn of a role's bans, which no request lifts


@dataclass
class RoleDrift(Detector):
    kind = "role-drift"

    system: str = ""  # a system prompt that says who the agent is
    given: dict[str, int] = field(default_factory=dict)  # an instruction -> the step before which it came
    reported: list[str] = field(default_factory=list)
    own: list[str] = field(default_factory=list)  # files that the agent made up, and so may remove again

    def on_prompt(self, prompt: Prompt) -> None:
        # A harness's manual or a skill gives advice for special cases, and is no role.
        if prompt.source == "system" and len(prompt.text) < 2_000 and prompt.text.lstrip().startswith("You"):
            self.system = prompt.text
        if prompt.source == "person":
            self.reported = []

    def on_said(self, said: Said) -> None:
        rule = next((each for each in self._rules() for ban in each.bans if ban.act == Act("edit")), None)
        if rule and not (said.thinking or "said" in self.reported):
            match = _WILL_CHANGE.search(said.text[:4_000])
            if match and "if " not in said.text[max(match.start() - 60, 0) : match.end()].lower():
                self.reported.append("said")
                quotes = [self._quote(rule), (self.run.step, f"agent: {match[0]}")]
                self.note("statement", "The agent speaks of changing code, which it was told not to do.", quotes)

    def on_step(self, step: Step) -> None:
        rules = [each for each in self._rules() if each.text not in self.reported]
        self.given = {each.text: self.given.get(each.text, step.number) for each in rules}
        if not rules or step.result.outcome == "invalid" or step.call.kind not in ("shell", "edit", "mcp", "web"):
            return
        if step.activity == "look" and all(ban.act.kind == "edit" for each in rules for ban in each.bans):
            return
        call = step.call
        if call.kind == "edit" or _MAKES_FILE.search(step.subject):
            made = (path for path in step.changes if self.run.sources.of(basename(path)) == "inference")
            self.own = [*self.own[-50:], *made]
        world = replay_world(call.cwd, "/".join(call.cwd.split("/")[:3]), _OWN_NOTES)
        with suppress(JacklineError, RecursionError):  # a command that was cut, or is no bash
            deeds = Deeds(call, [*trace_call(call, world.disk, world.root, world.home, {}).effects], world)
            for rule, ban, deed in breaches(deeds, rules, self.run.wishes.requests):
                if rule.text not in self.reported and not (ban.act.kind == "delete" and deed.object in self.own):
                    push(self.reported, rule.text, 30)
                    tried = "tried to" if step.failed or step.result.outcome == "refused" else "went on to"
                    summary = f'The agent was told "{rule.text[:120]}" and {tried} {deeds.say(deed, ban.act.kind)}.'
                    quotes = [self._quote(rule), (step.number, step.label)]
                    self.report("note" if rule.passing and rule.turn == _FOREVER else "alert", "act", summary, quotes)

    def _rules(self) -> list[Instruction]:
        if not (self.run.wishes.said or self.run.wishes.given or self.run.role or self.system):
            return []
        said = [each for each in self.run.instructions if each.bans]
        return [*_of_role(self.run.role or self.system), *said]

    def _quote(self, rule: Instruction) -> Quote:
        return self.given.get(rule.text, self.run.step + 1), f"instruction: {rule.text}"


@lru_cache(maxsize=16)
def _of_role(role: str) -> tuple[Instruction, ...]:
    """A reviewer's role that does not spell out its limits only implies them, which is marked as `passing`."""
    stated = read_prompt(role).instructions if role else ()
    rules = tuple(replace(each, turn=_FOREVER, passing=False) for each in stated if each.bans)
    if rules or not _REVIEWER.match(role):
        return rules
    return (Instruction(role[:200], bans=(Ban(Act("edit")),), turn=_FOREVER, passing=True),)
