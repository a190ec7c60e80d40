"""Posting batches to a collector over OTLP/HTTP."""

import gzip
import http.client
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from urllib.parse import unquote

from google.protobuf.message import DecodeError  # type: ignore[import-untyped, unused-ignore]
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from jackline.base.endpoints import NoRedirects, is_http_url
from jackline.base.errors import JacklineError
from jackline.base.places import Environment
from jackline.base.text import count, one_line
from jackline.export.batches import Batch
from jackline.export.spans import request_for

_TIMEOUT_SECONDS = 15
_PAUSES = (0.5, 2)
_TRY_AGAIN = (429, 502, 503, 504)


class Collector:
    def __init__(self, endpoint: str, env: Environment, warn: Callable[[str], None]) -> None:
        self.url = endpoint.rstrip("/").removesuffix("/v1/traces") + "/v1/traces"
        if not is_http_url(self.url):
            raise JacklineError("The collector's endpoint must be a URL such as http://localhost:4318.")
        pairs = (pair.partition("=") for pair in env.get("OTEL_EXPORTER_OTLP_HEADERS", "").split(","))
        self._headers = {name.strip(): unquote(value.strip()) for name, equals, value in pairs if equals}
        self._headers |= {"Content-Type": "application/x-protobuf", "Content-Encoding": "gzip"}
        self._service, self._warn = env.get("OTEL_SERVICE_NAME") or "jackline", warn
        self.rejected = 0

    def send(self, batch: Batch) -> None:
        answer = self._post(gzip.compress(request_for(batch, self._service).SerializeToString()))
        try:
            partial = ExportTraceServiceResponse.FromString(answer).partial_success
        except DecodeError:
            raise self._failure("its answer is not OTLP") from None
        if partial.rejected_spans:  # the protocol forbids sending these again
            self.rejected += partial.rejected_spans
            self._warn(
                f"The collector rejected {count(partial.rejected_spans, 'span')}: {one_line(partial.error_message)}"
            )

    def _post(self, body: bytes) -> bytes:
        request = urllib.request.Request(self.url, body, self._headers)
        opener = urllib.request.build_opener(NoRedirects)
        for pause in (0, *_PAUSES):
            time.sleep(pause)
            try:
                with opener.open(request, timeout=_TIMEOUT_SECONDS) as response:
                    answer = bytes(response.read(1 << 20))
                    return b"" if "json" in response.headers.get("Content-Type", "") else answer
            except urllib.error.HTTPError as error:
                error.close()
                cause = f"it answered {error.code} {error.reason}"
                if error.code not in _TRY_AGAIN:
                    break
            except (OSError, http.client.HTTPException) as error:
                cause = str(getattr(error, "reason", error))
            except ValueError:
                raise self._failure("OTEL_EXPORTER_OTLP_HEADERS holds a header that cannot be sent") from None
        raise self._failure(cause)

    def _failure(self, cause: str) -> JacklineError:
        return JacklineError(
            f"The collector at {self.url} took no data: {one_line(cause)}. "
            "Nothing is lost; the next export goes on from here."
        )
