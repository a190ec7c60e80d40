"""Removing keys and tokens from what is stored, and cutting what is too long.

Each pattern is compiled only when one of its cheap hints is in the text.
"""

import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from jackline.base.text import both_ends

STORED_CHARACTERS = 32_000
STORED_ITEMS = 1_000
STORED_DEPTH = 20
MASK = "[redacted]"

_NAME_HINTS = ("token", "secret", "passw", "api_key", "apikey", "api-key", "access_key", "private_key", "credential")
_NAME = r"(?:token|secret|passw(?:or)?d|api[_-]?key|(?:access|private|secret)_key|credentials?)"
_VALUE = r"[^\s\"'`$<>(){}\[\],;&|\\]"

# (hints in the lower-cased text, pattern). The group "keep" stays; the rest of a match is masked.
_SECRETS = (
    (
        ("private key",),
        re.compile(r"(?s)(?P<keep>-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----).*?(?=-----END|\Z)"),
    ),
    (("sk-", "k_live_", "k_test_"), re.compile(r"(?P<keep>)(?<![\w-])(?:sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{16,})")),
    (
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-"),
        re.compile(r"(?P<keep>)\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,})"),
    ),
    (("akia", "asia", "aiza", "ya29."), re.compile(r"(?P<keep>)\b(?:A[KS]IA[0-9A-Z]{16}\b|(?:AIza|ya29\.)[\w-]{30,})")),
    (
        ("xox", "npm_", "pypi-", "hf_"),
        re.compile(r"(?P<keep>)\b(?:xox[a-z]-[\w-]{10,}|(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{30,})"),
    ),
    (("eyj",), re.compile(r"(?P<keep>)(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*")),
    (
        ("bearer ", "authorization"),
        re.compile(r"(?i)(?P<keep>authorization[\"']?: ?[\"']?\w{1,10} |bearer (?=\S{16}))[\w.~+/=-]{6,}"),
    ),
    (("://",), re.compile(r"(?P<keep>://[^\s/:@]{0,100}:)[^\s/@$]{1,200}(?=@)")),
    (("curl",), re.compile(r"(?P<keep> (?:-u ?|--user[ =])[\"']?[\w.@-]{1,100}:)[^\s\"'$]+")),
    # NAME=value, --name value and "name": "value"; in code, `token = next_token` is no secret.
    (
        _NAME_HINTS,
        re.compile(
            rf"(?i)(?P<keep>{_NAME}(?:=|[\"']? ?[:=] ?[\"']|(?: = |: )(?={_VALUE}{{0,40}}\d))"
            rf"|--[a-z-]{{0,20}}{_NAME} [\"']?(?!-)){_VALUE}{{6,}}+(?![(\[])"
        ),
    ),
    (("_key=",), re.compile(rf"(?P<keep>[A-Z]_KEY=[\"']?){_VALUE}{{12,}}")),
)


def redact(text: str) -> str:
    lowered = text.lower()
    for hints, pattern in _SECRETS:
        if any(hint in lowered for hint in hints):
            text = pattern.sub(lambda match: match["keep"] + MASK, text)
    return text


def for_storage(value: Any, depth: int = 0) -> Any:
    """A JSON value with every string redacted, within the limits of size and depth."""
    if isinstance(value, str):
        if len(value) < 8:
            return value
        if len(value) > 4 * STORED_CHARACTERS:
            # Redact more than is kept, so that the cut cannot split a key and hide its prefix.
            half = STORED_CHARACTERS // 2
            start, end = redact(value[: 4 * half])[:half], redact(value[-4 * half :])[-half:]
            return f"{start}\n[{len(value) - 2 * half:,} characters cut]\n{end}"
        return both_ends(redact(value), STORED_CHARACTERS)
    if value is None or isinstance(value, (int, float)):
        return value
    if depth >= STORED_DEPTH:
        return "[nested too deeply to store]"
    if isinstance(value, Mapping):
        return {
            for_storage(str(name)): MASK if _names_secret(name, item) else for_storage(item, depth + 1)
            for name, item in value.items()
        }
    if isinstance(value, (list, tuple)):
        # Only a tool's own input is cut: Jackline's lists (depth 1) are state that must come back whole.
        return [for_storage(item, depth + 1) for item in (value[:STORED_ITEMS] if depth > 2 else value)]
    if is_dataclass(value):
        return for_storage({each.name: getattr(value, each.name) for each in fields(value)}, depth)
    return for_storage(str(value))


def _names_secret(name: Any, value: Any) -> bool:
    endings = ("token", "secret", "password", "passwd", "api_key", "apikey", "api-key", "_key", "authorization")
    return isinstance(value, str) and len(value) >= 6 and "/" not in str(name) and str(name).lower().endswith(endings)
