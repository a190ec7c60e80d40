import json
import os
import random
import subprocess
import time

import pytest

from jackline.ledger.kinds import Decision
from jackline.ledger.store import Ledger, ledger_path
from jackline.setup.launcher import launcher
from tests.support.sessions import bash_payload

pytestmark = pytest.mark.usefixtures("shared_server")


def start_hooks(payloads):
    """All are running before any has its payload, so that they really meet at the ledger."""
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    processes = [subprocess.Popen([*launcher(), "hook", "claude-code"], text=True, **pipes) for _ in payloads]
    for process, payload in zip(processes, payloads, strict=True):
        process.stdin.write(json.dumps(payload))
        process.stdin.close()
    return processes


def answer_of(process):
    with process:
        return process.stdout.read()


def whole_decisions():
    with Ledger(ledger_path(os.environ)) as ledger:
        assert ledger.query("PRAGMA integrity_check") == [("ok",)]
        assert ledger.first_damage("s1") is None
        return {record.call: record.stored["verdict"] for record in ledger.records("s1", Decision)}


def test_sixteen_hooks_on_a_new_ledger_share_one_budget(project):
    project.configure("[budgets]\nsession = 5")
    processes = start_hooks([bash_payload(project, "ls", call=f"c{number}") for number in range(16)])
    answered = {f"c{n}": "deny" if '"deny"' in answer_of(process) else "pass" for n, process in enumerate(processes)}
    assert [process.returncode for process in processes] == [0] * 16
    assert list(answered.values()).count("pass") == 5
    assert whole_decisions() == answered


def test_hooks_killed_at_random_moments_lose_no_answered_decision(project):
    project.configure('[shell]\nallow = ["ls"]')
    chance, answered, killed = random.Random(1), set(), 0
    for batch in range(4):
        calls = [f"c{batch}-{number}" for number in range(16)]
        processes = start_hooks([bash_payload(project, "touch a", call=call) for call in calls])
        while all(process.poll() is None for process in processes):
            time.sleep(0.001)  # once one is through, the others are at or near the ledger
        for process in chance.sample(processes, 12):
            time.sleep(chance.random() * 0.004)
            process.kill()
        answered |= {call for call, process in zip(calls, processes, strict=True) if answer_of(process)}
        killed += sum(process.returncode < 0 for process in processes)
    assert killed
    assert answered
    assert answered <= set(whole_decisions())
