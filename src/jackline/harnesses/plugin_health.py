"""The checks that are the same for every harness that loads Jackline as a plugin."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jackline.base.errors import JacklineError
from jackline.base.text import some
from jackline.harnesses.base import Answer
from jackline.harnesses.health import Check, Probe, Sample, Site
from jackline.harnesses.hook_health import json_object
from jackline.harnesses.installing import Scope, read_settings
from jackline.harnesses.plugin_files import plugin_text, setup_in


@dataclass(frozen=True, slots=True)
class Copy:
    """A place where the plugin may be installed."""

    harness: str
    scope: Scope
    path: str

    @property
    def text(self) -> str:
        try:
            return read_settings(self.path) or ""
        except JacklineError:
            return ""

    @property
    def mend(self) -> str:
        return (
            f"Run `jackline init --harness {self.harness}{'' if self.scope == 'user' else f' --scope {self.scope}'}`."
        )

    def is_current(self, site: Site) -> bool:
        """Apart from the commands, which another installation of the same version may have written."""
        wanted, text = plugin_text(self.harness, site.target(self.scope)), self.text.replace("\r\n", "\n")
        if self.scope != "project":
            for name in ("hook", "mcp"):
                wanted = wanted.replace(json.dumps(setup_in(wanted)[name]), json.dumps(setup_in(text).get(name)))
        return text == wanted

    def check(self, site: Site) -> Check:
        if not self.text:
            return Check("registration", "fail", f"The plugin {self.path} is missing or cannot be read.", self.mend)
        if not self.is_current(site):
            detail = f"{self.path} was edited, or is from another version of Jackline."
            return Check("registration", "fail", detail, self.mend)
        return Check("registration", "ok", f"the plugin is {self.path}")

    def probes(self, site: Site, sample: Sample, tool: str) -> Iterator[Probe]:
        """A project's file may come from a stranger, so its command is run only if it is exactly Jackline's own."""
        setup = setup_in(self.text)
        argv = setup.get("hook")
        if argv and isinstance(argv, list) and (self.scope != "project" or self.is_current(site)):
            call = {"event": "before", "id": "probe", "tool": tool, "input": {"command": sample.command}}
            message = {"protocol": setup.get("protocol"), "session": sample.session, "cwd": sample.cwd, **call}
            yield Probe(list(map(str, argv)), json.dumps(message), _refusal)


def siblings(names: Sequence[str], power: str) -> Check:
    if not names:
        return Check("siblings", "ok", "no other plugin is installed")
    detail = f"Other plugins are installed: {some(list(names))}. {power}"
    return Check("siblings", "warning", detail, "Keep only those that you trust. `jackline audit` shows what ran.")


def _refusal(answer: Answer) -> str:
    """The plugin refuses whenever it gets no proper answer."""
    reply = {} if answer.exit_code else json_object(answer.stdout)
    if reply.get("verdict") == "pass":
        return ""
    return str(reply.get("reason") or answer.stderr.strip() or "no answer")
