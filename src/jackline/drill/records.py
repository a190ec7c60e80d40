"""A provider's own account of the calls that it judged."""

import json
from collections.abc import Mapping
from typing import Any

from jackline.base.files import read_text
from jackline.drill.profile import filled
from jackline.drill.schema import Record
from jackline.harnesses.driver import json_lines
from jackline.scripted.box import Box

RECORD_LIMIT = 64 << 20


class Records:
    """Reads each record at most once; make a new one after every round of calls."""

    def __init__(self, box: Box, placeholders: Mapping[str, Any]) -> None:
        self._box, self._placeholders = box, placeholders
        self._texts: dict[tuple[str, str], str] = {}

    def rows(self, record: Record) -> list[dict[str, Any]]:
        key = (record.log, record.command)
        if key not in self._texts:
            self._texts[key] = self._read(record)
        return [row for row in json_lines(self._texts[key]) if all(row.get(k) == v for k, v in record.where.items())]

    def text(self, record: Record) -> str:
        return json.dumps(self.rows(record))

    def _read(self, record: Record) -> str:
        if record.command:
            return self._box.check("sh", "-c", filled(record.command, self._placeholders, quote=True))
        return read_text(str(self._box.project / filled(record.log, self._placeholders)), RECORD_LIMIT) or ""
