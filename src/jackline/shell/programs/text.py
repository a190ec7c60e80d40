"""Programs that show, compare and convert text."""

from binascii import a2b_base64

from jackline.shell.effects import UNKNOWN
from jackline.shell.invocation import Invocation
from jackline.shell.options import Options
from jackline.shell.programs.table import Program, any_file, table


def _ls(run: Invocation) -> str:
    options = Options(run.args, "-I --ignore -w")
    if options.has("-R"):
        return UNKNOWN
    details = f"{UNKNOWN} " * 8 if options.has("-l") else ""
    lines = []
    for name in options.operands or ["."]:
        folder = run.trace.resolve(run.path(name))
        if options.has("-d") or not run.trace.is_folder(folder):
            lines.append(name)
        elif folder == run.scope.cwd:
            lines.append(_children(run, folder, hidden=options.has("-a -A")))
        else:  # bare names, which mean something only behind that folder's path
            lines += [each for each in run.disk.names(folder)[:50] if not each.startswith(".")] or [UNKNOWN]
    return "".join(details + line + "\n" for line in lines)


def _children(run: Invocation, folder: str, hidden: bool) -> str:
    def listed(path: str, is_folder: bool) -> bool:
        parent, _, name = path.rpartition("/")
        return parent == folder and (hidden or not name.startswith("."))

    return run.trace.select(".", listed)


def _tr(run: Invocation) -> str | None:
    separators = ("\\n", "\\0", "\\000", " ", "\n")
    return run.stdin if len(run.args) == 2 and all(word in separators for word in run.args) else None


def _base64(run: Invocation) -> str | None:
    options = Options(run.args, "-w --wrap -i --input -o --output")
    text = run.read(*options.operands, *options.values("-i --input"))
    run.write(*options.values("-o --output"))
    if not options.has("-d -D --decode") or not text.isascii():
        return None
    try:
        return a2b_base64(text).decode("ascii").replace("\0", "")
    except ValueError:
        return None


def _jq(run: Invocation) -> None:
    args, words = [], iter(run.args)
    for word in words:
        if word in ("--arg", "--argjson", "--rawfile", "--slurpfile"):
            value = [next(words, ""), next(words, "")][1]
            run.read(value if word.endswith("file") else "")
        else:
            args.append(word)
    run.args = args
    Program("read", "--indent", script="-f --from-file")(run)


def _diff(run: Invocation) -> None:
    options = Options(run.args, "-U -C -x --exclude -I -L --label -W")
    quiet = options.has("-q --brief") or run.name == "cmp"
    for name in options.operands:
        is_folder = run.trace.is_folder(run.path(name))
        run.read(name, manner="use" if quiet else "", only=any_file if is_folder else None)


PROGRAMS = table(
    {
        "cat tac": Program("read", filters=True),
        "head tail": Program("read", "-n --lines -c --bytes", filters=True),
        "sort": Program("read", "-k --key -t -S -T", writes="-o --output", runs="--compress-program", filters=True),
        "shuf": Program("read", "-n -i", writes="-o --output", filters=True),
        "uniq": Program("convert", "-f -s -w", filters=True),
        "less more most bat batcat nl rev strings od hexdump hd base32 zcat bzcat xzcat zless view": Program("read"),
        "paste join comm column fold fmt expand unexpand pr look": Program("read", "-d -f -w"),
        "pygmentize highlight": Program("read", "-l -f -O", writes="-o"),
        "xclip": Program("read", "-sel -selection", bundles=False),
        "xxd": Program("convert", "-l -s -c -g -o"),
        "iconv": Program("read", "-f -t --from-code --to-code", writes="-o --output"),
        "pandoc": Program("read", "-f -t --from --to", writes="-o --output", runs="-F --filter"),
        "wc file md5sum md5 sha1sum sha256sum sha512sum shasum cksum b2sum": Program("use"),
        "tree": Program("", "-L -I -P", writes="-o"),
        "envsubst pbcopy": Program(),
        "diff cmp sdiff colordiff delta": _diff,
        "ls": _ls,
        "tr": _tr,
        "base64": _base64,
        "jq gojq": _jq,
    }
)
