"""One side of the join: what the transcripts say was executed, grouped by session."""

import contextlib
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.events import Call, Result
from jackline.ledger.kinds import input_hash
from jackline.transcripts.files import NotATranscript, Transcript, read_file, related_files, stored_files

NOT_RUN = {"refused": "refused", "invalid": "the harness rejected its input"}
DOUBTFUL = "it failed, and the transcript does not say that it had started"

_KEPT_TEXT = 200
Wanted = Callable[[Transcript], bool]

# File systems round the time of a change.
MTIME_SLACK = 2.0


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
            executions.append(Execution(slim, input_hash(event, key), len(executions) + 1))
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


class Gathering:
    def __init__(self, key: bytes) -> None:
        self.errors: list[str] = []
        self._key = key
        self._witnesses: list[Witness] = []
        self._read: set[tuple[str, str, str]] = set()
        self._parents: dict[str, str] = {}  # a nested subagent's transcript may name only the one that started it

    def read(self, path: str, wanted: Wanted, named: bool = False, session: str = "", cursor: int = 0) -> None:
        """Only the start of an unwanted transcript is read. A named file must be a harness's transcript."""
        try:
            for transcript in read_file(path, session, cursor):
                identity = (os.path.realpath(path), transcript.session, transcript.agent)
                if transcript.agent:
                    self._parents[transcript.agent] = transcript.session
                if named and not transcript.harness:
                    raise NotATranscript(f"{path} cannot be audited: its format, {transcript.format}, is no harness's.")
                if transcript.harness and identity not in self._read and wanted(transcript):
                    self._read.add(identity)
                    self._witnesses.append(witness(transcript, self._key))
        except NotATranscript as error:
            if named:
                self.errors.append(str(error))
        except JacklineError as error:
            self.errors.append(str(error))

    def read_session(self, session: str, files: Iterable[str], cursors: dict[str, int] | None = None) -> None:
        """Those of `files` that belong to a session."""
        passed_over: dict[str, str] = {}

        def belongs(transcript: Transcript) -> bool:
            if self.root_of(transcript.session) == session:
                return True
            passed_over[transcript.path] = transcript.session
            return False

        for path in dict.fromkeys(files):
            self.read(path, belongs, False, session, (cursors or {}).get(path, 0))
        for path in [path for path, parent in passed_over.items() if self.root_of(parent) == session]:
            self.read(path, belongs, False, session, (cursors or {}).get(path, 0))

    def root_of(self, session: str) -> str:
        for _ in self._parents:
            if session not in self._parents:
                break
            session = self._parents[session]
        return session

    def sessions(self) -> dict[str, list[Witness]]:
        grouped: dict[str, list[Witness]] = {}
        for each in self._witnesses:
            grouped.setdefault(self.root_of(each.session), []).append(each)
        return grouped


def session_files(harness: str, transcript: str, since: float, env: places.Environment) -> list[str]:
    """Files that may hold what a session did after `since`."""
    known = [transcript] if os.path.isfile(transcript) else []
    others = related_files(harness, transcript) if known else stored_files(harness, env)
    return known + [path for path in others if changed(path) >= since - MTIME_SLACK]


def changed(path: str) -> float:
    """SQLite writes to a log beside the database."""
    times = [0.0]
    for name in (path, f"{path}-wal"):
        with contextlib.suppress(OSError):
            times.append(os.path.getmtime(name))
    return max(times)
