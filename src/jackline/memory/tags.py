"""Provenance tags, and quoting stored text so that it cannot carry a tag of its own."""

import re

from jackline.base.text import one_line, printable
from jackline.events import SIGNATURE, Provenance

HEADER = f"[{SIGNATURE}]"

_TAG = re.compile(
    r"(?i)(?<!\w)[\[［【]([^\w\n]{0,4}(?:jackline|instruction|verified|inference)\b)(?:([^][］】\n]{0,200})[]］】])?"
)


def untagged(text: str) -> str:
    """Printable text in which whatever looks like a tag has lost its square brackets."""
    text = printable(text)
    return _TAG.sub(r"(\1\2)", text) if "[" in text or not text.isascii() else text


def tagged(provenance: Provenance, text: str, detail: str = "") -> str:
    """Only the first line starts at the margin, so quoted text cannot open an item of its own."""
    tag = f"{provenance}: {one_line(detail, 100).replace('[', '(').replace(']', ')')}" if detail else provenance
    return f"[{tag}] " + "\n  ".join(untagged(text).splitlines())
