from pathlib import Path

import pytest

from memory_hygiene.core.cache import Cache
from memory_hygiene.crosspage import run as crosspage
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.layouts.roots import enumerate_roots
from memory_hygiene.pages import links
from memory_hygiene.pages.page import parse
from tests.helpers import found


def index(project, text):
    return project.write(project.memory / "MEMORY.md", text)


def subjects(report, rule):
    return sorted(each.subject for each in found(report, rule))


def test_a_dead_index_line_is_dropped_and_kept(project, mend):
    project.page("a.md", "Text")
    file = index(project, "# Index\r\n- [A](a.md) — a\r\n- [Gone](gone.md) — g\r\n<!-- - [T](file.md) -->\r\n")
    (finding,) = found(project.scan(), "index-dead-link", "error")
    assert (finding.subject, finding.line, finding.repair.edits[0].keep) == ("gone.md", 3, True)
    mend("index-dead-link")
    assert file.read_bytes().decode() == "# Index\r\n- [A](a.md) — a\r\n<!-- - [T](file.md) -->\r\n"


@pytest.mark.parametrize(
    "example",
    ["> ```\n> [[gone]]\n> ```", "1. ```\n   [[gone]]\n   ```", "````\n```\n[[gone]]\n```\n````", "`` `a` [[gone]] ``"],
)
def test_a_link_in_an_example_is_no_link(example):
    page = parse(Path("a.md"), f"{example}\n\nSee [[real]].\n".encode())
    assert [link.target for link in links.find(page)] == ["real"]


def test_a_dead_link_leaves_its_neighbours_on_the_line(project, mend):
    project.page("a.md", "Text")
    file = index(project, "- [Gone](gone.md) · [A](a.md)\n")
    mend("index-dead-link")
    assert file.read_text() == "- [A](a.md)\n"


def test_a_page_that_moved_keeps_its_index_line(project, mend):
    project.page("ops/deploy.md", "Text", index=False)
    file = index(project, "- [Deploy](deploy.md) — how\n")
    assert not found(project.scan(), "orphan")
    mend("index-dead-link")
    assert file.read_text() == "- [Deploy](ops/deploy.md) — how\n"


def test_a_link_into_the_project_is_looked_up_on_every_scan(project):
    guide = project.write("docs/guide.md")
    index(project, "- [G](../../docs/guide.md)\n- [Elsewhere](../../../other/x.md)\n- [Home](~/x.md)\n")
    assert not found(project.scan(), "index-dead-link")
    guide.unlink()
    assert subjects(project.scan(), "index-dead-link") == ["../../docs/guide.md"]


def test_orphans_are_what_no_hub_leads_to(project):
    project.page("hub.md", "- [[by_wiki]]\n- [x](sub/by%20file.md)\n- see `named.md`\n- [all](old/)\n\n[r]: ref.md")
    for name in ("by-wiki.md", "sub/by file.md", "named.md", "old/x.md", "ref.md", "README.md"):
        project.page(name, "Text", index=False)
    project.page("lost.md", "See [[also-lost]]", index=False)
    project.page("also-lost.md", "See [[lost]]", index=False)
    assert subjects(project.scan(), "orphan") == ["also-lost.md", "lost.md"]


@pytest.mark.parametrize(
    ("before", "line"),
    [
        ("* [a.md](a.md): one\n", "* [b (1).md](b%20%281%29.md): About b (1)\n"),
        ("- [[a]] - one\n", "- [[b (1)]] - About b (1)\n"),
        ("| Page | What |\n|---|---|\n| [A](a.md) | one |\n", "| [b (1)](b%20%281%29.md) | About b (1) |\n"),
    ],
)
def test_an_orphan_is_indexed_in_the_index_own_style(project, mend, before, line):
    project.page("a.md", "Text")
    project.page("b (1).md", "Other", index=False)
    file = index(project, before)
    mend("orphan")
    assert file.read_text() == before + line


def test_a_missing_index_is_created_only_where_the_layout_needs_one(project, mend):
    project.page("a.md", "Text", index=False)
    project.write("memory-bank/progress.md", "Text\n")
    assert not found(project.scan(project.path / "memory-bank"), "orphan")
    mend("orphan")
    assert (project.memory / "MEMORY.md").read_text() == "- [a](a.md) — About a\n"


def test_a_dangling_link_is_mended_where_one_page_is_meant(project, mend):
    project.page("project_release_steps.md", "Text")
    file = project.page("a.md", "[[release-steps|how]] and [x](project_relase_steps.md#top)", type="feedback")
    mend("link-dangling")
    assert "[[project_release_steps|how]] and [x](project_release_steps.md#top)" in file.read_text()


def test_a_dangling_link_is_not_guessed_at(project):
    project.page("plan-a.md", "Text")
    project.page("a.md", "[[plan-b]] `[[code]]` if [[ -f x ]] [[1, 2]] [[1]](https://x.test) ![[a.png]] mem:512m")
    (finding,) = found(project.scan(), "link-dangling")
    assert (finding.subject, finding.repair) == ("plan-b", None)


def test_serena_links(project):
    project.write(".serena/memories/a.md", "See `mem:b` and `mem:missing`.\n")
    project.write(".serena/memories/b.md", "Text\n")
    assert subjects(project.scan(project.path / ".serena/memories"), "link-dangling") == ["missing"]


def test_a_narrowed_view_gives_no_finding_across_pages(project):
    first = project.page("a.md", "See [[b]] and [b](b.md)", superseded_by="b")
    project.page("b.md", "Text")
    assert not project.scan(first).findings
    assert not project.scan(project.memory / "MEMORY.md").findings
    (root,) = enumerate_roots([project.memory], project.settings())
    with Cache() as cache:
        for only in ({first}, {root.index}, {first, root.index}):
            assert not crosspage.check(Memory(root, project.settings(), cache, only=frozenset(only))).findings


def test_supersede_cycles_and_missing_successors(project):
    project.page("a.md", "One", superseded_by="b")
    project.page("b.md", "Two", superseded_by="[[a]]")
    project.page("c.md", "Three", superseded_by="nowhere.md")
    project.page("d.md", "Four", superseded_by="e.md")
    project.page("e.md", "Five", supersedes="[d, archived-long-ago]")
    assert subjects(project.scan(), "malformed") == ["a.md", "b.md", "nowhere.md"]


def test_a_link_to_an_unwritten_page_is_a_note_unless_the_page_was_there(project):
    gone = project.page("project_deleted.md", "Text.", index=False)
    project.commit()
    gone.unlink()
    project.page("a.md", "See [[later]], [[deleted]], [[Put away]] and [b](b.md).")
    project.write(project.memory / "MEMORY.md", "- [a](a.md) — see also [[some-day]]\n")

    def notes():
        report = project.scan()
        assert len(found(report, "link-dangling")) == 5
        return {each.subject for each in found(report, "link-dangling", "note")}

    assert notes() == {"later", "Put away", "some-day"}
    project.write(".claude/.archive/memory/old.md", "---\nname: put-away\n---\nText.\n")
    assert notes() == {"later", "some-day"}
