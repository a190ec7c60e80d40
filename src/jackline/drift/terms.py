"""What a text is about: its identifiers, their parts and its word stems, less the words that all coding shares."""

import re

from jackline.base.text import word_set

_SEPARATORS = bytes(byte if chr(byte).isalnum() or byte == 95 or byte > 127 else 32 for byte in range(256))
_KNOWN_WORDS = 50_000
_LONGEST_WORD = 60
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

_COMMON = word_set(
    """
    wait explore codebase repository locate behavior behaviour structure mention call object explicitly
    about above actual actually add after again against all allow already also although always and another any anything
    appear apply approach are around assume available back based because been before being below best better both but
    can cannot case cause change check clean clear come complete confirm consider contain content continue correct
    could create current currently define definition description detail did didn different does doesn doing don done
    each edit either else empty end ensure even every everything exact exactly examine example exist expect fail
    failure find fine first fix follow for found from full further get give going good got great handle happen has
    have here how however idea implement implementation include indeed inside inspect instead into investigate isn issue
    its just keep know last later let like likely logic look made make many may maybe mean might missing modification
    modify more most much must necessary need new next not note nothing now okay old once one only original other our
    out over pass perfect place please possible previous probably problem proceed proper properly provide read really
    related relevant remove reproduce reproduction repro require result right run same say see seem set should show
    simple since some something specific specifically start step still submit success successful successfully such
    suggest sure take task than that the their them then there these they thing think this those though thought through
    try two understand update use used using verify via want was way well were what when where whether which while who
    why will with within without work would write wrong yes you your
    append arg args assert awk bash bin block bool break cat class cmd code com command const def dev diff dir directory
    echo elif eof err error except exception exit export false file fmt func function git github grep head http https
    import init int kwargs len lib line list local log main method name nil none null open output patch path print
    pwd pytest python python3 raise range replace return script search sed self src str string sys tail temp test
    testbed text tmp traceback true txt type usr value var www xargs
    """
)


def words(text: str) -> list[str]:
    """Runs of letters, digits and underscores."""
    return text.encode(errors="replace").translate(_SEPARATORS).decode().split()


def terms(text: str) -> set[str]:
    return set().union(*filter(None, map(_TERMS.__getitem__, words(text))))


def is_identifier(word: str) -> bool:
    """Spelled as only code is: snake_case or camelCase."""
    return "_" in word.strip("_") or not (word[1:].islower() or word.isupper() or len(word) < 4)


class _KnownTerms(dict[str, tuple[str, ...]]):
    """Each word's terms. Every word of every step is looked up, and a dict does that faster than `lru_cache`."""

    def __missing__(self, word: str) -> tuple[str, ...]:
        if len(self) > _KNOWN_WORDS:
            self.clear()
        return self.setdefault(word, _terms_of(word)) if len(word) <= _LONGEST_WORD else ()


_TERMS = _KnownTerms()


def _terms_of(word: str) -> tuple[str, ...]:
    if word[0].isdigit():
        return ()
    if not (is_identifier(word) and word.isascii()):
        return _stem(word.strip("_").lower())
    parts = [stem for part in _PARTS.findall(word) for stem in _stem(part.lower())]
    return (word.strip("_"), *parts) if parts else ()


def _stem(word: str) -> tuple[str, ...]:
    if len(word) < 3 or word in _COMMON:
        return ()
    for ending, instead in (("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("ss", "ss"), ("es", ""), ("s", "")):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word[: -len(ending)] + instead
            break
    if word in _COMMON or word + "e" in _COMMON or (word[-1] == word[-2] and word[:-1] in _COMMON):
        return ()
    return (word.removesuffix("e") if len(word) > 3 else word,)
