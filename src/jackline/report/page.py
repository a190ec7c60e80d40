"""Writing the report: one file with no script, which asks nothing of the network."""

import base64
import hashlib
import os
import re
import time
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from jackline.base import places
from jackline.base.files import refuse_foreign, write_output
from jackline.base.hashing import hash_of
from jackline.base.text import count, printable
from jackline.report import chart
from jackline.report.sessions import SessionView
from jackline.scan import gauges
from jackline.scan.review import Review
from jackline.scan.totals import Totals

# Beyond this many rows, a page becomes slow to open.
LISTED_STEPS = 25_000

_MARK = re.compile(rb"(?s)\A\s*<!doctype html>.*<title>Jackline (?:report|scan)</title>")


def check_destination(path: str) -> None:
    """Before the work, so that it is not wasted."""
    refuse_foreign(path, _MARK)


def default_destination(root: str, env: places.Environment) -> str:
    """Outside the project, since a page holds the sessions' text and must not be committed by accident."""
    name = f"{os.path.basename(root)[:40]}-{hash_of(root)[:6]}.html"
    return os.path.join(places.make_state_folder(env), "reports", name)


def write_report(path: str, reviews: Sequence[Review], recorded: bool) -> None:
    write_output(path, render(reviews, recorded).encode(), _MARK, mode=0o600)


def render(reviews: Sequence[Review], recorded: bool, listed_steps: int = LISTED_STEPS) -> str:
    """`recorded`: the sessions are from the ledger, not from transcripts."""
    totals, views = Totals(), []
    for number, review in enumerate(sorted(reviews, key=lambda review: review.rank), 1):
        totals.add(review)
        views.append(view := SessionView(review, f"s{number}"))
        if review.steps > listed_steps:
            view.abridge()
        else:
            listed_steps -= review.steps
    style = (files("jackline.report") / "templates" / "style.css").read_text("utf-8")
    seal = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    page = _environment().get_template("page.html")
    return page.render(sessions=views, totals=totals, recorded=recorded, style=Markup(style), seal=seal)


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("jackline.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_spelled_out,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(counted=count, percent=gauges.percent, date=_date, number="{:,}".format)
    environment.globals.update(chart=chart, gauges=gauges)
    return environment


def _spelled_out(value: Any) -> Any:
    """Escaping leaves controls alone, and one of those could show a command back to front."""
    return printable(value) if type(value) is str else value


def _date(seconds: float) -> str:
    try:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds)) if seconds else ""
    except (OverflowError, OSError, ValueError):
        return ""
