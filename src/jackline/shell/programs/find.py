"""find and fd. What they would find is a selection, which is held against the disk only where a rule needs it."""

from collections.abc import Callable
from functools import lru_cache
from os.path import basename, dirname

from jackline.base.patterns import name_matches
from jackline.shell.effects import UNKNOWN, Selection, is_known
from jackline.shell.invocation import Invocation
from jackline.shell.options import Options
from jackline.shell.programs.table import table
from jackline.shell.regexes import Flavour, TextTest, text_test
from jackline.shell.trace import TooComplex

_MOST_TERMS = 200
_SIZE_UNITS = {"c": 1, "k": 1024, "M": 1024**2, "G": 1024**3}
_STARTERS = ("-exec", "-execdir", "-ok", "-okdir")
_FILE_WRITERS = ("-fprint", "-fprint0", "-fprintf", "-fls")
_ACTIONS = (*_STARTERS, *_FILE_WRITERS, "-delete", "-print", "-print0", "-printf", "-ls")
_BARE = "! ( ) , -not -o -or -a -and -delete -print -print0 -ls -prune -quit -depth -empty -true -false -xdev -mount "
_BARE += "-readable -writable -executable -follow -daystart -nouser -nogroup -noleaf"

Term = list[str]  # a test or an action, with its arguments
Answers = set[bool]  # both, for a test such as -mtime


@lru_cache(maxsize=64)
def _compiled(pattern: str, flavour: Flavour, ignore_case: bool) -> TextTest | None:
    return text_test([pattern], flavour, ignore_case)


def _terms(words: list[str]) -> list[Term]:
    terms, waiting, bare = [], list(reversed(words)), _BARE.split()
    while waiting:
        term = [waiting.pop()]
        if term[0] in _STARTERS:
            while waiting and (word := waiting.pop()) != ";" and (word, term[-1]) != ("+", "{}"):
                term.append(word)
        elif term[0] not in bare:
            term += [waiting.pop() for _ in range(1 + (term[0] == "-fprintf")) if waiting]
        terms.append(term)
    return terms


class _Evaluation:
    """The expression on one path: which of its terms can be reached?"""

    def __init__(self, terms: list[Term], answer: Callable[[Term], Answers]) -> None:
        self.terms, self.answer = terms, answer
        self.at = 0
        self.reached: set[int] = set()
        self._either(True)

    def _next(self) -> str:
        return self.terms[self.at][0] if self.at < len(self.terms) else ")"

    def _either(self, live: bool) -> Answers:
        answers = self._all(live)
        while self._next() in ("-o", "-or", ","):
            always = self._next() == ","
            self.at += 1
            later = self._all(live and (always or False in answers))
            answers = (answers - {False}) | (later if False in answers else set())
        return answers

    def _all(self, live: bool) -> Answers:
        answers = {True}
        while self._next() not in ("-o", "-or", ",", ")"):
            later = self._one(live and True in answers)
            answers = (answers - {True}) | (later if True in answers else set())
        return answers

    def _one(self, live: bool) -> Answers:
        name, number = self._next(), self.at
        self.at += 1
        if name in ("!", "-not") and self._next() != ")":
            return {not answer for answer in self._one(live)}
        if name == "(":
            answers = self._either(live)
            self.at += 1
            return answers
        if live:
            self.reached.add(number)
        return self.answer(self.terms[number])


def _answer(run: Invocation, term: Term, line: str, path: str, is_folder: bool) -> Answers:
    name, value = term[0], "".join(term[1:2])
    if name in ("-name", "-iname", "-path", "-ipath", "-wholename") and is_known(value):
        text = basename(line) if name in ("-name", "-iname") else line
        return {name_matches(value.lower(), text.lower()) if name[1] == "i" else name_matches(value, text)}
    if name == "-type":
        return {("d" if is_folder else "f") in value}
    if name == "-empty":
        return {not run.disk.names(path) if is_folder else run.disk.text(path) == ""}
    if name == "-size" and not run.disk.live:
        return set()  # what a replay cannot know selects nothing
    if name == "-size" and (size := run.disk.size(path)) is not None and (fits := _has_size(size, value)) is not None:
        return {fits}
    if name in ("-regex", "-iregex"):
        basic = "\\(" in value or "\\|" in value
        whole = f"^\\({value}\\)$" if basic else f"^({value})$"
        if test := _compiled(whole, "basic" if basic else "extended", name[1] == "i"):
            return {test(line)}
    certain = name in (*_ACTIONS, "-prune", "-depth", "-maxdepth", "-mindepth", "-a", "-and", "-xdev", "-true")
    return {True} if certain and name not in _STARTERS else {True, False}


def _has_size(size: int, wanted: str) -> bool | None:
    number = wanted.lstrip("+-").rstrip("ckMG")
    if not number.isdecimal() or len(number) > 18:
        return None
    units = -(-size // _SIZE_UNITS.get(wanted[-1], 512))  # find rounds up
    return {"+": units > int(number), "-": units < int(number)}.get(wanted[0], units == int(number))


def _selection(run: Invocation, start: str, terms: list[Term], action: int) -> Selection:
    top = run.trace.resolve(run.path(start))
    depths = {term[0]: int(term[1][:6]) for term in terms if "depth" in term[0] and "".join(term[1:]).isdecimal()}
    prunes = {number for number, term in enumerate(terms) if term[0] == "-prune"}

    def reached(path: str, is_folder: bool) -> set[int]:
        line = start.rstrip("/") + path[len(top.rstrip("/")) :]
        return _Evaluation(terms, lambda term: _answer(run, term, line, path, is_folder)).reached

    def selected(path: str, is_folder: bool) -> bool:
        depth = path[len(top.rstrip("/")) :].count("/")
        if not depths.get("-mindepth", 0) <= depth <= depths.get("-maxdepth", depth):
            return False
        parent = path
        for _ in range(depth if prunes else 0):
            if prunes & reached(parent := dirname(parent), True):
                return False
        return action in reached(path, is_folder)

    return selected


def _find(run: Invocation) -> str:
    words = [word for word in run.args if word not in ("-H", "-L", "-P", "-E")]
    count = next((n for n, word in enumerate(words) if word.startswith("-") or word in ("(", "!")), len(words))
    terms = _terms(words[count:])
    if len(terms) > _MOST_TERMS:
        raise TooComplex(f"its find has more than {_MOST_TERMS} terms")
    if not any(term[0] in _ACTIONS for term in terms):
        terms = [["("], *terms, [")"], ["-print"]]
    output = ""
    for start in words[:count] or ["."]:
        is_file = run.disk.exists(run.path(start)) and not run.trace.is_folder(run.path(start))
        for number, (name, *args) in enumerate(terms):
            if name in _ACTIONS:
                found = start if is_file else run.trace.select(start, _selection(run, start, terms, number))
                output += _act(run, name, args, found)
    return output


def _act(run: Invocation, action: str, args: list[str], found: str) -> str:
    if action in _STARTERS:
        return run.start([word.replace("{}", found) for word in args], UNKNOWN)
    if action == "-delete":
        run.delete(found)
    elif action in _FILE_WRITERS:
        run.write(*args[:1])
    elif action == "-printf" and "%p" in (form := "".join(args)):
        columns = form.replace("\\n", " ").replace("\\0", " ").split()
        return " ".join(found if column == "%p" else UNKNOWN for column in columns) + "\n"
    return found + "\n" if action in ("-print", "-print0") else UNKNOWN


def _fd(run: Invocation) -> str:
    starters = ("-x", "--exec", "-X", "--exec-batch")
    count = next((n for n, word in enumerate(run.args) if word in starters), len(run.args))
    options = Options(run.args[:count], "-e --extension -t --type -E --exclude -d --max-depth -S --size")
    pattern, *starts = options.operands or [""]
    test = (
        (lambda name: name_matches(pattern, name)) if options.has("-g --glob") else _compiled(pattern, "extended", True)
    )
    endings = tuple("." + ending.lstrip(".") for ending in options.values("-e --extension")) or ("",)
    unwanted = options.values("-E --exclude") + ([] if options.has("-H --hidden -u") else [".*"])

    def below(top: str) -> Selection:
        def selected(path: str, is_folder: bool) -> bool:
            names = path[len(top) :].split("/")[1:]
            if not names or any(name_matches(glob, name) for glob in unwanted for name in names):
                return False
            kinds = options.value("-t --type", "d" if is_folder else "f")
            return kinds.startswith("d") == is_folder and path.endswith(endings) and (not test or test(names[-1]))

        return selected

    found = [run.trace.select(start, below(run.trace.resolve(run.path(start)))) for start in starts or ["."]]
    command = [word for word in run.args[count + 1 :] if word != ";"]
    if not command:
        return "".join(each + "\n" for each in found)
    command += [] if any("{" in word for word in command) else ["{}"]
    return "".join(run.start([word.replace("{}", each) for word in command], UNKNOWN) for each in found)


PROGRAMS = table({"find": _find, "fd fdfind": _fd})
