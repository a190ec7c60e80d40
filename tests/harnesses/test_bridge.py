"""Both ends of the plugins' bridge: the JavaScript under Node, and the Python behind `jackline hook`."""

import json
import shutil
import subprocess
import sys

import pytest

from jackline.events import Said, Usage
from jackline.harnesses import bridge
from jackline.harnesses.opencode import hooks
from tests.support.projects import JACKLINE
from tests.support.tools import missing

CALL = {"id": "c1", "tool": "shell", "input": {"command": "touch a"}}


def after_plugin(harness, hook, script, seconds=60):
    """What a script prints, when it follows the plugin's source under Node."""
    if not (node := shutil.which("node")):
        missing("Node is not installed")
    setup = {"hook": hook, "seconds": seconds, "protocol": bridge.PROTOCOL, "stamp": bridge.stamp(harness)}
    setup["stopSeconds"] = seconds
    source = bridge.source(harness).replace("const SETUP = {}", f"const SETUP = {json.dumps(setup)}") + script
    return subprocess.run(
        [node, "--input-type=module"], input=source, capture_output=True, text=True, check=True
    ).stdout


@pytest.fixture
def judge(project):
    """What a plugin's line says to a call when `hook` stands behind it: a refusal, or None."""

    def run(hook, call=CALL, person="undefined", seconds=60):
        about = {"session": "s", "cwd": str(project.root)}
        script = f"const line = new Line({{ about: () => ({json.dumps(about)}), replies: () => ({{}}) }})\n"
        script += f"console.log(JSON.stringify((await line.judge({json.dumps(call)}, {person})) ?? null))\n"
        return json.loads(after_plugin("opencode", hook, script, seconds))

    return run


def python(code):
    return [sys.executable, "-S", "-c", code]


@pytest.mark.parametrize(
    ("hook", "seconds", "cause"),
    [
        (["/no/such/python"], 60, "ENOENT"),
        (python("raise SystemExit('No module named jackline')"), 60, "No module named jackline"),
        (python(""), 60, "no answer, exit 0"),
        (python("print('null')"), 60, "no answer"),
        (python("""print('{"verdict": "pass"}'); raise SystemExit(1)"""), 60, "exit 1"),
        (python("import time; time.sleep(600)"), 0.2, "no answer in 0.2 s"),
    ],
)
def test_a_call_is_refused_when_python_gives_no_proper_answer(judge, hook, seconds, cause):
    refusal = judge(hook, {**CALL, "input": {"command": "x" * 300_000}}, seconds=seconds)
    assert refusal.startswith("Jackline could not judge this call, so it did not run.")
    assert cause in refusal


def test_only_a_persons_yes_lets_an_asked_call_run(judge, project, cli, shared_server):
    project.configure('[[rules]]\nname = "careful"\nrun = "touch"\nverdict = "ask"')
    hook = [*JACKLINE, "hook", "opencode"]
    assert judge(hook, person="async () => true") is None
    assert "`jackline approve c1`" in judge(hook, person="async () => { throw new Error('closed') }")
    assert cli("approve", "c1").returncode == 0
    assert judge(hook) is None
    assert judge(hook).startswith("Jackline refused this call")


def test_a_plugin_of_another_version_is_noticed(project, cli):
    def answer(**message):
        sent = {
            "protocol": bridge.PROTOCOL,
            "stamp": bridge.stamp("deepseek"),
            "session": "s",
            "cwd": str(project.root),
        }
        return cli("hook", "deepseek", stdin=json.dumps(sent | message)).rows[0]

    assert not answer(event="start")["notice"]
    stale = answer(event="start", stamp=1)
    assert "jackline init" in stale["notice"]
    assert "jackline init" in stale["context"]
    misread = answer(event="before", protocol=0, **CALL)
    assert (misread["verdict"], "jackline init" in misread["reason"]) == ("deny", True)


def test_each_reply_is_recorded_once_and_a_forks_copies_never():
    copied, latest = {"at": 5, "words": [{"text": "Old."}], "tokens": 1}, {"at": 20, "words": [{"text": "New."}]}
    events, cursors = bridge.catch_up({"created": 10, "replies": [copied, latest]}, {})
    assert events == [Said("New.")]
    later = {"created": 10, "window": 900, "replies": [copied, {**latest, "tokens": 70}]}
    events, moved = bridge.catch_up(later, cursors)
    assert events == [Usage(70, 900)]
    assert bridge.catch_up(later, cursors | moved) == ([], {})


@pytest.mark.parametrize(
    ("facts", "source"),
    [
        ({}, "startup"),
        ({"replies": [{"at": 20}]}, "resume"),
        ({"replies": [{"at": 5}]}, "fork"),
        ({"replies": [{"at": 5}, {"at": 20}], "parent": "p"}, "resume"),
        ({"replies": [{"at": 5}], "agent": "a"}, "subagent"),
    ],
)
def test_a_start_is_told_from_the_sessions_replies(facts, source):
    message = {"protocol": bridge.PROTOCOL, "event": "start", "session": "s", "cwd": "/", "created": 10, **facts}
    assert [event.source for event in hooks.decode(message, {}).events] == [source]


@pytest.mark.parametrize(
    ("interrupted", "env", "outcomes"),
    [(False, {}, ["unfinished"]), (True, {"CI": "1"}, ["unfinished"]), (True, {}, [])],
)
def test_a_turn_that_ends_without_a_stop_is_unfinished_unless_the_person_ended_it(
    project, cli, monkeypatch, interrupted, env, outcomes
):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    about = {"protocol": bridge.PROTOCOL, "session": "s", "cwd": str(project.root)}
    for message in ({"event": "start"}, {"event": "before", **CALL}, {"event": "end", "interrupted": interrupted}):
        cli("hook", "opencode", stdin=json.dumps(about | message))
    assert [row["outcome"] for row in cli("log", "--json").rows if row["event"] == "finish"] == outcomes


# How each harness tells a plugin that a turn has failed.
FAILING = {
    "opencode-2": """
async function* subscribe() { await prompted; yield { type: 'session.execution.failed', data: { sessionID: 's' } } }
const nothing = async () => {}
let onPrompt, release
const prompted = new Promise((resolve) => (release = resolve))
const hook = async (name, handler) => name === 'prompt' && (onPrompt = handler)
await setup({
  location: {}, event: { subscribe }, mcp: { transform: nothing, list: async () => ({ data: [] }) },
  permission: { hook }, tool: { hook, transform: nothing, list: nothing },
  session: { hook, get: async (id) => ({ id: 's', time: {} }), context: async () => [] },
})
release(await onPrompt({ sessionID: 's', prompt: { text: 'Go.' } }))""",
    "opencode-1": """
const info = { role: 'assistant', time: {} }
const session = { get: async () => ({ data: { id: 's', time: {} } }), messages: async () => ({ data: [{ info }] }) }
const hooks = await server({ client: { session } })
for (info.error of [undefined, { name: 'APIError' }]) { // it is idle once before the error is stored, and once after
  await hooks.event({ event: { type: 'session.idle', properties: { sessionID: 's' } } })
  await hooks.dispose()
}""",
    "deepseek": """
const heard = {}, session = { header: { id: 's' }, requestContext() {} }
apply({ on: (name, handler) => (heard[name] = handler), get() {}, provide() {}, effect() {} })
await heard['agent/pre-step']({ agent: { session }, messages: [] }, () => ({ kind: 'enter' }))
for (const kind of ['completed', 'error'])
  heard['session/event'](session, { type: 'turn/end', data: { reason: { kind } } })
""",
}


@pytest.mark.parametrize("variant", FAILING)
def test_a_failed_turn_is_reported_as_an_end_and_not_as_a_stop(variant, tmp_path):
    log = tmp_path / "messages"
    hook = ["sh", "-c", """{ cat; echo; } >> "$0"; echo '{"verdict": "pass"}'""", str(log)]
    after_plugin(variant.partition("-")[0], hook, FAILING[variant])
    sent = [json.loads(line) for line in log.read_text().splitlines()]
    assert [(each["event"], each.get("interrupted")) for each in sent if each["event"] in ("stop", "end")] == [
        ("end", False)
    ]
