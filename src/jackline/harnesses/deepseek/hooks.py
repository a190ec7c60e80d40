"""The messages of DeepSeek Harness's plugin to events, and replies to its answers."""

from jackline.base.places import Environment
from jackline.events import Delivery, Reply
from jackline.harnesses import bridge
from jackline.harnesses.base import Answer, Payload
from jackline.harnesses.deepseek import HARNESS, describe

guards_call, refuse, catch_up = bridge.guards_call, bridge.refuse, bridge.catch_up


def decode(payload: Payload, env: Environment) -> Delivery | None:
    return bridge.decode(payload, env, describe, HARNESS.capabilities)


def encode(payload: Payload, reply: Reply) -> Answer:
    return bridge.encode(HARNESS.name, payload, reply)
