"""Conditions whose outcome the text tells. A project's script is followed only along the branches that it takes."""

from jackline.base.patterns import name_matches
from jackline.shell.effects import is_known
from jackline.shell.expander import Expander
from jackline.shell.syntax import Compound, Literal, Parameter, Pipeline, Simple, Word


def holds(pipeline: Pipeline, expander: Expander) -> bool | None:
    """For `[ "$1" = reset ]`, `[[ -z $name ]]` and their kind. None when it cannot be told."""
    match pipeline.commands:
        case [Compound(kind="test", words=words)]:
            pass
        case [Simple(words=[first, *rest])] if first.text in ("[", "test"):
            words = rest[:-1] if first.text == "[" else rest
        case _:
            return None
    match _texts(words, expander):
        case ["-n", text] | [text]:
            outcome = bool(text)
        case ["-z", text]:
            outcome = not text
        case [text, "=" | "==" | "!=" as operator, pattern]:
            outcome = name_matches(pattern, text) == (operator != "!=")
        case _:
            return None
    return outcome != pipeline.negated


def chosen_branches(case: Compound, expander: Expander) -> list[int] | None:
    """The position of the branch that a `case` takes, in a list of at most one. None when it cannot be told."""
    if (texts := _texts(case.words, expander)) is None:
        return None
    subject, *patterns = texts
    return [branch for branch, pattern in zip(case.branches, patterns, strict=True) if name_matches(pattern, subject)][
        :1
    ]


def _texts(words: list[Word], expander: Expander) -> list[str] | None:
    for part in (part for word in words for part in word.parts):
        # The expander's `$?`, `$#` and output of commands are only stand-ins.
        if not (isinstance(part, Literal) or (isinstance(part, Parameter) and part.name not in "?#$!")):
            return None
    texts = [expander.text(word) for word in words]
    return texts if all(map(is_known, texts)) else None
