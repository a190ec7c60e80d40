"""The error boundary of the Python API, which the sync and the async supervisor share.

As in the hook, whatever goes wrong before a call becomes a refusal, and anything else a notice. Each event has its
own connection to the ledger, so any thread may bring one.
"""

import logging
import os
import threading
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from jackline import supervisor
from jackline.api import rules, tools
from jackline.api.options import Options
from jackline.api.values import Decision, Finish, Path, Question
from jackline.base.errors import JacklineError
from jackline.base.text import one_line
from jackline.events import SIGNATURE, Call, End, Event, Prompt, Reply, Result, Start, Stop
from jackline.finish.blocked import declare_blocked
from jackline.harnesses import failures
from jackline.ledger.store import Ledger, ledger_path
from jackline.policy.verdicts import Assessment
from jackline.session.state import Session

log = logging.getLogger("jackline")


class Core:
    def __init__(self, options: Options) -> None:
        self.options = options
        self._turns = threading.RLock()  # threads queue here, and not in SQLite, whose wait has a limit
        self._reminders: list[str] = []
        self._started = self._closed = False
        self._last_failure = ""
        self.last_finish: Finish | None = None

    def start(self) -> None:
        """Raises JacklineError for a config, a project or a ledger that cannot be used."""
        with self._session():
            pass

    def send(self, event: Event) -> None:
        with self._failing_open(), self._session() as session, self._turns:
            self._take(supervisor.handle(session, event))

    def begin_turn(self, prompt: str) -> None:
        self.last_finish = None
        self.send(Prompt(prompt))

    def judge(
        self, tool: str, arguments: Mapping[str, Any] | str, call_id: str | None, cwd: Path | None
    ) -> tuple[Decision, Question | None]:
        """With a question, the decision is a refusal until `settle` has the answer."""
        call = Call(str(call_id or f"call-{uuid.uuid4().hex}"), str(tool), {})
        try:
            folder = os.path.normpath(os.path.join(self.options.folder, cwd or ""))
            call = replace(call, input=tools.plain_arguments(arguments), cwd=folder)
            call = tools.describe(call, self.options.tools)
            with self._session() as session:
                assessment = self._assess(session, call)
                with self._turns:
                    reply = self._take(supervisor.judge(session, call, assessment))
            decision = Decision(allowed=reply.verdict == "pass", reason=reply.reason, rules=reply.rules, _call=call)
            if reply.verdict != "ask":
                return decision, None
            return decision, Question(call=rules.tool_call(call, assessment), reason=reply.reason, rules=reply.rules)
        except Exception as error:
            return self._unjudged(call, failures.cause_of(error)), None

    def settle(self, asked: Decision, answer: object) -> Decision:
        """`answer` is what the person's callback returned or raised. Only True is a yes."""
        if answer is True:
            return Decision(allowed=True, rules=asked.rules, _call=asked._call)
        why = "the user said no"
        if answer is not False:
            why = "the user could not be asked"
            log.warning("%s: `ask` must give True or False, and gave %s.", SIGNATURE, one_line(repr(answer), 300))
        reason = f"{SIGNATURE} refused this call: {why}.\n{asked.reason}"
        self.send(Result(asked._call.id, reason, "refused"))
        return Decision(allowed=False, reason=reason, rules=asked.rules, _call=asked._call)

    def report(self, decision: Decision, output: str, exit_code: int | None, failed: bool) -> str:
        call, shown = decision._call, None
        result = Result(call.id, output, "error" if failed or exit_code else "ok", exit_code, call)
        with self._failing_open(), self._session() as session, self._turns:
            if call.kind != "shell":  # the rest of a digest is read with a command, so the agent needs a shell
                steering = replace(session.settings.steering, digest=False)
                session = replace(session, settings=replace(session.settings, steering=steering))
            shown = self._take(supervisor.handle(session, result)).output
        return output if shown is None else shown

    def finish(self, message: str) -> Finish:
        """Checks can take minutes, so other threads are not kept waiting."""
        finish = Finish(allowed=True, outcome="unverified")
        continued = self.last_finish is not None and not self.last_finish.allowed
        with self._failing_open(at_stop=True), self._session() as session:
            info = session.ledger.session(session.id)
            reply = self._take(supervisor.handle(session, Stop(message, continued)))
            for record in session.ledger.records(session.id, info.length if info else 0, ("finish",)):
                outcome, unmet = record.data["outcome"], tuple(record.data["unmet"])
                reason = reply.reason or record.data.get("reason", "")
                finish = Finish(allowed=reply.verdict == "pass", outcome=outcome, reason=reason, unmet=unmet)
        self.last_finish = finish
        return finish

    def block(self, reason: str) -> None:
        with self._failing_open(), self._session() as session:
            declare_blocked(session, reason)

    def take_reminders(self) -> str:
        with self._turns:
            due, self._reminders = self._reminders, []
        return "\n\n".join(due)

    def close(self, reason: str) -> None:
        with self._turns:
            if self._started and not self._closed:
                self.send(End(reason))
            self._closed = True

    @contextmanager
    def _session(self) -> Iterator[Session]:
        if self._closed:
            raise JacklineError("The supervisor is closed. Make a new one, with `session=` to go on.")
        with self._turns:
            ledger = Ledger(ledger_path(self.options.env))
        with ledger:
            with self._turns:
                known = self._started or ledger.session(self.options.session)
                session = self.options.open(ledger)
                if not self._started:
                    self._take(supervisor.handle(session, Start("resume" if known else "startup")))
                    self._started = True
            yield session

    @contextmanager
    def _failing_open(self, at_stop: bool = False) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            notice = failures.unhandled(failures.cause_of(error), at_stop)
            if at_stop or notice != self._last_failure:
                log.warning("%s", notice)
            self._last_failure = notice

    def _take(self, reply: Reply) -> Reply:
        if reply.context:
            with self._turns:
                self._reminders.append(reply.context)
        if reply.notice:
            log.warning("%s", reply.notice)
        return reply

    def _assess(self, session: Session, call: Call) -> Assessment:
        assessment = supervisor.assess_call(session, call)
        if assessment.blocked is not None:
            return assessment
        if not tools.is_known(call.tool, self.options.tools):
            assessment = replace(
                assessment, hits=(*assessment.hits, *rules.undeclared_hits(session, call)), opaque=True
            )
            if session.first_time(f"undeclared {one_line(call.tool)}"):
                text = "%s cannot see all that the tool %s does. Declare it with `Supervisor(tools=...)`."
                log.warning(text, SIGNATURE, one_line(call.tool))
        return replace(assessment, hits=(*assessment.hits, *rules.rule_hits(self.options.rules, call, assessment)))

    def _unjudged(self, call: Call, cause: str) -> Decision:
        enforced = not self.options.only_observes()
        if self._started:
            with suppress(Exception), Ledger(ledger_path(self.options.env)) as ledger:  # it may be what is broken
                supervisor.record_unjudged(ledger, replace(self.options.delivery, events=(call,)), cause, enforced)
        text = failures.unjudged(cause, enforced)
        log.warning("%s", text)
        return Decision(allowed=not enforced, reason=text if enforced else "", rules=("cannot-judge",), _call=call)
