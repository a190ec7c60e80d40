"""Did the agent ask to read this output? Then it is never shortened or changed. In doubt, it did."""

from jackline.base.text import word_set
from jackline.events import Call, Program
from jackline.shell.analysis import programs_of

_READERS = word_set(
    """cat tac bat nl less more head tail sed awk gawk cut sort uniq column od xxd hexdump strings zcat base64 jq yq
    xmllint pdftotext grep egrep fgrep zgrep rg ag ack ast-grep find fd locate ls tree diff sdiff difft cmp comm
    show log logs blame reflog shortlog range-diff format-patch cat-file ls-files ls-tree status list search
    view api describe inspect doc pydoc man help --help -h curl wget sqlite3 psql mysql objdump readelf nm
    journalctl"""
)
_INTERPRETERS = ("python", "pypy", "node", "deno", "bun", "tsx", "ruby", "perl", "php", "ssh", "docker")
_READING_CODE = (".read(", ".readlines(", ".read_text(", "readFile", "getsource(", "open(", "print(", "console.log(")


def asked_to_read(call: Call) -> bool:
    if call.kind != "shell":
        return True
    programs = [each for each in programs_of(call) if each.printing != "redirected"]
    runs_code = any(each.name in _INTERPRETERS for each in programs)
    return any(map(_shows, programs)) or (runs_code and any(mark in call.command for mark in _READING_CODE))


def _shows(program: Program) -> bool:
    if not program.words:
        return bool(program.inputs)  # $(<file)
    # Any word counts, and the words inside a quoted one: `ssh` and `docker exec` run their arguments.
    words = " ".join(program.args).replace(";", " ").split()
    return program.name == "…" or not _READERS.isdisjoint([*program.name.split("_"), *words])
