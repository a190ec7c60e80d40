"""The warm path, with real clients and a real server."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import socket
import stat
import struct
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from jackline.base import places
from jackline.base.servers import address_of, end_servers, running_servers, socket_folder
from jackline.hook import client, server_start
from jackline.ledger.kinds import Decision
from jackline.ledger.store import Ledger, ledger_path
from jackline.scripted.box import wait_for
from jackline.setup.launcher import launcher
from tests.support.projects import JACKLINE
from tests.support.sessions import Agent, bash_payload, claude_payload

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the tests find processes in /proc")

FORBIDDEN = "rm jackline.toml"
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
# As the registered command, but one that cannot do the work itself, and waits for a server on a busy machine.
ONLY_CLIENT = "from jackline.hook import client; client.WAIT_SECONDS = 60; client.hand_over(sys.argv[1:]); sys.exit(99)"
SERVED = tuple(word.replace("from jackline.__main__ import main; main()", ONLY_CLIENT) for word in launcher())
IMPATIENT = tuple(
    word.replace("; main()", "; from jackline.hook import client; client.WAIT_SECONDS = 0.1; main()")
    for word in launcher()
)


@pytest.fixture(autouse=True)
def server_on(home, monkeypatch):
    monkeypatch.delenv(client.SWITCH)
    yield
    end_servers(os.environ)


def start(program=SERVED, **options):
    return subprocess.Popen([*program, "hook", "claude-code"], text=True, **PIPES, **options)


def ask(payload, program=SERVED, **options):
    """Returns only once the pipes are closed, so a server that had inherited one would make it fail."""
    with start(program, **options) as hook:
        stdout, stderr = hook.communicate(json.dumps(payload), 90)
    assert (hook.returncode, stderr) == (0, "")
    return stdout


def refuses(project, program=SERVED, **options):
    return "belongs to Jackline" in ask(bash_payload(project, FORBIDDEN), program, **options)


def decided():
    with Ledger(ledger_path(os.environ)) as ledger:
        return [record.call for record in ledger.records("s1", Decision)]


def processes():
    """The parent of each server and worker of this test's state folder."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if bytes(socket_folder(os.environ).resolve()) in (folder / "cmdline").read_bytes():
                found[int(folder.name)] = int((folder / "stat").read_text().rpartition(")")[2].split()[1])
    return found


def servers():
    found = processes()
    return {pid for pid, parent in found.items() if parent not in found}


def workers():
    found = processes()
    return [pid for pid, parent in found.items() if parent in found]


def worker_of(hook):
    """Once it has the hook's streams."""
    pipe = os.readlink(f"/proc/self/fd/{hook.stdin.fileno()}")

    def holders():
        with contextlib.suppress(OSError):
            return [pid for pid in workers() if os.readlink(f"/proc/{pid}/fd/0") == pipe]

    wait_for(holders, "a worker", pause=0.01)
    return holders()[0]


def wait_for_end(*pids):
    wait_for(lambda: not set(pids) & set(processes()), "the processes to end", 30, 0.01)


def stop_with_check(project, check):
    project.configure(f"[done]\nchecks = [{json.dumps(check)}]")
    agent = Agent(project)
    agent.start()
    agent.prompt("Change a.py.")
    agent.write(project / "a.py")
    project.write("a.py", "a = 1\n")
    agent.result()
    return claude_payload(project, "Stop", last_assistant_message="Done.")


def test_eight_first_hooks_share_one_server_and_each_is_judged_once(project):
    calls = [f"c{number}" for number in range(8)]
    hooks = [start() for _ in calls]
    for hook, call in zip(hooks, calls, strict=True):
        hook.stdin.write(json.dumps(bash_payload(project, FORBIDDEN, call=call)))
        hook.stdin.flush()
    assert ["belongs to Jackline" in hook.communicate(timeout=90)[0] for hook in hooks] == [True] * 8
    assert sorted(decided()) == calls
    assert len(servers()) == 1


def test_the_server_holds_nothing_and_is_its_owners_alone(project):
    assert refuses(project, env=os.environ | {"API_KEY": "a-secret"}, umask=0)
    (server,), (path,) = servers(), running_servers(os.environ)
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]
    here = Path(f"/proc/{server}")
    wait_for(lambda: len(os.listdir(here / "fd")) == 5, "the last connection to close", 30)
    held = sorted(os.readlink(each).partition(":")[0] for each in (here / "fd").iterdir())
    assert held == ["/dev/null"] * 3 + ["socket"] * 2  # the listener, and the line to the spare worker
    assert (len(os.listdir(here / "task")), os.readlink(here / "cwd")) == (1, "/")
    assert b"a-secret" not in (here / "environ").read_bytes()


@pytest.mark.parametrize(
    "program",
    [launcher(), (sys.executable, "-I", "-m", "jackline"), (str(Path(sys.executable).with_name("jackline")),)],
    ids=["registered", "registered-by-0.1.0", "typed"],
)
def test_every_way_to_start_a_hook_uses_the_same_server(project, program, shared_server):
    assert refuses(project)
    before = servers()
    with start(program) as hook:
        worker = worker_of(hook)
        assert processes()[worker] in before
        assert "belongs to Jackline" in hook.communicate(json.dumps(bash_payload(project, FORBIDDEN)))[0]


def test_the_client_loads_no_module_of_the_library(project, shared_server):
    assert refuses(project)
    report = "import posix, sys; posix._exit = lambda code: sys.exit(' '.join(sys.modules)); "
    with start(tuple(word.replace("import posix, sys; ", report) for word in SERVED)) as hook:
        answer, loaded = hook.communicate(json.dumps(bash_payload(project, FORBIDDEN)))
    bare = subprocess.check_output([sys.executable, "-I", "-S", "-c", "import sys; print(*sys.modules)"], text=True)
    assert "belongs to Jackline" in answer
    assert set(loaded.split()) - set(bare.split()) == {"_socket", "jackline", "jackline.hook", "jackline.hook.client"}


def test_each_client_has_its_own_environment_folder_and_umask(project, home, shared_server):
    project.configure('mode = "observe"\n[roles.reviewer]\nwritable = []')
    call = bash_payload(project, "touch a")
    assert "reviewer" in ask(call | {"session_id": "s2"}, env=os.environ | {"JACKLINE_ROLE": "reviewer"})
    assert ask(call) == ""
    for folder, umask, code in ((project.root, 0o027, 0), (home, 0o002, 2)):  # only the project observes
        with start(cwd=folder, umask=umask) as hook:
            assert f"Umask:\t{umask:04o}" in Path(f"/proc/{worker_of(hook)}/status").read_text()
            answer = hook.communicate("{")[0]
        assert (2 if '"deny"' in answer else hook.returncode) == code
    assert len(servers()) == 1


def test_a_killed_server_leaves_a_stale_socket_that_the_next_hook_replaces(project):
    assert refuses(project)
    (first,) = servers()
    with start() as hook:
        worker_of(hook)
        os.kill(first, signal.SIGKILL)
        assert "belongs to Jackline" in hook.communicate(json.dumps(bash_payload(project, FORBIDDEN)))[0]
    wait_for(lambda: not processes(), "the spare worker to end", 30)
    assert (len(list(socket_folder(os.environ).glob("*.sock"))), running_servers(os.environ)) == (1, [])
    assert refuses(project)
    assert len(servers() - {first}) == 1


def test_a_request_that_no_server_accepts_is_run_once_by_the_client(project):
    assert refuses(project)
    (server,) = servers()
    os.kill(server, signal.SIGSTOP)
    try:
        assert refuses(project, IMPATIENT)
    finally:
        os.kill(server, signal.SIGCONT)
    assert refuses(project)  # the server has met the abandoned request by now
    assert (servers(), len(decided())) == ({server}, 3)


def test_a_server_that_hangs_is_replaced(project):
    assert refuses(project)
    (server,), (path,) = servers(), running_servers(os.environ)
    os.utime(path, (0, 0))  # it is not one that is still starting
    os.kill(server, signal.SIGSTOP)
    try:
        assert refuses(project, IMPATIENT)
        assert refuses(project)
    finally:
        os.kill(server, signal.SIGCONT)
    wait_for_end(server)


def test_a_worker_imports_nothing_for_an_ordinary_call(project):
    code = """
import io, json, sys
from jackline.hook import server
answer, loaded = server._import_all().answer, set(sys.modules)
for payload in sys.argv[1:]:
    sys.stdin = io.TextIOWrapper(io.BytesIO(payload.encode()))
    try:
        answer.serve("claude-code")
    except SystemExit:
        pass
print("imported:", *set(sys.modules) - loaded)
"""
    project.configure('[paths]\nreadonly = ["gen/**"]')
    call = bash_payload(project, "grep -n total a.py | head && pytest -q")
    result = call | {"hook_event_name": "PostToolUse", "tool_response": {"stdout": "9 passed"}}
    done = subprocess.run([sys.executable, "-c", code, json.dumps(call), json.dumps(result)], capture_output=True)
    assert (done.stdout + done.stderr, decided()) == (b"imported:\n", [call["tool_use_id"]])


def test_a_call_whose_worker_is_killed_or_interrupted_is_refused_and_not_run_again(project, cli, shared_server):
    Agent(project).start()
    with start(launcher()) as hook:
        os.kill(worker := worker_of(hook), signal.SIGKILL)
        wait_for_end(worker)  # or it may still take the payload with it
        stdout, stderr = hook.communicate(json.dumps(bash_payload(project, "ls")))
    assert '"deny"' in stdout or hook.returncode == 2
    assert "died" in stdout + stderr
    assert [row["verdict"] for row in cli("log", "--json").rows if row["event"] == "decision"] == ["deny"]
    # A background job inherits an ignored SIGINT, and the deadline would then give the same answer.
    with start(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as hook:
        worker = worker_of(hook)
        wait_for(lambda: "pipe_read" in Path(f"/proc/{worker}/wchan").read_text(), "the worker to read", 30, 0.01)
        hook.send_signal(signal.SIGINT)
        hook.wait(15)
        assert "interrupted" in hook.stdout.read() + hook.stderr.read()


def test_a_check_runs_below_the_hook_and_a_worker_that_dies_does_not_refuse_the_stop(project, home, shared_server):
    stop = stop_with_check(project, f"echo $PPID > {home}/parent; until [ -e {home}/go ]; do sleep 0.02; done")
    with start(launcher()) as hook:
        worker = worker_of(hook)
        hook.stdin.write(json.dumps(stop))
        hook.stdin.close()
        wait_for(lambda: (home / "parent").exists() and (home / "parent").read_text(), "the check")
        os.kill(worker, signal.SIGKILL)
        wait_for_end(worker)
        (home / "go").touch()
        answer = json.loads(hook.stdout.read())
    assert (list(answer), "died" in answer["systemMessage"]) == (["systemMessage"], True)
    assert (int((home / "parent").read_text()), hook.returncode) == (hook.pid, 0)


def test_a_checks_result_comes_back_and_a_killed_hook_takes_its_worker_along(project, shared_server):
    assert "3 failed" in ask(stop_with_check(project, "echo $((1 + 2)) failed; exit 1"))
    with start() as hook:
        worker = worker_of(hook)
        hook.kill()
        wait_for_end(worker)
        assert hook.stdout.read() == ""


def test_a_client_that_cannot_write_to_the_state_folder_is_not_served(project, home, shared_server):
    assert refuses(project)
    (path,) = running_servers(os.environ)
    request = (client.server_identity(), ["hook", "claude-code"], {}, str(home), 0o022)

    def is_served(proof, mode):
        with (
            address_of(path) as address,
            contextlib.closing(client.connect(address)) as line,
            open(proof, mode) as file,
        ):
            line.sendall(client.HOOK)
            client.send(line, request, (file.fileno(),))
            return bool(line.recv(1))

    proof = path.parent / client.PROOF
    assert [is_served(proof, "a"), is_served(proof, "r"), is_served(home / "other", "a")] == [True, False, False]


def test_another_users_end_of_a_socket_is_rejected(monkeypatch):
    one, other = socket.socketpair()
    with one, other:
        client.check_peer(one)
        owner = struct.unpack("3i", one.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[1]
        monkeypatch.setattr(client.posix, "geteuid", lambda: owner + 1)
        with pytest.raises(PermissionError):
            client.check_peer(one)


def second_install(folder):
    """A copy of the package in its own environment, which borrows the dependencies."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    shutil.copytree(places.PACKAGE, packages / "jackline")
    (packages / "borrowed.pth").write_text(str(Path(pytest.__file__).parents[1]))
    return (str(folder / "bin/python"), *SERVED[1:-1], str(packages / "jackline")), packages / "jackline"


def test_two_installs_have_two_servers_and_an_upgrade_applies_at_once(project, home):
    other, package = second_install(home / "other")
    assert refuses(project)
    first = servers()
    assert refuses(project, other)
    (second,) = servers() - first

    module = package / "policy/self_protection.py"
    module.write_text(module.read_text().replace("belongs to Jackline", "is upgraded"))
    (package / "__init__.py").replace(package / "old")  # an installer replaces files
    (package / "old").replace(package / "__init__.py")
    assert "is upgraded" in ask(bash_payload(project, FORBIDDEN), other)
    wait_for_end(second)
    assert first < servers()


def test_a_registration_outlives_a_move_of_the_package(project, home, shared_server):
    assert refuses(project, (*launcher()[:-1], str(home / "python3.0/site-packages/jackline")))


def test_a_very_long_state_path_and_its_removal(project, home, monkeypatch):
    monkeypatch.setenv("JACKLINE_HOME", str(home / ("long" * 50) / ("päth " * 20)))
    assert refuses(project)
    assert len(running_servers(os.environ)) == 1
    (server,) = servers()
    shutil.rmtree(os.environ["JACKLINE_HOME"])
    wait_for_end(server)


def test_an_idle_server_ends(home):
    path = socket_folder(os.environ) / "idle.sock"
    path.parent.mkdir(parents=True)
    code = "import socket, sys; from jackline.hook import server as s; s.IDLE_SECONDS = s._LOOK_SECONDS = 0.05; "
    with socket.socket(socket.AF_UNIX) as listener, address_of(path) as address:
        listener.bind(address)
        listener.listen()
        command = [sys.executable, "-c", code + "s.serve(socket.socket(fileno=0), sys.argv[1])", path]
        subprocess.run(command, stdin=listener.fileno(), check=True, timeout=90)
    assert not path.exists()


def server_row(cli):
    return next((row["level"], row["detail"]) for row in cli("doctor", "--json").rows if row["check"] == "server")


def test_a_state_folder_that_cannot_hold_a_socket(project, cli):
    places.make_state_folder(os.environ)
    socket_folder(os.environ).write_text("")
    assert refuses(project, launcher())
    assert (processes(), server_row(cli)[0]) == ({}, "warning")


def test_no_further_server_is_started_beside_many(project):
    socket_folder(os.environ).mkdir(parents=True)
    with contextlib.ExitStack() as stack:
        for number in range(server_start.MOST_SERVERS):
            listener = stack.enter_context(socket.socket(socket.AF_UNIX))
            listener.bind(stack.enter_context(address_of(socket_folder(os.environ) / f"{number:016x}.sock")))
            listener.listen()
        assert refuses(project, launcher())
        assert processes() == {}


def test_the_switch_keeps_a_hook_in_its_own_process(project, cli, monkeypatch):
    monkeypatch.setenv(client.SWITCH, "off")
    assert refuses(project, launcher())
    assert (processes(), socket_folder(os.environ).exists()) == ({}, False)
    assert "is off" in server_row(cli)[1]


def test_doctor_names_the_server_and_uninstall_ends_it(project, cli):
    cli("init", "--harness", "claude-code", "--yes")
    assert server_row(cli) == ("ok", "hooks use a server, which the next one starts")
    assert processes() == {}
    assert refuses(project)
    (server,), (path,) = servers(), running_servers(os.environ)
    assert path.name in server_row(cli)[1]
    assert cli("uninstall", "--yes").returncode == 0
    assert running_servers(os.environ) == []
    wait_for_end(server)


def test_the_memory_server_is_a_worker_too_and_outlives_the_server(project):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}

    def exchange(*messages):
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=mcp.stdin, flush=True)
        return json.loads(mcp.stdout.readline())["result"]

    with subprocess.Popen([*SERVED, "mcp"], text=True, **PIPES) as mcp:
        assert exchange({"id": 1, "method": "initialize", "params": hello})["serverInfo"]["name"] == "jackline"
        end_servers(os.environ)
        write = {"name": "memory_write", "arguments": {"text": "The tests need Postgres."}}
        result = exchange({"method": "notifications/initialized"}, {"id": 2, "method": "tools/call", "params": write})
        assert not result.get("isError")
    assert mcp.returncode == 0
    assert "Postgres" in subprocess.check_output([*JACKLINE, "memory", "search", "Postgres"], text=True)


@pytest.mark.parametrize(
    "env",
    [
        {"HOME": "/h"},
        {"HOME": "/h", "XDG_STATE_HOME": "/x"},
        {"HOME": "/h", "XDG_STATE_HOME": "relative"},
        {"HOME": "/h", "XDG_STATE_HOME": "/x", "JACKLINE_HOME": "/j"},
        {"HOME": "/h", "JACKLINE_HOME": "relative"},
        {"HOME": "/h", "JACKLINE_HOME": ""},
    ],
)
def test_the_client_finds_the_same_state_folder_as_everything_else(env):
    encoded = {name.encode(): value.encode() for name, value in env.items()}
    assert client.socket_folder(encoded) == str(socket_folder(env))


@pytest.mark.parametrize("command", ["rm {socket}", "echo > {folder}/access", "chmod 777 {folder}", "{hook}"])
def test_an_agent_may_not_touch_the_socket_or_call_the_hook(project, command):
    folder, hook = socket_folder(os.environ), shlex.join([*launcher(), "hook", "claude-code"])
    reply = Agent(project).shell(command.format(socket=folder / "a.sock", folder=folder, hook=hook))
    assert (reply.verdict, "ask the user" in reply.reason.lower()) == ("deny", True)
