"""Brace and file name expansion."""

from os.path import commonpath, dirname, normpath

from jackline.base.patterns import has_wildcard, matches, name_matches
from jackline.shell.effects import is_known
from jackline.shell.trace import Scope, TooComplex, Trace

MOST_LISTED = 200  # more paths than this become one selection
_MOST_BRACE_WORDS = 4096
_LONGEST_BRACE_WORD = 4096


def expand_braces(word: str) -> list[str]:
    done, waiting = [], [word]
    while waiting:
        word = waiting.pop()
        found = _first_braces(word) if len(word) <= _LONGEST_BRACE_WORD else None
        if found:
            start, end, choices = found
            waiting += [word[:start] + choice + word[end + 1 :] for choice in reversed(choices)]
        else:
            done.append(word)
        if len(done) + len(waiting) > _MOST_BRACE_WORDS:
            raise TooComplex(f"its braces expand to more than {_MOST_BRACE_WORDS:,} words")
    return done


def _first_braces(word: str) -> tuple[int, int, list[str]] | None:
    opened: list[list[int]] = []  # for each open brace: its position, then those of its commas
    first = None
    for at, character in enumerate(word):
        if character == "{":
            opened.append([at])
        elif character == "," and opened:
            opened[-1].append(at)
        elif character == "}" and opened:
            marks = [*opened.pop(), at]
            choices = [word[marks[n] + 1 : marks[n + 1]] for n in range(len(marks) - 1)]
            if len(choices) > 1 or (choices := _sequence(choices[0])):
                first = (marks[0], at, choices)
            if first and not opened:
                break
    return first


def _sequence(text: str) -> list[str]:
    low, _, high = text.partition("..")
    high = high.partition("..")[0]
    if all(end.removeprefix("-").isdecimal() and len(end) < 19 for end in (low, high)):
        first, last = sorted((int(low), int(high)))
        # A long range names nothing that its ends do not stand for.
        numbers = range(first, last + 1) if last - first < 32 else (first, last)
        return [str(number).zfill(len(low) if low.startswith("0") else 0) for number in numbers]
    if len(low) == len(high) == 1 and (low + high).isascii() and (low + high).isalpha():
        return [chr(code) for code in range(ord(min(low, high)), ord(max(low, high)) + 1)]
    return []


def expand_glob(pattern: str, scope: Scope, trace: Trace) -> list[str]:
    """The paths that match, spelled like the pattern. Empty when none does or the disk is not known."""
    if not is_known(scope.path(pattern)):
        return []
    parts = pattern.split("/")
    if "**" in parts:
        at = next(n for n, part in enumerate(parts) if has_wildcard(part))
        folder = "/".join(parts[:at]) or ("/" if at else ".")
        top, rest = trace.resolve(scope.path(folder)), "/" + "/".join(parts[at:])
        return [trace.select(folder, lambda path, _: matches([rest], path[len(top) :].lstrip("/")))]
    found = [""]
    for number, part in enumerate(parts, 1):
        slash = "/" if number < len(parts) else ""
        if has_wildcard(part) or part.endswith(")"):
            trace.step(len(found) // 4)
            listed = ((start, name) for start in found for name in trace.disk.names(scope.path(start)))
            found = [start + name + slash for start, name in listed if _takes(part, name)]
        else:
            found = [start + part.replace("\\", "") + slash for start in found]
    return summarise([path for path in found if trace.disk.exists(scope.path(path))], scope, trace)


def _takes(pattern: str, name: str) -> bool:
    if name.startswith(".") and not pattern.startswith("."):
        return False
    if pattern[:2] in ("!(", "@(", "+(", "?(", "*(") and pattern.endswith(")"):
        return any(name_matches(choice, name) for choice in pattern[2:-1].split("|")) != (pattern[0] == "!")
    return name_matches(pattern, name)


def summarise(words: list[str], scope: Scope, trace: Trace) -> list[str]:
    """A long list of paths as one selection, so that the work stays small."""
    if len(words) <= MOST_LISTED or not all(is_known(scope.path(word)) for word in words):
        return words
    paths = {normpath(scope.path(word)) for word in words}
    folder = commonpath([dirname(path) for path in paths])
    real = trace.resolve(folder)
    chosen = {normpath(f"{real}/{path[len(folder) :]}") for path in paths}
    return [trace.select(folder, lambda path, _: path in chosen)]
