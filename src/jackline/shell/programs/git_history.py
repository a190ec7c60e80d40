"""The git subcommands that can lose commits."""

from collections.abc import Iterable, Sequence

from jackline.base.text import count
from jackline.shell.effects import Discard, Effect, is_known
from jackline.shell.invocation import Invocation
from jackline.shell.options import Options
from jackline.shell.programs.table import table

DROPS_STASH = "throw away stashed changes"


def _erase(run: Invocation, note: str) -> None:
    run.note("erase-history", note, run.trace.resolve(run.scope.cwd))


def note_orphans(run: Invocation, branch: str, *kept: str) -> None:
    """Note the commits that only `branch` holds, apart from those that the revisions in `kept` lead to."""
    folder = run.trace.resolve(run.scope.cwd)
    if not run.disk.live or not is_known(folder + branch + "".join(kept)):
        return
    name = run.disk.git(folder, "symbolic-ref", "-q", "--short", "HEAD") if branch == "HEAD" else branch
    if name:
        others = (*kept, f"--exclude={name}", "--branches", "--remotes", "--tags")
        commits = run.disk.git(folder, "rev-list", "--count", f"refs/heads/{name}", "--not", *others, "--")
        if commits and commits != "0":
            _erase(run, f"drop {count(int(commits), 'commit')} that no branch but {name} holds")


def _push(run: Invocation) -> None:
    options = Options(run.args, "-o --push-option --repo --receive-pack --exec")
    remote, *refs = options.operands or ["origin"]
    run.trace.add(Effect("network", remote))
    for command in options.values("--receive-pack --exec"):
        run.shell(command, strict=False)
    if options.has("-n --dry-run"):
        return
    forced = any(ref.startswith("+") for ref in refs) and not options.has("--force-with-lease")
    if forced or options.has("-f --force") or options.abbreviates("--mirror", "--m"):
        run.note("erase-history", f"overwrite history on {remote} with a forced push")
    deletes = options.has("-d --prune") or options.abbreviates("--delete", "--de")
    if deletes or any(ref.startswith(":") and ref != ":" for ref in refs):
        run.note("erase-history", f"delete a branch or tag on {remote}")


def _branch(run: Invocation) -> None:
    options = Options(run.args, "-u --set-upstream-to --contains --sort --format")
    forced = options.has("-f --force")
    if options.has("-D") or (forced and options.has("-d --delete")):
        for name in options.operands:
            if is_known(name):
                note_orphans(run, name, "HEAD")
            elif run.disk.live:
                _erase(run, "delete branches, merged or not, whose names are only known when it runs")
    elif forced and options.operands and not options.has("-m -M -c -C"):
        note_orphans(run, options.operands[0], *(options.operands[1:2] or ["HEAD"]))


def _stash(run: Invocation) -> None:
    options = Options(run.args, "-m --message")
    verb = "" if options.dashes == 0 else "".join(options.operands[:1])
    if verb in ("", "push"):
        run.write(*(name for name in options.operands[bool(verb) :] if not run.trace.is_folder(run.path(name))))
    if verb in ("drop", "clear"):
        _drop_stash(run, _stash_name(options.operands[1:]) if verb == "drop" else "")
    run.trace.opaque |= verb not in ("list", "show")


def _stash_name(words: Sequence[str]) -> str:
    name = next((word for word in words if not word.startswith("-")), "0")
    return f"stash@{{{name}}}" if name.isdecimal() else name


def applied_stashes(effects: Iterable[Effect]) -> list[tuple[str, str]]:
    """Each with the folder in which git is run."""
    runs = (each for each in effects if each.argv[:3] in (("git", "stash", "apply"), ("git", "stash", "pop")))
    return [(run.cwd, _stash_name(run.argv[3:])) for run in runs]


def _drop_stash(run: Invocation, name: str) -> None:
    earlier = [each for each in run.trace.effects if each.argv[:2] == ("git", "stash") and "list" not in each.argv]
    if applied_stashes(earlier[-1:]) != [(run.scope.cwd, name)] or "pop" in earlier[-1].argv:
        # After another stash command, the name may mean another stash than it does now.
        discard = Discard(stash=name) if name and is_known(name) and not earlier else None
        run.trace.add(Effect("discard", run.trace.resolve(run.scope.cwd), note=DROPS_STASH, discard=discard))


def _reflog(run: Invocation) -> None:
    options = Options(run.args)
    if options.operands[:1] in (["expire"], ["delete"], ["drop"]) and not options.has("-n --dry-run"):
        _erase(run, "erase the reflog, from which lost commits are recovered")


def _prune(run: Invocation) -> None:
    options = Options(run.args, "--expire")
    at_once = (
        options.value("--prune", run.scope.get("git:gc.pruneexpire")) in ("now", "all") or run.essential[0] == "prune"
    )
    if at_once and not options.has("-n --dry-run"):
        _erase(run, "remove unreachable commits for good")


def _filter(run: Invocation) -> None:
    run.trace.opaque = True
    if not Options(run.args).has("--analyze --dry-run --version"):
        _erase(run, "rewrite the repository's whole history")


def _update_ref(run: Invocation) -> None:
    options = Options(run.args, "-m")
    ref = "".join(options.operands[:1])
    if options.has("-d") and (ref == "HEAD" or ref.startswith("refs/heads/") or ref == "refs/stash"):
        _erase(run, f"delete {ref} and its reflog")


SUBCOMMANDS = table(
    {
        "push": _push,
        "branch": _branch,
        "stash": _stash,
        "reflog": _reflog,
        "gc prune": _prune,
        "filter-branch filter-repo": _filter,
        "update-ref": _update_ref,
    }
)
