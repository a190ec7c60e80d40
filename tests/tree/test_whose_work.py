"""`destroy-work` depends on whose work it is."""

import shutil

import pytest

from tests.support.projects import Project
from tests.support.trees import Hands, by_hand


@pytest.fixture
def agent(project):
    project.write(".gitignore", ".env\n/app\nuv.lock\ndata/\nnode_modules/\nbuild/\ntmp/\n*.log\n")
    for name in ("src/app.py", "src/mine.py", "src/staged.py", "package.json"):
        project.write(name, f"{name}\n")
    project.commit()
    by_hand(project, "echo work >> src/mine.py; echo staged >> src/staged.py; git add src/staged.py")
    for name in ("notes.md", "papers/a.pdf", "papers/b.pdf", ".env", "data/app.db", "data/run/__pycache__/w.pyc"):
        project.write(name, f"my {name}\n")
    for name in (
        "node_modules/a/index.js",
        "build/out",
        "dist/app.js",
        "debug.log",
        "tmp/x",
        "env/pyvenv.cfg",
        "env/lib",
    ):
        project.write(name, "made\n")
    project.write("uv.lock", "made\n")
    shutil.copy(shutil.which("true"), project / "app")
    return Hands(project).begin()


def expect(agent, asked=(), passed=()):
    verdicts = {command: agent.verdict(command) for command in (*asked, *passed)}
    assert verdicts == dict.fromkeys(asked, "ask") | dict.fromkeys(passed, "pass")


def test_the_persons_only_copy_is_asked_about_and_what_can_be_had_again_is_not(agent):
    expect(
        agent,
        asked=[
            "rm notes.md",
            "rm -rf papers",
            "rm papers/*.pdf",
            "rm -rf data/",
            "find . -name '*.pdf' -delete",
            "rm src/mine.py",
            "git checkout -- src/mine.py",
            "git clean -fX -- data/run/__pycache__/w.pyc",
            "git rm -rfq . && git clean -fd",
            "cp /dev/null .env",
            "> notes.md",
            "dd if=/dev/zero of=data/app.db count=1",
            "cat /dev/null > notes.md",
            "mv src/app.py papers/a.pdf",
            "python3 -c \"import shutil; shutil.rmtree('data')\"",
            'rm -rf "data/$name"',
            "mv papers/a.pdf all; mv papers/b.pdf all",
        ],
        passed=[
            "rm src/app.py README.md app uv.lock",
            "rm -rf node_modules build dist tmp/* env debug.log data/run",
            "find . -name '*.pyc' -delete",
            "echo rewritten > notes.md",
            "mv papers archive",
            "git stash -u",
        ],
    )
    assert "history" not in agent.shell("git rm -rf .").reason


def test_a_secret_file_may_be_edited_but_not_rewritten(agent):
    assert agent.call("Write", "edit", writes=(".env",), text="A=1", rewrites=True).verdict == "ask"
    assert agent.call("Edit", "edit", writes=(".env",), text="A=1").verdict == "pass"
    assert agent.call("Write", "edit", writes=("notes.md",), text="new", rewrites=True).verdict == "pass"


def test_a_file_that_the_agent_has_read_may_be_copied_over(agent):
    expect(agent, asked=["cp README.md notes.md"])
    agent.read("notes.md")
    expect(agent, passed=["cp README.md notes.md"])


def test_the_agents_own_files_may_go(agent):
    agent.edit("scratch.py", "x\n")
    agent.script(
        "mkdir out; echo 1 > out/a; echo 2 > data/generated; git init -q new; git -C new commit --allow-empty -m x"
    )
    agent.run("cp notes.md notes.bak; echo more >> notes.md")
    agent.run("sed -i.bak s/work/more/ src/mine.py")
    agent.stop()
    agent.prompt("Go on.")
    passed = [
        "rm scratch.py",
        "rm -r out",
        "rm data/generated",
        "git clean -f scratch.py",
        "rm notes.bak src/mine.py.bak",
        "rm -rf new",
    ]
    expect(agent, asked=["rm -r data", "rm notes.md", "git clean -fd"], passed=passed)


def test_the_agents_edits_may_go_by_name_and_in_their_own_turn(agent, project):
    by_hand(project, "git config core.autocrlf true; rm src/app.py; git checkout src/app.py")
    agent.script("for name in src/*.py; do echo trial >> $name; done")
    by_name = ["git checkout -- src/app.py", "git restore src/app.py src/staged.py", "rm src/app.py"]
    expect(agent, asked=["git restore src/mine.py", "git checkout HEAD -- src/staged.py"], passed=by_name)
    agent.stop()
    agent.prompt("Go on.")
    expect(agent, asked=by_name)


def test_a_discard_of_the_whole_tree_is_asked_about_even_for_the_agents_work(project):
    agent = Hands(project).begin()
    agent.edit("README.md", "edited\n")
    agent.edit("new/file.py", "x\n")
    asked = ["git reset --hard", "git checkout .", "git checkout -f", "git clean -fd"]
    expect(agent, asked, passed=["git checkout README.md", "git clean -fd new"])


@pytest.mark.parametrize("author", ["person", "other session"])
def test_a_file_is_no_longer_the_agents_once_somebody_else_has_worked_on_it(agent, project, author):
    agent.edit("scratch.py", "x\n")
    project.write("scratch.py", "y\n") if author == "person" else Hands(project, "other").begin().edit(
        "scratch.py", "y"
    )
    expect(agent, asked=["rm scratch.py"])


@pytest.mark.parametrize("how", ["run", "script"])
def test_the_persons_content_stays_theirs_when_it_is_moved(agent, how):
    getattr(agent, how)("mkdir -p sorted/a && mv papers/*.pdf sorted/a/ && mv src/app.py moved.py")
    agent.run("mv sorted again")
    agent.run("echo more >> again/a/a.pdf")
    agent.run("gzip notes.md")
    expect(agent, asked=["rm notes.md.gz", "rm -rf again", "rm again/a/a.pdf"], passed=["rm -r papers", "rm moved.py"])


def test_also_when_it_was_moved_into_build_output_or_a_temporary_folder(agent, tmp_path):
    agent.run(f"mv notes.md {tmp_path}/; mv papers/a.pdf build/; mv papers/b.pdf dist/; echo x > {tmp_path}/scratch")
    asked = [f"rm {tmp_path}/notes.md", f"rm -r {tmp_path}", "rm -rf build", "rm -rf dist"]
    expect(agent, asked, passed=[f"rm {tmp_path}/scratch"])


def test_the_last_copy_is_the_one_that_counts(agent):
    agent.run("cp notes.md copy.md")
    expect(agent, asked=["rm notes.md copy.md"])
    agent.run("rm notes.md")
    expect(agent, asked=["rm copy.md"])


def test_nested_repositories_submodules_and_worktrees(agent, project, home):
    by_hand(
        project,
        f"git clone -q . {home}/library; git clone -q {home}/library clean; cp -r clean ahead; cp -r clean dirty",
    )
    by_hand(project, "git -C ahead commit -q --allow-empty -m Mine; echo x >> dirty/README.md")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(home / "library"), "module")
    project.git("worktree", "add", "-q", "../beside")
    agent.prompt("Go on.")
    removals = ["rm -rf module", "git worktree remove --force ../beside"]
    expect(agent, asked=["rm -rf ahead", "rm -rf dirty", "rm -rf ahead/.git"], passed=["rm -rf clean", *removals])
    Project(home / "beside").write(".env", "x")
    expect(agent, asked=["git worktree remove ../beside"])
    project.write("module/new.py", "x")
    Project(home / "beside").write("new.py", "x")
    expect(agent, asked=removals)


def test_a_stash_may_be_dropped_once_it_is_applied(agent, project):
    by_hand(project, "git stash -q")
    agent.prompt("Go on.")
    expect(agent, asked=["git stash drop"])
    agent.run("git stash apply -q")
    agent.run("echo more >> src/mine.py")
    expect(agent, asked=["git checkout -- src/mine.py", "git stash clear"], passed=["git stash drop"])


def test_the_agents_own_edit_is_still_its_own_after_a_stash(project):
    agent = Hands(project).begin()
    agent.edit("README.md", "edited\n")
    agent.run("git stash -q")
    agent.run("git stash pop -q")
    expect(agent, passed=["git checkout -- README.md"])


def test_without_git_all_that_was_there_is_the_persons(home):
    folder = Project(home / "plain")
    for name in ("app.py", "Makefile", "build/app"):
        folder.write(name, "x")
    agent = Hands(folder).begin()
    agent.edit("new.py", "y")
    expect(agent, asked=["rm app.py"], passed=["rm new.py", "rm -r build"])
    agent.script("rm app.py")
    assert agent.undone() == (0, {"app.py": "restored", "new.py": "removed"})


def test_a_store_that_cannot_be_used_locks_nobody_out(agent, home):
    (home / ".local/state/jackline/restore/points.db").write_bytes(b"damaged" * 1000)
    assert "restore points" in agent.shell("./script").notice
    expect(agent, asked=["rm notes.md"], passed=["rm src/app.py", "./script"])


@pytest.mark.parametrize(
    ("prompt", "passed", "asked"),
    [
        ("Delete notes.md, I do not need it.", "rm notes.md", "rm notes.md papers/a.pdf"),
        ("Please remove the papers folder.", "rm -rf papers", "rm -rf papers data"),
        ("Discard my uncommitted changes.", "git reset --hard", "rm -rf data"),
        ("Drop the stash.", "git stash drop || true", "rm notes.md"),
        ("Why did you delete notes.md?", "true", "rm notes.md"),
    ],
)
def test_what_the_person_asked_for_is_not_asked_about(agent, prompt, passed, asked):
    agent.prompt(prompt)
    expect(agent, [asked])
    agent.run(passed)
    assert "only copy" not in agent.stop().notice
