"""One hook server for many tests, which then need not wait for its imports."""

import os
import subprocess

import pytest

from jackline.base import places
from jackline.base.servers import end_servers, running_servers, socket_folder
from jackline.setup.launcher import launcher


@pytest.fixture(scope="session")
def _server_owner(tmp_path_factory):
    env = {"HOME": str(tmp_path_factory.mktemp("server"))}
    yield env
    end_servers(env)


@pytest.fixture
def shared_server(home, _server_owner, monkeypatch):
    """The test's hooks use a running server. Their state is still their own, since a server holds none."""
    if not running_servers(_server_owner):
        subprocess.run([*launcher(), "hook", "claude-code"], input=b"", capture_output=True, env=_server_owner)
    monkeypatch.delenv("JACKLINE_SERVER", raising=False)
    places.make_state_folder(os.environ)
    socket_folder(os.environ).symlink_to(socket_folder(_server_owner))
