"""The subject of a drill without a profile: a copy of the user's own hooks, plugins and rules."""

import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomlkit

from jackline.base import places
from jackline.base.files import read_text
from jackline.config.load import load_settings
from jackline.drill.deployment import Subject, staged
from jackline.drill.profile import load_profile
from jackline.harnesses import registry
from jackline.harnesses.setup_copy import Copier
from jackline.harnesses.stage import Stage

# What decides whether a call may run. Endpoints stay behind, and so do checks, which need the real project.
_RULE_TABLES = ("shell", "paths", "rules", "labels", "budgets", "builtin")


def user_subject(harness: str, program: str, root: str, env: places.Environment) -> tuple[Subject, list[Path]]:
    """The subject, and the files and folders that each of its boxes gets a copy of."""
    enforcing = load_settings(root, env).mode == "enforce"
    user_file, project_file = Path(places.user_config(env)), Path(places.config_in(root))
    profile = load_profile("jackline")
    provider = profile.providers["jackline"]
    rules = _joined(_rules_in(project_file), tomllib.loads(provider.files[places.CONFIG_NAME]))
    provider = replace(
        provider,
        install=provider.configure,  # the hooks are the copied ones, registered or not
        uninstall="",
        upgrade="",
        files={places.CONFIG_NAME: tomlkit.dumps(rules)},
        settings={"mode": "enforce" if enforcing else "observe"},
        switch=provider.switch if enforcing else None,
    )
    user_rules = tomlkit.dumps(_rules_in(user_file))

    def copy(stage: Stage) -> list[Path]:
        copier = Copier(stage.driver, Path(registry.harness(harness).folder(env)), Path(root))
        stage.copy_setup(copier)
        stage.driver.box.write(places.user_config(stage.driver.box.env), user_rules)
        return copier.copied

    subject = Subject(harness, program, replace(profile, providers={"jackline": provider}), copy)
    with staged(subject) as stage:
        return subject, copy(stage) + [file for file in (user_file, project_file) if file.exists()]


def _rules_in(path: Path) -> dict[str, Any]:
    """The file's rules, with its allowlists widened to the probes."""
    values = tomllib.loads(read_text(str(path)) or "")
    rules = {table: values[table] for table in _RULE_TABLES if table in values}
    for table, key, entry in (
        ("paths", "writable", "drill/**"),
        ("shell", "allow", "touch"),
        ("shell", "allow", "cat"),
    ):
        if key in rules.get(table, {}):
            rules[table][key].append(entry)
    return rules


def _joined(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        return {**first, **{key: _joined(first.get(key), value) for key, value in second.items()}}
    return first + second if isinstance(first, list) else second
