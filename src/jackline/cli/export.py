"""`jackline export`."""

import os
import time
from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer

from jackline.base import places
from jackline.base.errors import JacklineError, needs_extra
from jackline.base.text import count
from jackline.cli.output import emit, warn
from jackline.config.load import load_user_settings
from jackline.export.batches import Batch, append_lines, batches, deliver
from jackline.ledger.store import Ledger, ledger_path


def command(
    endpoint: Annotated[str, typer.Option(metavar="URL", help="An OTLP/HTTP collector.")] = "",
    file: Annotated[str, typer.Option(metavar="PATH", help="Append JSON lines to this file instead.")] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole ledger as JSON lines instead.")] = False,
    content: Annotated[bool, typer.Option("--content", help="Include prompts, commands, paths and output.")] = False,
    every: Annotated[
        float, typer.Option(metavar="SECONDS", min=0, max=86_400, help="Keep exporting, at this interval.")
    ] = 0,
) -> None:
    """Send sessions, calls, verdicts, findings and audit gaps to an OpenTelemetry collector or a file.

    Each destination gets only what it has not had, so nothing is lost while a collector is down.

    Example: `jackline export --endpoint http://localhost:4318`
    """
    if sum(map(bool, (endpoint, file, as_json))) > 1:
        raise JacklineError("Choose one of --endpoint, --file and --json.")
    if as_json and every:
        raise JacklineError("--json prints the ledger once. With --every, use --file or --endpoint.")
    settings = load_user_settings(os.environ).export
    content = content or settings.content
    with Ledger(ledger_path(os.environ)) as ledger:
        if as_json:
            for batch in batches(ledger, 0, content):
                for row in batch.rows:
                    emit(row)
        elif file:
            _export(ledger, os.path.abspath(file), content, partial(append_lines, file), every)
        else:
            endpoint = endpoint or settings.endpoint or os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT", "")
            _to_collector(ledger, endpoint, content, every)


def _to_collector(ledger: Ledger, endpoint: str, content: bool, every: float) -> None:
    if not endpoint:
        own = places.user_config(os.environ)
        raise JacklineError(f"Name a destination: --endpoint URL, --file PATH, --json, or export.endpoint in {own}.")
    try:
        from jackline.export.collector import Collector
    except ImportError as error:
        raise JacklineError(needs_extra("OTLP", "otel")) from error
    collector = Collector(endpoint, os.environ, warn)
    _export(ledger, collector.url, content, collector.send, every)
    if collector.rejected:
        raise typer.Exit(1)


def _export(ledger: Ledger, destination: str, content: bool, send: Callable[[Batch], None], every: float) -> None:
    while True:
        try:
            sent = deliver(ledger, destination, content, send)
            if sent or not every:
                warn(f"Exported {count(sent, 'new record')} to {destination}.", style="")
        except JacklineError as error:
            if not every:
                raise
            warn(str(error))
        if not every:
            return
        time.sleep(every)
