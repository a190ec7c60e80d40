"""`jackline demo`."""

import shutil

import typer

from jackline.base.errors import JacklineError
from jackline.cli.output import Cell, JsonFlag, emit, say, styled, table
from jackline.demo.run import Fact, play
from jackline.demo.story import TASK
from jackline.events import Reply


def command(as_json: JsonFlag = False) -> None:
    """Watch a scripted agent take the classic shortcuts, without Jackline and with it.

    It needs no account and no network, and touches only a throw-away folder.

    Example: `jackline demo`
    """
    if not shutil.which("git"):
        raise JacklineError("The demo needs git. Install it, then try again.")
    if not as_json:
        say("The agent is scripted. Its commands really run, in a throw-away repository and home.")
        say(f"Its task: {TASK}")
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
