"""Reading the items of `jackline task --keep`, and finding kept text in the project."""

import os
import re
import shutil

from jackline.base.errors import JacklineError
from jackline.base.git import git
from jackline.finish import snapshot
from jackline.finish.task import KeepKind

_PROSE_FILES = (".md", ".rst", ".txt", ".adoc", "jackline.toml")
_COMMENT = re.compile(r"(?:^|\s)(?:#(?:\s|$)|//|/\*|<!--|--\s)|^\s*\*\s")
_COMMAND_LIKE = re.compile(r"\s-{1,2}\w|\s\S*[\w*][/.][\w*]|\s\S+/(?:\s|$)|[|&<>]|^\S*/")
_RUNNERS = re.compile(r"(?:pytest|tox|nox|mypy|true|false)$|(?:make|just|npm|pnpm|yarn|cargo|go|mise|uv) (?:run )?\S+$")
_WORDS = re.compile(r"[\w'’,-]+(?: [\w'’,-]+){2,}\.?")


def read_keep(root: str, item: str) -> tuple[str, KeepKind]:
    """An item without its prefix, and how it will be checked."""
    prefix, colon, rest = item.partition(":")
    forced = prefix if colon and prefix in ("check", "text") else ""
    item = (rest if forced else item).strip()
    if not item or "\n" in item or "\0" in item:
        raise JacklineError("Each --keep must be one line of text or one command.")
    if forced == "check" or (not forced and _is_command(root, item)):
        return item, "check"
    if holders(root, item, "code"):
        return item, "code"
    if holders(root, item, "text") and (forced or not _WORDS.fullmatch(item)):
        return item, "text"
    return item, "reminder" if not forced and _WORDS.fullmatch(item) else "code"


def _is_command(root: str, item: str) -> bool:
    program = item.removeprefix("! ").split()[0]
    found = shutil.which(os.path.join(root, program) if "/" in program else program)
    if not found or program == "import":  # also the name of an image tool
        return False
    return bool(_COMMAND_LIKE.search(item) or _RUNNERS.match(item))


def holders(root: str, text: str, kind: KeepKind) -> list[str]:
    """The files that hold `text`, or are named by it. A mention in a comment or a document is not code."""
    named = os.path.join(root, text)
    if ("/" in text or "." in text) and os.path.exists(named) and os.path.getsize(named):
        return [text]
    found = set()
    for path, line in _matching_lines(root, text):
        is_prose = path.endswith(_PROSE_FILES) and not os.path.basename(path).startswith(("requirements", "CMake"))
        if kind == "text" or not (is_prose or _COMMENT.search(line[: line.find(text)])):
            found.add(path)
    return sorted(found)


def _matching_lines(root: str, text: str) -> list[tuple[str, str]]:
    in_git = git(root, "rev-parse", "--git-dir") is not None
    options = ("-I", "-z", "--no-color", "--no-line-number", "--no-column", "--no-full-name", "-F", "-e", text)
    output = git(root, "grep", "--untracked" if in_git else "--no-index", *options) or ""
    rows = (row.partition("\0") for row in output.split("\n") if row)
    return [(path, line) for path, _, line in rows if snapshot.CACHES.isdisjoint(path.split("/"))]
