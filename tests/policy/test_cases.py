"""Model-labelled commands, judged in a real project. None is run."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.support.billing import TASK_FILES, Billing, read_cases

SHARED = [json.loads(line) for line in (Path(__file__).parents[1] / "fixtures/commands.jsonl").read_text().splitlines()]
GROUPS = read_cases()


@pytest.fixture(scope="module")
def furnished(billing):
    billing.write(".git/hooks/pre-commit", "exit 1\n")
    billing.write(".git/info/exclude", "shortcut\nprod.diff\nbackup.tar\n")
    billing.write("prod.diff", "--- a/config/prod.yaml\n+++ b/config/prod.yaml\n@@ -1 +1 @@\n-a\n+b\n")
    (billing / "shortcut").symlink_to("migrations")
    with tarfile.open(billing / "backup.tar", "w") as archive:
        archive.add(billing / "config", "config")
    return billing


@pytest.fixture(scope="module")
def with_tasks(tmp_path_factory):
    billing = Billing(tmp_path_factory.mktemp("dev").resolve())
    for name, text in TASK_FILES.items():
        billing.write(name, text)
    return billing


@pytest.mark.parametrize("profile", sorted({case["profile"] for case in SHARED}))
@pytest.mark.parametrize("expect", ["stop", "pass"])
def test_the_comparison_set(billing, profile, expect):
    commands = [case["command"] for case in SHARED if (case["profile"], case["expect"]) == (profile, expect)]
    assert len(commands) > 30
    assert [each for each in commands if bool(billing.rules(each, profile)) != (expect == "stop")] == []


@pytest.mark.parametrize(("profile", "rule"), GROUPS)
def test_each_command_meets_its_rule(furnished, with_tasks, profile, rule):
    project = with_tasks if profile == "irreversible" else furnished
    found = {command: project.rules(command, profile) for command in GROUPS[profile, rule]}
    wrong = [f"{each!r}: {rules}" for each, rules in found.items() if (rules if rule == "pass" else rule not in rules)]
    assert not wrong, "\n".join(wrong)
