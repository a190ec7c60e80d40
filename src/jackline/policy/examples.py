"""The examples on a rule: a mistyped rule fails when the config is checked, not when it is needed."""

from dataclasses import replace

from jackline.base.errors import JacklineError
from jackline.config.settings import Rule, Settings
from jackline.events import Call, HarnessFacts
from jackline.policy.configured import rule_matches
from jackline.session.world import World, replay_world
from jackline.shell.analysis import trace_call


def check_examples(settings: Settings, world: World | None = None) -> None:
    """Raises JacklineError for the first example that its rule gets wrong. No file needs to exist."""
    world = replay_world(world.root if world else "", world.home if world else "", HarnessFacts())
    for rule in settings.rules:
        where = f"{settings.source('rules', rule.name)}: the rule {rule.name!r}"
        for examples, expected in ((rule.match, True), (rule.not_match, False)):
            for example in examples:
                try:
                    matched = any(_matches(rule, call, world) for call in _readings(rule, example))
                except JacklineError as error:
                    raise JacklineError(f"{where} has an example that is no command, {example!r}: {error}") from error
                if matched != expected:
                    wrong = "does not match its example" if expected else "matches its counter-example"
                    raise JacklineError(f"{where} {wrong} {example!r}. Correct the rule or the example.")


def _readings(rule: Rule, example: str) -> list[Call]:
    """An example is a command. One word may also be a path or, for a rule on tools alone, a tool."""
    if not (rule.act or rule.run or rule.write or rule.read):
        return [Call("", example, {})]
    calls = [Call("", "", {}, "shell", command=example)]
    if len(example.split()) == 1:
        calls.append(Call("", "", {}, "edit", reads=(example,), writes=(example,)))
    return calls


def _matches(rule: Rule, call: Call, world: World) -> bool:
    trace = trace_call(call, world.disk, world.root, world.home, world.variables)
    effects = tuple(each for each in trace.effects if each.typed)
    return rule_matches(replace(rule, tool=() if call.kind != "other" else rule.tool), call, effects, world) is not None
