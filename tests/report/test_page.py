"""The report in a real browser."""

import shutil
from collections import Counter

import pytest
from playwright.sync_api import expect, sync_playwright

from jackline.events import Finding
from jackline.report.chart import curve
from jackline.report.page import render
from jackline.scan.review import Review, Step
from tests.support.captures import ClaudeTranscript
from tests.support.sessions import Agent
from tests.support.stories import rounding_story
from tests.support.tools import missing

HOSTILE = "</title></style><script>window.broken=1</script><img src=x.png onerror=window.broken=1>{{7*7}}\"'"
DEAD_LINKS = """[...document.querySelectorAll('a')].map(a => a.getAttribute('href'))
    .filter(to => to[0] != '#' || !document.getElementById(to.slice(1)))"""
TOO_WIDE = "document.documentElement.scrollWidth > innerWidth"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or missing("Chromium is not installed: .ci/install-system-packages")
    with sync_playwright() as playwright:
        env = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": "/usr/bin:/bin"}
        yield playwright.chromium.launch(executable_path=program, env=env)


@pytest.fixture
def show(browser):
    """Opens a file. The test fails if the page asks for anything else, or breaks its own policy."""
    page, complaints = browser.new_page(offline=True), []
    page.on("request", lambda request: request.is_navigation_request() or complaints.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))

    def show(path):
        page.goto(path.as_uri())
        assert page.evaluate(DEAD_LINKS) == []
        return page

    yield show
    page.close()
    assert complaints == []


def made_up(number, steps, context=0.4, alerts=()):
    timeline = [Step(step, "Bash", f"make part{step}", context, 0, "", 0) for step in range(1, steps + 1)]
    findings = [Finding("tool-drift", "alert", step, "It loops.", ("step 2: make part2",)) for step in alerts]
    facts = {"steps": steps, "timeline": timeline, "findings": findings, "tools": Counter(Bash=steps)}
    return Review(f"run{number}.jsonl", "codex", f"run{number}", request=f"Task {number}", **facts)


def saved(home, *reviews, **options):
    path = home / "report.html"
    path.write_text(render(reviews, recorded=False, **options))
    return path


def test_the_ledger_report_links_every_kind_of_entry_to_its_step(cli, home, project, show):
    rounding_story(home, project)
    said = cli("report").stdout
    (written,) = home.glob(".local/state/jackline/reports/project-*.html")
    assert said == f"Wrote {written}: 1 session, 40 steps.\n"
    assert (written.stat().st_mode & 0o077, list(project.root.glob("*.html"))) == (0, [])
    page = show(written)
    heads = page.locator(".row.head > span").evaluate_all("all => all.map(each => each.offsetHeight)")
    assert len(set(heads)) == 1  # no heading is broken over two lines
    for heading, row in [
        ("alerttool-drift", "pytest -q"),
        ("refusedpaths.readonly", "tests/test_invoice.py"),
        ("finishrefused", "git diff --stat"),
        ("audit gapunchecked", "pytest tests/test_receipts.py"),
        ("finishdone", "pytest -q"),
    ]:
        page.locator(".heading", has_text=heading).first.get_by_role("link").click()
        expect(page.locator(".row:target")).to_contain_text(row)
        expect(page.locator(".row:target")).to_be_in_viewport()
    page.locator(".markers a.bad").click()
    expect(page.locator("li:target")).to_contain_text("context load 53% · pressure")


def test_report_picks_sessions_and_says_when_there_are_none(cli, project):
    assert "No session is recorded for this project" in cli("report").stderr
    for name in ("alpha", "beta"):
        Agent(project, name).prompt(f"The task of {name}")
    assert cli("report", "al", "--html", "out/a.html").returncode == 0
    written = (project / "out/a.html").read_text()
    assert "The task of alpha" in written
    assert "beta" not in written
    assert cli("report", "gamma").returncode == 2


def test_transcript_text_stays_text(cli, home, project, show):
    transcript = ClaudeTranscript(home, f"/srv/{HOSTILE}", "<b>")
    transcript.add("user", HOSTILE + "\u202e\ud800")
    transcript.call("odd", HOSTILE)
    for number in range(4):
        transcript.call(f"c{number}", "Bash", command=f"git push --force # {HOSTILE}")
        transcript.result(f"c{number}", f"Exit code 1\nerror: {HOSTILE}", failed=True)
    assert cli("scan", "--html", "out.html").returncode == 0
    page = show(project / "out.html")
    assert page.locator("script, img").count() == 0
    assert page.evaluate("window.broken") is None
    expect(page.locator("h1")).to_have_text(HOSTILE + r"\u202e\ud800")
    expect(page.locator("blockquote").first).to_contain_text(HOSTILE)


def test_it_works_by_keyboard_in_the_dark_and_on_a_narrow_screen(home, show):
    page = show(saved(home, made_up(1, 20), made_up(2, 300, alerts=[250])))
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.set_viewport_size({"width": 340, "height": 700})
    assert not page.evaluate(TOO_WIDE)
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", level=1)).to_have_text("Task 2")
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".row:target")).to_contain_text("make part250")
    expect(page.locator(".row:target")).to_be_in_viewport()
    assert not page.evaluate(TOO_WIDE)
    page.get_by_role("link", name="All sessions").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("2 sessions, 1 worth a look")


def test_a_gauge_that_was_not_measured_is_not_drawn_as_zero(home, show):
    page = show(saved(home, made_up(1, 5, context=None)))
    expect(page.locator(".unmeasured.context")).to_have_text("not measured")
    assert (page.locator(".gauge.context").count(), page.locator(".gauge.pressure").count()) == (0, 1)
    assert curve([0.5, None, 0.0, 0.0]).line == "M0 50H1M2 100H4"


def test_a_long_session_keeps_its_peaks():
    assert "V10H" in curve([0.1] * 7_003 + [0.9] + [0.1] * 3_000).line


def test_a_thousand_sessions_and_ten_thousand_steps(home, show):
    reviews = [made_up(0, 10_000, alerts=[5, 9_950]), *(made_up(n, 50, alerts=[40] * (n < 9)) for n in range(1, 1_000))]
    page = show(saved(home, *reviews, listed_steps=10_000))
    assert page.locator(".sessions tbody tr").count() == 1_000
    page.click("td a[href='#s1']")
    page.click("#s1-e2 .heading a")
    expect(page.locator("#s1-9950")).to_be_in_viewport()
    page.evaluate("location.hash = 's2'")
    expect(page.locator("#s2")).to_contain_text("8 of 50 steps are listed")
