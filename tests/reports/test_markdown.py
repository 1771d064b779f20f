import re
from dataclasses import replace
from html import unescape

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memory_hygiene.core.settings import load
from memory_hygiene.reports import markdown, text
from tests.helpers import command
from tests.reports.conftest import HOSTILE

VIEWER = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])
OURS = {"h1", "h2", "h3", "p", "strong", "code", "pre", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}
PIECES = [*"`|\\<>[]()!*_~&#:@ \na", "``", "<b>", "![a](b)", "&amp;", "http://a.b", "www.a.b"]
MARKUP = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def tags(html):
    return set(re.findall(r"<([^/\s>]+)", html))


def visible(html):
    return "".join(unescape(re.sub(r"<[^>]*>", "", html)).split())


def test_hostile_text_stays_text(hostile, project):
    source = markdown.render(hostile, project.settings(verbose=True))
    html = VIEWER.render(source)
    assert tags(html) <= OURS
    assert html.count("<h1") == 1
    assert "![pixel](http://127.0.0.1:9/b.png)" in html
    assert not set(source) & set("\x1b\x07\u202e")
    # Viewers turn bare addresses into links, except in code.
    assert not re.search(r"http:|www\.|@", re.sub(r"(?s)<code.*?</code>", "", html))


@settings(max_examples=300, deadline=None, database=None)
@given(MARKUP)
def test_code_and_prose_survive_a_paragraph_and_a_table_cell(words):
    for keep, lost in ((markdown.code, ""), (markdown.prose, "`")):
        for source in (f"x {keep(words)} y", markdown.table(["x"], [[f"{keep(words)} y"]])):
            html = VIEWER.render(source)
            assert tags(html) <= {"p", "code", "table", "thead", "tbody", "tr", "th", "td"}
            assert visible(html).replace(lost, "") == f"x{''.join(words.split())}y".replace(lost, "")


@settings(deadline=None, database=None)
@given(MARKUP)
def test_a_fence_cannot_be_closed_from_inside(words):
    (block,) = VIEWER.parse(markdown.fence(f"{words}\n```\nend"))
    assert block.content == f"{words}\n```\nend\n"


def test_a_limit_counts_what_it_leaves_out(hostile):
    report = replace(
        hostile, findings=hostile.findings * 5, entries=hostile.entries * 4, proposals=hostile.proposals * 3
    )
    assert "Not shown: 3 path-gone" in markdown.findings(report, 2)
    assert "Not shown: 2 DRIFTED" in markdown.roster(report, 2)
    assert "Not shown: 1 update" in markdown.proposals(report, 2)
    assert "Not shown" not in markdown.full(report, None)


def test_hostile_text_stays_text_on_the_terminal(hostile):
    shown = text.full(hostile, load({"verbose": True}))
    assert r"\x1b[2J" in shown
    assert not set(shown) & set("\x1b\x07\u202e")


def test_a_hostile_page_passes_through_the_command_line_as_text(project):
    project.page("freeze.md", HOSTILE, age=40, expires="2026-01-01")
    for form in ("text", "markdown", "html"):
        done = command("scan", project.memory, "--offline", "--verbose", "--format", form)
        assert done.returncode == 1
        assert "[pixel]" in done.stdout
        assert "\x1b" not in done.stdout + done.stderr
        assert form != "markdown" or tags(VIEWER.render(done.stdout)) <= OURS
