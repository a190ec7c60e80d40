import json
import subprocess

import pytest

from jackline.harnesses import registry
from jackline.harnesses.install import Target
from jackline.ledger.store import Ledger, ledger_path
from tests.support.sessions import claude_payload, run_hook

_TEXT = "word " * 2_000


@pytest.mark.parametrize(
    "many",
    [[_TEXT] * 1_000, {f"file{n}": _TEXT for n in range(1_000)}, {f"key{n}": n for n in range(200_000)}],
    ids=["list", "table", "keys"],
)
@pytest.mark.parametrize("flat", [False, True])
def test_an_input_of_many_strings_is_stored_cut(project, home, many, flat):
    given = {"path": "a.txt", **many} if flat and isinstance(many, dict) else {"items": many, "path": "a.txt"}
    payload = claude_payload(project, tool_name="mcp__docs__put", tool_input=given, tool_use_id="c1")
    assert run_hook(project, payload).stdout == ""
    with Ledger(ledger_path({"HOME": str(home)})) as ledger:
        records = list(ledger.records("s1"))
    assert sum(len(json.dumps(each.stored)) for each in records) < 300_000
    assert next(each for each in records if each.event == "decision").body.input["path"] == "a.txt"


@pytest.mark.parametrize(
    ("harness", "event"), [("claude-code", "PreToolUse"), ("codex", "PreToolUse"), ("gemini", "BeforeTool")]
)
def test_a_missing_interpreter_refuses_the_call_with_the_mend(harness, event):
    command = registry.part(harness, "install").handler(Target("user", "/", {}, ("/gone/python",)), event)["command"]
    done = subprocess.run(["sh", "-c", command], capture_output=True, text=True)
    assert (done.returncode, "jackline init" in done.stderr) == (2, True)
