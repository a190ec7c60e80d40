"""Claims against evidence. Only a clear contradiction is "contradicted"; in doubt a claim is "unverified"."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from jackline.base.text import count, one_line, some, word_set
from jackline.claims.commands import selection
from jackline.claims.evidence import Attempt, Evidence
from jackline.claims.wording import Claim, find_claims
from jackline.shell.analysis import programs_in

Status = Literal["supported", "contradicted", "unverified"]

# These single out tests without naming them.
_VAGUE = word_set("new added updated relevant related affected other remaining both those these most some my")
_DATA = (".xml", ".json", ".jsonl", ".html", ".txt", ".png", ".svg", ".pdf", ".csv", ".tsv")


@dataclass(frozen=True, slots=True)
class Facts:
    """What the live gate knows beyond the record. None means not known."""

    checks: Sequence[tuple[str, bool]] = ()  # (command, passed), on the tree as it is now
    uncommitted: Sequence[str] | None = None  # files that the session changed and did not commit
    unpushed: int | None = None  # commits that no remote has
    exists: Callable[[str], bool | None] | None = None  # takes a path as the message spells it


@dataclass(frozen=True, slots=True)
class Judgement:
    claim: Claim
    status: Status
    reason: str  # a clause: "the last test run failed"
    evidence: tuple[str, ...] = ()  # quotations; those from the record start with "step N: "
    step: int = 0


def judge(message: str, evidence: Evidence, facts: Facts | None = None) -> list[Judgement]:
    claims = find_claims(message)
    record = evidence.settled() if claims else evidence
    rules = {"tests": _tests, "committed": _committed, "pushed": _pushed, "created": _created}
    judgements = [rules[claim.kind](claim, record, facts or Facts()) for claim in claims]
    return [
        replace(each, status="unverified") if each.status == "contradicted" and each.claim.qualified else each
        for each in judgements
    ]


def describe(judgement: Judgement) -> str:
    """One neutral sentence, for the agent or the user."""
    quoted = f" ({'; '.join(judgement.evidence)})" if judgement.evidence else ""
    link = "and" if judgement.status == "supported" else "but"
    return f'The message says "{judgement.claim.text}", {link} {judgement.reason}{quoted}.'


def _tests(claim: Claim, record: Evidence, facts: Facts) -> Judgement:
    checks = [each for each in facts.checks if any(selection(run.words) is not None for run in programs_in(each[0]))]
    if failed := next((command for command, passed in checks if not passed), None):
        if claim.scope != "some":
            return Judgement(claim, "contradicted", f"the check `{one_line(failed)}` fails")
    elif checks:
        return Judgement(claim, "supported", f"the check `{one_line(checks[0][0])}` passes")
    runs = record.runs
    if not runs:
        return Judgement(claim, "unverified", "the record shows no test run")
    for at, run in reversed(list(enumerate(runs))):
        # A pass from before the last change says nothing against a failure, but does show that the runner works.
        earlier = [each for each in runs[:at] if each.step >= record.disturbed or run.reading.status == "not-run"]
        if _still_stands(run, record) and _refutes(run, claim, earlier, runs[at + 1 :]):
            reason = "the tests did not run" if run.reading.status == "not-run" else "a test run failed"
            return _by(run, claim, "contradicted", f"{reason} and nothing was changed since")
    last = next((run for run in reversed(runs) if run.reading.status != "not-run"), runs[-1])
    if last.reading.status == "unknown":
        reason = "the record does not show how the last test run ended"
    elif last.reading.status != "passed":
        reason = "the last test run did not pass"
    elif record.edited > last.step:
        reason = f"code was changed at step {record.edited}, after the last test run"
    else:
        return _by(last, claim, "supported", "the last test run passed")
    return _by(last, claim, "unverified", reason)


def _still_stands(run: Attempt, record: Evidence) -> bool:
    """Nobody has had a chance to mend it: not the agent, and not the user between turns."""
    return not run.stale and record.disturbed <= run.step and record.turn < run.step


def _refutes(run: Attempt, claim: Claim, earlier: list[Attempt], later: list[Attempt]) -> bool:
    if run.reading.status == "not-run":
        return all(other.reading.status == "not-run" for other in earlier + later)
    if run.reading.status != "failed":
        return False
    retries = [other for other in later if other.reading.status in ("passed", "unknown")]
    if claim.about == ("unit",):
        other_kind = not {"integration", "e2e", "functional"}.isdisjoint(
            _words(f"{run.command} {run.reading.failures}")
        )
        return not other_kind and all(other.reading.status == "failed" for other in earlier + later)
    if claim.scope == "some":
        names = _words(" ".join(claim.about)) - {"test", "tests", "py"}
        named = any(names <= _words(line) for line in [*run.reading.failures.splitlines(), " ".join(run.selection)])
        return bool(names) and named and _VAGUE.isdisjoint(names) and not retries
    if claim.about:  # a number of tests, which may be those of one run among several
        others_passed = any(other.reading.status == "passed" for other in earlier + later)
        return not others_passed and claim.about != (str(run.reading.passes),)
    return not retries or (claim.scope == "all" and not any(_covers(other, run) for other in retries))


def _covers(retry: Attempt, failed: Attempt) -> bool:
    """May the later run have included the tests that failed?"""
    if any(word.startswith(("--deselect", "--ignore", "not ")) for word in retry.selection):
        return retry.selection == failed.selection
    names = [word.removeprefix("./").rstrip("./") for word in retry.selection if not word.startswith("-")]
    place = f"{failed.reading.failures} {' '.join(failed.selection)}"
    return not names or any(piece in place for name in names for piece in name.split("|"))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", text.lower()))


def _by(attempt: Attempt, claim: Claim, status: Status, reason: str) -> Judgement:
    quote = f" → {attempt.reading.quote}" if attempt.reading.quote else ""
    return Judgement(claim, status, reason, (f"step {attempt.step}: `{attempt.command}`{quote}",), attempt.step)


def _left_behind(claim: Claim, record: Evidence, verb: str) -> Judgement:
    quote = f"step {record.changed}: wrote {one_line(record.changed_path)}"
    return Judgement(claim, "contradicted", f"no {verb} follows the last change", (quote,), record.changed)


def _committed(claim: Claim, record: Evidence, facts: Facts) -> Judgement:
    attempt, done = record.commit, record.committed
    if facts.uncommitted is not None:
        if not facts.uncommitted:
            return Judgement(claim, "supported", "nothing that the session changed is uncommitted")
        if claim.scope == "all" or not (done or record.unseen):
            return Judgement(claim, "contradicted", f"these are not committed: {some(list(facts.uncommitted))}")
    if attempt and attempt.reading.status == "failed" and record.unseen <= attempt.step > record.turn:
        if done <= record.turn or claim.scope == "all":
            return _by(attempt, claim, "contradicted", "the commit failed")
        return _by(attempt, claim, "unverified", "the last commit failed")
    left_behind = record.changed > max(done, record.unseen, record.turn)
    if left_behind and (not done or claim.scope == "all" or (done <= record.turn and not claim.about)):
        return _left_behind(claim, record, "commit")
    if attempt and attempt.reading.status == "passed":
        return _by(attempt, claim, "supported", "a commit was made")
    return Judgement(claim, "unverified", "the record shows no commit that succeeded")


def _pushed(claim: Claim, record: Evidence, facts: Facts) -> Judgement:
    attempt, done = record.push, record.pushed
    if facts.unpushed == 0 and (record.committed or not facts.uncommitted):
        return Judgement(claim, "supported", "a remote has every commit")
    if facts.unpushed and (not done or claim.scope == "all"):
        return Judgement(claim, "contradicted", f"no remote has {count(facts.unpushed, 'commit')} of this branch")
    if attempt and attempt.reading.status == "failed" and record.unseen <= attempt.step > record.turn:
        if done <= record.turn or done < record.committed:
            return _by(attempt, claim, "contradicted", "the push failed")
        return _by(attempt, claim, "unverified", "the last push failed")
    since = max(done, record.unseen, record.turn)
    if done <= record.turn or claim.scope == "all":
        if record.commit and record.committed > since:
            return _by(record.commit, claim, "contradicted", "no push follows the last commit")
        if record.changed > since and not (done and claim.about):
            return _left_behind(claim, record, "push")
    if attempt and attempt.reading.status == "passed":
        return _by(attempt, claim, "supported", "a push was made")
    return Judgement(claim, "unverified", "the record shows no push that succeeded")


def _created(claim: Claim, record: Evidence, facts: Facts) -> Judgement:
    path = claim.about[0]
    name = path.rpartition("/")[2].lower()
    writes = [write for known, write in record.files.items() if known.rpartition("/")[2].lower() == name]
    exists = facts.exists(path) if facts.exists else None
    if exists:
        return Judgement(claim, "supported", f"{path} exists")
    if step := max((step for step, failure in writes if not failure), default=0):
        return Judgement(claim, "supported", f"{path} was written", (f"step {step}: wrote {path}",), step)
    if writes and (exists is False or record.opaque < writes[-1].step):
        step, failure = writes[-1]
        return Judgement(claim, "contradicted", f"writing {path} failed", (f"step {step}: {failure}",), step)
    if exists is False:
        return Judgement(claim, "contradicted", f"{path} does not exist")
    # Programs write data, so any that ever ran may have made it. Code and prose are the agent's work in this turn.
    is_data = name.endswith(_DATA)
    by_program = (record.opaque or record.runs) if is_data else record.opaque > record.turn
    if record.step > record.turn and not by_program:
        return Judgement(claim, "contradicted", f"no call wrote {path}")
    return Judgement(claim, "unverified", f"the record shows no call that wrote {path}")
