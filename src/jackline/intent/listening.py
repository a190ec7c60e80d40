"""Recording what the person says as a session goes, and telling them how it was read."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from jackline.base.hashing import hash_of
from jackline.base.redact import redact
from jackline.base.text import one_line, some
from jackline.config.settings import Settings
from jackline.events import NO_REPLY, SIGNATURE, Prompt, Reply
from jackline.intent.acts import FILE_ACTS, describe
from jackline.intent.files import DROPPED, SHELVES, Shelf, folders_above, refreshed
from jackline.intent.statements import Instruction, Source
from jackline.intent.wishes import WISHES, Heard, answer, approve, hear, read_given, version_of, wishes_of
from jackline.ledger.kinds import Decision, Returned
from jackline.session.state import Session

RULE = "instructions"

_DONE_ONCE = ("commit", "push", "merge", "deploy", "publish")


def on_prompt(session: Session, text: str, own: str) -> Reply:
    """`own` is the prompt less a pasted hand-off."""
    # A request keeps single words, in which a secret would no longer be recognised.
    return _record(session, hear(wishes_of(session), text, redact(own) if session.live else own, _done(session)))


def _done(session: Session) -> set[str]:
    """Words of the commands that succeeded in the turn that has ended, such as "commit" and "push"."""
    wishes, words, done = wishes_of(session), dict[str, list[str]](), set[str]()
    if wishes.closing is not None and any(each.kind in _DONE_ONCE for each in wishes.wanted):
        for record in session.ledger.records(session.id, Decision, Returned, after=wishes.position):
            if isinstance(call := record.body, Decision):
                words[record.call] = [word for each in call.programs or () for word in each.args[:3]]
            elif call.outcome == "ok" and not call.exit_code:
                done.update(word for word in words.get(record.call, ()) if word in _DONE_ONCE)
    return done


def on_approved_plan(session: Session, plan: str) -> Reply:
    return _record(session, approve(wishes_of(session), redact(plan) if session.live else plan))


def on_answers(session: Session, answers: tuple[tuple[str, str], ...]) -> Reply:
    return _record(session, answer(wishes_of(session), tuple((asked, redact(chosen)) for asked, chosen in answers)))


def hear_earlier_prompts(session: Session, but_last: bool) -> None:
    """Those of a session that began under a release which did not read them."""
    if not wishes_of(session).turn:
        texts = [
            each.body.text
            for each in session.ledger.records(session.id, Prompt)
            if not each.agent and each.body.source == "person"
        ]
        for text in texts[: -1 if but_last else None]:
            session.record(replace(hear(wishes_of(session), text), renews=True))


def inherit(session: Session, earlier: str) -> None:
    """A session that carries on from another is under what the person said there."""
    if (
        earlier
        and earlier != session.id
        and session.ledger.session(earlier)
        and session.first_time(f"wishes {earlier}")
    ):
        wishes = session.ledger.fold(earlier, WISHES)
        if wishes.said or wishes.wanted:
            session.record(Heard(instructions=tuple(wishes.said), requests=tuple(wishes.wanted)))


def note_given(session: Session, source: Source, texts: list[str]) -> None:
    """The task, or the person's stored instructions, as they stand now."""
    known = wishes_of(session).given.get(source.origin)
    if (known.version if known else "") != version_of(texts):
        session.record(read_given(source.origin, texts, source))


def instructions_in_force(session: Session, paths: Iterable[str] = (), has_begun: bool = True) -> list[Instruction]:
    """Those that are enforced, from every source. Nested files count once a call has touched a path below them.

    Until a session `has_begun`, whatever differs in a file is the person's doing.
    """
    if RULE in session.settings.builtin.off:
        return []
    wishes = wishes_of(session)
    found, dropped = [each for each in wishes.instructions if each.enforced], None
    if session.live:
        found += _look(session, paths, lambda path: not has_begun or _is_meant(session, path)).instructions
        dropped = DROPPED.get(session.ledger, hash_of(session.root)) if found else None
    return [left for each in found if (left := undropped(each, dropped or (), session.settings)).enforced]


def undropped(instruction: Instruction, dropped: Sequence[str], settings: Settings) -> Instruction:
    """What the person has left of it. One ban of a sentence is dropped as its name and that act."""
    if is_dropped(instruction, dropped, settings):
        return replace(instruction, bans=(), requirements=())
    if not dropped:
        return instruction
    bans = (ban for ban in instruction.bans if f"{instruction.name} {describe(ban.act)}" not in dropped)
    return replace(instruction, bans=tuple(bans))


def is_dropped(instruction: Instruction, dropped: Sequence[str], settings: Settings) -> bool:
    if dropped and instruction.source.origin != "prompt" and instruction.name in dropped:
        return True
    return any(names(words, instruction) for words in settings.instructions.ignore)


def names(words: str, instruction: Instruction) -> bool:
    """By its name, or by a part of its text."""
    wanted, text = (
        " ".join(each.replace("`", "").replace("*", "").lower().split()) for each in (words, instruction.text)
    )
    return bool(wanted) and (wanted in text or wanted == instruction.name)


def look_at_files(session: Session, by_person: bool) -> Reply:
    """Between turns a changed file is the person's doing, and after a call it is the agent's."""
    if RULE in session.settings.builtin.off:
        return NO_REPLY
    shelf = _look(session, (), lambda path: by_person or _is_meant(session, path))
    dropped = DROPPED.get(session.ledger, hash_of(session.root)) or ()
    lines = [f"{read.problem} Its rules are not enforced." for read in shelf.files.values() if read.problem]
    lines += [
        f'"{one_line(each.text)}" left {each.source.path} while an agent worked, so it still holds. '
        f"`jackline rules drop {each.name}` ends it."
        for read in shelf.files.values()
        for each in read.kept[:3]
        if not is_dropped(each, dropped, session.settings)
    ]
    return Reply(
        notice="\n".join(f"{SIGNATURE}: {line}" for line in lines if session.first_time(f"file {hash_of(line)}"))
    )


def _look(session: Session, paths: Iterable[str], by_person: Callable[[str], bool]) -> Shelf:
    key = hash_of(session.root)
    stored = SHELVES.get(session.ledger, key) or Shelf()
    shelf = refreshed(stored, session.world, folders_above(paths, session.root), by_person)
    if shelf is not stored:
        SHELVES.put(session.ledger, key, shelf)
    return shelf


def _is_meant(session: Session, path: str) -> bool:
    """The person asked for a change to this file, or it came with a checkout or a pull."""
    world = session.world
    if wishes_of(session).asked_to_change(world.shown(path), by_name=True):
        return True
    is_clean = world.disk.git(world.root, "status", "--porcelain", "--ignored", "--", path) == ""
    commit, _, when = (world.disk.git(world.root, "log", "-1", "--format=%H %ct", "--", path) or "").partition(" ")
    if not commit:  # it is on another branch only, or git never had it
        return is_clean and bool(world.disk.git(world.root, "log", "--all", "-1", "--format=%H", "--", path))
    info = session.ledger.session(session.id)
    is_recent = info is not None and int(when) >= int(info.started)
    # A commit of this session's time that no remote branch has is the agent's own.
    return is_clean and not (is_recent and not world.disk.git(world.root, "branch", "-r", "--contains", commit))


def _record(session: Session, heard: Heard) -> Reply:
    known = {ban.act for each in wishes_of(session).said for ban in each.bans}
    new = [
        each
        for each in heard.instructions
        if (any(ban.act not in known for ban in each.bans) or any(wanted.lasting for wanted in each.requirements))
        and not is_dropped(each, (), session.settings)
    ]
    parts = [
        f"{label} {_bans(those)}" for label, those in (("from now:", new), ("lifted:", heard.lifted)) if _bans(those)
    ]
    parts += [f"for this request, allowed: {some(opened, 4)}"] if (opened := _opened(session, heard)) else []
    session.record(replace(heard, summary="; ".join(parts)))
    if not parts or RULE in session.settings.builtin.off:
        return NO_REPLY
    mend = f" Misread? `jackline rules drop {' '.join(each.name for each in new[:4])}`" if new else ""
    return Reply(notice=f"{SIGNATURE}: {'; '.join(parts)}.{mend}" if session.enforcing else "")


def _opened(session: Session, heard: Heard) -> list[str]:
    """The requests for which a prompt's ban gives way, and does not end. "Unless I ask" needs no word."""
    ended = {ban for each in heard.lifted for ban in each.bans}
    bans = [ban for each in wishes_of(session).said for ban in each.bans if ban not in ended and not ban.unless_asked]
    kinds = {ban.act.kind for ban in bans if not ban.act.objects and ban.act.kind not in FILE_ACTS}
    return list(dict.fromkeys(describe(each.act) for each in heard.requests if each.kind in kinds))


def _bans(instructions: Iterable[Instruction]) -> str:
    return some(list(dict.fromkeys(meaning for each in instructions for meaning in each.meaning)), 4)
