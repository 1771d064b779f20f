import json
from dataclasses import replace
from pathlib import Path

import pytest

from memory_hygiene.core.model import Counts, Entry, Report, Root
from memory_hygiene.core.settings import load
from memory_hygiene.reports import as_json, html, markdown, text
from tests.helpers import TODAY

ROOT = Path("/memory")


@pytest.fixture
def report():
    stale = Entry(ROOT / "a.md", ROOT, "project", "", TODAY, 40, "mtime", 14, "STALE", "DRIFTED", "x", Counts(3, 1, 2))
    undated = replace(stale, path=ROOT / "b.md", age_days=None, freshness="AGE-UNKNOWN", statements=Counts(4, 1, 0))
    uncounted = replace(stale, path=ROOT / "c.md", statements=Counts())
    return Report(TODAY, (Root(ROOT, "EXISTS", "folder", entries=3),), (stale, undated, uncounted))


def test_json_counts_the_statements_of_every_page(report):
    first, _, last = json.loads(as_json.render(report, None))["entries"]
    assert first["statements"] == {"proven": 3, "false": 1, "open": 2}
    assert last["statements"] == {"proven": 0, "false": 0, "open": 0}


def test_text_has_the_totals_and_each_page(report):
    lines = text.full(report, load()).split("\n")
    assert lines[2] == "Statements: 7 proven, 2 false, 2 open"
    assert "  a.md [project, 40d] DRIFTED: x [3 proven, 1 false, 2 open]" in lines
    (undated,) = (line for line in lines if line.startswith("  b.md [project] DRIFTED: "))
    assert undated.endswith("[4 proven, 1 false, 0 open]")
    assert "  c.md [project, 40d] DRIFTED: x" in lines
    assert "Statements" not in text.full(replace(report, entries=report.entries[2:]), load())


def test_the_markdown_roster_shows_them(report):
    assert "; 3 proven, 1 false, 2 open): x\n" in markdown.roster(report)


def test_the_html_roster_shows_them(report, project, browse):
    tab = browse(html.render(report, project.settings()))
    assert "3 proven, 1 false, 2 open" in tab.locator("#pages li", has_text="a.md").inner_text()


def test_html_knows_a_narrowed_report_by_its_reference(report, project):
    whole = html.render(replace(report, remarks=("Only what the changes since x cause is shown.",)), project.settings())
    narrowed = html.render(replace(report, since="<main>"), project.settings())
    assert "<figure>" in whole and "<figure>" not in narrowed
    assert "since &lt;main&gt; cause is shown" in narrowed
