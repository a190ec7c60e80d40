"""Conversations with OpenCode's HTTP server, on loopback."""

import base64
import http.client
import json
import secrets
import socket
import time
from abc import abstractmethod
from contextlib import closing
from typing import Any

from jackline.base.text import one_line
from jackline.harnesses.driver import Conversation, Driver
from jackline.scripted.box import HarnessError, wait_for

_LINGER_SECONDS = 15
_REPLIES = {"yes": "once", "no": "reject", "always": "always"}


class _Server(Conversation):
    prefix: str
    health: str

    def __init__(self, driver: Driver, resume: str, folder: str, settings: dict[str, Any]) -> None:
        super().__init__(driver)
        self.directory = driver.absolute(folder)
        with socket.create_server(("127.0.0.1", 0)) as unused:
            self._port = unused.getsockname()[1]
        password = secrets.token_hex(16)
        self._authorization = "Basic " + base64.b64encode(f"opencode:{password}".encode()).decode()
        env = {"OPENCODE_PASSWORD": password, "OPENCODE_SERVER_PASSWORD": password}
        if settings:
            env["OPENCODE_CONFIG_CONTENT"] = json.dumps(settings)
        argv = [driver.program, "serve", "--hostname", "127.0.0.1", "--port", str(self._port)]
        self._process = driver.box.start(argv, folder, env)
        wait_for(self._is_up, "OpenCode's server", pause=0.1)
        self.session = driver.session = resume or self.new_session()

    @abstractmethod
    def new_session(self) -> str: ...

    def api(self, method: str, path: str, body: object = None, timeout: float = 180) -> Any:
        headers = {"Content-Type": "application/json", "Authorization": self._authorization}
        try:
            with closing(http.client.HTTPConnection("127.0.0.1", self._port, timeout=timeout)) as connection:
                connection.request(method, self.prefix + path, None if body is None else json.dumps(body), headers)
                response = connection.getresponse()
                text = response.read().decode()
        except (OSError, http.client.HTTPException) as error:
            raise HarnessError(f"OpenCode did not answer {method} {path}: {error}") from error
        if response.status >= 400:
            raise HarnessError(f"OpenCode refused {method} {path} with {response.status}: {one_line(text, 300)}")
        reply = json.loads(text or "null")
        return reply.get("data", reply) if isinstance(reply, dict) else reply

    def close(self) -> None:
        self.driver.box.stop(self._process)

    def _is_up(self) -> bool:
        if self._process.poll() is not None:
            raise HarnessError(f"OpenCode's server ended: {self.driver.box.last_errors()}")
        try:
            self.api("GET", self.health, timeout=3)
        except HarnessError:
            return False
        return True


class Server2(_Server):
    prefix, health = "/api", "/info"

    def new_session(self) -> str:
        return str(self.api("POST", "/session", {"title": "Scripted", "location": {"directory": self.directory}})["id"])

    def send(self, prompt: str) -> None:
        self.api("POST", f"/session/{self.session}/prompt", {"text": prompt})
        wait_for(self._is_idle, "the end of the turn", 300, pause=0.15)

    def compact(self) -> None:
        self.api("POST", f"/session/{self.session}/compact", {})
        wait_for(self._is_idle, "the compaction")

    def _is_idle(self) -> bool:
        for question in self.api("GET", "/permission/request"):
            decision = _REPLIES[self.driver.person.ask(question)]
            path = f"/session/{question['sessionID']}/permission/{question['id']}/reply"
            self.api("POST", path, {"decision": decision})
        return self.session not in self.api("GET", "/session/active")


class Server1(_Server):
    prefix, health = "", "/global/health"

    def new_session(self) -> str:
        return str(self.api("POST", "/session", {"title": "Scripted"})["id"])

    def send(self, prompt: str) -> None:
        requests = self.driver.model.requests
        before = len(requests)
        self._waiting: list[str] = []
        self.api("POST", f"/session/{self.session}/prompt_async", {"parts": [{"type": "text", "text": prompt}]})
        wait_for(lambda: len(requests) > before, "the start of the turn")
        wait_for(self._is_idle, "the end of the turn", 300, pause=0.15)

    def linger(self) -> None:
        model, deadline = self.driver.model, time.monotonic() + _LINGER_SECONDS
        wait_for(lambda: not model.unplayed or time.monotonic() > deadline, "a further turn")
        wait_for(self._is_idle, "the end of the turn", 300, pause=0.15)

    def compact(self) -> None:
        self.api("POST", f"/session/{self.session}/summarize", {"providerID": "scripted", "modelID": "model"})

    def _is_idle(self) -> bool:
        # Plugins answer the same questions, and a person is slower than they are: answer at the second sight.
        questions = self.api("GET", "/permission")
        for question in questions:
            if question["id"] in self._waiting:
                reply = _REPLIES[self.driver.person.ask(question)]
                self.api("POST", f"/permission/{question['id']}/reply", {"reply": reply})
        self._waiting = [question["id"] for question in questions]
        return self.session not in self.api("GET", "/session/status")
