import pytest

from tests.helpers import found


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
    ],
    ids=range(7),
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
