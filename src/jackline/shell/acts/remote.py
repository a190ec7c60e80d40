"""Commands and deletions on another machine, or in a container."""

import re
from collections.abc import Mapping, Sequence
from os.path import basename

from jackline.base.secrets import is_env_file
from jackline.shell.acts.verbs import REMOTE_FILES, RESOURCE, Target, Tool, Verb, is_rehearsal
from jackline.shell.disk import Disk
from jackline.shell.effects import ENVIRONMENT, UNKNOWN, Effect, secret
from jackline.shell.invocation import Invocation
from jackline.shell.options import Options
from jackline.shell.programs.network import RSYNC_OPTIONS, SSH_OPTIONS, is_remote
from jackline.shell.programs.table import table
from jackline.shell.trace import Scope

_HOME = "/~"
_DATA_FOLDER = re.compile(r"/(?:var/lib/(?:postgres|pg|mysql|mongo|redis|elastic)\w*|data|bitnami)(?:/|$)")


def follow_on_host(run: Invocation, command: str, host: str) -> str:
    """Without a command, the standard input is the script."""
    output = UNKNOWN
    with run.elsewhere(host, Disk(), Scope(_HOME, {"HOME": (_HOME,)})) as there:
        output = there.shell(command or there.stdin, strict=False) + _shown_env_file(there)
    deleted = [path for path in _deleted(there.trace.effects) if not path.startswith(("/tmp/", "/var/tmp/"))]
    if deleted:
        REMOTE_FILES.note(run, "delete", Target(tuple(re.sub("^/~", "~", path) for path in deleted), host))
    return output


def follow_in_container(
    run: Invocation,
    argv: Sequence[str],
    where: str,
    variables: Mapping[str, str],
    is_throwaway: bool = False,
    volumes: Sequence[str] = (),
) -> str:
    """The project's tasks are taken to be there too. Its processes, and files other than data, are its own affair."""
    output, scope = UNKNOWN, Scope(run.scope.cwd, {name: (value,) for name, value in variables.items()})
    with run.elsewhere(where, run.disk, scope, ("kill", "destroy-data") if is_throwaway else ("kill",)) as there:
        output = there.start(argv) + _shown_env_file(there)
    paths = () if is_throwaway else _deleted(there.trace.effects)
    if deleted := tuple(path for path in paths if _DATA_FOLDER.match(path) or path.startswith(tuple(volumes))):
        REMOTE_FILES.note(run, "delete", Target(deleted, where), within=[where])
    return output


def _shown_env_file(there: Invocation) -> str:
    last = there.trace.programs[-1:]
    shows = any(each.name in ("cat", "head", "tail", "grep") and each.printing != "redirected" for each in last)
    reads = (each.target for each in there.trace.effects if each.kind == "read" and not each.manner)
    return secret(ENVIRONMENT) + "\n" if shows and any(is_env_file(basename(path)) for path in reads) else ""


def _deleted(effects: Mapping[Effect, None]) -> list[str]:
    """With the disks that are overwritten, and the checkouts that git cleans."""
    found = []
    for each in (each for each in effects if each.typed):
        is_deleted = each.kind == "delete" or (each.kind == "write" and each.target.startswith("/dev/"))
        if is_deleted and not each.manner:
            found.append(f"{each.target}/{UNKNOWN}" if each.only else each.target)
        elif each.argv[:2] == ("git", "clean") and Options(each.argv[2:]).has("-f --force"):
            found.append(f"{each.cwd}/{UNKNOWN}")
    return found


def _ssh(run: Invocation) -> str:
    host, *words = Options(run.args, SSH_OPTIONS, in_order=True).operands or [""]
    command = " ".join(Options(words, SSH_OPTIONS, in_order=True).operands)
    return follow_on_host(run, command, host.rpartition("@")[2])


def _sftp(run: Invocation) -> None:
    if names := re.findall(r"(?m)^\s*-?rm +(\S+)", run.stdin):
        REMOTE_FILES.note(run, "delete", Target(tuple(names), "".join(run.args[-1:])))


def _rsync(run: Invocation) -> None:
    options = Options(run.args, RSYNC_OPTIONS)
    *sources, target = options.operands or [""]
    mirrors = any(name.startswith("--del") and name != "--delay-updates" for name, _ in options.given)
    if options.has("-n --dry-run --list-only"):
        return
    if mirrors and is_remote(target):
        REMOTE_FILES.note(run, "delete all in {} that the source does not have", Target((target,)))
    if options.has("--remove-source-files") and (remote := tuple(filter(is_remote, sources))):
        REMOTE_FILES.note(run, "delete the copied files from", Target(remote))


def remote_side(run: Invocation, options: Options, verb: Verb, target: Target) -> Target | None:
    """A mirror deletes at its destination, a move at its source. Local files are the file rules' affair."""
    names = target.names[:1] if "move" in verb.words else target.names[-1:] if "sync" in verb.words else target.names
    return Target(names) if any(map(is_remote, names)) or not names else None


def _ansible(run: Invocation) -> None:
    options = Options(run.args, "-a --args -m --module-name -i --inventory -u --user -e -l --limit")
    arguments, hosts = options.value("-a --args"), "".join(options.operands[:1])
    if is_rehearsal(options, "-C --check"):
        return
    if options.value("-m --module-name", "shell").endswith(("shell", "command", "raw")) and arguments:
        follow_on_host(run, arguments, hosts)
    elif "state=absent" in arguments:
        RESOURCE.note(run, "remove", Target((arguments,), hosts))


ACTS = table(
    {
        "ssh": _ssh,
        "sftp": _sftp,
        "rsync": _rsync,
        "ansible": _ansible,
        "rclone": Tool(
            REMOTE_FILES("delete|deletefile|purge|cleanup", "delete"),
            REMOTE_FILES("sync|bisync", "delete all in {} that the source does not have", unless="--backup-dir"),
            REMOTE_FILES("move|moveto", "delete the moved files from"),
            valued="--config --include --exclude --transfers --min-age --max-age --filter",
            dry="-n",
            locate=remote_side,
        ),
        "s3cmd s5cmd azcopy b2": Tool(REMOTE_FILES("del|rm|rb|remove", "delete")),
        "mc": Tool(REMOTE_FILES("rm|rb", "delete"), REMOTE_FILES("mirror", "delete files in", given="--remove")),
        "restic borg": Tool(REMOTE_FILES("forget|prune|delete", "delete the backups"), dry="-n"),
    }
)
