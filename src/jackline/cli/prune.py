"""`jackline prune`."""

import os
from typing import Annotated

import typer

from jackline.base.text import count
from jackline.cli.output import JsonFlag, emit, local_time, say, short_path, table, warn
from jackline.export.batches import exported_until
from jackline.ledger import pruning, released_files
from jackline.ledger.store import Ledger, ledger_path
from jackline.memory.store import forget_sessions

_MB = 1 << 20


def command(
    older_than: Annotated[float, typer.Option(metavar="DAYS", min=0, help="Remove sessions idle for longer.")] = 90,
    max_size: Annotated[float, typer.Option(metavar="MB", min=0, help="Then remove the oldest until it fits.")] = 500,
    unexported: Annotated[bool, typer.Option("--unexported", help="Also remove what was not exported yet.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the sessions, and remove none.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Keep the ledger bounded by age and size. Whole sessions go; the audit knows that they were judged.

    A session's plan, notes and archived output go with it. The project's memory stays.

    Example: `jackline prune --older-than 30 --max-size 200`
    """
    env = os.environ
    with Ledger(ledger_path(env)) as ledger:
        exported = None if unexported else exported_until(ledger)
        chosen, held = pruning.choose(ledger, older_than * 86_400, max_size * _MB, exported)
        if not dry_run:
            chosen = [each for each in chosen if pruning.remove(ledger, each.session)]
            forget_sessions(env, [each.session.id for each in chosen])
            released_files.remove_moved(ledger)  # in case the migration was killed before that
            pruning.give_back_space(ledger)
        size = pruning.size_of(ledger) - (sum(each.bytes for each in chosen) if dry_run else 0)
    if as_json:
        for each in chosen:
            emit(
                {
                    "session": each.session.id,
                    "reason": each.reason,
                    "records": each.session.length,
                    "removed": not dry_run,
                }
            )
    else:
        if dry_run and chosen:
            rows = (
                (each.session.id, local_time(each.session.updated), each.reason, short_path(each.session.root))
                for each in chosen
            )
            table(("Session", "Last active", "Because of", "Project"), rows)
        say(f"{'Would remove' if dry_run else 'Removed'} {count(len(chosen), 'session')}, leaving {size / _MB:.1f} MB.")
    if held:
        warn(f"Kept {count(held, 'session')} not yet exported. Run `jackline export`, or pass --unexported.")
    elif size > max_size * _MB:
        warn("The ledger is still over the size. Sessions of the last hour are kept, since they may be running.")
    if held or size > max_size * _MB:
        raise typer.Exit(1)
