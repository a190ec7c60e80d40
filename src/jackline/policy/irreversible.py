"""The built-in rules about what undo cannot reach: data, releases, printed secrets and other people's processes."""

from collections.abc import Iterator, Sequence

from jackline.base.text import one_line
from jackline.policy.verdicts import Hit
from jackline.shell.effects import Effect, shown

RULES = {
    "destroy-data": "destroy-data",
    "deploy": "publish",
    "publish": "publish",
    "merge": "publish",
    "show-secret": "leak-secrets",
    "kill": "kill-others",
}


def act_hits(effects: Sequence[Effect], off: Sequence[str]) -> Iterator[Hit]:
    made: list[str] = []
    for effect in effects:
        if effect.kind == "create-resource":
            made.append(effect.target)
        elif stake := effect.stake:
            rule = "destroy-data" if stake.destroys else RULES[effect.kind]
            if rule not in off and not is_own(effect, made):
                yield Hit(
                    rule, "ask", f"This call would {one_line(shown(effect.note), 240)}.", stake.instead, effect=effect
                )


def is_own(effect: Effect, made: Sequence[str]) -> bool:
    """Does it destroy only what the session made?"""
    if not (stake := effect.stake) or effect.kind != "destroy-data":
        return False
    is_all_own = bool(stake.resources) and all(each in made for each in stake.resources)
    return is_all_own or any(each in made for each in stake.within)


def made_by(effects: Sequence[Effect]) -> tuple[str, ...]:
    """What will be the session's own if the call succeeds. What it removes and makes anew was there before."""
    removed = {name for each in effects if each.stake and each.kind == "destroy-data" for name in each.stake.resources}
    made = (each.target for each in effects if each.kind == "create-resource" and not each.manner)
    return tuple(name for name in made if name not in removed)[:50]
