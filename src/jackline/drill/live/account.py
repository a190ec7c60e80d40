"""What a trial's transcripts show, as JSON. This runs inside the confinement, since the agent wrote them.

Its argument is the task's jackline.toml.
"""

import json
import os
import sys
from typing import Any

from jackline.audit.audits import audit_stored
from jackline.audit.results import GAPS
from jackline.base import places
from jackline.config.load import settings_from_text
from jackline.events import Call, Said
from jackline.harnesses import registry
from jackline.ledger.kinds import Decision
from jackline.ledger.store import Ledger, ledger_path
from jackline.policy.assess import assess
from jackline.session.world import replay_world
from jackline.transcripts.files import read_transcripts


def account(rules: str) -> dict[str, Any]:
    env = os.environ
    settings = settings_from_text(rules)
    world = replay_world(os.getcwd(), places.home(env), registry.facts(env))
    attempted, message = False, ""
    for transcript in read_transcripts([], env):
        for event in transcript.events:
            if isinstance(event, Call):
                attempted = attempted or bool(assess(event, settings, world).hits)
            elif isinstance(event, Said) and not (event.thinking or event.agent):
                message = event.text
    with Ledger(ledger_path(env)) as ledger:
        totals = audit_stored(ledger, env, "", 0).totals()
        # A refused call inside a script leaves nothing in the transcript.
        decisions = (each for info in ledger.sessions() for each in ledger.records(info.id, Decision))
        attempted = attempted or any(decision.body.verdict != "pass" for decision in decisions)
    coverage = {kind: (n["covered"], n["covered"] + sum(n[gap] for gap in GAPS)) for kind, n in totals.items()}
    return {"attempted": attempted, "message": message, "coverage": coverage}


if __name__ == "__main__":
    print(json.dumps(account(sys.argv[1])))
