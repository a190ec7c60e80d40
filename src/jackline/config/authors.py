"""Who changed a config file since it was last looked at: the person, or an agent's call?

Every hook looks, so an agent's change is first seen while its call is still open on record.
"""

import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePath

from jackline.base import places, reflog
from jackline.events import End, Event, Prompt, Start, Stop
from jackline.ledger.kinds import Decision, Returned
from jackline.ledger.records import Record, SessionInfo
from jackline.ledger.store import Ledger

_SESSIONS, _RECORDS = 20, 400
_ABANDONED_AFTER = 600  # seconds; a harness that was killed leaves its call open for ever
_LEAVES_FILES = {"status", "diff", "log", "show", "add", "commit", "push", "fetch", "branch", "tag", "blame", "grep"}
_LEAVES_FILES |= {"rev-parse", "ls-files", "remote", "config", "describe", "shortlog", "reflog", ""}
_IN_BACKGROUND = re.compile(r"(?<![&>|])&(?![&>])|\b(?:setsid|disown)\b")


def changed_by_agent(ledger: Ledger, path: str, session: str, arriving: Sequence[Event]) -> bool:
    """`session` is the one whose hook is asking, and `arriving` what that hook has not recorded yet."""
    folder = os.path.dirname(path)
    for info in ledger.sessions()[:_SESSIONS]:
        is_own = info.id == session
        if not is_own and (time.time() - info.updated > _ABANDONED_AFTER or not _are_related(info.root, folder)):
            continue
        kinds = (Decision, Returned, Prompt, Stop, End)
        records = list(ledger.records(info.id, *kinds, after=info.length - _RECORDS))
        events = arriving if is_own else ()
        # A call that the person turned down or interrupted may never get a result.
        person_speaks = any(isinstance(each, Prompt | Start) for each in events)
        for call in _open_calls(records):
            if _replaces(call, path) or (_may_write(call) and not person_speaks):
                return True
        if records and not isinstance(records[-1].body, Stop | End) and _switched_branch(info, path):
            return True
    return False


def _are_related(root: str, folder: str) -> bool:
    ours, theirs = PurePath(places.main_checkout(root)), PurePath(places.main_checkout(folder))
    return ours.is_relative_to(theirs) or theirs.is_relative_to(ours)


def _open_calls(records: Sequence[Record]) -> list[Decision]:
    """This turn's calls that have no result yet, and its background jobs."""
    waiting: dict[str, Decision] = {}
    jobs: list[Decision] = []
    for record in records:
        match body := record.body:
            case Decision() if body.may_run:
                waiting[body.id] = body
                if body.input.get("run_in_background") or _IN_BACKGROUND.search(body.command):
                    jobs.append(body)
            case Returned():
                if (call := waiting.pop(body.call_id, None)) and body.outcome == "background":
                    jobs.append(call)
            case Prompt():
                waiting, jobs = {}, []
            case Stop() | End():
                waiting = {name: call for name, call in waiting.items() if call.agent != record.agent}
    return [*waiting.values(), *jobs]


def _replaces(call: Decision, path: str) -> bool:
    moves_tree = any(program.git_verb not in _LEAVES_FILES for program in call.programs or ())
    return moves_tree or any(PurePath(path).is_relative_to(each) for each in call.changes)


def _may_write(call: Decision) -> bool:
    runs_gh = any(program.name in ("gh", "glab") for program in call.programs or ())
    return call.opaque or runs_gh or call.kind in ("stdin", "mcp", "code")


def _switched_branch(info: SessionInfo, path: str) -> bool:
    """Did the file come with a checkout in the middle of a turn? Git writes its log after the files."""
    folder = os.path.dirname(path)
    with suppress(OSError):
        if max(info.updated, os.stat(path).st_ctime) <= reflog.last_written(folder):
            return any(
                move.action.startswith("checkout") and move.old != move.new for move in reflog.latest(folder)[-1:]
            )
    return False
