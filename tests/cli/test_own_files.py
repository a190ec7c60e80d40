"""No command harms a file that it did not write, or runs a repository's programs."""

import os
import sqlite3
import stat
from contextlib import closing

import pytest

from jackline.base.git import git
from jackline.setup.launcher import link_for_team_settings
from tests.support.sessions import Agent


@pytest.mark.parametrize("target", ["README.md", "link.html"])
def test_a_report_replaces_only_a_report(project, cli, target):
    Agent(project).shell("ls")
    (project / "link.html").symlink_to("README.md")
    done = cli("report", "--html", target)
    assert (done.returncode, "did not write it" in done.stderr) == (2, True)
    assert (project / "README.md").read_text() == "# Example\n"
    assert [cli("report", "--html", "new.html").returncode for _ in range(2)] == [0, 0]


def test_a_pipe_is_written_to_and_stays(project, cli):
    Agent(project).shell("ls")
    os.mkfifo(project / "pipe")
    reader = os.open(project / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert cli("report", "--html", "pipe").returncode == 0
    assert b"doctype" in os.read(reader, 100)
    os.close(reader)
    assert stat.S_ISFIFO((project / "pipe").stat().st_mode)


def test_a_state_folder_that_is_the_home_loses_nothing(project, home, cli, monkeypatch):
    monkeypatch.setenv("JACKLINE_HOME", str(home))
    mine = [home / name for name in ("work/app/main.py", f"work/{'a' * 32}/notes", "bin/jackline", "cache/x")]
    for path in mine:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    Agent(project).prompt("Hello.")
    link_for_team_settings(os.environ)
    assert cli("prune", "--older-than", "0").returncode == 0
    assert [path.read_text() for path in mine] == ["mine"] * len(mine)


def test_another_programs_database_is_left_alone(home, cli):
    with closing(sqlite3.connect(home / "ledger.db")) as accounts:
        accounts.execute("CREATE TABLE accounts (name)")
    before = (home / "ledger.db").read_bytes()
    assert "another program's" in cli("sessions", env={"JACKLINE_HOME": str(home)}).stderr
    assert (home / "ledger.db").read_bytes() == before


@pytest.mark.parametrize("key", ["clean", "process"])
@pytest.mark.parametrize("nested", [False, True])
def test_a_repositorys_filter_never_runs(project, home, cli, key, nested):
    project.write(".gitattributes", "*.md filter=a.b=c")
    project.commit()
    inner = "sub" if nested else "."
    if nested:
        project.git("-c", "protocol.file.allow=always", "submodule", "add", str(project.root), "sub")
        project.commit()
    project.git("-C", inner, "config", f"filter.a.b=c.{key}", f"touch {home}/ran; cat")
    project.git("-C", inner, "config", "filter.a.b=c.required", "true")
    project.write(f"{inner}/README.md", "# Changed at length\n")
    for command in ("git reset --hard", "git checkout HEAD -- .", "rm -rf sub"):
        assert cli("check", command).returncode != 2
    assert git(str(project.root), "status", "--porcelain") == (" M sub" if nested else " M README.md")
    assert not (home / "ran").exists()


@pytest.mark.parametrize("version", ["--porcelain", "--porcelain=v2"])
def test_a_filtered_file_that_was_only_touched_is_not_called_changed(project, version):
    project.git("config", "filter.shout.clean", "tr a-z A-Z")
    project.write(".gitattributes", "*.bin filter=shout")
    for name in ("touched.bin", "edited.bin"):
        os.utime(project.write(name, "quiet"), (1, 1))
    project.commit()
    (project / "touched.bin").touch()
    project.write("edited.bin", "quite another")
    project.write("README.md", "# Changed\n")
    entries = git(str(project.root), "status", version, "-z").split("\0")[:-1]
    assert [entry.split()[-1] for entry in entries] == ["README.md", "edited.bin"]


@pytest.mark.parametrize(("afterwards", "verdict"), [("abd", "pass"), ("longer", "deny")])
def test_a_filtered_file_can_be_committed(project, afterwards, verdict):
    project.git("config", "filter.shout.clean", "tr a-z A-Z")
    project.write(".gitattributes", "*.bin filter=shout")
    project.commit()
    project.configure("[done]\ncommitted = true")
    agent = Agent(project)
    agent.prompt("Add the file.")
    agent.shell("./make-and-commit.sh")
    project.write("x.bin", "abd")
    project.commit()
    os.utime(project.write("x.bin", afterwards), (5, 5))
    agent.result()
    assert agent.stop().verdict == verdict
