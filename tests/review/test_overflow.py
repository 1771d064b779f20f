import pytest

from tests.helpers import approve, found


def index(project, text):
    return project.write(project.memory / "MEMORY.md", text)


def lines(count):
    return "".join(f"note {number}\n" for number in range(1, count + 1))


@pytest.mark.parametrize(
    ("text", "cut"),
    [
        (lines(200) + "\n\n", None),
        (lines(201), 201),
        ("---\nname: x\n---\n<!-- a\nb -->\n" + lines(200), None),
        ("---\nname: x\n---\n<!-- a\nb -->\n" + lines(201), 206),
        ("é" * 24_998 + "\nx\n", None),
        ("é" * 24_998 + "\nxy\n", 2),
        ("😀" * 12_500 + "\nx\n", 2),
        ("- a <!-- " + "x" * 25_000 + " -->\nx\n", 1),
        ("- a\n  <!-- in the item -->\n" + lines(199), 201),
        ("- a\n<!-- a block -->\n\n" + lines(199), None),
        ("```\n<!-- code -->\n```\n" + lines(198), 201),
    ],
    ids=range(11),
)
def test_the_first_line_that_is_cut(project, text, cut):
    index(project, text)
    assert [each.line for each in found(project.scan(), "index-overflow")] == ([cut] if cut else [])


@pytest.mark.parametrize(("pages", "hook"), [(240, "short"), (120, "a long hook " * 25), (900, "some words")], ids=str)
@pytest.mark.slow
def test_the_shorter_index_reaches_every_page_and_loses_no_text(project, mend, pages, hook):
    for number in range(pages):
        project.page(f"page-{number}.md", str(number), index=False, type="feedback" if number == 230 else "project")
    before = [f"- [Page {number}](page-{number}.md) — {hook}{number}\n" for number in range(pages)]
    file = index(project, "".join(before))
    (finding,) = found(project.scan(), "index-overflow")
    assert all(getattr(edit, "keep", True) for edit in finding.repair.edits)
    after = mend("index-overflow")
    assert not found(after, "orphan")
    assert not found(after, "index-dead-link")
    assert (before[230] in file.read_text()) if pages == 240 else file.read_text().startswith("- [Page 0]")


def test_prose_moves_to_a_page_and_a_dead_line_stays_for_its_own_proposal(project, mend):
    file = index(project, lines(180) + "## Later\n" + lines(50) + "- [Gone](gone.md)\nlast\n")
    mend("index-overflow")
    assert file.read_text().endswith("note 180\n- [The rest of this index](index-continued.md)\n- [Gone](gone.md)\n")
    assert (project.memory / "index-continued.md").read_text().endswith("## Later\n" + lines(50) + "last\n")


def test_comments_within_lines_are_the_first_to_go(project, mend):
    project.page("a.md", "Text.")
    kept = "- [a](a.md) — kept <!-- memory-hygiene: ignore path-gone -->\n"
    file = index(project, kept + "".join(f"- [a](a.md) — hook {at} <!-- {'x' * 200} -->\n" for at in range(150)))
    assert "in comments" in found(project.scan(), "index-overflow")[0].message
    mend("index-overflow")
    assert file.read_text() == kept + "".join(f"- [a](a.md) — hook {at}\n" for at in range(150))


@pytest.mark.parametrize(("size", "alone"), [(199, False), (200, True)])
def test_repairs_that_take_the_index_over_its_limit_say_so(project, size, alone):
    project.page("a.md", "Orders come by mail.")
    project.page("b.md", "Refunds take a week.")
    index(project, lines(size))
    report = project.scan()
    proposals = [each for each in report.proposals if each.rule == "orphan"]
    assert ["over its limit" in each.reason for each in proposals] == [alone, alone]
    (warning,) = approve(project, report, proposals).warnings
    assert ("last 2 lines" if alone else "last line") in warning
