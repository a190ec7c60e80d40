"""How much digests save, and whether they keep what the agent went on to use.

Usage: python -m benchmarks.steering_digests FOLDER...
"""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from jackline.base.redact import redact
from jackline.base.text import both_ends
from jackline.config.settings import Steering
from jackline.events import Call, Event, Prompt, Result, Said
from jackline.steering.digest import asked_to_read, digest_lines
from jackline.steering.output import digest_heading
from jackline.transcripts.files import read_transcripts

# Apart from the digest's own idea of a name: paths, file names, snake_case and camelCase.
_PATH = re.compile(r"(?<![\w./-])(?:/?(?:[\w.-]+/)+[\w.-]*\w|[\w-]+\.[a-z]{1,4}\b)")
_IDENTIFIER = re.compile(r"\b(?:_*[A-Za-z][A-Za-z0-9]*_\w+|[A-Za-z][a-z0-9]+[A-Z]\w*)")


@dataclass(frozen=True, slots=True)
class Case:
    command: str
    output: str
    following: list[str]  # the agent's next three calls


def names(text: str) -> set[str]:
    return {*_PATH.findall(text), *_IDENTIFIER.findall(text)}


def call_text(call: Call) -> str:
    return "\n".join((call.command, call.text, *call.reads, *call.writes, *call.deletes, *call.urls))


def own_text(event: Event) -> int:
    """The characters that an event adds to the window."""
    if isinstance(event, Call):
        return len(call_text(event))
    if isinstance(event, Result):
        return len(event.output)
    return len(event.text) if isinstance(event, (Prompt, Said)) else 0


def eligible(events: Iterable[Event], totals: Counter[str]) -> Iterator[Case]:
    calls: dict[str, Call] = {}
    cases: list[tuple[str, Case]] = []
    for event in events:
        totals["text"] += own_text(event)
        if isinstance(event, Call):
            calls[event.id] = event
            for agent, case in cases:
                if agent == event.agent and len(case.following) < 3:
                    case.following.append(call_text(event))
        elif isinstance(event, Result) and len(event.output) > Steering().digest_over:
            totals["long"] += 1
            if event.call_id in calls and not asked_to_read(calls[event.call_id]):
                cases.append((event.agent, Case(calls[event.call_id].command, event.output, [])))
    return (case for _, case in cases)


def score(case: Case) -> Counter[str]:
    whole = redact(case.output)
    shown = f"{digest_heading('out-1', whole)}\n{digest_lines(whole)}"
    ends = both_ends(case.output, len(shown))
    used = names(case.output) & names("\n".join(case.following))
    return Counter(
        eligible=1,
        before=len(case.output),
        after=len(shown),
        halved=2 * len(shown) <= len(case.output),
        used=len(used),
        kept=sum(name in shown for name in used),
        kept_by_ends=sum(name in ends for name in used),
    )


def row(title: str, t: Counter[str]) -> str:
    def share(part: int, whole: int) -> str:
        return f"{part / whole:.1%}" if whole else "-"

    cells = (
        *(title, t["long"], t["eligible"], t["halved"], share(t["after"], t["before"])),
        *(f"{t['kept']} of {t['used']} ({share(t['kept'], t['used'])})", share(t["kept_by_ends"], t["used"])),
        share(t["before"] - t["after"], t["text"]),
    )
    return f"| {' | '.join(map(str, cells))} |"


def main(folders: list[str]) -> None:
    print("| Set | Long | Eligible | Halved | Size | Names kept | By both ends | All text saved |\n" + "|---" * 8 + "|")
    overall: Counter[str] = Counter()
    for folder in folders:
        totals: Counter[str] = Counter()
        for transcript in read_transcripts([folder], on_error=lambda _: None):
            for case in eligible(transcript.events, totals):
                totals.update(score(case))
        print(row(Path(folder).name, totals))
        overall.update(totals)
    print(row("All", overall))


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
