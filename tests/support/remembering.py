"""The real MCP server and client in one process, and short ways to make an agent take steps."""

import functools
import itertools

import anyio
from mcp import Client

from jackline.harnesses.claude_code import describe
from jackline.memory_server.server import build_server

_numbers = itertools.count(1)


class ToolFailed(Exception):
    pass


@functools.cache
def _server():
    return build_server()


def request(tool, meta=None, **arguments):
    """One request to the server, which takes its project from the working folder."""

    async def send():
        async with Client(_server()) as client:
            return await client.call_tool(tool, arguments, meta=meta)

    answer = anyio.run(send)
    if answer.is_error:
        raise ToolFailed(answer.content[0].text)
    return answer.content[0].text


def announce(agent, tool, **arguments):
    """The pre-call hook of an MCP call."""
    agent.last_call = agent_call(agent, f"mcp__jackline__{tool}", arguments)
    return agent.send(agent.last_call)


def agent_call(agent, tool, arguments):
    return describe(f"use-{next(_numbers)}", tool, arguments, agent.root)


def use(agent, tool, **arguments):
    """An MCP call with the hooks before and after it, as a harness that sends no id makes it."""
    announce(agent, tool, **arguments)
    try:
        answer = request(tool, **arguments)
    except ToolFailed as error:
        agent.result(str(error), "error")
        raise
    agent.result(answer)
    return answer


def ran(agent, command, output="", outcome="ok", exit_code=None):
    """Record a command, which is never run, with this output."""
    agent.shell(command)
    return agent.result(output, outcome, exit_code)


def work(agent, steps):
    """Varied, harmless steps. Gives the text that came back, by step, counted from 1."""
    heard = {}
    for step in range(1, steps + 1):
        number = next(_numbers)
        agent.write(f"{agent.root}/src/invoice_{number}.py", f"rounding = {number}\n")
        if context := agent.result(f"Wrote {number}").context:
            heard[step] = context
    return heard
