"""One name for a program, however it is spelled."""

_GNU_NAMES = ("gsed", "gtar", "gfind", "ggrep", "gxargs", "gtimeout", "grm", "gcp", "gmv", "gcat", "gln", "gpatch")
_NUMBERED = ("python", "pypy", "pip", "perl", "ruby", "php", "sqlite", "gcc", "g++", "clang", "clang-format")


def plain_name(program: str) -> str:
    """The name without its folder and version: `/usr/bin/python3.12` is python, `prettier@3` is prettier."""
    name = program.rpartition("/")[2].removesuffix(".exe")
    name = name.partition("@")[0].partition("==")[0] or name
    if name in _GNU_NAMES:
        return name[1:]
    if name.startswith("mkfs."):
        return "mkfs"
    stem = name.rstrip("0123456789.").removesuffix("-")
    return stem if stem in _NUMBERED else name
