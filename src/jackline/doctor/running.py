"""Starting a harness for `jackline run`, with the caller's own input and output."""

import os
import shutil
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.text import one_line
from jackline.doctor.examining import examine_harness, harness_of, site_at, with_version
from jackline.doctor.own_state import check_config, check_ledger
from jackline.harnesses import registry
from jackline.harnesses.health import Check, Site, option_values

_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_FORWARDED = (*_FROM_KEYBOARD, signal.SIGTERM, signal.SIGHUP)


@dataclass(frozen=True, slots=True)
class Launch:
    id: str
    harness: str
    argv: tuple[str, ...]
    program: str  # the harness's executable; "" when a wrapper starts it
    site: Site


@dataclass(frozen=True, slots=True)
class Ending:
    exit_code: int  # negative when a signal killed the harness
    signal: int = 0  # the one that Jackline received


def prepare(argv: Sequence[str], harness: str, env: places.Environment) -> Launch:
    if not argv:
        raise JacklineError("Name the harness's command after `--`, as in: jackline run -- HARNESS ARGS")
    recognised = harness_of(argv[0])
    if not (harness or recognised):
        programs = ", ".join(each.program for each in registry.harnesses())
        raise JacklineError(f"{one_line(argv[0])!r} is none of {programs}. Say which harness it starts with --harness.")
    name = registry.harness(harness or recognised).name
    program = shutil.which(argv[0], path=env.get("PATH"))
    if program is None:
        raise JacklineError(f"{one_line(argv[0])} was not found, or is not executable.")
    folders = option_values(argv[1:], *getattr(registry.part(name, "health"), "FOLDER_OPTIONS", ()))
    folder = os.path.abspath(folders[-1] if folders and recognised else ".")
    run = os.urandom(8).hex()
    site = site_at(folder, {**env, "JACKLINE_UNATTENDED": "1"}, argv[1:])
    return Launch(run, name, tuple(argv), os.path.abspath(program) if recognised == name else "", site)


def preflight(launch: Launch) -> tuple[Launch, list[Check]]:
    """Doctor's checks for this command line, and the launch with the harness's version."""
    site = launch.site
    checks = [*check_config(site.root, site.env), *check_ledger(site.root, site.env)]
    if launch.program:
        site, version = with_version(registry.harness(launch.harness), launch.program, site)
        checks.append(version)
    return replace(launch, site=site), checks + examine_harness(launch.harness, site)


def run_harness(launch: Launch) -> Ending:
    received: list[int] = []
    process = None

    def forward(number: int, _: object) -> None:
        received.append(number)
        # The terminal has sent it to the harness too, and a second Ctrl-C means "quit at once".
        if process and not (number in _FROM_KEYBOARD and _holds_terminal()):
            process.send_signal(number)

    # A signal that the caller ignores, as under nohup, stays ignored for both.
    handlers = {each: signal.signal(each, forward) for each in _FORWARDED if signal.getsignal(each) != signal.SIG_IGN}
    try:
        process = subprocess.Popen(
            launch.argv, env={**launch.site.env, places.RUN_VARIABLE: launch.id}, close_fds=False
        )
        if received:
            process.send_signal(received[0])
        return Ending(process.wait(), received[0] if received else 0)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _holds_terminal() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
