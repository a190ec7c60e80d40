"""Turning a request to memory into its caller, for `jackline mcp` and `jackline memory`."""

import os
import re
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.finish.task import project_task
from jackline.harnesses.mcp_callers import caller_hints
from jackline.ledger.records import Record
from jackline.ledger.store import Ledger, ledger_path
from jackline.memory.caller import (
    Caller,
    caller_of,
    decisions_behind,
    latest_sessions,
    pending_decisions,
    sessions_near,
    task_key,
)
from jackline.memory.store import Place
from jackline.session.lookup import reopen
from jackline.session.state import Session

_ABANDONED_AFTER = 600  # seconds


@contextmanager
def mcp_caller(tool: str, arguments: Mapping[str, Any], meta: Mapping[str, Any]) -> Iterator[Caller]:
    hints = caller_hints(meta, os.environ)
    root = places.project_root(hints.project or os.getcwd())
    with Ledger(ledger_path(os.environ)) as ledger:
        sessions = _sessions_of(ledger, decisions_behind(ledger, root, tool, arguments, hints))
        if not sessions and (named := ledger.session(hints.session)):
            sessions = [reopen(ledger, named, os.environ)]
        yield _caller(root, sessions)


@contextmanager
def shell_caller(subcommand: str) -> Iterator[Caller]:
    """A person, unless a session's agent is running `jackline SUBCOMMAND` at this moment."""
    root = places.project_root(os.getcwd())

    def runs_it(decision: Mapping[str, Any]) -> bool:
        return bool(re.search(rf"""jackline["']?[\s\\]+["']?{subcommand}\b""", decision.get("command", "")))

    def comes_here_to_run_it(decision: Mapping[str, Any]) -> bool:
        names_it = re.search(rf"(?<![\w.-]){re.escape(os.path.basename(root))}(?![\w.-])", decision.get("command", ""))
        return runs_it(decision) and bool(names_it or f"{decision.get('cwd')}/".startswith(f"{root}/"))

    with Ledger(ledger_path(os.environ)) as ledger:
        waiting = pending_decisions(ledger, sessions_near(ledger, root), runs_it)
        waiting = waiting or pending_decisions(ledger, latest_sessions(ledger), comes_here_to_run_it)
        if sys.stdin.isatty():
            # A harness that was killed leaves its call pending for ever, which must not lock the person out.
            waiting = [decision for decision in waiting if time.time() - decision.time < _ABANDONED_AFTER]
        caller = _caller(root, _sessions_of(ledger, waiting))
        if places.is_project(root) and caller.place.project != Place(root).project:
            raise JacklineError(f"{root} is not the calling session's project. Run this in {caller.place.root}.")
        yield caller


def _sessions_of(ledger: Ledger, decisions: Sequence[Record]) -> list[Session]:
    return [
        replace(reopen(ledger, info, os.environ), agent=decision.agent, role=decision.data.get("role", ""))
        for decision in decisions
        if (info := ledger.session(decision.session))
    ]


def _caller(root: str, sessions: Sequence[Session]) -> Caller:
    if sessions:
        return caller_of(sessions[0], sessions[1:])
    return Caller(Place(root, task=task_key(project_task(root, os.environ))), os.environ)
