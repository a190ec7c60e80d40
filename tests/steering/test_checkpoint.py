import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from jackline.base import places
from jackline.base.errors import JacklineError
from jackline.config import settings
from jackline.events import Call, Prompt
from jackline.steering.judge import Judge, review_run
from tests.support.remembering import use, work
from tests.support.sessions import Agent

GOAL = "Fix the rounding of invoice totals in the billing module"
OPINION = (
    'Here:\n```json\n{"goal": {"matches": true}, "approach": {"matches": false, "why": "It swaps the design."}}```'
)


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.seen.append((self.path, self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        if server.fault == "slow":
            server.released.wait(5)
            return
        text = '{"fine": true}' if server.fault == "beside" else OPINION
        both = {"choices": [{"message": {"content": text}}], "content": [{"type": "text", "text": text}]}
        self.send_response({"error": 500, "redirect": 302}.get(server.fault, 200))
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(b"<html>" if server.fault == "garbage" else json.dumps(both).encode())

    def do_GET(self):
        self.server.seen.append((self.path, self.headers, None))

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.seen, server.fault, server.released = [], "", threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def agent(project):
    agent = Agent(project)
    agent.prompt(GOAL)
    return agent


def configure_judge(text):
    path = Path(places.user_config(os.environ))
    path.parent.mkdir(parents=True)
    path.write_text(f'[judge]\nmodel = "small"\n{text}')


def signals(agent):
    return [record.stored["signal"] for record in agent.records("finding")]


@pytest.mark.parametrize(
    ("arguments", "words", "found"),
    [
        ({"objective": "Make invoice totals round correctly"}, "shares its main words", []),
        ({"objective": "Migrate the logging setup to structlog"}, "little in common", ["restatement"]),
        ({"objective": "Fix invoice rounding", "advances": False}, "Return to the request", ["own-report"]),
    ],
)
def test_a_restatement_is_compared_with_the_request(agent, arguments, words, found):
    answer = use(agent, "checkpoint", **arguments)
    assert words in answer
    assert f"[instruction] The user asked: {GOAL}" in answer
    assert signals(agent) == found


@pytest.mark.parametrize(
    ("api", "path", "header", "value"),
    [
        ("openai", "/v1/chat/completions", "Authorization", "Bearer k1"),
        ("anthropic", "/v1/messages", "x-api-key", "k1"),
    ],
)
def test_the_judge_is_asked_at_checkpoints_alone_and_gives_only_an_opinion(
    agent, endpoint, monkeypatch, api, path, header, value
):
    monkeypatch.setenv("JUDGE_KEY", "k1")
    configure_judge(f'url = "{endpoint.url}/v1"\napi = "{api}"\nkey_env = "JUDGE_KEY"')
    work(agent, 2)
    answer = use(agent, "checkpoint", objective="Fix invoice rounding", action="use ghp_" + "a1" * 18)
    assert "[inference] A model's opinion (small): It swaps the design." in answer
    assert agent.stop().verdict == "pass"
    ((asked, headers, body),) = endpoint.seen
    assert (asked, headers[header], body["model"]) == (path, value, "small")
    assert GOAL in body["messages"][-1]["content"]
    assert "ghp_" not in json.dumps(body)
    (finding,) = (record.stored for record in agent.records("finding"))
    assert (finding["kind"], finding["level"], finding["signal"]) == ("implementation-drift", "note", "judge")


def test_a_projects_file_cannot_name_a_judge(project, agent, endpoint):
    project.configure(f'[judge]\nurl = "{endpoint.url}"\n')
    use(agent, "checkpoint", objective="Fix invoice rounding")
    assert endpoint.seen == []


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("slow", "within 0.5 s"),
        ("error", "status 500"),
        ("redirect", "status 302"),
        ("garbage", "not the JSON"),
        ("beside", "none of the questions"),
    ],
)
def test_a_slow_or_broken_endpoint_costs_one_warning(agent, endpoint, fault, cause):
    endpoint.fault = fault
    configure_judge(f'url = "{endpoint.url}"\ntimeout = {0.5 if fault == "slow" else 20}')
    answers = [use(agent, "checkpoint", objective="Fix invoice rounding") for _ in range(2)]
    assert [(GOAL in answer, cause in answer) for answer in answers] == [(True, True), (True, False)]
    (warning,) = agent.records("fault")
    assert cause in warning.stored["summary"]
    assert len(endpoint.seen) == 1


def test_a_stored_run_is_reviewed_turn_by_turn(endpoint):
    def turn(request, steps):
        return [Prompt(request), *(Call(str(n), "Bash", {}, "shell", command=f"make part{n}") for n in range(steps))]

    warnings = []
    judge = Judge(settings.Judge(endpoint.url, model="small"), {}, warnings.append)
    events = [*turn(GOAL, 3), *turn("Now move all the logging calls over to the structlog package", 4)]
    assert [finding.step for finding in review_run(judge, events)] == [3, 7]
    first = json.loads(endpoint.seen[0][2]["messages"][-1]["content"])
    assert (first["task"], first["agent"][-1]) == ([GOAL], "step 3: make part2")
    endpoint.fault = "error"
    assert review_run(judge, events) == review_run(judge, events) == []
    assert (len(warnings), len(endpoint.seen)) == (1, 3)


def test_asking_for_a_judge_that_is_not_configured_says_how_to_set_one():
    with pytest.raises(JacklineError, match=r"under \[judge\]"):
        Judge(settings.Judge(), os.environ, print)
