"""The ledger's tables. Step N of `MIGRATIONS` turns format N into N + 1; released steps never change."""

from jackline.base.database import Migrations
from jackline.ledger import released_files

MIGRATIONS: Migrations = (
    (
        "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
        "INSERT INTO meta VALUES ('digest_key', hex(randomblob(32)))",
        """CREATE TABLE sessions (
            id TEXT PRIMARY KEY, harness TEXT NOT NULL, root TEXT NOT NULL, transcript TEXT NOT NULL,
            started REAL NOT NULL, updated REAL NOT NULL, length INTEGER NOT NULL, head TEXT NOT NULL
        ) WITHOUT ROWID""",
        """CREATE TABLE records (
            seq INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT NOT NULL, position INTEGER NOT NULL,
            agent TEXT NOT NULL, time REAL NOT NULL, event TEXT NOT NULL, call TEXT NOT NULL,
            data TEXT NOT NULL, hash TEXT NOT NULL, UNIQUE (session, position)
        )""",
        "CREATE INDEX records_by_call ON records (call) WHERE call != ''",
        """CREATE TABLE snapshots (
            session TEXT NOT NULL, name TEXT NOT NULL, version INTEGER NOT NULL, position INTEGER NOT NULL,
            state TEXT NOT NULL, PRIMARY KEY (session, name)
        )""",
        """CREATE TABLE tombstones (
            session TEXT NOT NULL, harness TEXT NOT NULL, root TEXT NOT NULL, started REAL NOT NULL,
            updated REAL NOT NULL, length INTEGER NOT NULL, head TEXT NOT NULL, pruned REAL NOT NULL,
            PRIMARY KEY (session, head)
        ) WITHOUT ROWID""",
        """CREATE TRIGGER records_never_change BEFORE UPDATE ON records
        BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END""",
        """CREATE TRIGGER records_go_with_their_session BEFORE DELETE ON records
        WHEN EXISTS (SELECT 1 FROM sessions WHERE id = OLD.session)
        BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END""",
    ),
    (
        """CREATE TABLE entries (
            session TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL,
            PRIMARY KEY (session, kind, key)
        )""",
        "INSERT INTO entries SELECT '', 'export cursor', substr(key, 8), value FROM meta WHERE key LIKE 'export %'",
        """INSERT INTO entries SELECT '', key, '', '"' || substr(value, 8) || '"' FROM meta
        WHERE key = 'latest export'""",
        "DELETE FROM meta WHERE key != 'digest_key'",
        released_files.move_in,
    ),
)
