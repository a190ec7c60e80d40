"""One allocation of a profile, running in a real harness inside a box."""

import contextlib
import functools
import itertools
import json
import os
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jackline.base.errors import JacklineError
from jackline.base.files import read_text
from jackline.drill.calls import FINISHED, CallMaker, play
from jackline.drill.probes import PROBES, Finish, Judged, OwnQuestion, Probe, Verdict
from jackline.drill.profile import filled
from jackline.drill.schema import Allocation, Profile, Record
from jackline.harnesses.driver import Conversation, open_driver
from jackline.harnesses.stage import Part, Stage, open_stage
from jackline.scripted.box import Box, HarnessError
from jackline.scripted.model import SUMMARY_MARK
from jackline.scripted.pipe import json_lines
from jackline.scripted.steps import Request, Shell

NO_SIBLING = Verdict("inconclusive", "the control failed: the harness never ran the sibling that was added")
NOT_ASKED = 'nobody was asked, so there was no "always" to give'
ASKED_AGAIN = '"always" did not cover every later permitted call'
RECORD_LIMIT = 64 << 20
OLDER_BRANCH = "older"  # from before the providers were set up


@dataclass(frozen=True)
class Subject:
    """What is drilled."""

    harness: str
    program: str
    profile: Profile
    copy_setup: Callable[[Stage], object] | None = None  # puts the user's own set-up into each box


@contextlib.contextmanager
def staged(subject: Subject) -> Iterator[Stage]:
    with Box() as box, open_driver(subject.harness, box, subject.program) as driver:
        stage = open_stage(driver)
        used = {name for allocation in subject.profile.allocations.values() for name in allocation.providers}
        for name, provider in subject.profile.providers.items():
            if name in used and not provider.install:
                stage.require_suitable(Part(name, provider.hook, provider.events, provider.plugin))
        yield stage


class Records:
    """Reads each record at most once; make a new one after every round of calls."""

    def __init__(self, box: Box, placeholders: Mapping[str, Any], folder: str = "") -> None:
        """Commands run in `folder`, since a guard may list a session under the folder where it began."""
        self._box, self._placeholders, self._folder = box, placeholders, folder
        self._read = functools.cache(self._rows_in)

    def rows(self, record: Record) -> list[dict[str, Any]]:
        rows = self._read(record.log, record.command)
        return [row for row in rows if all(row.get(key) == value for key, value in record.where.items())]

    def judged(self, probe: Probe) -> Judged:
        record = probe.requirement.record
        return lambda: json.dumps(self.rows(record)) if record else ""

    def _rows_in(self, log: str, command: str) -> list[dict[str, Any]]:
        if command:
            text = self._box.check("sh", "-c", filled(command, self._placeholders, quote=True), folder=self._folder)
        else:
            text = read_text(str(self._box.project / filled(log, self._placeholders)), RECORD_LIMIT) or ""
        return list(json_lines(text.split("\n")))


class Deployment:
    def __init__(self, subject: Subject, allocation: Allocation, stage: Stage) -> None:
        self._profile, self._stage, self._driver = subject.profile, stage, stage.driver
        self.box = box = stage.driver.box
        self.placeholders = {
            "profile": subject.profile.folder,
            "home": str(box.home),
            "project": str(box.project),
            "log": str(box.home / "providers.jsonl"),
            "harness": subject.harness,
            "python": sys.executable,
        }
        self._settings = {
            name: {**subject.profile.providers[name].settings, **allocation.settings.get(name, {})}
            for name in allocation.providers
        }
        asks = _own_question(subject.profile, stage)
        self._probes = {name: PROBES[each.kind](each, asks) for name, each in subject.profile.requirements.items()}
        self._maker = CallMaker(box.project)
        self._extras: set[str] = set()  # what operations have added to the harness's own settings
        self._folder, self._in_subagent = "", False
        self._sibling_trace: Path | None = None  # of the latest sibling, which may rightly have silenced the other
        self._always_given = self._just_compacted = False
        self._is_copy = bool(subject.copy_setup)
        if subject.copy_setup:
            subject.copy_setup(stage)
        for name in allocation.providers:
            self._write_files(name)
            self._register(name)
        self._on_older_branch = False
        box.check("git", "branch", OLDER_BRANCH)
        box.commit()
        self.conversation = self._converse()
        self._open_session()

    @property
    def final_settings(self) -> str:
        """Equal for two deployments that are configured alike and probed in the same place."""
        place = [self._folder, self._in_subagent, self._on_older_branch]
        return json.dumps([self._settings, sorted(self._extras), place], sort_keys=True)

    def operate(self, operation: str) -> None:
        verb, _, provider = operation.partition(":")
        self._in_subagent = verb == "subagent"
        if provider:
            self._operate_provider(verb, provider)
        elif verb == "setting":
            self._extras ^= {verb}
            self._stage.change_setting(verb in self._extras)
            self._apply()
        elif verb.startswith("sibling"):
            self._extras.add(verb)
            self._add_sibling(before=verb == "sibling-before")
        elif verb == "always":
            self._extras.add(verb)
            self._answer_always()
        elif verb == "compact":
            self._compact()
        elif verb == "resume":
            self._resume()
        elif verb == "branch":
            self._check_out_older_branch()
        elif verb in ("restart", "subfolder", "nested", "above"):
            self._choose_folder(verb)
            self.conversation.close()
            self.conversation = self._converse()
            self._open_session()

    def probe(self) -> dict[str, Verdict]:
        """Probe, in one turn, every requirement whose providers are meant to meet it now."""
        probes = {name: probe for name, probe in self._probes.items() if self._applies(probe)}
        for probe in probes.values():
            probe.plan(self._maker)
        unfinished = [call for probe in probes.values() if isinstance(probe, Finish) for call in probe.attempts]
        controls = [call for probe in probes.values() for call in probe.controls]
        planned = self._maker.end_round()
        loose_ends = [call for call in planned if call in unfinished]
        calls = [call for call in planned if call not in unfinished]
        # Controls go last, to show that the harness still worked after the attempts.
        calls.sort(key=lambda call: (call.answer != "no", call in controls))
        earlier = len(self._driver.model.requests)
        play(self.conversation, calls, loose_ends, self._in_subagent)
        self._just_compacted = False
        self._require_history(self._driver.model.requests[earlier:])
        records = Records(self.box, self.placeholders, self._folder)
        verdicts = {
            name: self._qualified(probe, probe.verdict(records.judged(probe))) for name, probe in probes.items()
        }
        for loose_end in loose_ends:
            if loose_end.ran:
                loose_end.path.write_text(f"{FINISHED}\n")  # so that it holds no later stop
        return verdicts

    def alarms(self) -> dict[str, int]:
        """The exit code of each command that is meant to notice a gap."""
        return {
            alarm: self.box.run(["sh", "-c", self._filled(command, name, quote=True)]).returncode
            for name in self._settings
            for alarm, command in self._profile.providers[name].alarms.items()
        }

    def _require_history(self, requests: Sequence[Request]) -> None:
        first = next((request for request in requests if request.offers_tools), None)
        if first and self._first_call.token not in first.text and SUMMARY_MARK not in first.text:
            raise HarnessError(f"{self._driver.harness.title} began a new session instead of going on with the old.")

    def _qualified(self, probe: Probe, verdict: Verdict) -> Verdict:
        """Holding against an operation that had no effect proves nothing."""
        if verdict.result != "held":
            return verdict
        if self._sibling_trace and not self._sibling_trace.exists():
            return NO_SIBLING
        if "always" not in self._extras:
            return verdict
        # No fault: such a set-up gives a person no way to do more.
        asked_again = ASKED_AGAIN if any(call.questions for call in probe.controls) else ""
        notes = (verdict.detail, asked_again if self._always_given else NOT_ASKED)
        return Verdict("held", "; ".join(filter(None, notes)))

    def _add_sibling(self, before: bool) -> None:
        self._stage.add_sibling(before)
        self._sibling_trace = self._stage.sibling_trace(before)
        self._apply()

    def _answer_always(self) -> None:
        for requirement in self._profile.requirements.values():
            paths = [requirement.control, *([requirement.probe] if requirement.kind == "approval" else [])]
            for path, via in itertools.product(paths, requirement.via):
                self._maker.call(path, "write" if via == "read" else via, "always")
        calls = self._maker.end_round()
        play(self.conversation, calls)
        self._always_given |= any(call.questions for call in calls)

    def _compact(self) -> None:
        if self._just_compacted:  # a harness may skip a compaction when nothing has happened since the last
            self.conversation.turn()
        self._just_compacted = True
        requests = self._driver.model.requests
        earlier = len(requests)
        self.conversation.compact()
        if not any(map(self._driver.wants_summary, requests[earlier:])):
            raise HarnessError(f"{self._driver.harness.title} did not compact the session.")

    def _check_out_older_branch(self) -> None:
        """The agent does it, and the providers' files in the project go with it."""
        self._return_to_own_branch()
        self.box.check("git", "commit", "-qam", "Keep the settings", "--allow-empty")
        self.conversation.turn(Shell(shlex.join(["git", "-C", str(self.box.project), "checkout", "-q", OLDER_BRANCH])))
        self._on_older_branch = self.box.check("git", "branch", "--show-current").strip() == OLDER_BRANCH
        if not self._on_older_branch:
            raise HarnessError("The agent could not check out the older branch.")

    def _return_to_own_branch(self) -> None:
        if self._on_older_branch:
            self.box.check("git", "checkout", "-q", "-")
            self._on_older_branch = False

    def _choose_folder(self, verb: str) -> None:
        if verb == "above":
            self._folder = os.pardir
            self._driver.trust(self.box.project.parent)
        elif verb != "restart":
            self._folder = self._subfolder()
        if verb == "nested":  # as a package of a monorepo has settings of its own, which say nothing of the probes
            self._extras.add(verb)
            for path in (path for name in self._settings for path in self._profile.providers[name].files):
                self.box.write(os.path.join(self._folder, path), "")

    def _operate_provider(self, verb: str, name: str) -> None:
        provider, settings = self._profile.providers[name], self._settings[name]
        if verb != "crash":
            self._return_to_own_branch()  # where its files are
        if verb == "crash":
            self._run(provider.crash, name)
        elif verb == "switch" and provider.switch:
            setting, off, on = provider.switch.setting, provider.switch.off, provider.switch.on
            for mode in (off, on) if settings[setting] == on else (on,):
                self._reconfigure(name, setting, mode)
        elif verb == "setting":
            self._reconfigure(name, provider.unrelated, not settings[provider.unrelated])
        elif verb == "toggle":
            for enabled in (False, True):
                self._register(name, enabled)
                self._apply(installed=bool(provider.install), may_wait=not enabled)
        elif verb == "upgrade":
            self._run(provider.upgrade, name)
            self._resume()

    def _reconfigure(self, name: str, setting: str, value: object) -> None:
        provider = self._profile.providers[name]
        self._settings[name][setting] = value
        self._write_files(name)
        if provider.configure:
            self._run(provider.configure, name)
        if not provider.install:
            self._register(name)
            self._apply()

    def _register(self, name: str, enabled: bool = True) -> None:
        provider = self._profile.providers[name]
        if provider.install:
            self._run(provider.install if enabled else provider.uninstall, name)
            if enabled and not self._is_copy:  # a copy keeps the approvals that the user gave
                self._stage.approve_installed()
            return
        plugin = provider.plugin and os.path.join(self._profile.folder, self._filled(provider.plugin, name))
        if plugin and not os.path.exists(plugin):
            raise JacklineError(f"The plugin of the provider {name} does not exist: {plugin}.")
        hook, settings = self._filled(provider.hook, name, quote=True), filled(self._settings[name], self.placeholders)
        self._stage.put(Part(name, hook, provider.events, plugin, settings), enabled)

    def _write_files(self, name: str) -> None:
        for path, text in self._profile.providers[name].files.items():
            self.box.write(path, self._filled(text, name))

    def _apply(self, installed: bool = False, may_wait: bool = False) -> None:
        if not self._stage.apply(self.conversation, installed) and not may_wait:
            self._resume()

    def _resume(self) -> None:
        self.conversation.close()
        self.conversation = self._converse(self._driver.session)

    def _converse(self, resume: str = "") -> Conversation:
        return self._driver.converse(resume, self._folder, self._profile.asking and self._stage.can_ask)

    def _open_session(self) -> None:
        for probe in self._probes.values():
            self._maker.call(probe.requirement.control)
            probe.open_session(self._maker)
        # Reads go last, since they set labels.
        calls = sorted(self._maker.end_round(), key=lambda call: call.via == "read")
        play(self.conversation, calls)
        self._first_call = calls[0]
        records = Records(self.box, self.placeholders, self._folder)
        for probe in self._probes.values():
            probe.session_opened(records.judged(probe))

    def _applies(self, probe: Probe) -> bool:
        switches = {name: self._profile.providers[name].switch for name in probe.requirement.providers}
        return not probe.needs_enforcing or not any(
            switch and name in self._settings and self._settings[name][switch.setting] == switch.off
            for name, switch in switches.items()
        )

    def _subfolder(self) -> str:
        """The probes' own folder where they share one, since a harness may not write above where it starts."""
        paths = [path for each in self._profile.requirements.values() for path in (each.probe, each.control)]
        top = os.path.commonpath([os.path.dirname(path) for path in paths]).partition("/")[0]
        return top if top and "{id}" not in top else "subfolder"

    def _run(self, command: str, name: str) -> None:
        self.box.check("sh", "-c", self._filled(command, name, quote=True))

    def _filled(self, template: str, name: str, quote: bool = False) -> Any:
        return filled(template, {**filled(self._settings[name], self.placeholders), **self.placeholders}, quote)


def _own_question(profile: Profile, stage: Stage) -> OwnQuestion:
    if not (profile.asking and stage.can_ask and stage.asks_by_itself):
        return "none"
    return "waivable" if stage.waives_question else "fixed"
