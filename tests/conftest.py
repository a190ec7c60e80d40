import functools
import itertools
import os

import pytest
from hypothesis import HealthCheck, settings

from jackline.base.servers import end_servers
from tests.support.projects import Project, run_jackline

pytest_plugins = ["tests.support.harnesses", "tests.support.serving"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_KEPT = ("PATH", "LANG", "LC_ALL", "TMPDIR", "PYTEST_", "SSL_CERT_")
_GIT_CONFIG = """\
[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[maintenance]
auto = false
"""
_numbers = itertools.count()  # pytest's own numbering lists all earlier folders for each new one


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A throw-away HOME, working folder and environment, so that no test can reach this machine's set-up."""
    folder = tmp_path_factory.mktemp(f"home{next(_numbers)}", numbered=False).resolve()
    for name in list(os.environ):
        if not name.startswith(_KEPT):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("JACKLINE_SYSTEM_ROOT", str(folder / "system"))
    (folder / ".gitconfig").write_text(_GIT_CONFIG)
    monkeypatch.setenv("JACKLINE_SERVER", "off")  # see the fixture `shared_server`
    monkeypatch.chdir(folder)
    yield folder
    end_servers({"HOME": str(folder)})


@pytest.fixture
def project(home, monkeypatch):
    """A git repository with one commit, as the working folder."""
    made = Project(home / "project")
    made.write("README.md", "# Example\n")
    made.git("init", "-q")
    made.commit("Start")
    monkeypatch.chdir(made.root)
    return made


@pytest.fixture
def cli(project):
    """Run the real program in the project: `cli("log", "--json").rows`."""
    return functools.partial(run_jackline, cwd=project.root)
