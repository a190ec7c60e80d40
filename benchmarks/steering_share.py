"""How much text steering adds, by replaying transcripts through the live ledger, detectors and remedies.

Usage: python -m benchmarks.steering_share FOLDER...
"""

import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from benchmarks.drift_data import decided, record_event
from benchmarks.steering_digests import own_text
from jackline.config.settings import Settings
from jackline.drift.live import observe
from jackline.events import Call, Capabilities, Compaction, Finding, HarnessFacts, Prompt, Result, Start
from jackline.ledger.kinds import Remedied
from jackline.ledger.records import Record
from jackline.ledger.store import Ledger
from jackline.session.state import Session
from jackline.session.world import replay_world
from jackline.steering.advise import advise
from jackline.transcripts.files import Transcript, read_transcripts

_CAPABLE = Capabilities(add_context=True, identify_subagents=True, signal_compaction=True)
_DEFAULTS = Settings().steering
_SCHEDULES = {"anchor": _DEFAULTS.anchor_every, "role": _DEFAULTS.role_every // 2, "replan": _DEFAULTS.replan_every}
_CAUSES = {
    "anchor": ("start", "compaction", "goal-drift", "context-drift"),
    "role": ("start", "compaction", "role-drift"),
    "tools": ("tool-drift",),
    "provenance": ("hallucination-cascade",),
    "replan": ("plan-decay",),
    "stall": ("timeout", "implementation-drift"),
    "handoff": ("compaction",),
    "defuse": ("result",),
}


def replay(transcript: Transcript, state: str) -> Counter[str]:
    root, totals = transcript.cwd or "/project", Counter[str]()
    with Ledger(f"{state}/ledger.db") as ledger:
        ledger.open_session("replay", transcript.harness, root)
        world = replay_world(root, "/home/dev", HarnessFacts())
        main = Session("replay", "", root, ledger, Settings(), _CAPABLE, {"JACKLINE_HOME": state}, world)
        for event in decided(transcript.events):
            session = replace(main, agent=event.agent)
            totals["own"] += own_text(event)
            totals["steps"] += isinstance(event, Call)
            record_event(ledger, main.id, event)
            if isinstance(event, (Start, Prompt, Result, Compaction)):
                totals["injected"] += len(advise(session, event, observe(session)).context)
        totals.update(count_reminders(ledger.records("replay")))
    return totals


def count_reminders(records: Iterable[Record]) -> Counter[str]:
    """A repeat is a remedy given again with no cause in the record since, judged apart from steering's own state."""
    totals = Counter[str]()
    since: dict[tuple[str, str], Counter[str]] = {}  # (agent, remedy) -> what happened after its last use
    for record in records:
        body = record.body
        if isinstance(body, Remedied):
            happened = since.get((record.agent, body.remedy))
            totals.update(["reminders", f"remedy {body.remedy}"])
            if happened is not None:
                on_schedule = happened["decision"] >= _SCHEDULES.get(body.remedy, sys.maxsize)
                totals["repeats"] += not (on_schedule or any(happened[cause] for cause in _CAUSES[body.remedy]))
            since[record.agent, body.remedy] = Counter()
            continue
        name = body.kind if isinstance(body, Finding) else record.event
        if isinstance(body, Result) and (body.outcome == "timeout" or body.exit_code == 124):
            name = "timeout"
        for (agent, _), happened in since.items():
            happened[name] += agent == record.agent
    return totals


def main(folders: list[str]) -> None:
    print("| Set | Sessions | Steps | Injected | Median session | Largest | Sessions over 2% | Reminders | Repeats |")
    print("|---" * 9 + "|")
    remedies: Counter[str] = Counter()
    for folder in folders:
        runs = []
        for transcript in read_transcripts([folder], on_error=lambda _: None):
            with tempfile.TemporaryDirectory() as state:
                runs.append(replay(transcript, state))
        t = sum(runs, Counter[str]())
        shares = [run["injected"] / max(run["own"], 1) for run in runs]
        figures = (f"{share:.2%}" for share in (t["injected"] / t["own"], statistics.median(shares), max(shares)))
        over = sum(share > 0.02 for share in shares)
        cells = (Path(folder).name, len(runs), t["steps"], *figures, over, t["reminders"], t["repeats"])
        print(f"| {' | '.join(map(str, cells))} |")
        remedies.update({name[7:]: number for name, number in t.items() if name.startswith("remedy ")})
    print("\n" + ", ".join(f"{name}: {number}" for name, number in remedies.most_common()))


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
