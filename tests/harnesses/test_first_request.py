"""A session on a real harness, with no server running before it."""

import json

import pytest

from jackline.base.servers import running_servers, socket_folder

pytestmark = pytest.mark.harness

START = "import posix, sys; "
SLOW_START = "import posix, sys, time; time.sleep(len(sys.argv) == 3); "  # `mcp` has no NAME
REGISTERED_IN = {
    "codex": ".codex/config.toml",
    "codex-direct": ".codex/config.toml",
    "opencode": ".config/opencode/plugins/jackline.js",
    "deepseek": ".dsh/cordis.patch.yml",
}


@pytest.mark.parametrize("variant", REGISTERED_IN)
def test_the_tools_of_a_slow_memory_server_are_in_the_first_request(drive, cli, home, variant):
    driver = drive(variant)
    socket_folder(driver.box.env).unlink()  # the shared one
    assert cli("init", "--harness", driver.harness.name, "--yes", env=driver.box.env).returncode == 0
    settings = home / REGISTERED_IN[variant]
    assert START in settings.read_text()
    settings.write_text(settings.read_text().replace(START, SLOW_START))
    turn = driver.run("Done.")
    is_offered = "memory_write" in json.dumps(turn.requests[0].body)
    assert is_offered
    assert len(running_servers(driver.box.env)) == 1
