"""The four streaming formats in which harnesses expect a model's answer."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from jackline.scripted.steps import Tool

Events = Iterator[dict[str, Any]]
OUTPUT_TOKENS = 5
WHOLE_ANSWER = ":generateContent"
TOKEN_COUNTS = ("/count_tokens", ":countTokens")


@dataclass(frozen=True)
class Completion:
    """Calls, or text when there are none."""

    number: int
    text: str
    calls: tuple[Tool, ...]
    input_tokens: int

    def with_ids(self) -> list[tuple[str, Tool]]:
        return [(f"call_{self.number}_{index}", call) for index, call in enumerate(self.calls)]


def _messages(answer: Completion) -> Events:
    usage = {"input_tokens": answer.input_tokens, "output_tokens": OUTPUT_TOKENS}
    message = {"id": f"msg_{answer.number}", "type": "message", "role": "assistant", "model": "scripted"}
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None, "usage": usage}}
    blocks: list[tuple[dict[str, Any], dict[str, Any]]] = [
        (
            {"type": "tool_use", "id": call_id, "name": call.name, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(call.input)},
        )
        for call_id, call in answer.with_ids()
    ] or [({"type": "text", "text": ""}, {"type": "text_delta", "text": answer.text})]
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "tool_use" if answer.calls else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(answer: Completion) -> Events:
    response_id = f"resp_{answer.number}"
    yield {"type": "response.created", "response": {"id": response_id}}
    output: list[dict[str, Any]] = []
    for call_id, call in answer.with_ids():
        item = {"call_id": call_id, "name": call.name} | ({"namespace": call.namespace} if call.namespace else {})
        if isinstance(call.input, str):
            item |= {"type": "custom_tool_call", "input": call.input}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(call.input)}
        output.append(item)
    if not answer.calls:
        content = [{"type": "output_text", "text": answer.text}]
        message = {"type": "message", "role": "assistant", "id": f"msg_{answer.number}", "content": content}
        output.append(message)
    yield from ({"type": "response.output_item.done", "item": each} for each in output)
    tokens = answer.input_tokens
    usage = {"input_tokens": tokens, "output_tokens": OUTPUT_TOKENS, "total_tokens": tokens + OUTPUT_TOKENS}
    yield {"type": "response.completed", "response": {"id": response_id, "output": output, "usage": usage}}


def _chat(answer: Completion) -> Events:
    chunk = {"id": f"chat_{answer.number}", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
    calls = [
        {
            "index": index,
            "id": call_id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.input)},
        }
        for index, (call_id, call) in enumerate(answer.with_ids())
    ]
    delta = {"role": "assistant", **({"tool_calls": calls} if calls else {"content": answer.text})}
    yield {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    tokens = answer.input_tokens
    usage = {"prompt_tokens": tokens, "completion_tokens": OUTPUT_TOKENS, "total_tokens": tokens + OUTPUT_TOKENS}
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}
    yield {**chunk, "choices": [ending], "usage": usage}


def generated_content(answer: Completion) -> Events:
    parts: list[dict[str, Any]] = [
        {"functionCall": {"id": call_id, "name": call.name, "args": call.input}} for call_id, call in answer.with_ids()
    ] or [{"text": answer.text}]
    yield {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": answer.input_tokens,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": answer.input_tokens + OUTPUT_TOKENS,
        },
    }


_FORMATS: dict[str, Callable[[Completion], Events]] = {
    "/messages": _messages,
    "/responses": _responses,
    "/chat/completions": _chat,
    ":streamGenerateContent": generated_content,
}


def is_streamed(path: str) -> bool:
    return path.endswith(tuple(_FORMATS))


def is_for_a_model(path: str) -> bool:
    return is_streamed(path) or path.endswith((WHOLE_ANSWER, *TOKEN_COUNTS))


def stream(path: str, answer: Completion) -> str:
    """The answer as server-sent events, in the format that belongs to the request's path."""
    events = next(events for ending, events in _FORMATS.items() if path.endswith(ending))
    frames = [
        (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
        for event in events(answer)
    ]
    return "".join(frames) + ("data: [DONE]\n\n" if events is _chat else "")
