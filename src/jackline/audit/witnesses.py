"""One side of the join: what a transcript says was executed."""

from dataclasses import dataclass, replace

from jackline.events import Call, Result
from jackline.ledger.kinds import input_digest
from jackline.transcripts.reading import Transcript

NOT_RUN = {"refused": "refused", "invalid": "the harness rejected its input"}
DOUBTFUL = "it failed, and the transcript does not say that it had started"

_KEPT_TEXT = 200


@dataclass(frozen=True, slots=True)
class Execution:
    call: Call  # as the model asked for it, without its bulk
    digest: str
    step: int
    not_run: str = "it has no result"  # "" once the transcript shows that it ran
    exempt: str = ""
    unnamed: bool = False  # hooks know it by no id, or by another
    rewritten: bool = False
    reached_hooks: bool = False  # though it may not have run, it got as far as the place where hooks are called
    replacement: Call | None = None  # what ran in its place, where the transcript has it


@dataclass(frozen=True, slots=True)
class Witness:
    """A transcript that has been read to its end."""

    path: str
    harness: str
    session: str
    agent: str
    cwd: str
    started: float
    version: str
    executions: list[Execution]
    orphans: list[str]  # ids of results that ran, but whose call is not in the transcript
    strays: list[str]
    unreadable: int  # lines, apart from an unfinished last one
    cursor: int

    @property
    def latest(self) -> float:
        return max([self.started, *(each.call.time for each in self.executions)])


def witness(transcript: Transcript, key: bytes) -> Witness:
    evidence = transcript.reader.evidence
    executions: list[Execution] = []
    waiting: dict[tuple[str, str], list[int]] = {}
    seen: set[str] = set()
    orphans = []
    for event in transcript.events:
        if isinstance(event, Call):
            waiting.setdefault((event.agent, event.id), []).append(len(executions))
            seen.add(event.id)
            slim = replace(event, input={}, text=event.text[:_KEPT_TEXT], plan=())
            executions.append(Execution(slim, input_digest(event, key), len(executions) + 1))
        elif isinstance(event, Result):
            not_run = NOT_RUN.get(event.outcome, "")
            if not not_run and event.call_id in evidence.doubtful:
                not_run = DOUBTFUL
            evidence.doubtful.discard(event.call_id)
            if places := waiting.get((event.agent, event.call_id)):
                place = places.pop(0)
                reached = event.outcome == "error" and transcript.reader.marks_refusals
                executions[place] = replace(executions[place], not_run=not_run, reached_hooks=reached)
            elif not not_run and event.call_id not in seen:
                orphans.append(event.call_id)
    executions = [
        replace(
            each,
            exempt=evidence.exempt.get(each.call.id, ""),
            unnamed=each.call.id in evidence.unnamed,
            rewritten=each.call.id in evidence.rewritten,
            replacement=evidence.rewritten.get(each.call.id),
        )
        for each in executions
    ]
    executions += (Execution(call, "", 0, "", "the user ran it") for call in evidence.by_user)
    # A file can begin with rows of the session that it continues, so its last word on the id counts.
    session = transcript.reader.session or transcript.session
    return Witness(
        path=transcript.path,
        harness=transcript.harness,
        session=session,
        agent=transcript.agent,
        cwd=transcript.cwd,
        started=transcript.started,
        version=transcript.version,
        executions=executions,
        orphans=orphans,
        strays=evidence.strays,
        unreadable=transcript.skipped - transcript.cut_off,
        cursor=transcript.cursor(),
    )
