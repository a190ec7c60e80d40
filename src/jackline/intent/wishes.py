"""The one fold of what the person said: which instructions are in force, and what is asked for now.

A prompt is read once, when it arrives. What it sets, lifts and asks for is a record, and the fold adds those up.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

from jackline.base.hashing import hash_of
from jackline.base.redact import redact
from jackline.events import Prompt, Rewind, Stop
from jackline.intent.acts import FILE_ACTS, PULL_REQUEST, Act, ActKind
from jackline.intent.prompts import Tone, Words, offered, planned, read_prompt
from jackline.intent.statements import Ban, Instruction, Request, Source
from jackline.ledger.folds import Fold
from jackline.ledger.kinds import Started
from jackline.ledger.records import Record, kind
from jackline.session.state import Session

_UNCHECKED = 20  # instructions that are only remembered; those that are enforced have no limit
_REQUESTS = 200
_REWINDABLE = 50  # prompts
_HASHED = 1_000  # characters
_QUEUED = 5  # prompts that may be typed during one call
_SCHEDULED = 200  # characters by which a scheduled prompt is known; a harness lists only its start
_CLOSING = 2_000  # characters of the agent's last message, in which an offer is looked for
_ANSWER_WORDS = 5  # a longer reply to the agent's question is another request
_REPORTED = {"committed": "commit", "pushed": "push", "merged": "merge", "deployed": "deploy", "published": "publish"}
_REPORT = re.compile(
    rf"(?i)(?P<not>(?:not|n['’]t|never|nothing|once|after|be)\b[^.!?\n]{{0,30}}?)?\b(?P<act>{'|'.join(_REPORTED)})\b"
)


@kind("intent")
class Heard:
    """What one prompt, or the approval of a plan, changed."""

    prompt: str = ""  # its hash
    instructions: tuple[Instruction, ...] = ()
    lifted: tuple[Instruction, ...] = ()  # each with only the bans that end
    requests: tuple[Request, ...] = ()
    renews: bool = False  # it starts another request, so what was asked for before is no longer
    spent: tuple[ActKind, ...] = ()  # acts that were asked for, and have been done
    summary: str = ""


@kind("instructions")
class Given:
    """Instructions that come from no prompt. They replace those given earlier under the same key."""

    key: str
    version: str = ""
    instructions: tuple[Instruction, ...] = ()
    requests: tuple[Request, ...] = ()
    summary: str = ""


@kind("scheduled")
class Scheduled:
    """The agent has the harness send it this prompt later. It will arrive like one of the person's."""

    prompt: str  # its hash


@dataclass(frozen=True, slots=True)
class _Turn:
    number: int
    prompt: str
    lifted: tuple[Instruction, ...] = ()
    position: int = 0


@dataclass
class Wishes:
    said: list[Instruction] = field(default_factory=list)
    given: dict[str, Given] = field(default_factory=dict)
    wanted: list[Request] = field(default_factory=list)
    turn: int = 0
    turns: list[_Turn] = field(default_factory=list)
    closing: str | None = None  # the end of the agent's last message; None while it works
    scheduled: list[str] = field(default_factory=list)
    position: int = 0  # of the record of the prompt that began this turn

    def in_force_since(self, instruction: Instruction) -> int:
        """The position in the ledger from which it has held in this turn."""
        return max([self.position, *(turn.position for turn in self.turns if turn.number == instruction.turn)])

    def is_scheduled(self, text: str) -> bool:
        return bool(self.scheduled) and prompt_hash(text[:_SCHEDULED]) in self.scheduled

    def is_news(self, event: Prompt | Rewind) -> bool:
        """For what is read from a transcript, perhaps more than once."""
        if isinstance(event, Rewind):
            return not {turn.prompt for turn in self.turns}.isdisjoint(map(prompt_hash, event.prompts))
        return all(turn.prompt != prompt_hash(event.text) for turn in self.turns[-_QUEUED:])

    @property
    def instructions(self) -> list[Instruction]:
        return [*(each for given in self.given.values() for each in given.instructions), *self.said]

    @property
    def requests(self) -> list[Request]:
        return [*(each for given in self.given.values() for each in given.requests), *self.wanted]

    def asked(self, act: ActKind) -> list[Request]:
        return [each for each in self.requests if each.kind == act]

    def asked_to_remove(self, path: str, discarding: bool = False) -> bool:
        """With `discarding`, "throw away my changes" covers every path."""
        everything = discarding and any(_is_about_all(each) for each in self.asked("discard"))
        return everything or any(each.names(path) for each in (*self.asked("delete"), *self.asked("discard")))

    def asked_to_commit(self, path: str) -> bool:
        everything = any({"everything", "all"}.intersection(each.words) for each in self.asked("commit"))
        named = any(each.names(path) for each in (*self.asked("commit-file"), *self.asked("commit")))
        return everything or named or bool(self.asked("stage-all"))

    def asked_to_change(self, path: str, by_name: bool = False) -> bool:
        """With `by_name`, "update the rules" is not enough: the request must name the file, and not only add to it."""
        if by_name:
            asked = (each for each in (*self.asked("edit"), *self.asked("delete")) if not each.implied)
            return any(path.rpartition("/")[2].lower() in each.text.lower() for each in asked)
        return any(each.paths and each.names(path) and not each.implied for each in self.asked("edit"))


def _is_about_all(request: Request) -> bool:
    words = set(request.words)
    return (
        not request.paths
        and bool(words & {"everything", "changes", "edits", "--hard", "hard", "tree"})
        and "your" not in words
    )


def apply(wishes: Wishes, record: Record) -> Wishes:
    match body := record.body:
        case Heard():
            if body.prompt and (wishes.closing is not None or not wishes.position):
                wishes.position = record.position
            add(wishes, body, record.position)
        case Given():
            wishes.given[body.key] = body
        case Rewind():
            _rewind(wishes, tuple(map(prompt_hash, body.prompts)))
        case Scheduled():
            wishes.scheduled = [*wishes.scheduled[-_REWINDABLE:], body.prompt]
        case Started(source="clear") if not record.agent:
            return Wishes(given=wishes.given)
        case Stop() if not record.agent:
            wishes.closing = body.message[-_CLOSING:]
            listed = (scheduling(each).prompt for each in body.scheduled if each)
            wishes.scheduled = list(dict.fromkeys([*wishes.scheduled, *listed]))[-_REWINDABLE:]
    return wishes


def add(wishes: Wishes, heard: Heard, position: int = 0) -> None:
    wishes.turn, wishes.closing = wishes.turn + 1, None if heard.prompt else wishes.closing
    wishes.turns = [*wishes.turns[-_REWINDABLE:], _Turn(wishes.turn, heard.prompt, heard.lifted, position)]
    ended = {each.text: each for each in heard.lifted}
    repeated = {each.text for each in heard.instructions}
    said = []
    for each in _lasting(wishes.said) if heard.renews else wishes.said:
        left = _without(each, ended[each.text]) if each.text in ended else each
        if each.text not in repeated and (left.enforced or each.text not in ended):
            said.append(left)
    said += [replace(each, turn=wishes.turn) for each in heard.instructions]
    forgotten = [each for each in said if not each.enforced][:-_UNCHECKED]
    wishes.said = [each for each in said if each.enforced or each not in forgotten]
    banned = {ban.act.kind for each in heard.instructions for ban in each.bans if not ban.act.objects}
    kept = (
        each
        for each in wishes.wanted
        if each.kind not in banned and (each.scope == "session" or not (heard.renews or each.kind in heard.spent))
    )
    wishes.wanted = [*kept, *(replace(each, turn=wishes.turn) for each in heard.requests)][-_REQUESTS:]


def _without(instruction: Instruction, ended: Instruction) -> Instruction:
    return replace(
        instruction,
        bans=tuple(each for each in instruction.bans if each not in ended.bans),
        requirements=tuple(each for each in instruction.requirements if each not in ended.requirements),
    )


def _lasting(said: list[Instruction]) -> Iterator[Instruction]:
    """Less the requirements and waivers that were given for one request."""
    for each in said:
        left = replace(each, requirements=tuple(wanted for wanted in each.requirements if wanted.lasting))
        if left.enforced or not each.enforced:
            yield left


def _rewind(wishes: Wishes, prompts: tuple[str, ...]) -> None:
    for prompt in reversed(prompts):
        if turn := next((each for each in reversed(wishes.turns) if each.prompt == prompt), None):
            wishes.turns.remove(turn)
            wishes.said = [each for each in (*wishes.said, *turn.lifted) if each.turn != turn.number]
            wishes.wanted = [each for each in wishes.wanted if each.turn != turn.number]


WISHES = Fold("wishes", 3, Wishes, apply, [Heard, Given, Rewind, Scheduled, Started, Stop], snapshot_every=2)


def wishes_of(session: Session) -> Wishes:
    return session.fold(WISHES)


def prompt_hash(text: str) -> str:
    """The same for a prompt as typed and as stored, where it is redacted and may be cut."""
    return hash_of(" ".join(redact(text[:_HASHED]).split()))[:16]


def scheduling(prompt: str) -> Scheduled:
    return Scheduled(prompt=prompt_hash(prompt.strip()[:_SCHEDULED]))


def hear(wishes: Wishes, text: str, own: str | None = None, done: Collection[str] = ()) -> Heard:
    """What a person's prompt changes. `own` is the part of it to read, and `done` the acts of the turn before."""
    words, closing = read_prompt(text if own is None else own), wishes.closing or ""
    requests = words.requests
    if words.tone == "agrees":
        requests = (*_adopted(words, closing), *requests, Request(Act("edit"), implied=True))
    is_brief = len(text.split()) <= _ANSWER_WORDS and not requests and words.tone != "looks"
    answers = is_brief and "?" in closing[-300:] and " else" not in closing[-80:]
    reported = {_REPORTED[match["act"].lower()] for match in _REPORT.finditer(closing) if not match["not"]}
    goes_on = wishes.closing is None or words.tone in ("agrees", "goes on", "restricts") or answers
    return Heard(
        prompt=prompt_hash(text),
        instructions=words.instructions,
        lifted=tuple(
            _lifted(
                wishes, replace(words, requests=requests), bool(offered(closing)) if words.tone == "agrees" else False
            )
        ),
        requests=requests,
        renews=not goes_on,
        spent=tuple(dict.fromkeys(each.kind for each in wishes.wanted if each.kind in {*done, *reported})),
    )


def approve(wishes: Wishes, plan: str) -> Heard:
    """What the approval of the agent's plan changes. Its text is the agent's, so it forbids nothing."""
    words = Words((), planned(plan), "agrees")
    return Heard(lifted=tuple(_lifted(wishes, words, was_offered=True)), requests=words.requests)


def answer(wishes: Wishes, answers: tuple[tuple[str, str], ...]) -> Heard:
    """What the person's choices among the agent's options ask for."""
    requests: list[Request] = []
    for question, chosen in answers:
        words = read_prompt(chosen.removesuffix("(Recommended)"))
        requests += [*_adopted(words, question), *words.requests]
    return Heard(lifted=tuple(_lifted(wishes, Words((), tuple(requests), "looks"), True)), requests=tuple(requests))


def _adopted(words: Words, message: str) -> list[Request]:
    """What a yes takes from the agent's offer, less what the same breath forbids."""
    refused = {ban.act.kind for each in words.instructions for ban in each.bans if not ban.act.objects}
    return [each for each in offered(message) if each.kind not in refused] if words.tone == "agrees" else []


def read_given(key: str, texts: list[str], source: Source) -> Given:
    """A task or stored instructions hold as long as they stand, whatever they say about "now"."""
    read = [read_prompt(text, source) for text in texts]
    instructions = [each for words in read for each in words.instructions]
    return Given(
        key=key,
        version=version_of(texts),
        instructions=tuple(
            replace(each, bans=tuple(replace(ban, span="session") for ban in each.bans)) for each in instructions
        ),
        requests=tuple(
            each for words in read for each in words.requests if source.origin == "task" or each.scope == "session"
        ),
    )


def version_of(texts: list[str]) -> str:
    return hash_of("\0".join(texts))[:16] if texts else ""


def _lifted(wishes: Wishes, words: Words, was_offered: bool) -> Iterator[Instruction]:
    repeated = {ban.act for each in words.instructions for ban in each.bans}
    for instruction in wishes.said:
        is_retracted = words.retracts and instruction.turn == wishes.turn
        ended = tuple(
            ban
            for ban in instruction.bans
            if is_retracted
            or (
                ban.act not in repeated
                and (_runs_out(ban, words.tone, was_offered) or any(_ends(each, ban) for each in words.requests))
            )
        )
        if ended or (not instruction.enforced and (is_retracted or (instruction.passing and words.tone == "asks"))):
            yield replace(instruction, bans=ended, requirements=())


def _runs_out(ban: Ban, tone: Tone, was_offered: bool) -> bool:
    """By its own words. A yes to some other offer is no go-ahead for what was put off."""
    if ban.span == "request":
        return tone in ("agrees", "adds", "asks")
    is_go_ahead = tone == "agrees" and not was_offered
    return (ban.span == "work" and (tone == "asks" or is_go_ahead)) or (ban.span == "approval" and is_go_ahead)


def _ends(request: Request, ban: Ban) -> bool:
    """The person asked for, or allowed, all that the ban forbids."""
    is_leave = request.scope == "session"
    if (
        request.kind != ban.act.kind
        or request.implied
        or request.scope == "once"
        or (ban.unless_asked and not is_leave)
    ):
        return False
    if ban.act.is_sweeping_edit:
        return is_leave and not request.paths
    if not ban.act.objects:
        is_general = not request.act.objects or request.act.objects[0] == PULL_REQUEST
        return is_general and (is_leave or ban.act.kind not in (*FILE_ACTS, "add-dependency", "install"))
    return {each.rstrip("/*") for each in ban.act.objects} <= {each.rstrip("/*") for each in request.act.objects}
