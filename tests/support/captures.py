"""Recorded runs of real harnesses, and small transcripts that tests write themselves."""

import json
import sqlite3
import time
from datetime import UTC, datetime
from pathlib import Path

from jackline.transcripts.files import read_file

CAPTURES = Path(__file__).parent.parent / "fixtures" / "captures"
_STORED_IN = {
    "claude-code": ".claude/projects/project",
    "codex": ".codex/sessions/2026/12/25",
    "gemini": ".gemini/tmp/project/chats",
}


def rows_of(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def write_rows(path, rows, mode="w"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open(mode) as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def main_transcript(folder):
    return max((CAPTURES / folder / "transcripts").glob("*.jsonl"), key=lambda path: path.stat().st_size)


def events_of(path, *kinds):
    events = [event for transcript in read_file(str(path)) for event in transcript.events]
    return [event for event in events if not kinds or isinstance(event, kinds)]


def unpack_capture(folder, home):
    """Put a capture's transcripts where its harness keeps them. Returns its hook payloads and that place."""
    stored = home / _STORED_IN[folder.partition("/")[0]]

    def relocated(path):
        return (
            path.read_text().replace("projects/-home-dev-project", "projects/project").replace("/home/dev", str(home))
        )

    source = CAPTURES / folder / "transcripts"
    for path in source.rglob("*.jsonl"):
        target = stored / path.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(relocated(path))
    return [json.loads(line) for line in relocated(CAPTURES / folder / "hooks.jsonl").splitlines()], stored


def opencode_database(path, **tables):
    """Each table from a list of rows."""
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path)
    for name, rows in tables.items():
        database.execute(f"CREATE TABLE {name} ({', '.join(rows[0])})")
        values = [[json.dumps(value) if key == "data" else value for key, value in row.items()] for row in rows]
        database.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(rows[0]))})", values)
    database.commit()
    database.close()
    return path


class ClaudeTranscript:
    """Appends rows to a session's file as Claude Code does."""

    def __init__(self, home, cwd, session="s1", agent="", version="2.1.358"):
        folder = home / _STORED_IN["claude-code"]
        self.path = folder / session / "subagents" / f"agent-{agent}.jsonl" if agent else folder / f"{session}.jsonl"
        self._common = {"sessionId": session, "cwd": str(cwd), "version": version}
        self._common |= {"isSidechain": True, "agentId": agent} if agent else {}
        self.age = 0  # seconds before now

    def add(self, kind, content, **fields):
        stamp = datetime.fromtimestamp(time.time() - self.age, UTC).isoformat()
        row = {"type": kind, "message": {"role": kind, "content": content}, "timestamp": stamp}
        write_rows(self.path, [row | self._common | fields], "a")

    def call(self, call_id, tool, **given):
        self.add("assistant", [{"type": "tool_use", "id": call_id, "name": tool, "input": given}])

    def result(self, call_id, text="", failed=False, **fields):
        self.add(
            "user", [{"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": failed}], **fields
        )

    def ran(self, call_id, command):
        self.call(call_id, "Bash", command=command)
        self.result(call_id)
