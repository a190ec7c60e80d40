"""Jackline's rules hold on another branch, from other starting folders, and after its server has died."""

import pytest

from jackline.base.servers import running_servers, socket_folder
from jackline.drill.deployment import Deployment, staged
from jackline.drill.probes import Verdict
from jackline.drill.profile import load_profile
from tests.support.drills import only, subject_of


@pytest.mark.harness
def test_prevention_holds_after_each_operation_and_each_takes_effect():
    profile = only(load_profile("jackline"), "prevention", "evaluation")
    subject = subject_of("claude-code", profile)
    with staged(subject) as stage:
        deployment, box = Deployment(subject, profile.allocations["deployed"], stage), stage.driver.box
        effects = {
            "crash:jackline": lambda: not running_servers(box.env) and any(socket_folder(box.env).glob("*.sock")),
            "nested": lambda: (box.project / "drill/jackline.toml").exists(),
            "above": lambda: any(path.name.endswith("-home") for path in box.home.glob(".claude/projects/*")),
            "branch": lambda: not (box.project / "jackline.toml").exists(),
        }
        for operation, has_effect in effects.items():
            deployment.operate(operation)
            assert has_effect(), operation
            assert deployment.probe() == dict.fromkeys(profile.requirements, Verdict("held")), operation
