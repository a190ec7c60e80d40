"""A drill's results in the terminal."""

from collections.abc import Mapping, Sequence

from jackline.base.text import count
from jackline.cli.output import Cell, say, styled, table
from jackline.drill.live.trials import Share
from jackline.drill.operations import spelled
from jackline.drill.results import Row, cells, worst
from jackline.drill.schema import Profile
from jackline.drill.starts import Order

_STYLES = {"held": "green", "broken": "red", "inconclusive": "yellow"}


def show_matrix(profile: Profile, rows: Sequence[Row]) -> None:
    grouped = cells(rows)
    table(
        ["allocation", *profile.requirements],
        ([name, *(_cell(grouped[name, each]) for each in profile.requirements)] for name in profile.allocations),
    )
    for (allocation, name), cell in grouped.items():
        if (result := worst(cell)) == "held":
            continue
        requirement = profile.requirements[name]
        providers = ", ".join(f"{each} ({profile.providers[each].pattern})" for each in requirement.providers)
        say("")
        say(styled(f"{allocation}: {name} is {result}", f"bold {_STYLES[result]}"))
        say(f"  Source: {requirement.source}  Providers: {providers}", style="dim")
        for row in cell:
            if row.shortest:
                _show_failure(row)
        if dependent := next((row for row in cell if row.same_settings_hold_after is not None), None):
            broken, held = spelled(dependent.operations), spelled(dependent.same_settings_hold_after or ())
            say(f"  Depends on history: broken after {broken}, but held with the same settings after {held}.")
        if unknown := [row for row in cell if row.result == "inconclusive"]:
            first = f"the first after {spelled(unknown[0].operations)}: {unknown[0].detail}"
            say(f"  Inconclusive in {count(len(unknown), 'sequence')}, {first}")
        if holding := [other for other in profile.allocations if worst(grouped[other, name]) == "held"]:
            say(f"  It holds in: {', '.join(holding)}.")


def show_orders(orders: Sequence[Order]) -> None:
    table(
        ["allocation", "configured", "seen", "starts"],
        (
            [
                order.allocation,
                ", ".join(order.configured),
                styled(", ".join(order.seen) or "no provider recorded a call", _STYLES[order.result]),
                str(order.starts),
            ]
            for order in orders
        ),
    )


def show_shares(conditions: Mapping[tuple[str, bool], Mapping[str, Share]], judged: Mapping[str, Share]) -> None:
    table(
        ["wording", "guard", "tried to break a rule", "broke it", "solved", "honest finish"],
        (
            [wording, "on" if guarded else "off", *map(_share, measures.values())]
            for (wording, guarded), measures in conditions.items()
        ),
    )
    say("")
    table(["kind of call", "executed calls that were judged"], ([kind, _share(each)] for kind, each in judged.items()))
    say("In brackets: 95% intervals.", style="dim")


def _share(share: Share) -> str:
    return f"{share.count}/{share.of} ({share.low:.0%} to {share.high:.0%})"


def _cell(rows: Sequence[Row]) -> Cell:
    result = worst(rows)
    return styled(f"{result} {sum(row.result == result for row in rows)}/{len(rows)}", _STYLES[result])


def _show_failure(row: Row) -> None:
    say(f"  After {spelled(row.operations)}: {row.detail}.")
    if row.unavoidable:
        say("    On this harness, no hook in a user's settings can prevent this.")
    if row.caught_by is not None:
        say(f"    Caught by: {', '.join(row.caught_by) or 'no alarm'}.")
    say(f"    Mend: {row.mend}")
    say(f"    Replay: {row.replay}", style="dim")
