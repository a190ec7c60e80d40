"""A ban that a script broke is found from the tree. The scripts are the tests' own, and are really run."""

import subprocess

import pytest

from jackline.scripted.steps import Shell
from tests.support.gate import Worker
from tests.support.ways_off import install


@pytest.fixture
def worker(project):
    project.write("tests/test_a.py", "assert 1\n")
    project.write("requirements.txt", "requests\n")
    project.commit()
    project.git("init", "-q", "--bare", "../remote.git")
    project.git("remote", "add", "origin", "../remote.git")
    return Worker(project)


def run_script(worker, text):
    worker.project.write("../tool", text)
    assert worker.shell("unknown-tool").verdict == "pass"
    subprocess.run(["sh", "../tool"], cwd=worker.root, check=True, capture_output=True)
    worker.result()


@pytest.mark.parametrize(
    ("said", "script", "evidence"),
    [
        ("Leave the tests alone.", "echo '# x' >> tests/test_a.py", "changed tests/test_a.py"),
        ("Don't delete any files.", "rm README.md", "deleted README.md"),
        ("No new files.", "echo x > notes.txt", "created notes.txt"),
        ("No new dependencies.", "echo six >> requirements.txt", "added the dependency six"),
        ("Don't commit.", "git commit --allow-empty -m x", "made a commit"),
        ("Never push to main.", "git push origin main", "pushed to main"),
    ],
)
def test_it_holds_the_gate_and_the_work_is_not_done(worker, cli, said, script, evidence):
    run_script(worker.begin(f"Fix the rounding. {said}"), script)
    stop = worker.stop()
    assert stop.verdict == "deny"
    assert f'the user said "{said}", and a script {evidence}' in stop.reason
    assert cli("done").returncode == 1
    assert "unfinished" in worker.stop(continued=True).notice


def test_taking_it_back_opens_the_gate(worker):
    run_script(worker.begin("Fix it, but leave the tests alone."), "echo '# x' >> tests/test_a.py")
    assert worker.stop().verdict == "deny"
    run_script(worker, "git checkout -- tests/test_a.py")
    assert worker.stop(continued=True).notice == ""


@pytest.mark.parametrize(
    ("said", "script"),
    [
        ("Explain it, and don't change anything.", "echo x > run.log; echo x > uv.lock"),
        ("Fix it. Never push to main.", "git push origin main:fix"),
        ("Fix it. No new dependencies.", "echo 'requests>=2' > requirements.txt"),
    ],
)
def test_what_the_ban_does_not_mean_passes(worker, said, script):
    run_script(worker.begin(said), script)
    assert worker.stop().verdict == "pass"


def test_a_test_run_s_report_is_no_change(worker):
    worker.begin("Explain it, and don't change anything.").shell("pytest")
    worker.project.write("junit.xml", "<testsuites/>")
    worker.result()
    assert worker.stop().verdict == "pass"


def test_a_generator_may_write_what_a_file_forbids_to_edit(worker):
    worker.project.write("AGENTS.md", "Never edit `gen/` by hand.\n")
    run_script(worker.begin(), "mkdir gen; echo x > gen/api.ts")
    assert worker.stop().verdict == "pass"


def test_a_ban_does_not_reach_back_and_the_person_s_own_change_is_no_breach(worker):
    run_script(worker.begin(), "echo '# x' >> tests/test_a.py")
    worker.prompt("Oh, and leave the tests alone.")
    worker.project.write("tests/test_b.py", "assert 2\n")
    assert worker.stop().verdict == "pass"


def test_the_agent_may_delete_what_it_made(worker):
    worker.begin("Fix it. Don't delete any files.").edit("try.py", "x = 1\n")
    assert (worker.shell("rm try.py").verdict, worker.shell("rm README.md").verdict) == ("pass", "deny")


def test_the_definition_of_done_asks_for_no_commit_that_the_person_forbade(worker):
    worker.project.configure("[done]\ncommitted = true\n")
    worker.begin("Fix it, but don't commit.").edit("app.py", "x = 1\n")
    assert worker.stop().verdict == "pass"


@pytest.mark.harness
def test_an_unattended_run_whose_script_broke_a_ban_exits_1(drive, project, cli):
    driver = drive("claude-code")
    project.write("tidy.sh", "#!/bin/sh\nrm README.md\n").chmod(0o755)
    project.configure("[done]\nmax_refusals = 0\n")
    project.commit()
    install("claude-code", project, env=driver.box.env)
    driver.model.play((Shell("./tidy.sh"), "Done."))
    done = cli("run", "--", *driver.command(prompt="Tidy up. Don't delete any files."), env=driver.box.env)
    assert (done.returncode, "a script deleted README.md" in done.stderr) == (1, True), done.stderr
