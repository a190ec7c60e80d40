"""Programs that fetch, send and copy between machines."""

from jackline.base.patterns import matches
from jackline.shell.effects import DOWNLOADED, UNKNOWN, Effect, Selection
from jackline.shell.invocation import Invocation
from jackline.shell.options import Options
from jackline.shell.programs.files import copy, destination
from jackline.shell.programs.table import Program, table

_CURL_SENDS = "-d --data --data-binary --data-ascii --data-urlencode --json -F --form -H --header"
_CURL_LOGS = "-D --dump-header -c --cookie-jar --trace --trace-ascii --stderr"
_CURL = f"""{_CURL_SENDS} {_CURL_LOGS} -o --output --output-dir -T --upload-file -K --config -X --request -u --user -A
    --user-agent -e --referer -b --cookie -m --max-time --connect-timeout --retry -w --write-out -x --proxy --url -r -C
    --data-raw --cacert --cert --key -E --proto --resolve --retry-delay --max-redirs --limit-rate"""
_WGET = """-O --output-document -P --directory-prefix -o --output-file -a --append-output --post-file --body-file -i
    --input-file -T --timeout -t --tries -U --user-agent --header --post-data -e"""
RSYNC_OPTIONS = """-e --rsh --exclude --include --exclude-from --include-from --files-from -f --filter --log-file
    --chmod --chown --rsync-path --link-dest --backup-dir --port --timeout --bwlimit"""
_CLOUD = (
    """--profile --region --exclude --include -d --desc -F --body-file -R --repo -X --method -D --dir -O --output"""
)
SSH_OPTIONS = "-i -p -l -o -F -J -L -R -D -b -c -E -W -S -m"


def _reach(run: Invocation, *addresses: str) -> None:
    for address in addresses:
        run.trace.add(Effect("network", address))


def _file_name(url: str) -> str:
    return url.partition("?")[0].partition("://")[2].partition("/")[2].rpartition("/")[2] or "index.html"


def _curl(run: Invocation) -> str:
    options = Options(run.args, _CURL)
    urls = options.operands + options.values("--url")
    _reach(run, *urls)
    run.read(*(url[7:] for url in urls if url.startswith("file://")), *options.values("-T --upload-file -K --config"))
    for value in options.values(_CURL_SENDS):
        field, marker, name = value.replace("=<", "=@", 1).partition("@")
        if marker and (not field or field.endswith("=") or field.isidentifier()):
            run.read(name.partition(";")[0])
    run.write(*options.values(_CURL_LOGS))
    names = options.values("-o --output")
    names += [_file_name(url) for url in urls] if options.has("-O --remote-name --remote-name-all") else []
    run.move_to(options.value("--output-dir"))
    files = [name for name in names if name not in ("-", "/dev/stdout")]
    for name in files:
        run.save(name, DOWNLOADED)
    return UNKNOWN if files else DOWNLOADED


def _wget(run: Invocation) -> str:
    options = Options(run.args, _WGET)
    _reach(run, *options.operands)
    run.read(*options.values("--post-file --body-file -i --input-file"))
    run.write(*options.values("-o --output-file -a --append-output"))
    named = options.value("-O --output-document")
    if named in ("-", "/dev/stdout") or options.has("--spider"):
        return DOWNLOADED
    folder = options.value("-P --directory-prefix", ".")
    for name in [named] if named else [f"{folder}/{_file_name(url)}" for url in options.operands]:
        run.save(name, DOWNLOADED)
    return UNKNOWN


def _httpie(run: Invocation) -> str:
    options = Options(run.args, "-o --output -a --auth")
    _reach(run, *[word for word in options.operands if not word.isupper()][:1])
    run.read(*(word.partition("@")[2] for word in options.operands if word.startswith("@") or "=@" in word))
    for name in set(options.values("-o --output")) - {"-"}:
        run.save(name, DOWNLOADED)
    return DOWNLOADED


def _connect(run: Invocation) -> str:
    options = Options(run.args, SSH_OPTIONS if run.name == "ssh" else "-p -w -s -e -c", in_order=True)
    _reach(run, *options.operands[:1])
    for setting in options.values("-o"):
        if setting.lower().startswith(("proxycommand", "localcommand")):
            run.shell(setting[12:].lstrip("= "), strict=False)
    return UNKNOWN if run.name == "ssh" else DOWNLOADED


def _cloud(run: Invocation) -> str:
    """`aws s3 cp`, `gh gist create` and their kind."""
    run.trace.opaque = True
    options = Options(run.args, _CLOUD)
    words = options.operands
    run.read(*options.values("--body-file"))
    if words[:2] == ["gist", "create"]:
        run.read(*words[2:])
    elif run.name == "gh":
        _github(run, options)
    elif verb := next((word for word in words[:2] if word in ("cp", "sync", "rsync")), ""):
        *sources, target = words[words.index(verb) + 1 :] or [""]
        if target == "-":
            return DOWNLOADED
        copy_between(run, sources, target, whole=verb != "cp")
    return DOWNLOADED if words[:1] == ["api"] or words[:2] == ["gist", "view"] else UNKNOWN


def _github(run: Invocation, options: Options) -> None:
    words = options.operands
    deletes_ref = options.value("-X --method").upper() == "DELETE" and any("/git/refs/" in word for word in words)
    if words[:2] == ["repo", "delete"] or deletes_ref:
        run.note("erase-history", "delete a repository, branch or tag on GitHub")
    elif words[:2] == ["repo", "sync"] and options.has("--force"):
        run.note("erase-history", "overwrite a branch's history with a forced sync")
    elif words[1:2] == ["download"]:
        run.write(options.value("-O --output") or f"{options.value('-D --dir', '.')}/{UNKNOWN}")


def copy_between(run: Invocation, sources: list[str], target: str, whole: bool) -> None:
    """To or from a place that is named with a colon. With `whole`, a folder's content goes into `target`."""
    for source in sources:
        if not is_remote(source):
            run.read(source, tree=True)
        elif not is_remote(target) and target != "-":
            copy(run, UNKNOWN, target if whole else destination(run, source.rpartition(":")[2], target), tree=whole)


def is_remote(name: str) -> bool:
    return ":" in name.partition("/")[0]


def _not_excluded(patterns: list[str], top: str) -> Selection:
    return lambda path, is_folder: not matches(patterns, path[len(top) :].lstrip("/"))


def _sync(run: Invocation) -> None:
    is_rsync = run.name == "rsync"
    options = Options(run.args, RSYNC_OPTIONS if is_rsync else "-i -P -o -F -J -l -c -S")
    *sources, target = options.operands or [""]
    _reach(run, *filter(is_remote, options.operands))
    for command in options.values("-e --rsh"):
        run.shell(command, strict=False)
    if options.has("-n --dry-run --list-only"):
        return
    run.write(*options.values("--log-file"))
    tree = options.has("-r -a --recursive --archive")
    for source in sources:
        if not is_remote(source):
            run.read(source, tree=tree)
            if options.has("--remove-source-files"):
                run.delete(source, manner="move", tree=tree)
        if not is_remote(target):
            _receive(run, options, source, target, tree)


def _receive(run: Invocation, options: Options, source: str, target: str, tree: bool) -> None:
    whole = run.name == "rsync" and tree and source.endswith(("/", "."))
    path = target if whole else destination(run, source.rpartition(":")[2], target, into=len(options.operands) > 2)
    top = run.trace.resolve(run.path(path))
    excluded = options.values("--exclude")
    copy(run, UNKNOWN if is_remote(source) else source, path, tree, _not_excluded(excluded, top) if excluded else None)
    if any(name.startswith("--del") for name, _ in options.given):
        origin, included = run.trace.resolve(run.path(source)), _not_excluded(excluded, top)
        run.delete(
            path, only=lambda each, folder: included(each, folder) and not run.disk.exists(origin + each[len(top) :])
        )


PROGRAMS = table(
    {
        "curl": _curl,
        "wget": _wget,
        "http https xh fetch": _httpie,
        "gh aws gsutil gcloud": _cloud,
        "ssh nc ncat netcat telnet": _connect,
        "rsync scp": _sync,
        "openssl": Program("", reads="-in", writes="-out -keyout", bundles=False),
        "gpg age": Program("read", "-r --recipient -u", writes="-o --output", opaque=True),
    }
)
