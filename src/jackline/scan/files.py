"""Scanning one file. This is the unit of work of a process or of a cluster's worker."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from jackline.base.errors import JacklineError
from jackline.events import Event, Finding
from jackline.scan.replay import Replay, Setup
from jackline.scan.review import Review, quote
from jackline.transcripts.files import NotATranscript, Transcript, read_file

SecondOpinion = Callable[[Iterable[Event]], list[Finding]]


@dataclass(frozen=True, slots=True)
class ScannedFile:
    path: str
    reviews: list[Review]
    error: str = ""  # the reviews are what could be read before it
    foreign: bool = False  # the error is only that the file is no transcript


def scan_files(paths: Iterable[str], setup: Setup) -> list[ScannedFile]:
    return [scan_file(path, setup) for path in paths]


def scan_file(path: str, setup: Setup, opinion: SecondOpinion | None = None) -> ScannedFile:
    return scan_transcripts(path, read_file(path), setup, opinion)


def scan_transcripts(
    path: str, transcripts: Iterator[Transcript], setup: Setup, opinion: SecondOpinion | None = None
) -> ScannedFile:
    reviews: list[Review] = []
    last: Transcript | None = None

    def count_skipped() -> None:
        """Bad lines after a whole session are only met in the search for the next."""
        if last:
            reviews[-1].skipped = last.skipped

    try:
        for transcript in transcripts:
            count_skipped()
            replay, opinions = Replay(transcript, setup), []
            try:
                events = replay.events()
                if opinion:
                    opinions = opinion(events)
                deque(events, maxlen=0)
            finally:
                reviews.append(replay.finish(opinions))
                last = transcript
    except JacklineError as error:
        return ScannedFile(path, reviews, str(error), isinstance(error, NotATranscript))
    except OSError as error:
        return ScannedFile(path, reviews, f"Cannot read {path}: {error.strerror or error}.")
    except Exception as error:  # one odd file must not cost the rest
        return ScannedFile(path, reviews, f"Cannot read {path} to its end. This is a bug: {quote(repr(error), 200)}")
    finally:
        count_skipped()
    return ScannedFile(path, reviews, " ".join(last.unread[:3]) if last else "")
