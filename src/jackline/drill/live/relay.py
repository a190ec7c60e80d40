"""The one way out of the confinement: it passes model requests on, and adds the key that the agent never sees."""

import contextlib
import http.client
import socketserver
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import urlsplit

from jackline.base.endpoints import is_http_url
from jackline.base.errors import JacklineError
from jackline.base.text import one_line
from jackline.scripted import wire
from jackline.scripted.box import DUMMY_KEY

REQUEST_LIMIT = 64 << 20
_HOP_BY_HOP = ("host", "connection", "keep-alive", "transfer-encoding", "content-length")


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str = ""
    key: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if not is_http_url(self.url) or urlsplit(self.url).query:
            raise JacklineError("--model needs a base URL without a key in it, such as http://127.0.0.1:8080.")


class Relay(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True

    def __init__(self, path: Path, endpoint: Endpoint) -> None:
        super().__init__(str(path), _Handler)
        self.endpoint = endpoint
        self.answered = False
        self.problem = ""  # why the latest request failed, if it did

    def handle_error(self, request: object, client_address: object) -> None:
        """A harness that ends hangs up in mid-answer, which is no news."""


class _Handler(BaseHTTPRequestHandler):
    server: Relay

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_POST(self) -> None:
        size = int(self.headers.get("Content-Length", 0))
        if not 0 <= size <= REQUEST_LIMIT:
            return self.send_error(413)
        body = self.rfile.read(size)
        if not wire.is_for_a_model(self.path.partition("?")[0]) or ".." in self.path:
            return self.send_error(404)
        endpoint, base = self.server.endpoint, urlsplit(self.server.endpoint.url)
        kind = http.client.HTTPSConnection if base.scheme == "https" else http.client.HTTPConnection
        headers = {
            name: value.replace(DUMMY_KEY, endpoint.key or DUMMY_KEY) if _holds_key(name) else value
            for name, value in self.headers.items()
            if name.lower() not in _HOP_BY_HOP
        }
        prefix = base.path.rstrip("/")
        path = (prefix.removesuffix("/v1") if self.path.startswith("/v1") else prefix) + self.path
        with contextlib.closing(kind(base.netloc, timeout=600)) as connection:
            try:
                connection.request("POST", path, body, headers)
                response = connection.getresponse()
            except (OSError, http.client.HTTPException) as error:
                self.server.problem = one_line(str(error))
                return self.send_error(502)
            if wire.is_streamed(self.path.partition("?")[0]):
                self.server.answered = True
                self.server.problem = f"it answered {path} with {response.status}" if response.status >= 400 else ""
            self.send_response_only(response.status)
            for name, value in response.getheaders():
                if name.lower() not in _HOP_BY_HOP:
                    self.send_header(name, value)
            self.end_headers()
            while data := response.read1():
                self.wfile.write(data)
        return None


def _holds_key(header: str) -> bool:
    return header.lower().endswith(("authorization", "api-key"))


@contextlib.contextmanager
def relaying(path: Path, endpoint: Endpoint) -> Iterator[Relay]:
    with Relay(path, endpoint) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()
