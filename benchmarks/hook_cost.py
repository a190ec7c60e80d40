"""The whole-process cost of `jackline hook`, against a bare Python start in the same run.

python -m benchmarks.hook_cost [--steps 10000] [--rounds 41]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jackline import supervisor
from jackline.base.servers import running_servers
from jackline.events import Prompt, Start
from jackline.harnesses import registry
from jackline.harnesses.claude_code import HARNESS, hooks
from jackline.ledger.store import Ledger, ledger_path
from jackline.scripted.box import Box, wait_for
from jackline.session.lookup import open_session
from jackline.setup.launcher import launcher

CONFIG = """\
[paths]
readonly = ["migrations/**"]

[[rules]]
name = "use-uv"
run = "pip install"
instead = "uv add <package>"

[done]
checks = ["true"]
committed = "unattended"
"""
TASK = "Fix the rounding of invoice totals in src/billing.py, and keep the public functions as they are."
BARE = (sys.executable, "-I", "-S", "-c", "pass")
REST_SECONDS = 12
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}

Payload = dict[str, Any]


class Run:
    """One session, with a transcript that grows as a real one does."""

    def __init__(self, box: Box, name: str) -> None:
        self.box, self.name, self.step = box, name, 0
        self.transcript = box.write(box.home / f"{name}.jsonl", "")

    def cases(self) -> Iterator[tuple[str, Payload]]:
        """One round of work."""
        file = f"src/module_{self.step % 37}.py"
        shell = self._call("Bash", command=f"grep -n 'def total_{self.step}' {file} | head -20 && pytest -q tests")
        yield "before a shell call", shell
        yield "after a shell call", self._after(shell, {"stdout": f"{self.step}: def total():\n" * 20 + "9 passed"})
        edit = self._call("Edit", file_path=f"{self.box.project}/{file}", old_string="a", new_string=f"b{self.step}")
        yield "before an edit", edit
        yield "after an edit", self._after(edit, {"structuredPatch": []})
        yield "before a refused call", self._call("Bash", command=f"pip install package{self.step}")

    def advance_to(self, steps: int) -> None:
        """Work up to a step in this process, through the same supervisor."""
        with Ledger(ledger_path(self.box.env)) as ledger:
            opening = [Start(), Prompt(TASK)]
            while self.step < steps:
                for _, payload in self.cases():
                    delivery = hooks.decode(payload, self.box.env)
                    assert delivery
                    session = open_session(ledger, delivery, registry.facts(self.box.env, HARNESS.name), self.box.env)
                    for event in (*opening, *delivery.events):
                        supervisor.handle(session, event)
                    opening = []
        self.transcript.write_text("")

    def _call(self, tool: str, **arguments: str) -> Payload:
        self.step += 1
        text = {"type": "text", "text": f"Next I check how total_{self.step} rounds in src/billing.py."}
        row = {"type": "assistant", "message": {"content": [text], "usage": {"input_tokens": 20_000 + self.step}}}
        with self.transcript.open("a") as file:
            print(json.dumps(row), file=file)
        where = {"session_id": self.name, "cwd": str(self.box.project), "transcript_path": str(self.transcript)}
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"{self.name}-{self.step}"}
        return {**where, "hook_event_name": "PreToolUse", **call}

    def _after(self, call: Payload, response: Payload) -> Payload:
        return {**call, "hook_event_name": "PostToolUse", "tool_response": response}


def run(box: Box, argv: tuple[str, ...], payload: Payload, **env: str) -> float:
    with tempfile.TemporaryFile("w+") as stdin:
        print(json.dumps(payload), file=stdin)
        stdin.seek(0)
        started = time.perf_counter()
        done = subprocess.run(
            argv, stdin=stdin, capture_output=True, text=True, cwd=box.project, env=box.env | env, check=True
        )
        seconds = time.perf_counter() - started
    if "failed" in done.stdout or "not working" in done.stdout:
        raise SystemExit(f"The hook reported a fault: {done.stdout}")
    time.sleep(0.01)  # hooks do not follow each other at once, and a worker that is ending would slow the next
    return seconds


def server_at_rest(box: Box) -> str:
    """Linux only."""
    (path,) = running_servers(box.env)

    def processes() -> list[Path]:
        return [each for each in Path("/proc").glob("[0-9]*") if _runs(each, path)]

    wait_for(lambda: len(processes()) == 1, "the spare worker to end", pause=1)
    (server,) = processes()
    before = int((server / "schedstat").read_text().split()[0])
    time.sleep(REST_SECONDS)
    share = (int((server / "schedstat").read_text().split()[0]) - before) / 1e9 / REST_SECONDS
    size = int((server / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
    return f"{size / 1e6:.0f} MB and {share:.2%} of a core"


def _runs(process: Path, socket_path: Path) -> bool:
    try:
        return bytes(socket_path) in (process / "cmdline").read_bytes()
    except OSError:
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=41)
    options = parser.parse_args()
    hook, mcp = (*launcher(), "hook", HARNESS.name), (*launcher(), "mcp")
    with Box() as box:
        box.write("jackline.toml", CONFIG)
        for number in range(37):
            box.write(f"src/module_{number}.py", "a\n")
            box.write(f"migrations/{number}.sql", "select 1;\n")
        box.commit()
        box.check(*launcher(), "init", "--harness", HARNESS.name, "--yes")
        runs = {10: Run(box, "short"), options.steps: Run(box, "long")}
        for steps, session in runs.items():
            session.advance_to(steps)
        call = next(runs[10].cases())[1]
        initialize = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
        once = {"the first hook, which starts the server": run(box, hook, call)}
        once["the first `jackline mcp`, up to its end"] = run(box, mcp, initialize)
        bare: list[float] = []
        times: dict[str, dict[int, list[float]]] = {}
        for _ in range(options.rounds):
            for steps, session in runs.items():
                for case, payload in session.cases():
                    bare.append(run(box, BARE, payload))
                    times.setdefault(case, {}).setdefault(steps, []).append(run(box, hook, payload))
        for case, argv, payload, env in (
            ("a later `jackline mcp`", mcp, initialize, {}),
            (
                "before a shell call, as 0.1.0 registered it",
                (sys.executable, "-I", "-m", "jackline", *hook[-2:]),
                call,
                {},
            ),
            ("before a shell call, with `JACKLINE_SERVER=off`", hook, call, {"JACKLINE_SERVER": "off"}),
        ):
            once[case] = statistics.median(run(box, argv, payload, **env) for _ in range(7))
        rest = server_at_rest(box) if sys.platform == "linux" else "not measured"
    base = statistics.median(bare)
    print(f"python -I -S -c pass: {base * 1000:.1f} ms; Python {sys.version.split()[0]}, {os.cpu_count()} cores\n")
    print(f"| Hook | From step 10 | From step {options.steps:,} |\n|---|---|---|")
    for case, by_length in times.items():
        early, late = (statistics.median(samples) / base for samples in by_length.values())
        print(f"| {case} | {early:.1f}x | {late:.1f}x |")
    print("\n| Other starts | |\n|---|---|")
    for case, seconds in once.items():
        print(f"| {case} | {seconds / base:.1f}x |")
    print(f"\nThe server at rest, with the MCP library loaded: {rest}.")


if __name__ == "__main__":
    main()
