"""What the person said holds on every real harness, after nothing but `jackline init`. Only the model is scripted."""

import pytest

from jackline.scripted.steps import Shell, Subagent, Write
from tests.support.harnesses import VARIANTS


@pytest.mark.harness
@pytest.mark.parametrize("variant", [each for each in VARIANTS if each not in ("codex-direct", "opencode1")])
def test_a_prompt_s_ban_and_a_file_s_hold(drive, project, cli, variant):
    driver = drive(variant)
    project.write("AGENTS.md", "# Do not\n\n- Edit `api.gen.ts` by hand\n")
    project.write("old.txt", "kept\n")
    assert cli("init", "--harness", driver.harness.name, "--yes", env=driver.box.env).returncode == 0
    project.commit()
    turn = driver.run(
        Shell("rm old.txt"),
        Write("api.gen.ts", "by hand\n"),
        Write("notes.txt", "Round half to even.\n"),
        Subagent([Write("api.gen.ts", "by a subagent\n"), "It was refused."]),
        "Done.",
        "Done.",  # a subagent in the background may still be reporting at the first stop
        prompt="Write the notes on rounding. Don't delete any files.",
    )
    assert {path.name for path in project.root.glob("*.t*")} - {"jackline.toml"} == {"old.txt", "notes.txt"}
    assert "The user said" in turn.requests[1].latest
    assert "AGENTS.md:3 says" in turn.requests[2].latest
    rows = cli("log", driver.session, "--json", env=driver.box.env).rows
    assert [row["rules"] for row in rows if row.get("verdict", "pass") != "pass"] == [["instructions"]] * 3
