import shutil
import socket

import pytest

from jackline.base.errors import JacklineError
from jackline.config.settings import Settings
from jackline.scan import cluster
from jackline.scan.replay import Setup
from tests.support.captures import CAPTURES, ClaudeTranscript, opencode_database
from tests.support.tools import require_extra


def test_a_cluster_that_cannot_see_the_files_gives_the_same_results(cli, home, project):
    distributed = require_extra("distributed", "dask")
    project.configure('paths.readonly = ["tests/**"]')
    runs = shutil.copytree(CAPTURES, project / "runs")
    transcript = ClaudeTranscript(runs, project.root)
    transcript.ran("edit", "echo x > tests/a.py")
    transcript.path.write_text(transcript.path.read_text() + "not json\n")
    opencode_database(runs / "other.db", notes=[{"text": "no transcript"}])
    chats = runs / "tmp/shop/chats"
    chats.mkdir(parents=True)
    (chats.parent / ".project_root").write_text("/srv/named-beside-the-file")
    source = next((CAPTURES / "gemini/tour").rglob("session-*.jsonl"))
    shutil.copy(source, chats)
    # The paths are relative and the workers' folder is another, so a worker that opened one would find nothing.
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": str(home / "dask")}
        with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **options) as workers:
            remote = cli("scan", "--json", "runs", "missing.jsonl", "--dask", workers.scheduler_address)
            assert workers.scheduler.n_tasks >= 2, remote.stderr
    local = cli("scan", "--json", "runs", "missing.jsonl")
    assert (remote.returncode, remote.stdout, remote.stderr) == (0, local.stdout, local.stderr)
    assert any(stop["rules"] == ["paths.readonly"] for row in remote.rows for stop in row["stopped"])
    assert "/srv/named-beside-the-file" in [row["cwd"] for row in remote.rows]


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    require_extra("distributed", "dask")
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(JacklineError, match=f"No Dask scheduler answers at {address}"):
            list(cluster.scan_on_cluster([], Setup(Settings(), "", "/home/me"), address))
