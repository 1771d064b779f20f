import re
from dataclasses import replace
from pathlib import Path

import pytest

from memory_hygiene.core.model import Entry, Finding, Report, Root
from memory_hygiene.pipeline import decisions
from memory_hygiene.reports import charts, html
from memory_hygiene.state import runlog
from tests.helpers import TODAY, days_ago, found
from tests.reports.conftest import HOSTILE

ROOT = Root(Path("/memory"), "EXISTS", "folder")


def row(number, age=20, verdict="VERIFIED", threshold=14):
    return Entry(
        ROOT.path / f"p{number}.md", ROOT.path, "project", "", TODAY, age, "mtime", threshold, "STALE", verdict
    )


@pytest.fixture
def large():
    entries = tuple(row(number, verdict="VERIFIED" if number % 100 else "DRIFTED") for number in range(10_000))
    kinds = [("path-gone", "error"), ("orphan", "warning"), ("orphan", "warning"), ("ref-gone", "note")]
    findings = (
        Finding(*kinds[number % 4], each.path, 1, "x", "it is wrong", f"proof-{number}.")
        for number, each in enumerate(entries)
    )
    return Report(TODAY, (ROOT,), entries, tuple(findings))


@pytest.mark.parametrize("policy", [True, False], ids=["as written", "without its policy"])
def test_hostile_text_stays_text(hostile, project, browse, policy):
    source = html.render(hostile, project.settings())
    tab = browse(source if policy else re.sub(r"<meta http-equiv[^>]*>", "", source))
    tab.click("#proposals summary")
    for section in ("findings", "proposals"):
        assert "<img id=injected" in tab.inner_text(f"#{section} .diff")
    assert "![pixel](http://127.0.0.1:9/b.png)" in tab.inner_text("#pages .rows")
    assert tab.locator("#injected, img, a:not([href^='#'])[href]").count() == 0
    assert tab.locator("script").count() == 2
    assert tab.evaluate("window.ran") is None
    assert not set(tab.inner_text("body")) & set("\x1b\x07\u202e")


def test_ten_thousand_pages_are_filtered_without_being_drawn(large, project, browse):
    tab = browse(html.render(large, project.settings()))
    assert tab.inner_text("h1") == "100 of 10000 pages have drifted"
    assert tab.locator("*").count() < 1000
    status = tab.locator("#findings [role=status]")
    assert status.inner_text() == "15 of 7500"
    tab.check("#findings [type=checkbox]")
    assert status.inner_text() == "15 of 10000"
    tab.select_option("#findings [name=rule]", "path-gone")
    assert status.inner_text() == "15 of 2500"
    tab.fill("#findings [type=search]", "PROOF-9996.")
    assert tab.locator("#findings .place").all_inner_texts() == ["p9996.md:1"]
    tab.click(".card.DRIFTED")
    tab.click("#pages button")
    assert tab.locator("#pages .tag").all_inner_texts() == ["DRIFTED"] * 100

    tab.click("#pages a:has-text('p300.md')")
    assert tab.locator("#findings .place").all_inner_texts() == ["p300.md:1"]
    tab.wait_for_selector("#findings .proof:has-text('proof-300.')")
    tab.go_back()
    tab.wait_for_selector("#findings .place:has-text('p9996.md')")
    for _ in range(2):
        assert tab.input_value("#findings [type=search]") == "PROOF-9996."
        assert tab.locator("#findings .place").all_inner_texts() == ["p9996.md:1"]
        assert (tab.input_value("#pages [name=kind]"), tab.locator("#pages .tag").count()) == ("DRIFTED", 100)
        tab.reload()
    tab.go_back()
    tab.wait_for_selector("#pages [role=status]:has-text('15 of 10000')")
    assert tab.input_value("#pages [name=kind]") == ""


def test_keyboard_narrow_screen_and_dark(hostile, project, browse):
    source = html.render(hostile, project.settings())
    tab = browse(source, viewport={"width": 340, "height": 700}, color_scheme="dark")
    tab.focus("#proposals [name=kind]")
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    assert tab.inner_text("#proposals .added") == "new"
    assert tab.evaluate("document.documentElement.scrollWidth") <= 340
    dark = tab.evaluate("getComputedStyle(document.body).backgroundColor")
    tab.emulate_media(color_scheme="light")
    assert tab.evaluate("getComputedStyle(document.body).backgroundColor") != dark


def test_one_changed_word_stands_out_in_a_long_line(hostile, project, browse):
    old, new = (f"{'word ' * 500}#41 is {state} {'word ' * 500}" for state in ("OPEN", "MERGED"))
    diff = f"--- a/x\n+++ b/x\n@@ -1,1 +1,1 @@\n-{old}\n+{new}\n"
    diff += "@@ -9,2 +9,0 @@\n----\n-gone\n--- a/y\n+++ b/y\n@@ -1,0 +1,1 @@\n+more\n"
    tab = browse(
        html.render(replace(hostile, proposals=(replace(hostile.proposals[0], diff=diff),)), project.settings())
    )
    tab.wait_for_selector("#findings .diff")
    assert tab.locator("#findings :is(del, ins)").all_inner_texts() == ["OPEN", "MERGED"]
    assert tab.locator("#findings .removed").all_text_contents() == ["---", "gone"]
    assert tab.locator("#findings .added").all_text_contents() == ["more"]
    assert len(tab.inner_text("#findings .diff")) < 600


@pytest.mark.parametrize("name", ["login.md", "MEMORY.md"])
def test_findings_that_share_a_proof_each_show_their_own_diff(project, browse, name):
    project.write("src/auth.py", "def log_in():\n    return True\n")
    project.commit("Start", age=80)
    gap = "\n" * 9
    project.write(project.memory / name, f"Login is in `src/auth.py`.{gap}Logout is in `auth.py`.\n", age=40)
    project.commit("Take notes", age=40)
    project.git("mv", "src/auth.py", "src/login.py")
    project.commit("Rename", age=10)

    assert len({each.evidence for each in found(project.scan(), "path-gone")}) == 1

    def shown():
        tab = browse(html.render(project.scan(), project.settings()))
        rows = tab.locator("#findings li", has=tab.locator(".tag.error"))
        rows.nth(1).locator("summary").click()
        for row in rows.all():
            row.locator(".body").wait_for()
        return [[line.split()[0] for line in row.locator("span:has(> ins)").all_inner_texts()] for row in rows.all()]

    assert shown() == [["Login"], ["Logout"]]
    decisions.dismiss([each for each in project.scan().proposals if "+Login" in each.diff], "seen", project.settings())
    assert shown() == [[], ["Logout"]]


def test_a_finding_shows_the_pages_words_beside_the_code(hostile, project, browse):
    finding = replace(hostile.findings[0], subject="LIMIT", words=f"LIMIT is 4 {HOSTILE}", hunk=f"a.py\n-4\n+{HOSTILE}")
    tab = browse(html.render(replace(hostile, findings=(finding,)), project.settings()))
    tab.wait_for_selector(".sides")
    page, code = tab.locator(".sides > div").all()
    assert (page.locator("mark").inner_text(), code.locator(".removed").inner_text()) == ("LIMIT", "4")
    assert page.bounding_box()["y"] == code.bounding_box()["y"]
    assert all("<img id=injected" in side.inner_text() for side in (page, code))


def test_a_page_at_its_threshold_is_on_the_fresh_side():
    entries = [
        row(1, 0),
        row(2, 14),
        row(3, 15),
        row(4, 999),
        row(5, None),
        row(6, 5, threshold=None),
        row(7, 1, threshold=0),
    ]
    assert [column.total for column in charts.ages(entries)] == [1, 1, 2, 0, 0, 1]


def test_the_trend_has_earlier_runs_of_the_same_roots(project):
    report = Report(TODAY, (ROOT,), (row(1, verdict="DRIFTED"),))
    assert charts.trend(report, project.settings()) == []
    for age, drifted, roots in ((14, 5, [ROOT.path]), (7, 3, [ROOT.path]), (3, 99, [ROOT.path, Path("/other")])):
        counts = dict.fromkeys(runlog.COUNTS, 0) | {"drifted": drifted}
        settings = project.settings(as_of=days_ago(age))
        runlog.create(settings.state_dir / f"memory_hygiene_{settings.as_of}.md", settings, roots, counts, "")
    assert "Jun 1: 5. Jun 8: 3. now: 1." in html.render(report, project.settings())


def test_no_memory_is_not_good_news(project):
    assert "<h1>No memory was found" in html.render(Report(TODAY, (replace(ROOT, state="ABSENT"),)), project.settings())
