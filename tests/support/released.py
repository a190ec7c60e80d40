"""The home folder that release 0.1.0 left in the middle of a turn. `tests/fixtures/state/make.py` made it."""

import json
import sqlite3
import tarfile
from contextlib import closing
from hashlib import blake2b
from pathlib import Path

from tests.fixtures.state.make import HOME

ARCHIVE = Path(__file__).parents[1] / "fixtures/state/0.1.0.tar.gz"
STATE = ".local/state/jackline"


def unpack(home):
    """As it was written, so its sessions belong to a project that is not there."""
    with tarfile.open(ARCHIVE) as tar:
        tar.extractall(home, filter="tar")


def said(home, name):
    """What one of the release's commands printed."""
    return [json.loads(line) for line in (home / "said" / f"{name}.jsonl").read_text().splitlines()]


def relocate(home):
    """Make it as if it had been written in `home`. This knows only format 1, and uses none of today's code."""
    old, new = str(HOME), str(home)
    for file in [file for file in home.rglob("*") if file.is_file()]:
        if file.suffix == ".db":
            _relocate_database(file, old, new)
        elif old.encode() in (content := file.read_bytes()):
            file.write_bytes(content.replace(old.encode(), new.encode()))
        for checkout in ("project", "side"):
            if (name := file.name.replace(_hash(f"{old}/{checkout}"), _hash(f"{new}/{checkout}"))) != file.name:
                file.rename(file.with_name(name))


def _relocate_database(file, old, new):
    with closing(sqlite3.connect(file)) as database, database:
        guard = database.execute("SELECT sql FROM sqlite_master WHERE name = 'records_never_change'").fetchone()
        database.execute("DROP TRIGGER IF EXISTS records_never_change")
        columns = "SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c WHERE t.type = 'table'"
        for table, column in database.execute(f"{columns} AND t.name NOT LIKE 'sqlite%'").fetchall():
            sql = f'UPDATE {table} SET "{column}" = replace("{column}", ?1, ?2) WHERE instr("{column}", ?1)'
            database.execute(sql, (old, new))
        if guard:
            cursors = [_hash(f"{home}/export.jsonl") for home in (old, new)]
            database.execute("UPDATE meta SET key = replace(key, ?1, ?2), value = replace(value, ?1, ?2)", cursors)
            heads = {}
            for seq, *row, _ in database.execute("SELECT * FROM records ORDER BY seq").fetchall():
                heads[row[0]] = _hash(json.dumps([heads.get(row[0], ""), *row]))
                database.execute("UPDATE records SET hash = ? WHERE seq = ?", (heads[row[0]], seq))
            database.executemany("UPDATE sessions SET head = ?2 WHERE id = ?1", heads.items())
            database.execute(*guard)


def _hash(text):
    return blake2b(text.encode(), digest_size=16).hexdigest()
