"""The shell parser against `bash -n` and shfmt, and its speed. Commands are only parsed, never run.

python -m benchmarks.shell_parser COMMANDS.jsonl.gz
"""

import argparse
import contextlib
import gzip
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from jackline.shell.parser import MAX_LENGTH, ShellSyntaxError, parse
from tests.support.shell_oracles import bash_accepts, outline, shfmt_outline

TOOLS = Path(os.environ.get("JACKLINE_TOOLS") or Path(__file__).parents[1] / ".tools")

# The modules imported first are those that the hook has loaded by then.
FIRST_PARSE = """
import sys, time
sys.path.insert(0, sys.argv[1])
import __future__, collections.abc, typing, jackline.base.errors, jackline.base.text
start = time.process_time()
from jackline.shell.parser import parse
parse('cd "$HOME/app" && git add -A && git commit -m "$(date)" 2>&1 | tail -5')
print(time.process_time() - start)
"""

# A start, a piece that is repeated, and an end.
LONG_TEXTS = {
    "heredoc": ("cat <<EOF\n", "a line of text\n", "EOF"),
    "quoted argument": ('echo "', "some text ", '"'),
    "escapes": ("echo ", "a\\b", ""),
    "commands": ("", "ls -l; ", ""),
    "open parentheses": ("", "$((", ""),
}


def compare(command: str) -> str:
    try:
        ours = outline(parse(command))
    except ShellSyntaxError:
        ours = None
    if not bash_accepts(command):
        return "bash rejects, " + ("refused" if ours is None else "READ")
    theirs = shfmt_outline(TOOLS / "shfmt/bin/shfmt", command)
    if ours is None:
        return "bash accepts, REFUSED, shfmt " + ("rejects" if theirs is None else "accepts")
    if theirs is None:
        return "bash accepts, read, SHFMT REJECTS"
    return "bash accepts, read, " + ("same as shfmt" if ours == theirs else "DIFFERS")


def seconds_to_parse(text: str) -> float:
    start = time.process_time()
    with contextlib.suppress(ShellSyntaxError):
        parse(text)
    return time.process_time() - start


def report_agreement(commands: list[str]) -> None:
    outcomes: Counter[str] = Counter()
    for number, command in enumerate(commands, 1):
        outcome = compare(command)
        outcomes[outcome] += 1
        if not outcome.endswith(("same as shfmt", "refused")):
            print(f"line {number}: {outcome}", file=sys.stderr)
    for outcome, count in outcomes.most_common():
        print(f"{count:7,} {outcome}")


def report_start() -> None:
    source = str(Path(__file__).parents[1] / "src")
    first, bare = [], []
    with tempfile.TemporaryDirectory() as cache:
        python = [sys.executable, "-I", "-S", "-X", f"pycache_prefix={cache}", "-c"]
        for _ in range(31):
            first.append(float(subprocess.check_output([*python, FIRST_PARSE, source])))
            bare.append(float(subprocess.check_output([*python, "import time; print(time.process_time())"])))
    cost, baseline = statistics.median(first), statistics.median(bare)
    print(f"import and first parse: {cost * 1e3:.1f} ms, {cost / baseline:.2f} times Python's start")


def report_speed(commands: list[str]) -> None:
    percentiles = statistics.quantiles(map(seconds_to_parse, commands), n=100)
    print(f"per command: median {percentiles[49] * 1e3:.2f} ms, 99th percentile {percentiles[98] * 1e3:.2f} ms")
    for name, (start, piece, end) in LONG_TEXTS.items():
        repeats = (MAX_LENGTH - len(start + end)) // len(piece)
        small, large = (seconds_to_parse(start + piece * count + end) for count in (repeats // 10, repeats))
        print(f"{name}: {large:.3f} s at the length limit, {large / small:.1f} times a tenth of it")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("commands", type=Path, help='gzipped lines of {"command": ...}')
    options.add_argument("--speed-only", action="store_true")
    arguments = options.parse_args()
    with gzip.open(arguments.commands, "rt", encoding="utf-8") as lines:
        commands = [json.loads(line)["command"] for line in lines]
    report_start()
    report_speed(commands)
    if not arguments.speed_only:
        report_agreement(commands)


if __name__ == "__main__":
    main()
