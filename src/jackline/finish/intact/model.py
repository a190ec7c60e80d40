"""What the readers of each language have in common."""

from dataclasses import dataclass

# What an assertion asks of its subject: that it is there, that it is within a bound, or its very value.
PRESENT, BOUNDED, EXACT = range(3)


@dataclass(frozen=True, slots=True)
class Assertion:
    text: str  # without layout and comments
    trivial: bool = False  # it cannot fail, or cannot be reached
    subject: str = ""  # what it examines, where that is known
    strength: int = EXACT


@dataclass(frozen=True, slots=True)
class Test:
    path: str
    name: str
    body: tuple[str, ...]  # tokens, to know the test again under another name
    assertions: tuple[Assertion, ...] = ()
    skips: tuple[str, ...] = ()  # why it may not run or may fail: "skipped", "expected to fail", ...
    cases: int = 0  # rows of its table of parameters; -1 when they are computed
    table: tuple[str, ...] = ()  # that table's tokens
    swallows: bool = False  # it catches every error, and goes on


@dataclass(frozen=True, slots=True)
class Weakening:
    kind: str  # deleted, skipped, assertions, trivial, cases, narrowed or bent
    path: str
    summary: str
    tests: tuple[str, ...] = ()


SKIPPED, SOMETIMES, EXPECTED_TO_FAIL = "skipped", "skipped under a condition", "marked as an expected failure"
