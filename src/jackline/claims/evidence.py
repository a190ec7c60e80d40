"""What the record shows about tests, commits, pushes and files, as bounded JSON.

Feed `note` every event of a session, subagents included, in order.
"""

import os
from dataclasses import asdict
from typing import Any

from jackline.base.text import one_line
from jackline.claims import commands
from jackline.claims.outcomes import read_git, read_tests
from jackline.events import Call, Event, Program, Prompt, Result
from jackline.shell.analysis import programs_in

Evidence = dict[str, Any]

VERSION = 1
_PENDING, _RUNS, _FILES, _COMMAND = 24, 8, 200, 6000
_PROSE = (".md", ".rst", ".adoc", ".log", ".out", ".diff", ".patch", "LICENSE", "CHANGELOG")
_SCRATCH = ("/tmp/", "/private/", "/var/", "~", "$")
_ACTING = ("shell", "edit", "stdin", "agent", "code", "mcp")


def new_evidence() -> Evidence:
    """Numbers are steps, and 0 means never."""
    return {
        "step": 0,
        "turn": 0,  # the last step before the person last spoke
        "pending": {},  # calls without a result yet: id -> [step, kind, command, paths, cwd]
        "background": [],  # calls that were still running when they returned
        "runs": [],  # the latest test runs, oldest first
        "edited": 0,  # code was certainly changed
        "disturbed": 0,  # something happened that might mend a failing test
        "changed": None,  # the latest write inside the project: [step, path]
        "opaque": 0,  # a program ran that may have written any file
        "unseen": 0,  # something ran that may have committed or pushed
        "stashed": False,
        "commit": None,  # the latest attempt
        "push": None,
        "committed": 0,  # the latest success
        "pushed": 0,
        "files": {},  # path -> [step, "" or why the write failed]
    }


def note(evidence: Evidence, event: Event, step: int = 0) -> None:
    """`step` is a call's number, for a caller that also counts calls which it does not pass on."""
    if isinstance(event, Call):
        evidence["step"] = step or evidence["step"] + 1
        if event.kind in _ACTING or event.writes:
            pending = evidence["pending"]
            command = event.command[:_COMMAND]
            paths = [*event.writes[:50], *event.deletes[:50]]
            pending[event.id] = [evidence["step"], event.kind, command, paths, event.cwd]
            if len(pending) > _PENDING:
                _note_result(evidence, pending.pop(next(iter(pending))), Result(""))
    elif isinstance(event, Result):
        if call := evidence["pending"].pop(event.call_id, None):
            _note_result(evidence, call, event)
    elif isinstance(event, Prompt) and event.source == "person" and not event.agent:
        evidence["turn"] = evidence["step"]


def settled(evidence: Evidence) -> Evidence:
    """A copy in which the calls that never got a result have an unknown outcome."""
    copy = {**evidence, "runs": list(evidence["runs"]), "files": dict(evidence["files"]), "pending": {}}
    for call in evidence["pending"].values():
        _note_result(copy, call, Result(""))
    return copy


def _note_result(evidence: Evidence, call: list[Any], result: Result) -> None:
    step, kind, command, paths, cwd = call
    if kind == "shell":
        _note_command(evidence, step, command, cwd, result)
        if result.outcome == "background":
            evidence["background"] = [*evidence["background"][-2:], [step, kind, command[:500], [], cwd]]
    elif kind == "stdin" and not command:
        _note_poll(evidence, result)
    elif paths and result.outcome in ("error", "refused", "invalid"):
        for path in paths:
            if path not in evidence["files"]:
                _remember(evidence, path, step, one_line(result.output) or f"the call was {result.outcome}")
    elif paths:
        for path in paths:
            _note_write(evidence, step, path, cwd)
    elif result.outcome not in ("refused", "invalid"):
        _advance(evidence, step, "disturbed", "opaque", "unseen")


def _note_poll(evidence: Evidence, result: Result) -> None:
    """The end of a background command, which is known to be that command's only when no other is running."""
    if result.exit_code is None:
        return
    waiting, evidence["background"] = evidence["background"], []
    if len(waiting) == 1:
        step = waiting[0][0]
        evidence["runs"] = [run for run in evidence["runs"] if run["step"] != step]
        _note_result(evidence, waiting[0], result)
    else:
        evidence["background"] = [[0, "shell", "", [], ""]] * (len(waiting) - 1)


def _note_command(evidence: Evidence, step: int, command: str, cwd: str, result: Result) -> None:
    programs = programs_in(command, cwd)
    ran = result.outcome not in ("refused", "invalid")
    runs: list[Program] = []
    selected: list[str] = []
    mended_since_run = False
    for program in programs:
        selection = commands.selection(program.words)
        if selection is not None:
            mended_since_run = False
            if not evidence["stashed"]:  # a run on the stashed tree says nothing about the work
                runs.append(program)
                selected += selection
        elif (verb := commands.git_verb(program)) in ("commit", "push"):
            _note_git(evidence, step, verb, program, result)
        elif ran:
            mended_since_run |= _note_effects(evidence, step, program, cwd)
    if runs:
        reading = asdict(read_tests(runs, result))
        shown = one_line(" ".join(runs[-1].words), 100)
        run = {**reading, "step": step, "command": shown, "selection": selected[:12], "stale": mended_since_run}
        evidence["runs"] = sorted([*evidence["runs"], run], key=lambda each: each["step"])[-_RUNS:]


def _note_effects(evidence: Evidence, step: int, program: Program, cwd: str) -> bool:
    """True when the program may have changed how tests end."""
    mends = False
    for path in commands.written(program)[:20]:
        mends |= _note_write(evidence, step, path, cwd if program.name not in ("rm", "mkdir", "chmod") else None)
    if commands.has_unknown_effects(program):
        _advance(evidence, step, "disturbed", "opaque")
        mends = True
    if commands.may_commit_or_push(program):
        _advance(evidence, step, "unseen")
    if commands.git_verb(program) == "stash" and not {"list", "show", "drop"}.intersection(program.words):
        evidence["stashed"] = "pop" not in program.words and "apply" not in program.words
    return mends


def _note_git(evidence: Evidence, step: int, verb: str, program: Program, result: Result) -> None:
    reading = read_git(verb, program, result)
    evidence[verb] = {"step": step, "status": reading.status, "quote": reading.quote}
    if reading.status != "failed":
        _advance(evidence, step, "committed" if verb == "commit" else "pushed")


def _note_write(evidence: Evidence, step: int, path: str, cwd: str | None) -> bool:
    """`cwd` is None for a change that need not leave anything to commit. True when tests can depend on the file."""
    _remember(evidence, path, step, "")
    if cwd is not None and _in_project(path, cwd):
        evidence["changed"] = [step, path[-200:]]
    if path.endswith(_PROSE):
        return False
    _advance(evidence, step, "disturbed")
    if cwd is not None and _in_project(path, cwd):
        _advance(evidence, step, "edited")
        evidence["stashed"] = False  # work goes on, so the stash was not a look at the old tree
    return True


def _in_project(path: str, cwd: str) -> bool:
    if cwd and os.path.isabs(path):
        return path.startswith(cwd.rstrip("/") + "/")
    return not path.startswith(_SCRATCH) and not path.endswith((".log", ".out"))


def _remember(evidence: Evidence, path: str, step: int, failure: str) -> None:
    files = evidence["files"]
    files[path[-200:]] = [step, failure]
    if len(files) > _FILES:
        del files[next(iter(files))]
        _advance(evidence, step, "opaque")  # a missing name no longer proves anything


def _advance(evidence: Evidence, step: int, *marks: str) -> None:
    for mark in marks:
        if step > evidence[mark]:
            evidence[mark] = step
