"""What restore points add to a warm hook, against a bare Python start in the same run, and how the store grows.

python -m benchmarks.restore_points [--rounds 21] [--only small|big|data|store]
"""

import argparse
import itertools
import os
import random
import shutil
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from benchmarks.hook_cost import BARE, Payload, run
from jackline.scripted.box import Box
from jackline.setup.launcher import launcher
from jackline.tree.store import store_folder

_numbers = itertools.count()
TURN = "a turn's start"
SETTLE = 0.03  # a real call takes longer than this; a file that changed more recently is read twice


class Agent:
    """Sends Claude Code's payloads to the registered hook, and keeps each one's time."""

    def __init__(self, box: Box) -> None:
        self.box, self.times = box, defaultdict[str, list[float]](list)

    def send(self, case: str, event: str, **fields: object) -> None:
        payload: Payload = {"session_id": "s", "cwd": str(self.box.project), "hook_event_name": event, **fields}
        self.times["bare"].append(run(self.box, BARE, payload))
        self.times[case].append(run(self.box, (*launcher(), "hook", "claude-code"), payload))

    def call(self, case: str, tool: str, act: Callable[[], object] | None, **arguments: str) -> None:
        """Without `act`, the call is only judged."""
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"call-{next(_numbers)}"}
        self.send(f"before {case}", "PreToolUse", **call)
        if act:
            act()
            time.sleep(SETTLE)
            self.send(f"after {case}", "PostToolUse", **call, tool_response={"stdout": "ok"})

    def start(self) -> None:
        self.send("warming up", "Notification")
        self.send("the project's first look", "SessionStart", source="startup")

    def turn(self, files: list[Path]) -> None:
        one, other = random.sample(files, 2)
        self.send(TURN, "UserPromptSubmit", prompt="Go on with the invoices.")
        self.call("a read", "Read", lambda: None, file_path=str(one))
        self.call("an edit", "Edit", lambda: grow(one), file_path=str(one), old_string="a", new_string="b")
        self.call("a call with unknown effects", "Bash", lambda: grow(other), command="python tools/generate.py")
        self.send("a stop", "Stop", last_assistant_message="Paused.")


def grow(path: Path) -> None:
    with path.open("a") as file:
        print(f"total_{next(_numbers)} = {random.random()}", file=file)


def fill(box: Box, number: int) -> list[Path]:
    """Committed files of 4 KB, twenty to a folder, in twenty folders at the top."""
    paths = [box.project / f"package_{each // 20 % 20}/module_{each // 20}/file_{each}.py" for each in range(number)]
    for path in paths:
        box.write(path, "".join(f"total_{line} = round({random.random()}, 2)\n" for line in range(100)))
    box.check("git", "config", "gc.auto", "0")
    box.commit()
    time.sleep(1)
    box.check("git", "status", "--short")  # so that git's index is settled, as after a day's use
    return paths


def hooks_at(files: int, rounds: int) -> None:
    with Box() as box:
        paths, agent = fill(box, files), Agent(box)
        agent.start()
        for _ in range(rounds):
            agent.turn(paths)
            agent.times["`git status`"].append(run(box, ("git", "status", "--short"), {}))
    medians = {case: statistics.median(times) for case, times in agent.times.items() if case != "warming up"}
    bare = medians.pop("bare")
    print(f"\n| {files:,} files | Over a bare start ({bare * 1000:.1f} ms) |\n|---|---|")
    for case, seconds in medians.items():
        print(f"| {case} | {seconds / bare:.1f}x |")
    print(f"| a turn's start, over `git status` | {medians[TURN] / medians['`git status`']:.1f}x |")


def much_data() -> None:
    """5,000 untracked, read-only files of 3 MB. The first 100 are random bytes, so that saving costs its full price."""
    with Box() as box:
        if shutil.disk_usage(box.project).free < 3 << 30:
            raise SystemExit("This needs 3 GB of free disk.")
        box.write("jackline.toml", 'paths.readonly = ["data/**"]\n')
        paths, agent = fill(box, 1_000), Agent(box)
        for number in range(5_000):
            with box.write(f"data/{number}.bin", f"{number}").open("ab") as file:
                file.write(os.urandom(3_000_000 - 5)) if number < 100 else file.truncate(3_000_000)
        agent.start()
        for _ in range(5):
            agent.turn(paths)
        agent.call("`rm -rf data`", "Bash", None, command="rm -rf data")
        size = stored(box)
    print("\n| With 15 GB of untracked data | Slowest |\n|---|---|")
    for case, times in agent.times.items():
        if case not in ("bare", "warming up"):
            print(f"| {case} | {max(times):.2f} s |")
    print(f"\nThe store then holds {size:,.0f} MB.")


def growth() -> None:
    with Box() as box:
        paths, agent = fill(box, 1_000), Agent(box)
        agent.start()
        first = stored(box)
        for _ in range(334):
            agent.turn(paths)
        print(f"\nThe store of 1,000 files: {first:.1f} MB at first, {stored(box):.1f} MB after 1,002 steps.")


def stored(box: Box) -> float:
    return sum(entry.stat().st_size for entry in os.scandir(store_folder(box.env))) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--only", choices=("small", "big", "data", "store"))
    options = parser.parse_args()
    random.seed(0)
    parts: dict[str, Callable[[], None]] = {
        "small": lambda: hooks_at(1_000, options.rounds),
        "big": lambda: hooks_at(50_000, options.rounds),
        "data": much_data,
        "store": growth,
    }
    for name, part in parts.items():
        if options.only in (None, name):
            part()


if __name__ == "__main__":
    main()
