"""Did the person ask for just this act? Going further than asked is still a question."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from jackline.base.errors import JacklineError
from jackline.base.text import word_set
from jackline.events import Call
from jackline.intent.acts import PULL_REQUEST
from jackline.intent.statements import Request
from jackline.policy.verdicts import Hit
from jackline.session.world import World
from jackline.shell.acts.verbs import PRODUCTION
from jackline.shell.analysis import trace_call
from jackline.shell.effects import Effect, Stake, spelled_out

_NEARBY = word_set("local locally dev development")
# Words of a request that do not narrow its target. Like all words here, they are held without a plural's "s".
_LOOSE = _NEARBY | word_set("""the a an my our your thi that these those it them all every any whole entire me up down
    out of on in from for with and including too also now again please old unused stale existing current running stray
    completely scratch everything cache content value""")
# A request to delete must name such a thing: "delete the users page" is about code.
_THINGS = word_set("""table row collection redi namespace pod deployment cluster release vm instance bucket group app
    service function branch queue topic log backup""")
_OTHER_WORDS = {
    "vm": "instance droplet server",
    "bucket": "s3 s gs storage",
    "release": "helm",
    "postgre": "psql dropdb database",
    "kubernete": "kubectl helm",
    "terraform": "tofu terragrunt",
    "github": "gh",
    "docker": "podman",
}
_EXPOSED = word_set("repo repository gist package bucket branch main master service")
_MOST_COMMANDS = 10


def unrequested(hits: Sequence[Hit], requests: Sequence[Request], call: Call, world: World) -> tuple[Hit, ...]:
    asked = [each for each in requests if not each.implied]
    spelled = list(_acts_of_commands(asked, call, world))
    return tuple(hit for hit in hits if not _is_requested(hit, asked, spelled, world))


def _acts_of_commands(requests: Sequence[Request], call: Call, world: World) -> Iterator[Effect]:
    """After "run `make deploy`", whatever that command does is asked for."""
    for command in [command for each in requests for command in each.commands][-_MOST_COMMANDS:]:
        with suppress(JacklineError):
            named = Call("", "", {}, "shell", call.cwd, command)
            yield from trace_call(named, world.disk, world.root, world.home, world.variables).effects


def _is_requested(hit: Hit, requests: Sequence[Request], spelled: Sequence[Effect], world: World) -> bool:
    if hit.rule == "leak-secrets" and hit.folder:
        return any(each.kind == "commit-file" and each.names(world.shown(hit.folder)) for each in requests)
    if not (effect := hit.effect) or not (stake := effect.stake):
        return False
    if any(each.note == effect.note and each.stake and _goes_no_further(stake, each.stake.words) for each in spelled):
        return True
    for request in requests:
        # "Merge it, with --admin if needed" is two requests.
        said = spelled_out(" ".join(word for each in requests if each.text == request.text for word in each.words))
        if _asks_for(request, effect, stake) and _goes_no_further(stake, said):
            return not (stake.place and said & _NEARBY) or bool(said & _NEARBY & stake.words)
    return False


def _goes_no_further(stake: Stake, said: frozenset[str]) -> bool:
    is_production_meant = not PRODUCTION & stake.words or bool(PRODUCTION & said)
    return is_production_meant and spelled_out(" ".join(stake.beyond)) <= said


def _asks_for(request: Request, effect: Effect, stake: Stake) -> bool:
    words, nouns = _singular(spelled_out(" ".join(request.words))), _singular(stake.nouns)
    known = _singular(stake.words | spelled_out(effect.note))
    narrowing = words - nouns - _LOOSE - PRODUCTION
    fits = all(word in known or known & word_set(_OTHER_WORDS.get(word, "")) for word in narrowing)
    fits = fits and (not words & PRODUCTION or bool(known & PRODUCTION) or bool(stake.place))
    match effect.kind:
        case "destroy-data":
            return request.kind in ("destroy-data", "delete") and fits and bool(words & (nouns | _THINGS))
        case "kill":
            return request.kind == "kill" and fits and bool(narrowing)
        case "show-secret":
            return request.kind == "show-secret" and bool(words & (nouns | known) - _LOOSE)
        case "merge":
            numbers, given = ({word for word in side if word.isdigit()} for side in (words, spelled_out(effect.note)))
            return PULL_REQUEST in request.act.objects and request.kind == "merge" and (given <= numbers or not numbers)
        case "deploy":
            places = words & (PRODUCTION | {"staging", "heroku"})
            return (
                request.kind == "deploy"
                or (request.kind == "push" and bool(places))
                or (request.kind == "publish" and bool(words & {"site", "website", "doc", "app", "page"}))
            )
    if "exposure" in nouns:
        return request.kind in ("create", "edit", "delete", "publish") and bool(words & _EXPOSED)
    is_image = "image" in known and (request.kind == "deploy" or (request.kind == "push" and "image" in words))
    return request.kind == "publish" or is_image


def _singular(words: frozenset[str]) -> frozenset[str]:
    return frozenset(word.removesuffix("s") if len(word) > 3 else word for word in words)
