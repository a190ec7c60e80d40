"""Every rule against one call. All are evaluated, so their order cannot matter."""

from jackline.base.errors import JacklineError
from jackline.base.text import one_line
from jackline.config.settings import Settings
from jackline.events import Call
from jackline.policy.builtin import builtin_hits
from jackline.policy.configured import configured_hits, labels_set, readonly_hits
from jackline.policy.self_protection import protection_hits
from jackline.policy.verdicts import Assessment, Hit
from jackline.session.world import World
from jackline.shell.analysis import kept_programs, trace_call
from jackline.shell.effects import UNKNOWN, Effect, is_known, shown

_MOST_HITS = 20  # of one rule


def assess(call: Call, settings: Settings, world: World, role: str = "") -> Assessment:
    if call.own_tool == "blocked":
        return Assessment(blocked=str(call.input.get("reason") or ""))
    try:
        return _assess(call, settings, world, role)
    except (JacklineError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else one_line(shown(str(error)), 300)
        reason = f"The command cannot be judged: {cause.rstrip('.')}."
        instead = "correct it, split it into simpler commands, or write long content with the edit tool"
        return Assessment(hits=(Hit("unreadable", "deny", reason, instead),), opaque=True)


def _assess(call: Call, settings: Settings, world: World, role: str) -> Assessment:
    trace = trace_call(call, world.disk, world.root, world.home, world.variables)
    effects = tuple(trace.effects)
    if (reason_given := _blocked(effects, world)) is not None:
        return Assessment(effects, blocked=reason_given)
    hits = (
        *protection_hits(effects, world),
        *configured_hits(call, effects, settings, world, role),
        *builtin_hits(effects, settings, world),
    )
    label_hits = {
        name: _distinct(tuple(readonly_hits(f"labels.{name}.readonly", label.readonly, effects, settings, world)))
        for name, label in settings.labels.items()
    }
    changed = [each.target for each in effects if each.changes_file]
    return Assessment(
        effects,
        _distinct(hits),
        labels_set(effects, settings, world),
        label_hits,
        changes=tuple(dict.fromkeys(filter(is_known, changed))),
        programs=kept_programs(trace, call.command) if call.command else None,
        opaque=trace.opaque or any(UNKNOWN in path for path in changed),
    )


def _blocked(effects: tuple[Effect, ...], world: World) -> str | None:
    """The reason, when `jackline blocked` is all that the call does."""
    # A long reason may come as "$(cat <<EOF ...)".
    deeds = [each for each in effects if "/" in each.target or (each.argv != ("cat",) and each.manner != "wrap")]
    if len(deeds) != 1 or deeds[0].argv[:2] != ("jackline", "blocked"):
        return None
    run = deeds[0]
    folder = run.target.rpartition("/")[0]
    if folder and run.target not in world.own_paths and not world.is_program_folder(folder):
        return None
    return shown(" ".join(word for word in run.argv[2:] if word != "--"))


def _distinct(hits: tuple[Hit, ...]) -> tuple[Hit, ...]:
    """Without repeats. Beyond the limit, only one for each folder, since an approval opens a folder."""
    kept: dict[object, Hit] = {}
    counts: dict[str, int] = {}
    for hit in dict.fromkeys(hits):
        counts[hit.rule] = counts.get(hit.rule, 0) + 1
        kept.setdefault(hit if counts[hit.rule] <= _MOST_HITS else (hit.rule, hit.verdict, hit.folder), hit)
    return tuple(kept.values())
