"""What a call's output says does not exist: a path, a module, a symbol, a command or an option."""

import re
from dataclasses import dataclass

from jackline.base.text import both_ends, one_line
from jackline.events import Call, Result

_NAME = r"['\"`‘]?(?P<name>[\w./@~-]{3,200}+)"
_NO_MATCH = ("", "No matches found", "No files found", "(no output)", "(Bash completed with no output)")

# (a cheap hint, a pattern for a line that has it)
_REPORTS = [
    (hint, re.compile(pattern))
    for hint, pattern in (
        ("No such file or directory: ", rf"directory: {_NAME}"),
        ("o such file or directory", rf"(?:^|\s){_NAME}(?:['\"’]?: |': \[Errno 2\] )[Nn]o such file"),
        ("does not exist", rf"(?:[Pp]ath|[Ff]ile|[Dd]irectory|relation|column) {_NAME}['\"`]? does not exist"),
        ("No module named", rf"named {_NAME}"),
        ("Cannot find ", rf"Cannot find (?:module|name|package) {_NAME}"),
        ("cannot find ", rf"cannot find (?:function|value|type|macro|package) {_NAME}"),
        ("cannot import name", rf"import name {_NAME}"),
        ("has no ", rf"has no (?:attribute|field or method|member named|exported member) {_NAME}"),
        (" is not ", rf"Error: (?:name )?{_NAME}'? is not (?:defined|a function)"),
        ("undefined", rf"undefined(?::| method| reference to) {_NAME}"),
        ("command not found", rf"(?:command not found: |: (?=\w\S*: command not found)){_NAME}"),
        ("nknown ", rf"[Uu]nknown (?:flag|option|command):? {_NAME}"),
        ("unrecognized ", rf"unrecognized (?:arguments:|option) {_NAME}"),
        ("o such ", rf"o such (?:table|column|option): {_NAME}"),
    )
]


@dataclass(frozen=True, slots=True)
class Absence:
    name: str
    quote: str

    @property
    def key(self) -> str:
        """The end of the name, which its absolute, relative and qualified spellings share."""
        if "/" in self.name:
            return "/".join(self.name.strip("./").split("/")[-2:])
        return self.name


def absences(call: Call, result: Result, failed: bool) -> tuple[Absence, ...]:
    output = result.output
    if call.kind == "search" and len(output) < 40 and output.strip() in _NO_MATCH:
        whole_project = not call.reads or call.reads == (call.cwd,) or call.reads == (".",)
        is_symbol = call.text.isidentifier() and len(call.text) > 5
        return (Absence(call.text, f"no match for {call.text}"),) if whole_project and is_symbol else ()
    if result.outcome == "refused" or not (failed or (call.kind == "shell" and len(output) < 300)):
        return ()
    paths = call.reads or call.writes
    if paths and call.kind != "shell":
        head = output[:400]
        quoted = paths[0].rpartition("/")[2] in head  # else it may be about another file
        gone = "does not exist" in head or "ile not found" in head or (quoted and "o such file" in head)
        return (Absence(paths[0], one_line(output, 160)),) if gone and len(paths) == 1 else ()
    text, found = both_ends(output, 2_000), {}
    for hint, pattern in _REPORTS:
        if hint in text:
            for line in [line for line in text.split("\n") if hint in line][:5]:
                if match := pattern.search(line[:400]):
                    found[match["name"].rstrip(".")] = one_line(line, 160)
    return tuple(Absence(name, quote) for name, quote in found.items() if len(name) > 2)[:5]
