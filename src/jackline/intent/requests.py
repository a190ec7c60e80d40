"""The requests in one sentence's clauses. A mention is none: the verb must give an order, or leave."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile

from jackline.base.text import word_set
from jackline.intent import lexicon
from jackline.intent.acts import PRESENT_BRANCH, PULL_REQUEST, TESTS, Act, ActKind
from jackline.intent.clauses import Clause
from jackline.intent.lexicon import ACT_VERBS, DETERMINERS, PLACES, PRONOUNS
from jackline.intent.objects import Scene, main_verb, read_object, take_branches
from jackline.intent.paths import paths_in, take_paths
from jackline.intent.statements import Request
from jackline.intent.wording import is_literal, literal

# After "commit" or "deploy", only these show that it is a verb: "the deploy script" and "push fails" ask for nothing.
_AFTER_ACT = DETERMINERS | PRONOUNS | lexicon.CHANGES | lexicon.BRANCHES | lexicon.REMOTES | lexicon.EVERYTHING
_AFTER_ACT |= word_set(
    """to on onto into with as what whatever in from off for at over away staged pr prs version tags branches locally
    new latest current separately often regularly using via only package if i"""
)
# These verbs have other meanings in code, so their object must be one of these, or a name.
_SHIPPED = word_set(
    "version versions package packages crate gem image release library docs site extension to as with on for"
)
_OBJECTS = {
    "merge": word_set("pr prs mr branch branches changes into to with in from both origin upstream"),
    "publish": _SHIPPED,
    "release": _SHIPPED,
    "tag": _SHIPPED | {"commit"},
}
_GIT_PLACES = (
    lexicon.BRANCHES | lexicon.REMOTES | word_set("branch branches pr git repo repository fork it commit commits")
)
_CODE_TALK = word_set("transaction transactions value values variable result item element stack array queue down back")
_PROCESSES = word_set("server servers process processes daemon watcher node python containers")
_ANSWERS = word_set(
    "summary plan explanation list overview description answer sure suggestion suggestions proposal note"
)
_NEEDS: dict[ActKind, tuple[ActKind, ...]] = {
    "pull-request": ("push", "commit", "branch", "switch"),
    "push": ("commit",),
    "force-push": ("push",),
    "amend": ("commit",),
    "branch": ("switch",),
    "add-dependency": ("install",),
    "publish": ("tag",),
    "create": ("edit",),
    "delete": ("edit",),
    "discard": ("edit",),
}
# "Deploy it after I confirm" does not ask for it yet.
_AWAITS_THE_PERSON = re.compile(r"(?:after|once|when|if) (?:i|we)\b.*\b(?:confirm|approv|review|say|tell|give|sign|ok)")
_COMMAND_NAME = re.compile(r"[/$](?:[\w-]+:)?([a-z][a-z_-]*)(?:\s|$)")
_COMMAND_WORDS: dict[str, ActKind] = {**ACT_VERBS, "pr": "pull-request", "ship": "pull-request"}
_COMMAND_FILLERS = word_set("git gh and create open make new smart quick auto all changes draft")


def requests_in(found: list[Clause], sentence: str, scene: Scene) -> Iterator[Request]:
    for clause in found:
        if clause.mood not in ("ask", "permit", "only") or not (clause.verb or clause.words):
            continue
        if _AWAITS_THE_PERSON.match(" ".join(clause.condition)):
            continue
        is_standing = "lasting" in clause.marks or ("firm" in clause.marks and clause.opened)
        is_leave = clause.mood == "permit" and not PRONOUNS.intersection(clause.words)
        once = "once" in clause.marks
        for item in clause.items:
            words = tuple(literal(word).lower() for word in item[:30])
            for act in _acts(clause, item, scene):
                request = Request(act, words, sentence, "once" if once else "session" if is_standing else "request")
                request = (
                    replace(request, scope="session")
                    if is_leave and not once and "now" not in sentence.lower()
                    else request
                )
                yield from with_needs(request)


def requests_of_command(prompt: str) -> Iterator[Request]:
    """What `/commit-push-pr` asks for. `/review-pr` and `/merge-conflicts` name an act, and ask for none."""
    if command := _COMMAND_NAME.match(prompt):
        words = [word for word in re.split("[-_]", command[1]) if word not in _COMMAND_FILLERS]
        if all(word in _COMMAND_WORDS for word in words):
            for word in words[:1] if words == ["merge", "pr"] else words:
                yield from with_needs(Request(Act(_COMMAND_WORDS[word]), text=prompt[: command.end()].strip()))


def with_needs(request: Request) -> Iterator[Request]:
    yield request
    for kind in _NEEDS.get(request.kind, ()):
        is_same_thing = request.kind != "pull-request" and request.kind != "add-dependency"
        yield replace(request, act=Act(kind, request.act.objects if is_same_thing else ()), implied=True)


def _acts(clause: Clause, item: list[str], scene: Scene) -> Iterator[Act]:
    verb = clause.verb
    if not verb and clause.mood == "permit":
        verb = "edit" if take_paths(item).patterns and item[0] not in lexicon.PROGRAMS else "do"
    exact = read_object(verb, item, scene)
    if exact and exact.act == Act("add-dependency") and verb == "install" and not {"new", "a"} & {*item}:
        exact = replace(exact, act=Act("install"))  # "install the deps" means those that the project has
    if exact and exact.act.kind not in ("edit", "create", "delete", "discard", "destroy-data"):
        if verb or len(exact.rest) < 2 or exact.rest[0] in _AFTER_ACT:
            yield exact.act
            if exact.act.kind == "run" and {"add", "install"} & set(exact.act.objects[0].split()[1:3]):
                yield from (Act("add-dependency", (name,)) for name in exact.rest)
            if exact.act.kind == "commit-file":
                yield Act("commit")
        return
    verb, rest = main_verb(verb, item)
    if not clause.verb and verb not in ("pull-request", "branch") and clause.mood != "permit" and clause.joiner == ";":
        return
    if verb in ACT_VERBS or verb in ("pull-request", "branch", "ship"):
        yield from _outward(verb, rest)
    elif verb in ("print", "show", "display", "read", "give", "tell") and lexicon.SECRETS.intersection(rest[:4]):
        yield Act("show-secret")
    elif verb == "stop" and _PROCESSES.intersection(rest[:4]):
        yield Act("kill")
    elif verb in lexicon.READING and (paths := paths_in(rest)):
        yield Act("read", paths)
    elif verb in lexicon.RUNNING:
        yield from (
            Act("task", (task,))
            for task in dict.fromkeys(lexicon.TASKS[word] for word in rest[:5] if word in lexicon.TASKS)
        )
    else:
        yield from _on_files(verb, rest, clause, scene)


def _outward(verb: str, rest: list[str]) -> Iterator[Act]:
    if not _is_that_act(verb, rest):
        yield from [Act("edit")] * (verb in ("merge", "switch", "push") and len(rest) > 2)  # "merge the two functions"
    elif verb == "ship":
        yield from (Act("push"), Act("pull-request"))
    else:
        kind = ACT_VERBS.get(verb) or ("branch" if verb == "branch" else "pull-request")
        where = next((at for at, word in enumerate(rest) if word in ("to", "on", "into", "onto")), 0)
        yield Act(kind, _targets_of(kind, rest, where))
        if kind == "commit" and (paths := paths_in(rest[: where or None])):
            yield Act("commit-file", paths)


def _is_that_act(verb: str, rest: list[str]) -> bool:
    """These verbs have other meanings in code: "push the value onto the stack", "commit to one approach"."""
    if not rest or verb in ("install", "kill"):
        return True
    noun = next((word for word in rest if word not in DETERMINERS and word not in ("new", "open", "latest")), "it")
    is_named = is_literal(noun) or any(map(str.isdigit, noun)) or noun in PRONOUNS | lexicon.BRANCHES
    if not (rest[0] in _AFTER_ACT or is_literal(rest[0]) or any(map(str.isdigit, rest[0]))):
        return False
    if verb == "switch":
        return not {"branch", "branches", *lexicon.BRANCHES}.isdisjoint(rest)
    if verb in _OBJECTS:
        return is_named or noun in _OBJECTS[verb] or rest[-1] in _OBJECTS[verb]
    if verb not in ("push", "commit", "stash"):
        return True
    said = list(takewhile(lambda word: word not in ("with", "as", "for", "i"), rest))  # not the commit's message
    at = next((at for at, word in enumerate(said) if word in ("to", "onto", "into")), None)
    is_bound_elsewhere = at is not None and _GIT_PLACES.isdisjoint(said[at:]) and not any(map(is_literal, said[at:]))
    return not is_bound_elsewhere and _CODE_TALK.isdisjoint(said[-2:] + said[1:2])


def _targets_of(kind: ActKind, rest: list[str], where: int) -> tuple[str, ...]:
    if kind == "deploy":
        stages = ({"prod": "production"}.get(word, word) for word in rest)
        return tuple(each for each in stages if each in ("production", "staging"))
    branches = take_branches(rest[where:])[0] if kind in ("commit", "push", "force-push", "merge", "switch") else ()
    if kind == "merge":
        first = literal("".join(rest[:1])).removeprefix("origin/")
        is_update = first in ("main", "master", "develop", "in", "latest", "with", "from")
        return (PRESENT_BRANCH,) if is_update else (PULL_REQUEST, *(branches or ("main", "master")))
    return branches


def _on_files(verb: str, rest: list[str], clause: Clause, scene: Scene) -> Iterator[Act]:
    head = [word for word in rest if word not in DETERMINERS and word not in ("me", "up", "short", "brief", "detailed")]
    paths = _targets(rest) or (scene.subject if rest and PRONOUNS.issuperset(rest) else ())
    removes = verb in lexicon.DELETING or verb in lexicon.EMPTYING
    if removes and (lexicon.DATA | lexicon.SERVICES).intersection(rest) and not paths_in(rest):
        yield Act("destroy-data")
    elif verb == "apply" and lexicon.DEPLOYED.intersection(rest[:3]):
        yield Act("deploy")
    elif verb in ("create", "cut", "make") and rest[:3] in (["a", "github", "release"], ["the", "github", "release"]):
        yield Act("publish")
    if verb in lexicon.DISCARDING or (verb == "drop" and {"stash", "changes"} & {*rest}):
        yield Act("discard", paths)
    elif verb in lexicon.DELETING and rest:
        # "Remove the import from a.py" does not ask to delete the file.
        is_part = any(word in ("from", "in") for word in rest[1:]) and not take_paths(rest).patterns
        yield Act("edit", paths) if is_part and not all(each.endswith("/") for each in paths) else Act("delete", paths)
    elif verb in lexicon.EDITING | lexicon.WORKING and not (head[:1] and head[0] in _ANSWERS and not paths):
        if _asks_to_pass(verb, rest, clause):
            paths = tuple(each for each in paths if each not in TESTS and "test" not in each)
        yield Act("create" if verb in ("create", "add", "write", "generate", "save", "put") else "edit", paths)
        if verb in ("add", "upgrade") and lexicon.DEPENDENCIES.intersection(rest):
            yield Act("add-dependency", (literal(rest[0]),) if rest[1:2] in (["as"], ["to"]) else ())
        if verb == "document":
            yield Act("create", PLACES["docs"])


def _targets(rest: list[str]) -> tuple[str, ...]:
    """The paths that the verb works on: its object, or where that lies."""
    end = next((at for at, word in enumerate(rest) if word in ("using", "like", "according", "based", "per")), None)
    # In "change the parser to handle the case in a.py", the path is not what changes.
    purposes = (
        at for at, (word, verb) in enumerate(pairwise(rest)) if word == "to" and verb in lexicon.VERBS - {*PLACES}
    )
    words = rest[: next(purposes, None)][:end]
    starts = [
        0,
        *(at + 1 for at, word in enumerate(words) if word in ("in", "to", "from", "into", "under", "a", "failing")),
    ]
    nouns = (take_paths(words[at:]).patterns for at in starts[:6])
    tests = TESTS if {"test", "tests"}.intersection(words[:4]) else ()
    return paths_in(words) or next(filter(None, nouns), tests)


def _asks_to_pass(verb: str, rest: list[str], clause: Clause) -> bool:
    """ "Fix the failing test" and "make the tests pass" are about the code."""
    words = {*rest, *clause.condition}
    is_outcome = not words.isdisjoint(
        ("failing", "broken", "red", "pass", "green", "failure", "failures", "fails", "tests")
    )
    return verb in ("fix", "make", "resolve", "address", "handle") and is_outcome and "itself" not in words
