"""Sending a call that must be refused through the command that is really registered.

The hook gets a throw-away project, config and state, so the probe depends on none of the user's rules and
leaves nothing in their ledger. The refusal must name the probe's rule: a hook that cannot start refuses too.
"""

import contextlib
import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.base.servers import running_servers, socket_folder
from jackline.base.text import one_line
from jackline.harnesses.base import HOOK_SECONDS, Answer
from jackline.harnesses.health import Check, Health, Probe, Sample, Site
from jackline.hook.client import SWITCH
from jackline.session.state import ROLE_VARIABLE

_RULE = "doctor-probe"
_COMMAND = "true probe"
_CONFIG = f'[[rules]]\nname = "{_RULE}"\nrun = "{_COMMAND}"\nverdict = "deny"\n'


def check_probes(harness: str, health: Health, site: Site) -> Iterator[Check]:
    mend = f"Run `jackline init --harness {harness}` again, in the same scope."
    with tempfile.TemporaryDirectory(prefix="jackline-", ignore_cleanup_errors=True) as folder:
        project, state = Path(folder, "project"), Path(folder, "state")
        project.mkdir()
        state.mkdir()
        (project / places.CONFIG_NAME).write_text(_CONFIG)
        (state / "bin").symlink_to(os.path.join(places.state_folder(site.env), "bin"))  # for a team's settings
        env = {**site.env, "JACKLINE_HOME": str(state), "XDG_CONFIG_HOME": folder, "JACKLINE_UNATTENDED": "1"}
        if running_servers(site.env):  # it holds no state, so it can serve the probe too
            socket_folder(env).symlink_to(socket_folder(site.env))
        else:
            env[SWITCH] = "off"
        env.pop(ROLE_VARIABLE, None)
        probes = list(health.probes(site, Sample("doctor", str(project), _COMMAND)))
        if not probes:
            detail = (
                "There is no hook to probe. One in a project's file is run only if it is exactly as `init` wrote it."
            )
            yield Check("probe", "fail", detail, mend)
        for probe in probes:
            yield _check(probe, site.cwd, env, mend)


def _check(probe: Probe, cwd: str, env: dict[str, str], mend: str) -> Check:
    try:
        answer = answer_of(probe.argv, cwd, {**env, **probe.env}, probe.stdin)
    except JacklineError as error:
        return Check("probe", "fail", str(error), mend)
    reason = probe.refusal(answer)
    if _RULE in reason:
        return Check("probe", "ok", "the registered command refused a forbidden call")
    if reason:
        return Check("probe", "fail", f"The hook refuses calls without judging them: {one_line(reason, 300)}", mend)
    said = one_line(answer.stdout or answer.stderr, 160) or "nothing"
    if _RULE in answer.stdout:
        detail = f"Other output beside the refusal makes the harness run the call: {said}"
        return Check("probe", "fail", detail, "Keep your shell's start-up files and any wrapper from printing.")
    detail = f"The hook let a forbidden call through. It ended with exit {answer.exit_code} and said: {said}"
    return Check("probe", "fail", detail, mend)


def answer_of(argv: Sequence[str], cwd: str, env: Mapping[str, str], stdin: str = "") -> Answer:
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(argv, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
    except (OSError, ValueError) as error:
        raise JacklineError(f"{one_line(argv[0])} cannot be started ({error}).") from error
    with process:
        try:
            stdout, stderr = process.communicate(stdin.encode(), HOOK_SECONDS)
        except subprocess.TimeoutExpired:
            raise JacklineError(f"{one_line(argv[0])} gave no answer within {HOOK_SECONDS} s.") from None
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
    return Answer(stdout.decode(errors="replace"), stderr.decode(errors="replace"), process.returncode)
