"""Reasons why a transcript may hold calls that the audit did not see."""

from collections.abc import Iterable, Iterator, Sequence

from jackline.audit.judgements import Judgement
from jackline.audit.witnesses import Witness
from jackline.base.text import count, one_line, some
from jackline.harnesses import registry
from jackline.ledger.store import Ledger


def layout_doubts(witnesses: Sequence[Witness], ledger: Ledger) -> Iterator[str]:
    for each in witnesses:
        unknown = [call for call in each.orphans if not ledger.records_of_call(call)]
        strays = [*each.strays, *(f"a result of the unknown call {call}" for call in unknown)]
        if strays:
            yield f"{each.path} has an unknown layout ({some(list(dict.fromkeys(strays)), 3)}). Upgrade Jackline."
        if each.unreadable:
            yield f"{each.path} has {count(each.unreadable, 'line')} that cannot be read and may hold calls."


def blind_spots(witnesses: Sequence[Witness], judgements: Sequence[Judgement], unjudged: int) -> Iterator[str]:
    """Notes on what is no gap, but keeps the audit from saying "all covered"."""
    heard = {each.agent for each in witnesses} | {ran.call.agent for each in witnesses for ran in each.executions}
    if missing := sorted({each.call.agent for each in judgements if each.finished and each.call.agent} - heard):
        yield f"no transcript was found for the subagent {some(missing, 3)}, so gaps cannot show there."
    if unjudged:
        yield f"{count(unjudged, 'call')} failed without a decision, and may or may not have started."


def version_remarks(versions: Iterable[tuple[str, str]]) -> tuple[list[str], list[str]]:
    """By harness and version: a doubt for an untested series, and a note for another patch release of a tested one."""
    doubts, notes = [], []
    for harness, version in sorted({(harness, version) for harness, version in versions if version}):
        facts = registry.harness(harness)
        if version in facts.tested_versions:
            continue
        text = f"{facts.title} {one_line(version, 40)} is an unknown version (tested: {some(facts.tested_versions)})"
        if _series(version) in map(_series, facts.tested_versions):
            notes.append(f"{text}, but of a tested series.")
        else:
            doubts.append(f"{text}. It may have calls that Jackline cannot see.")
    return doubts, notes


def _series(version: str) -> list[str]:
    return version.split(".")[:2]
