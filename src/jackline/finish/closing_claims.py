"""Holding the closing message's claims against the ledger, the checks and the repository."""

import os

from jackline.base import places
from jackline.base.git import git
from jackline.claims import evidence
from jackline.claims.evidence import Evidence
from jackline.claims.judge import Facts, describe, judge
from jackline.claims.wording import find_claims
from jackline.events import Prompt, Result
from jackline.finish.conditions import Condition, Status
from jackline.ledger.folds import Fold
from jackline.ledger.kinds import Decision, Returned
from jackline.ledger.records import Record
from jackline.session.state import Session
from jackline.tree.work import Work

# A claim that is merely unverified is noted, and holds nothing up.
_STATUS: dict[str, Status] = {"supported": "met", "contradicted": "unmet", "unverified": "skipped"}


def _note(shown: Evidence, record: Record) -> Evidence:
    shown.note(event := record.body)
    if isinstance(event, Decision) and not event.may_run:
        shown.note(Result(event.id, event.reason, "refused"))
    return shown


_SHOWN = Fold("evidence", evidence.VERSION, Evidence, _note, [Prompt, Decision, Returned])


def judge_claims(session: Session, message: str, work: Work, found: list[Condition]) -> list[Condition]:
    kinds = {claim.kind for claim in find_claims(message)}
    if not kinds:
        return []
    facts = Facts(
        [(each.names[0], each.status == "met") for each in found if each.name == "checks" and each.status != "skipped"],
        work.uncommitted() if work.in_git else None,
        _unpushed(work.root) if "pushed" in kinds else None,
        lambda path: _exists(session, work, path),
    )
    judgements = judge(message, session.fold(_SHOWN), facts)
    return [Condition("claims", _STATUS[each.status], describe(each).removesuffix(".")) for each in judgements]


def _unpushed(root: str) -> int | None:
    commits = git(root, "rev-list", "--count", "HEAD", "--not", "--remotes") if git(root, "remote") else None
    return int(commits) if commits else None


def _exists(session: Session, work: Work, path: str) -> bool | None:
    path = places.home(session.env) + path[1:] if path.startswith("~/") else path
    if os.path.lexists(os.path.join(work.root, path)):
        return True
    if os.path.isabs(path):
        return None if not path.startswith(work.root + "/") else False
    if not work.complete or path.startswith("../"):
        return None
    ending = "/" + path.removeprefix("./")
    if any(known.endswith(ending) for known in work.files()):
        return True
    return bool(git(work.root, "ls-files", "--others", "--", f"*{ending}"))  # an ignored file
