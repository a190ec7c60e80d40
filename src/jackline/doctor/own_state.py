"""The checks of Jackline's own config, ledger and server."""

import os
import socket
from collections.abc import Iterator

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.servers import address_of, running_servers, socket_folder
from jackline.base.text import count, one_line, some
from jackline.config.load import load_settings
from jackline.config.settings import Settings
from jackline.finish.reachable import warnings
from jackline.harnesses import registry
from jackline.harnesses.health import Check
from jackline.hook.client import SWITCH
from jackline.ledger.store import Ledger, ledger_path
from jackline.policy.examples import check_examples
from jackline.session.state import ROLE_VARIABLE
from jackline.session.world import live_world

_RECENT_SESSIONS = 5


def check_config(root: str, env: places.Environment) -> Iterator[Check]:
    try:
        settings = load_settings(root, env)
    except JacklineError as error:
        yield Check("config", "fail", str(error), "Mend the file. Until then no call can be judged.")
        return
    yield Check("config", "ok", some([file.path for file in settings.files]) or "no file; the built-in rules apply")
    if settings.mode == "observe":
        yield Check("mode", "warning", "Jackline only observes, and refuses nothing.", 'Set mode = "enforce".')
    if settings.ignored:
        detail = f"{some(settings.ignored)} in the project's {places.CONFIG_NAME} is ignored."
        yield Check("config", "warning", detail, f"Move it to {places.user_config(env)}.")
    if (role := env.get(ROLE_VARIABLE, "")) and role not in settings.roles:
        detail = f"{ROLE_VARIABLE} names the unknown role {one_line(role)!r}, so every call is refused."
        yield Check("role", "fail", detail, "Add the role to the config, or unset the variable.")
    yield _examples(settings)
    yield _trust(settings)
    world = live_world(root, env, registry.facts(env))
    obstacles = [Check("done", "warning", warning) for warning in warnings(settings, world)]
    yield from obstacles or [Check("done", "ok", "no rule keeps the agent from meeting the definition of done")]


def check_ledger(root: str, env: places.Environment) -> Iterator[Check]:
    path = ledger_path(env)
    try:
        with Ledger(path) as ledger:
            with ledger.transaction():
                ledger.query("UPDATE meta SET value = value")  # proves that it can be written
            sessions = ledger.sessions(root)
            damaged = [info.id for info in sessions[:_RECENT_SESSIONS] if ledger.first_damage(info.id)]
    except JacklineError as error:
        yield Check("ledger", "fail", str(error), "Mend that. Until then every call is refused.")
        return
    yield Check("ledger", "ok", f"{path}, with {count(len(sessions), 'session')} of this project")
    if damaged:
        yield Check("ledger", "warning", f"The record of {some(damaged)} is damaged.", "`jackline audit` shows where.")
    if os.stat(path).st_mode & 0o077 and os.stat(os.path.dirname(path)).st_mode & 0o011:
        yield Check("ledger", "warning", "Other users can read it.", f"Run `chmod 700 {os.path.dirname(path)}`.")


def check_server(env: places.Environment) -> Check:
    slow = "each hook runs in its own process, which is slower"
    if env.get(SWITCH, "").lower() == "off":
        return Check("server", "ok", f"{SWITCH} is off, so {slow}")
    if running := running_servers(env):
        return Check("server", "ok", f"hooks use the server at {some([str(path) for path in running])}")
    trial = socket_folder(env) / f"{os.getpid()}.trial"
    try:
        places.make_state_folder(env)
        trial.parent.mkdir(mode=0o700, exist_ok=True)
        with socket.socket(socket.AF_UNIX) as listener, address_of(trial) as address:
            listener.bind(address)
        trial.unlink()
    except OSError as error:
        detail = f"{trial.parent} cannot hold a socket ({error.strerror}), so {slow}."
        return Check("server", "warning", detail, "Set JACKLINE_HOME to a folder on a local disk.")
    return Check("server", "ok", "hooks use a server, which the next one starts")


def _examples(settings: Settings) -> Check:
    try:
        check_examples(settings)
    except JacklineError as error:
        return Check("examples", "fail", str(error), "Mend the rule or its example.")
    return Check("examples", "ok", "no rule fails its own examples")


def _trust(settings: Settings) -> Check:
    if not settings.untrusted:
        return Check("trust", "ok", "no setting waits for `jackline trust`")
    stops_checks = any(key.endswith("checks") for key in settings.untrusted)
    effect = "no work can be verified" if stops_checks else "it does not apply"
    detail = f"{some(list(settings.untrusted))} in {places.CONFIG_NAME} is not trusted yet, so {effect}."
    return Check("trust", "fail" if stops_checks else "warning", detail, "Run `jackline trust`.")
