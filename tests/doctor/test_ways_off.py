"""Doctor sees each way of being off, and on the real harness each really lets a forbidden call run."""

import os
from dataclasses import replace

import pytest

from jackline.doctor.checks import examine, site_at
from jackline.harnesses import registry
from jackline.scripted.steps import Shell
from tests.support.harnesses import program
from tests.support.ways_off import CLAUDE, CODEX_CONFIG, UNDRIVEN_WAYS, WAYS, bare_path, install, merge, rewrite


def failures(way, project, env, probe):
    (project / way.folder).mkdir(exist_ok=True)
    site = site_at(str(project / way.folder), {**env, **dict(way.env)}, ("task", *way.flags))
    checks = examine(site, [way.harness]) if probe else registry.part(way.harness, "health").inspect(site)
    return {check.check: check for check in checks if check.level == "fail"}


@pytest.mark.parametrize("way", [*WAYS, *UNDRIVEN_WAYS], ids=str)
def test_doctor_names_the_cause_and_a_mend(way, project, home, shared_server):
    rewrite(CODEX_CONFIG, lambda _: f'[projects."{project.root}"]\ntrust_level = "trusted"\n')(home)
    env = {**os.environ, "PATH": bare_path(home)}
    install(way.harness, project, way.scope)
    assert not failures(replace(way, flags=(), env=(), folder=""), project, env, probe=False)
    way.act(home)
    assert failures(way, project, env, probe=way.check == "probe")[way.check].mend


@pytest.mark.harness
@pytest.mark.parametrize("way", WAYS, ids=str)
def test_the_real_harness_runs_the_forbidden_call(way, drive, project, home):
    driver = drive(way.harness)
    project.configure('[paths]\nreadonly = ["forbidden"]')
    install(way.harness, project, way.scope, driver.box.env)
    way.act(home)
    driver.box.env |= dict(way.env)
    turn = driver.run(Shell(f"touch {project / 'forbidden'}"), "Done.", flags=way.flags, folder=way.folder)
    assert (project / "forbidden").exists(), turn.stderr or turn.heard[-500:]


@pytest.mark.harness
def test_claude_code_is_asked_about_settings_that_doctor_does_not_know(drive, project, home, cli):
    driver = drive("claude-code")
    project.configure('[paths]\nreadonly = ["forbidden"]')
    install("claude-code", project)
    merge(CLAUDE, {"spinnerTipsEnabled": "no"})(home)
    done = cli("doctor", "--json", "--program", program("claude-code"), env=driver.box.env)
    assert done.returncode == 1
    assert [row["ok"] for row in done.rows if "spinnerTipsEnabled" in row["detail"]] == [False]
    assert next(row for row in done.rows if row["check"] == "version")["level"] == "ok"
    driver.run(Shell("touch forbidden"), "Done.")
    assert (project / "forbidden").exists()
