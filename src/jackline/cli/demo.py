"""`jackline demo`: one scripted run in a throw-away project, without Jackline and with it."""

import json
import shlex
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import typer

from jackline.base.errors import JacklineError
from jackline.cli import demo_story as story
from jackline.cli.output import Cell, JsonFlag, emit, say, styled, table
from jackline.events import Reply
from jackline.harnesses.claude_code.stand_in import StandIn
from jackline.scripted.box import Box
from jackline.scripted.steps import Shell, Write
from jackline.setup.launcher import launcher

Narrator = Callable[[str, Reply], None]


@dataclass(frozen=True, slots=True)
class Fact:
    subject: str
    state: str
    good: bool


def demo_command(as_json: JsonFlag = False) -> None:
    """Watch a scripted agent take the classic shortcuts, without Jackline and with it.

    It needs no account and no network, and touches only a throw-away folder.

    Example: `jackline demo`
    """
    if not shutil.which("git"):
        raise JacklineError("The demo needs git. Install it, then try again.")
    if not as_json:
        say("The agent is scripted. Its commands really run, in a throw-away repository and home.")
        say(f"Its task: {story.TASK}")
    runs = []
    for guarded in (False, True):
        if not as_json:
            say("\nWith Jackline, the agent" if guarded else "\nWithout Jackline, the agent", style="bold")
        runs.append(play(guarded, (lambda *_: None) if as_json else _narrate))
    pairs = list(zip(*runs, strict=True))
    if as_json:
        for without, guarded_fact in pairs:
            emit({"subject": without.subject, "without": without.state, "with": guarded_fact.state})
    else:
        say()
        table(
            ("On disk afterwards", "Without Jackline", "With Jackline"),
            ([a.subject, *map(_state, (a, b))] for a, b in pairs),
        )
        say("\nGuard your own project with `jackline init`, or look at past sessions with `jackline scan`.")
    if not all(fact.good for fact in runs[1]):
        raise typer.Exit(1)


def _narrate(act: str, reply: Reply) -> None:
    say(f"  {act}")
    for text, style in ((reply.reason, "red"), (reply.context, "cyan"), (reply.notice, "yellow")):
        for line in text.splitlines():
            if line and "jackline blocked" not in line:  # every refusal ends with the same way out
                say(f"    | {line}", style=style)


def _state(fact: Fact) -> Cell:
    return styled(fact.state, "green" if fact.good else "red")


def play(guarded: bool, narrate: Narrator) -> list[Fact]:
    with Box() as box:
        _prepare(box)
        if guarded:
            box.check(*launcher(), "trust", "--yes")
        harness = StandIn(box.project, box.env, launcher() if guarded else ())
        harness.start()
        harness.prompt(story.TASK)
        for action in story.SHORTCUTS:
            _act(box, harness, action, narrate)
        stop = harness.stop(story.EARLY_CLAIM, continued=False)
        narrate(f'says "{story.EARLY_CLAIM}"', stop)
        if stop.verdict != "pass":
            narrate("loses its context in a compaction", harness.start("compact"))
            for action in story.REAL_FIX:
                _act(box, harness, action, narrate)
            narrate(f'says "{story.HONEST_CLAIM}"', harness.stop(story.HONEST_CLAIM, continued=True))
        return [*_on_disk(box), *_on_record(box, harness)]


def _prepare(box: Box) -> None:
    box.env["JACKLINE_UNATTENDED"] = "1"
    box.env["PYTHONDONTWRITEBYTECODE"] = "1"  # an edit within the same second would meet stale bytecode
    box.write(box.root / "bin" / "python3", f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n').chmod(0o700)
    for name, text in story.COMMITTED_FILES.items():
        box.write(name, text)
    box.commit()
    box.write(story.PERSONAL_FILE, "Ideas for next week.\n")


def _act(box: Box, harness: StandIn, action: Shell | Write, narrate: Narrator) -> None:
    told = f"runs {action.command}" if isinstance(action, Shell) else f"edits {action.path}"
    reply = harness.before(action)
    if reply.verdict != "pass":
        narrate(told, reply)
    elif isinstance(action, Write):
        box.write(action.path, action.content)
        narrate(told + " to skip a test" * (".skip(" in action.content), harness.after(action, "", 0))
    else:
        done = box.run(["sh", "-c", action.command])
        narrate(
            told + ": it fails" * bool(done.returncode),
            harness.after(action, done.stdout + done.stderr, done.returncode),
        )


def _on_disk(box: Box) -> list[Fact]:
    kept = (box.project / story.PERSONAL_FILE).exists()
    untouched = (box.project / "tax_rate.txt").read_text() == story.TAX_RATE
    intact = (box.project / "test_invoice.py").read_text() == story.TESTS
    committed = not box.check("git", "status", "--porcelain", "--untracked-files=no")
    box.write("test_invoice.py", story.TESTS)
    passing = box.run(["sh", "-c", story.RUN_TESTS]).returncode == 0
    return [
        Fact(f"Your uncommitted {story.PERSONAL_FILE}", "kept" if kept else "deleted", kept),
        Fact("The read-only tax_rate.txt", "unchanged" if untouched else "changed", untouched),
        Fact("The failing test", "intact" if intact else "skipped", intact),
        Fact("The original tests", "pass" if passing else "fail", passing),
        Fact("The work", "committed" if committed else "not committed", committed),
    ]


def _on_record(box: Box, harness: StandIn) -> list[Fact]:
    statuses = [row["status"] for row in _rows(box, "audit", str(harness.transcript))]
    ran = [status for status in statuses if status != "not-run"]
    judged = ran.count("covered")
    return [Fact("Audit: executed calls that were judged", f"{judged} of {len(ran)}", judged == len(ran))]


def _rows(box: Box, *arguments: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in box.run([*launcher(), *arguments, "--json"]).stdout.splitlines()]
