"""The sessions in `cases/`, judged in a real repository. Only bans count: checks that are due have their own tests."""

from dataclasses import replace

import pytest

from jackline.events import Call, Stop
from jackline.intent import listening
from jackline.policy.assess import assess
from jackline.policy.instructions import session_hits
from tests.support.intent_cases import FILES, blocks
from tests.support.sessions import Agent


def is_refused(session, text):
    call = Call("", "Bash", {}, "shell", session.root, text)
    if text.startswith("edit "):
        _, path, *written = text.split(" ", 2)
        call = Call("", "Edit", {}, "edit", session.root, writes=(path,), text="".join(written))
    return bool(session_hits(session, call, assess(call, session.settings, session.world).effects))


def wrong_verdicts(session, lines):
    working = False
    listening.look_at_files(session, by_person=True)
    for mark, text in lines:
        if mark == "<" or (mark == ">" and working):
            session.record(Stop(text if mark == "<" else "Done."))
        if mark == ">":
            listening.on_prompt(session, text, text)
        if mark in "<>":
            working = mark == ">"
        elif mark in "+-" and is_refused(session, text) != (mark == "-"):
            yield [text for mark, text in lines if mark in ">|"], mark, text


@pytest.mark.parametrize("sessions", blocks(), ids=lambda sessions: sessions[0][0][1][:40])
def test_what_was_said_holds_and_nothing_else(sessions, project):
    for name, text in FILES.items():
        project.write(name, text)
    project.git("checkout", "-qb", "feature/invoices")
    project.commit()
    first, wrong = Agent(project).session, []
    for number, lines in enumerate(sessions):
        project.write("AGENTS.md", "\n".join(text for mark, text in lines if mark == "|"))
        first.ledger.open_session(f"case-{number}", first.harness, first.root, "")
        wrong += wrong_verdicts(replace(first, id=f"case-{number}"), lines)
    assert wrong == []
