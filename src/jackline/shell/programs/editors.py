"""Programs that edit text in place: sed, awk, patch and their kind."""

import re

from jackline.base.places import CONFIG_NAME
from jackline.shell.effects import UNKNOWN, is_known, unknown_like
from jackline.shell.invocation import Invocation
from jackline.shell.options import Options
from jackline.shell.programs.columns import awk_output, sed_output
from jackline.shell.programs.search import holding
from jackline.shell.programs.table import Program, any_file, table
from jackline.shell.regexes import text_test

_AWK_OUTPUT = re.compile(r'\bprintf?\b[^;{}>|\n]{0,200}(>>?|\|)\s*(?:"([^"\n]{1,500})"|(\w+))')
_AWK_COMMAND = re.compile(r'\bsystem\s*\(\s*(?:"([^"\n]{0,500})"\s*(\))?)?|"([^"\n]{1,500})"\s*\|\s*getline')
_AWK_INPUT = re.compile(r'\bgetline\b[^;<\n]{0,80}<\s*"([^"\n]{1,500})"')
_SQL_CHANGE = re.compile(r"(?i)\b(?:insert|update|delete|drop|create|alter|replace|vacuum)\b|\.(?:import|restore|read)")


def _sed(run: Invocation) -> str:
    args = list(run.args)
    for at in range(len(args) - 1):
        if args[at].startswith("-") and args[at].endswith(("i", "I")) and args[at + 1] in ("", ".bak", ".orig"):
            del args[at + 1]  # BSD's separate suffix
            break
    options = Options(args, "-e --expression -f --file -l -i? -I?")
    given = options.has("-e --expression -f --file")
    names = options.operands[not given :]
    in_place = options.has("-i -I") or options.abbreviates("--in-place", "--i")
    content = run.read(*names, manner="use" if in_place else "")
    scripts = options.values("-e --expression") if given else options.operands[:1]
    if in_place and options.has("-n --quiet -z"):
        run.write(*names)
    elif in_place:
        run.write(*(holding_match(run, name, scripts, options.has("-E -r --regexp-extended")) for name in names))
    for script in scripts:
        if "w" in script.lower() or "e" in script or "r" in script.lower():
            _sed_script(run, script)
    if content == UNKNOWN or len(scripts) != 1:
        return unknown_like(content)
    return sed_output(scripts[0], content)


def holding_match(run: Invocation, name: str, scripts: list[str], extended: bool) -> str:
    """A plain replacement that sweeps the whole project changes only the files that hold the text."""
    folder, only = run.trace.selection(name)
    script = "".join(scripts)
    if not only or len(scripts) != 1 or not script.startswith("s") or len(script) < 4:
        return name
    old, *rest = script[2:].split(script[1])
    if not old or rest[1:] not in ([""], ["g"]) or run.trace.resolve(run.path(folder)) != run.trace.root:
        return name
    root, holds = run.trace.root, holding(run, only, text_test([old], "extended" if extended else "basic"))

    def changed(path: str, is_folder: bool) -> bool:
        # Files that are picked by name are meant, whatever they hold. Those in hidden folders are caught by accident.
        sweeps = "/." in path[len(root) :] or only(f"{root}/{CONFIG_NAME}", False)
        return holds(path, is_folder) if sweeps else not is_folder and only(path, is_folder)

    return run.trace.select(folder, changed)


def _delimited(script: str, at: int, delimiter: str) -> int:
    """The position after the next `delimiter` that has no backslash."""
    while at < len(script) and script[at] != delimiter:
        at += 2 if script[at] == "\\" else 1
    return at + 1


def _sed_script(run: Invocation, script: str) -> None:
    """Find the commands that write (w), read (r) or run (e) among addresses and replacements."""
    at = 0
    while at < len(script):
        letter, at = script[at], at + 1
        if letter == "/":
            at = _delimited(script, at, "/")
        elif letter in "sy\\" and at < len(script):
            delimiter, at = script[at], _delimited(script, at + 1, script[at])
            at = at if letter == "\\" else _delimited(script, at, delimiter)
            while letter == "s" and script[at : at + 1] in tuple("gpiImM0123456789"):
                at += 1
        elif letter in "wWrReaic#:btT":
            is_label = letter in ":btT"
            rest = script[at : at + 200].partition(";")[0] if is_label else script[at : _delimited(script, at, "\n")]
            rest = rest.partition("\n")[0] if is_label else rest
            at += len(rest)
            if letter in "wW":
                run.write(rest.strip())
            elif letter in "rR":
                run.read(rest.strip())
            elif letter == "e":
                run.shell(rest.strip() or UNKNOWN, strict=False)


def _awk(run: Invocation) -> str:
    options = Options(run.args, "-F -v -f --file -i --include -e --source --assign --field-separator")
    given = options.has("-f --file -e --source")
    names = [
        name for name in options.operands[not given :] if not name.partition("=")[0].isidentifier() or "=" not in name
    ]
    content = run.read(*names)
    if "inplace" in options.value("-i --include"):
        run.write(*names)
    run.trace.opaque |= options.has("-f --file")
    variables = dict(each.partition("=")[::2] for each in options.values("-v --assign"))
    for script in options.values("-e --source") if given else options.operands[:1]:
        if "print" in script and (">" in script or "|" in script):
            for operator, target, variable in _AWK_OUTPUT.findall(script):
                target = target or variables.get(variable, "")
                run.shell(target, UNKNOWN, strict=False) if operator == "|" else run.write(target)
        if "system" in script or "getline" in script:
            for command, whole, piped in _AWK_COMMAND.findall(script):
                run.shell(piped or command + ("" if whole else UNKNOWN), strict=False)
            run.read(*_AWK_INPUT.findall(script))
    if content == UNKNOWN or given:
        return unknown_like(content)
    return awk_output("".join(options.operands[:1]), options.value("-F --field-separator"), content)


def patched_files(run: Invocation, name: str, strip: int | None) -> list[str]:
    """The files that the diff in `name` changes. `strip` is -p; without it, git's a/ and b/ go."""
    text = run.read(name, manner="use")
    if text == UNKNOWN and name != "-":
        text = run.disk.text(run.path(name)) or UNKNOWN
    elif text == UNKNOWN and run.trace.last_read:
        text = run.disk.text(run.trace.last_read) or UNKNOWN
    paths, previous = [], ""
    for line in text.splitlines():
        if line.startswith("+++ ") and previous.startswith("--- "):
            for path in (header[4:].partition("\t")[0].strip().strip('"') for header in (previous, line)):
                cut = int(path.startswith(("a/", "b/"))) if strip is None else strip
                paths += [] if path == "/dev/null" else [path.split("/", cut)[-1]]
        elif line.startswith(
            ("rename from ", "rename to ", "*** Update File: ", "*** Add File: ", "*** Delete File: ")
        ):
            paths.append(line.split(" ", 2 + line.startswith("*"))[-1].strip())
        elif line.startswith("*** Move to: "):
            paths.append(line[13:].strip())
        previous = line
    if not is_known(text) and not paths:
        run.trace.opaque = True
        return [UNKNOWN]
    return paths


def strip_count(options: Options) -> int | None:
    count = options.value("-p --strip")
    return int(count[:4]) if count.isdecimal() else None


def _patch(run: Invocation) -> None:
    options = Options(run.args, "-p --strip -i --input -o --output -d --directory -r -F -B -z -V -D")
    source = options.value("-i --input") or "".join(options.operands[1:2]) or "-"
    if not options.has("--dry-run -C --check"):
        run.move_to(options.value("-d --directory"))
        named = options.values("-o --output") or options.operands[:1]
        run.write(*(named or patched_files(run, source, strip_count(options))))


def _apply_patch(run: Invocation) -> None:
    run.stdin = "".join(run.args[:1]) or run.stdin
    run.write(*patched_files(run, "-", None))


def _yq(run: Invocation) -> None:
    options = Options(run.args, "-o --output-format -p --input-format -I --indent --from-file")
    words = options.operands[options.operands[:1] in (["e"], ["eval"], ["ea"], ["eval-all"], ["w"], ["d"]) :]
    names = words[1:] if len(words) > 1 else words
    run.read(*names)
    if options.has("-i --inplace --in-place"):
        run.write(*names)


def _dasel(run: Invocation) -> None:
    options = Options(run.args, "-f --file -o --out -v --value -t --type")
    names = options.values("-f --file")
    run.read(*names)
    if options.operands[:1] in (["put"], ["delete"]):
        run.write(*(options.values("-o --out") or names))


def _sd(run: Invocation) -> None:
    options = Options(run.args, "-f --flags -n --max-replacements")
    run.read(*options.operands[2:]) if options.has("-p --preview") else run.write(*options.operands[2:])


def _rewrite(run: Invocation) -> None:
    """Search and replace through files and folders."""
    options = Options(run.args, "-p --pattern -r --rewrite -l --lang -e --extensions -d --dir -matcher -x")
    wanted = {"ast-grep": ("-U", "--update-all"), "comby": ("-i", "-in-place")}.get(run.name)
    if options.has("--dry-run") or (wanted and not set(wanted) & set(run.args)):
        return
    run.trace.opaque = True
    skipped = int(options.operands[:1] in (["run"], ["scan"])) if run.name == "ast-grep" else 2
    for name in options.operands[skipped:] + options.values("-d --dir"):
        if run.trace.resolve(run.path(name)) != run.trace.root:  # which files of a whole project match is not known
            run.write(name, only=any_file if run.trace.is_folder(run.path(name)) else None)


def _editor(run: Invocation) -> None:
    options = Options(run.args, "-c --cmd -u -S -p" if run.name == "ed" else "-c --cmd -u -S --eval -l -f")
    names = [name for name in options.operands if not name.startswith("+")]
    commands = [*options.values("-c --cmd"), *(name[1:] for name in options.operands if name.startswith("+"))]
    script = "\n".join(commands) or run.stdin
    steps = [step.strip(" :%,") for step in script.replace("|", "\n").splitlines()]
    run.read(*names)
    if not options.has("-R") and (not is_known(script) or any(step.startswith(("w", "x", "up")) for step in steps)):
        run.write(*names)


def _sqlite(run: Invocation) -> None:
    options = Options(run.args, "-cmd -init -separator -newline -nullvalue", bundles=False)
    database, *statements = options.operands or [":memory:"]
    script = "\n".join(statements + options.values("-cmd")) or run.stdin
    if database != ":memory:":
        path = database.removeprefix("file:").partition("?")[0]
        run.read(path)
        changes = not is_known(script) or _SQL_CHANGE.search(script)
        if changes and not options.has("-readonly --readonly") and "mode=ro" not in database:
            run.write(path)
    for command, _, rest in (line.strip().partition(" ") for line in script.splitlines()):
        if command in (".output", ".once", ".backup", ".save"):
            run.write(rest.strip("'\" "))
        elif command in (".shell", ".system"):
            run.shell(rest, strict=False)


PROGRAMS = table(
    {
        "sed": _sed,
        "awk gawk mawk nawk": _awk,
        "patch": _patch,
        "apply_patch applypatch": _apply_patch,
        "yq tomlq": _yq,
        "sd replace-in-file": _sd,
        "dasel": _dasel,
        "ed ex vi vim nvim nano emacs": _editor,
        "dos2unix unix2dos": Program("write", "-c"),
        "recode": Program("write", script=""),
        "rpl fastmod comby ast-grep": _rewrite,
        "sqlite duckdb": _sqlite,
    }
)
