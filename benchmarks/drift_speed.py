"""What the detectors cost: beside decoding the same JSON, at ten times the input, and in one hook process."""

import gzip
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from drift_data import PEOPLE, SWE_BENCH, Fed, arguments, count_steps, files, load

from jackline.drift.engine import Engine
from jackline.events import Call, Result
from jackline.ledger.records import event_data, event_name
from jackline.ledger.store import Ledger

# Run in a new process for each call. The spine is loaded first, since the hook pays for it anyway.
HOOK = """
import sys, time
import jackline.supervisor
from jackline.config.settings import Settings
from jackline.events import Capabilities
from jackline.ledger.store import Ledger
from jackline.session.state import Session
session = Session("s", "", "/", Ledger(sys.argv[1]), Settings(), Capabilities(), {})
start = time.process_time()
from jackline.drift.live import observe
observe(session)
print(time.process_time() - start)
"""


def seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def decode(texts: list[bytes]) -> None:
    for text in texts:
        try:
            json.loads(text)
        except ValueError:
            continue


def detect(runs: list[list[Fed]]) -> Engine:
    for run in runs:
        engine = Engine()
        for event, facts in run:
            engine.feed(event, facts)
    return engine


def hook_milliseconds(run: list[Fed]) -> list[float]:
    """The CPU time of `observe` in a new process, after each of the last 60 calls."""
    ends, times = [at for at, (event, _) in enumerate(run) if isinstance(event, Result)][-61:], []
    with tempfile.TemporaryDirectory() as folder, Ledger(f"{folder}/ledger.db") as ledger:
        ledger.open_session("s", "", "/")
        for at, (event, facts) in enumerate(run):
            call = event.id if isinstance(event, Call) else event.call_id if isinstance(event, Result) else ""
            known = {"changes": facts.changes, "opaque": facts.opaque} if facts else {}
            ledger.append("s", event_name(event), {**event_data(event), **known}, call, event.agent)
            if at in ends:
                done = subprocess.run(
                    [sys.executable, "-c", HOOK, ledger.path], capture_output=True, check=True, env={"HOME": folder}
                )
                times.append(1000 * float(done.stdout))
    return times[1:]


def main() -> None:
    options = arguments(__doc__).parse_args()
    longest: list[Fed] = []
    for name, patterns in (("people's transcripts", PEOPLE), ("SWE-bench runs", SWE_BENCH)):
        paths: list[Path] = [path for _, path in files(options.data, patterns, options.part)]
        whole = [gzip.decompress(path.read_bytes()) for path in paths]
        texts = [line for text in whole for line in text.splitlines()] if patterns is PEOPLE else whole
        runs = [load(path) for path in paths]
        cost, steps = seconds(lambda: detect(runs)), sum(map(count_steps, runs))  # noqa: B023
        ratio = cost / seconds(lambda: decode(texts))  # noqa: B023
        print(f"{name}: {ratio:.1f} times decoding, {1e6 * cost / steps:.0f} microseconds a step")
        longest = longest or max(runs, key=count_steps)
    for times in (1, 10, 100):
        size = len(json.dumps(detect([longest * times]).state))
        cost = seconds(lambda: detect([longest * times]))  # noqa: B023
        print(f"one session of {count_steps(longest) * times:,} steps: {cost:.2f} s, state {size / 1000:.0f} kB")
    spent = hook_milliseconds(longest)
    print(f"after a call, in a new process: median {statistics.median(spent):.1f} ms, largest {max(spent):.1f} ms")


if __name__ == "__main__":
    main()
