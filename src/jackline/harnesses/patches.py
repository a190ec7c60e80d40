"""The `*** Begin Patch` format that several harnesses use for edits."""

from dataclasses import replace

from jackline.events import Call
from jackline.harnesses.describing import malformed, strings


def patch(call: Call) -> Call:
    """The files that a patch writes and deletes; a move does both. `text` is the lines that it adds."""
    writes: list[str] = []
    deletes: list[str] = []
    added: list[str] = []
    for line in "\n".join(strings(call.input, "command", "input", "patchText", "patch")).split("\n"):
        if line.startswith("+"):
            added.append(line[1:])
            continue
        # The harnesses accept an indented header, so it counts even where it could be a line of context.
        header, _, path = line.strip().partition(":")
        path = path.strip()
        if not path:
            continue
        if header in ("*** Add File", "*** Update File"):
            writes.append(path)
        elif header == "*** Delete File":
            deletes.append(path)
        elif header == "*** Move to":
            deletes += writes[-1:]
            writes[-1:] = [path]
    if not writes and not deletes:
        raise malformed(call, "patch that names a file")
    return replace(
        call,
        kind="edit",
        writes=tuple(dict.fromkeys(writes)),
        deletes=tuple(dict.fromkeys(deletes)),
        text="\n".join(added),
    )
