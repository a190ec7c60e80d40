"""The escapes of `$'...'`, as bash decodes them in a UTF-8 locale."""

import re

_ESCAPE = re.compile(
    r"\\([0-7]{1,3}|x\{H*\}?|xH{1,2}|uH{1,4}|UH{1,8}|c\\\\|c.|.)".replace("H", "[0-9a-fA-F]"), re.DOTALL
)
_SINGLE = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


def decode(source: str) -> str:
    """Bytes that are not UTF-8 come back as surrogates, as in Python's file names. A NUL ends the text."""
    text = _ESCAPE.sub(_unescape, source).partition("\0")[0]
    try:
        return text.encode(errors="surrogateescape").decode(errors="surrogateescape")
    except UnicodeEncodeError:
        return text


def _unescape(match: re.Match[str]) -> str:
    kind, rest = match[1][0], match[1][1:]
    if kind in "01234567":
        return _byte(int(match[1], 8))
    if not rest:
        return _SINGLE.get(kind, match[0])
    if kind == "x":
        return _byte(int(rest.strip("{}")[-2:] or "0", 16))
    if kind == "c":
        return "\x7f" if rest == "?" else chr(ord(rest[0]) & 0x1F)
    code = int(rest, 16)
    if code >= 0x80000000:
        return ""
    return chr(code) if code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"


def _byte(value: int) -> str:
    return bytes([value & 0xFF]).decode(errors="surrogateescape")
