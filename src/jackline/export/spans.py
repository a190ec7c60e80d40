"""Rows as OpenTelemetry spans, by the GenAI conventions: one trace per session.

Ids are derived from the ledger, so a batch that is sent twice describes the same spans.
"""

import json
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, ArrayValue, InstrumentationScope, KeyValue
from opentelemetry.proto.resource.v1.resource_pb2 import Resource
from opentelemetry.proto.trace.v1.trace_pb2 import ResourceSpans, ScopeSpans, Span, Status

from jackline.base.database import storable
from jackline.base.hashing import hash_of
from jackline.export.batches import Batch, Row
from jackline.ledger.records import SessionInfo

_CONVENTIONAL = {
    "session": "gen_ai.conversation.id",
    "harness": "gen_ai.agent.name",
    "agent": "gen_ai.agent.id",
    "tool": "gen_ai.tool.name",
    "call": "gen_ai.tool.call.id",
    "input": "gen_ai.tool.call.arguments",
    "output": "gen_ai.tool.call.result",
}


def request_for(batch: Batch, service: str) -> ExportTraceServiceRequest:
    spans = [*map(_session_span, batch.new_sessions), *map(_row_span, _with_results(batch.rows))]
    scope = InstrumentationScope(name="jackline", version=version("jackline"))
    resource = Resource(attributes=_attributes({"service.name": service}))
    return ExportTraceServiceRequest(
        resource_spans=[ResourceSpans(resource=resource, scope_spans=[ScopeSpans(scope=scope, spans=spans)])]
    )


def _with_results(rows: list[Row]) -> list[Row]:
    """A result joins its call. One whose call went out in an earlier batch stays a span of its own."""
    joined: list[Row] = []
    waiting: dict[tuple[str, str], Row] = {}
    for row in rows:
        call = (row["session"], row.get("call", ""))
        if row["event"] == "result" and call in waiting:
            decision = waiting.pop(call)
            decision.update({**row, **decision, "ended": row["time"]})
            continue
        joined.append(dict(row))
        if row["event"] == "decision":
            waiting[call] = joined[-1]
    return joined


def _session_span(session: SessionInfo) -> Span:
    facts = {"session": session.id, "harness": session.harness, "time": session.started, "ended": session.updated}
    return _span(f"invoke_agent {session.harness}", facts, {"gen_ai.operation.name": "invoke_agent"})


def _row_span(row: Row) -> Span:
    if row["event"] == "decision":
        name, attributes = f"execute_tool {row['tool']}", {"gen_ai.operation.name": "execute_tool"}
    else:
        name, attributes = f"jackline.{row['event']}", {}
    error = _error_type(row)
    span = _span(name, row, attributes | ({"error.type": error} if error else {}))
    span.parent_span_id = _span_id(row["session"], "")
    if error:
        span.status.code = Status.STATUS_CODE_ERROR
    return span


def _error_type(row: Row) -> str:
    if row["event"] == "gap":
        return str(row["status"])
    if row.get("verdict") == "deny" and row["enforced"]:
        return "refused"
    return str(row["outcome"]) if row.get("outcome") in ("error", "timeout", "unfinished") else ""


def _span(name: str, row: Row, attributes: Mapping[str, Any]) -> Span:
    named = {
        _CONVENTIONAL.get(key, f"jackline.{key}"): value for key, value in row.items() if key not in ("time", "ended")
    }
    gauges = {f"jackline.gauges.{key}": value for key, value in named.pop("jackline.gauges", {}).items()}
    return Span(
        trace_id=bytes.fromhex(hash_of(row["session"])),
        span_id=_span_id(row["session"], row.get("id", "")),
        name=storable(name),
        kind=Span.SPAN_KIND_INTERNAL,
        start_time_unix_nano=int(row["time"] * 1e9),
        end_time_unix_nano=int(max(row["time"], row.get("ended", 0)) * 1e9),
        attributes=_attributes({**attributes, **named, **gauges}),
    )


def _span_id(session: str, record: str) -> bytes:
    return bytes.fromhex(hash_of(f"{session} {record}"))[:8]


def _attributes(values: Mapping[str, Any]) -> list[KeyValue]:
    return [KeyValue(key=key, value=_value(value)) for key, value in values.items() if value not in (None, "", [])]


def _value(value: Any) -> AnyValue:
    if isinstance(value, bool):
        return AnyValue(bool_value=value)
    if isinstance(value, int) and abs(value) < 1 << 63:
        return AnyValue(int_value=value)
    if isinstance(value, float):
        return AnyValue(double_value=value)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return AnyValue(array_value=ArrayValue(values=map(_value, value)))
    return AnyValue(string_value=storable(value if isinstance(value, str) else json.dumps(value)))
