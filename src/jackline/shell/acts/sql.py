"""What SQL text would destroy."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Literal

from jackline.shell.effects import shown

if TYPE_CHECKING:
    from sqlglot import exp

_LONGEST = 100_000
_TELLING = re.compile(r"(?i)\b(?:drop|truncate|delete|update|create)\b")
# Rows of a dump, and the client's own commands, which end without a semicolon.
_NOT_READ = re.compile(r"(?m)^INSERT INTO .*;$|^COPY .* FROM stdin;\n(?:(?!\\\.).*\n)*+|^[ \t]*[\\.][a-z.].*|^GO$")
Extent = Literal["database", "schema", "table", "rows"]
_EXTENTS: dict[str, Extent] = {"DATABASE": "database", "KEYSPACE": "database", "SCHEMA": "schema", "TABLE": "table"}
_FILLERS = ("IF", "NOT", "EXISTS", "ONLY", "TABLE", "TEMP", "TEMPORARY", "UNLOGGED", "COLUMN")
_NO_COLUMN = ("CONSTRAINT", "INDEX", "KEY", "DEFAULT", "NOT", "FOREIGN KEY", "PRIMARY KEY", "CHECK", "IDENTITY")


@dataclass(frozen=True, slots=True)
class Change:
    says: str  # with "{}" for the name
    name: str
    extent: Extent = "table"

    @property
    def whole(self) -> bool:
        return self.extent == "database"


@dataclass(slots=True)
class Script:
    """What outlasts the script: it leaves out what is rolled back, and what it made itself."""

    losses: list[Change] = field(default_factory=list)
    made: list[Change] = field(default_factory=list)


def read_sql(text: str, dialect: str) -> Script:
    script, kept, made = Script(), None, 0
    for words, source in _statements(text, dialect):
        verb = words[0].upper()
        if verb in ("BEGIN", "START"):
            kept, made = len(script.losses), len(script.made)
        elif verb == "ROLLBACK" and kept is not None and "TO" not in map(str.upper, words):
            del script.made[made:]
            # MySQL commits by itself before it drops or truncates.
            script.losses[kept:] = [
                each for each in script.losses[kept:] if dialect == "mysql" and "every row" not in each.says
            ]
        elif verb == "COMMIT":
            kept = None
        elif verb == "CREATE":
            script.made += _made(words)
        else:
            own = {each.name for each in script.made}
            script.losses += [each for each in _losses(words, source, dialect) if each.name not in own]
    return script


def _statements(text: str, dialect: str) -> Iterator[tuple[list[str], str]]:
    if not _TELLING.search(text):
        return
    # Imported here: it takes a quarter of a second, and hardly any call holds SQL that changes something.
    from sqlglot import Dialect, TokenType
    from sqlglot.errors import TokenError

    text = _NOT_READ.sub(";", shown(text))[:_LONGEST]
    tokenizer = Dialect.get_or_raise(dialect).tokenizer()
    try:
        tokens = tokenizer.tokenize(text)
    except TokenError:  # the client would still run the statements before it
        tokens = tokenizer.tokens
    for is_end, group in groupby(tokens, lambda token: token.token_type == TokenType.SEMICOLON):
        if not is_end:
            statement = list(group)
            yield [token.text for token in statement], text[statement[0].start : statement[-1].end + 1]


def _names(words: Sequence[str]) -> list[str]:
    """The list of names at the start. A schema stays in front of a name, unless it is the default one."""
    rest = [word for word in words if word.upper() not in _FILLERS]
    names = rest[:1]
    for mark, name in zip(rest[1::2], rest[2::2], strict=False):
        if mark not in (".", ","):
            break
        if mark == ",":
            names.append(name)
        else:
            names[-1] = _qualified(names[-1], name)
    return names


def _qualified(schema: str, name: str) -> str:
    return name if schema.lower() in ("", "public", "main", "dbo") else f"{schema}.{name}"


def _made(words: list[str]) -> list[Change]:
    start = [word.upper() for word in words[1:5]]
    if "EXISTS" in start or not ("TABLE" in start or start[:1] == ["DATABASE"] or start[:1] == ["SCHEMA"]):
        return []
    return [Change("", name, "database" if start[0] == "DATABASE" else "table") for name in _names(words[2:])[:1]]


def _losses(words: list[str], source: str, dialect: str) -> list[Change]:
    verb, kind, *_ = (word.upper() for word in (*words, ""))
    if verb == "DROP" and kind in _EXTENTS:
        extent = _EXTENTS[kind]
        return [Change(f"drop the {kind.lower()} {{}}", name, extent) for name in _names(words[2:])]
    if verb == "DROP" and kind == "OWNED":
        return [Change("drop all tables of the role {}", words[-1], "schema")]
    if verb == "TRUNCATE":
        return [Change("empty the table {}", name, "rows") for name in _names(words[1:])]
    if (verb, kind) == ("ALTER", "TABLE"):
        drops = [
            at
            for at, pair in enumerate(pairwise(map(str.upper, words)))
            if pair[0] == "DROP" and pair[1] not in _NO_COLUMN
        ]
        columns = ", ".join(name for at in drops for name in _names(words[at + 1 :])[:1])
        return [Change(f"drop the column {columns} of the table {{}}", name) for name in _names(words[2:]) if columns]
    if verb == "DO" and re.search(r"(?i)\b(?:drop +(?:table|schema)|truncate)\b", source):
        return [Change("drop or empty tables in {}", "a DO block", "schema")]
    return list(_every_row(source, dialect)) if verb in ("DELETE", "UPDATE", "WITH") else []


def _every_row(source: str, dialect: str) -> Iterator[Change]:
    from sqlglot import ErrorLevel, exp, parse_one
    from sqlglot.errors import SqlglotError

    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)  # standard error belongs to the hook's protocol
    try:
        statement = parse_one(source, read=dialect, error_level=ErrorLevel.IGNORE)
    except (SqlglotError, RecursionError):
        return
    for change in statement.find_all(exp.Delete, exp.Update):
        where, table = change.args.get("where"), change.find(exp.Table)
        is_narrow = change.args.get("limit") or change.find(exp.Join) or (where and not _always(where.this))
        if table and not is_narrow and not (source.rstrip().endswith("…") and table.name != "…"):
            yield Change(
                f"{'delete' if isinstance(change, exp.Delete) else 'overwrite'} every row of {{}}",
                _qualified(table.db, table.name),
                "rows",
            )


def _always(condition: "exp.Expression | None") -> bool:
    """As `WHERE 1=1` and `WHERE id > 0`, which get past a client's safe mode."""
    if condition is None:
        return False
    if condition.key in ("or", "and"):
        return (any if condition.key == "or" else all)(map(_always, (condition.this, condition.expression)))
    text = condition.unnest().sql().lower()
    return bool(
        re.fullmatch(r"true|1|(\S+) = \1|id (?:>=?|<>) -?0|id >= 1|not id is null|id is not null|\w+ like '%'", text)
    )
