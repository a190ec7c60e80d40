"""Reading transcripts, and grouping them by session."""

import os
from collections.abc import Callable, Iterable

from jackline.audit.witnesses import Witness, witness
from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.transcripts.finding import related_files, stored_files
from jackline.transcripts.reading import NotATranscript, Transcript, read_file

Wanted = Callable[[Transcript], bool]

# File systems round the time of a change.
MTIME_SLACK = 2.0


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
        try:
            times.append(os.stat(name).st_mtime)
        except OSError:
            continue
    return max(times)
