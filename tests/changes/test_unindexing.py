import pytest

from tests.helpers import approve, days_ago, found, tree

F, A, B = "[freeze](freeze.md)", "[a](a.md)", "[b](b.md)"
TABLE = "| Page | About |\n|---|---|\n"


def archive(project, index, leaving=("freeze",)):
    """The index afterwards, and the copy that was kept of what it lost."""
    for name in ("freeze", "a", "b"):
        ends = {"expires": days_ago(5)} if name in leaving else {}
        project.page(f"{name}.md", f"Releases of {name} are frozen.", index=False, **ends)
    file = project.write(project.memory / "MEMORY.md", index)
    report = project.scan()
    assert not approve(project, report, [each for each in report.proposals if each.action == "archive"]).refused
    copies = (data.decode() for name, data in tree(project.path / ".claude").items() if ".trimmed" in name)
    return file.read_text(), "".join(copies)


@pytest.mark.parametrize(
    "entry",
    [
        f"- {F} — about freeze",
        f"- **{F}**: Releases of freeze are frozen",
        "1. [Freeze notes](freeze.md)",
        "- [[freeze]] — About fr…",
        "- [freeze.md](freeze.md) - about freeze",
        f"| {F} | About freeze |",
        f"{F} — about freeze",
    ],
)
def test_an_entry_that_adds_nothing_leaves_no_copy(project, entry):
    assert archive(project, f"{entry}\n- {A}\n") == (f"- {A}\n", "")


@pytest.mark.parametrize(
    "entry",
    [
        f"- {F} — get a second sign-off",
        f"- {F} — Releases of freeze are not frozen",
        "- [Get a second sign-off](freeze.md)",
        f"- Freeze: {F} (ask Ann)",
        f"- {F} — about freeze,\n  and ask Ann",
        f"- {F}\n  - ask Ann\n\n  - or Bob, see {F}",
        f"| {F} | ask Ann |",
        "[the audit]: freeze.md",
    ],
)
def test_an_entry_with_words_of_its_own_goes_whole_to_the_archive(project, entry):
    assert archive(project, f"- {A}\n{entry}\n- {B}\n") == (f"- {A}\n- {B}\n", f"{entry}\n")


@pytest.mark.parametrize(
    "prose",
    [
        "- Never push without a sign-off; the last outage is in {}",
        "- Never push: {}",
        "- {} explains why we never push, and {} says who may",
        "We never push, as is told in\n{}.\nAsk Ann.",
        "## {}\n- ask Ann",
        f"- {A} — how to push, unlike {{}}",
        f"- {{}} — about freeze\n  - {A}",
        f"{TABLE}| {A} | {{}} |",
        f"{TABLE}| Never push | {{}} |",
    ],
)
@pytest.mark.parametrize("link", [F, "[[freeze]]", "[[freeze.md|freeze]]"])
def test_prose_stays_and_only_the_link_goes(project, prose, link):
    assert archive(project, prose.replace("{}", link) + "\n") == (prose.replace("{}", "freeze") + "\n", "")


@pytest.mark.parametrize(
    ("before", "after", "copy"),
    [
        (f"- {A} · {F} · {B}", f"- {A} · {B}", ""),
        (f"- Deploys: {A}, {F} — read both", f"- Deploys: {A} — read both", ""),
        (f"- {F} — ask Ann; {A} — ask Bob", f"- {A} — ask Bob", f"{F} — ask Ann\n"),
        (f"{TABLE}| Deploys | {F}, {A} |", f"{TABLE}| Deploys | {A} |", ""),
    ],
)
def test_one_of_several_entries_on_a_line(project, before, after, copy):
    assert archive(project, f"{before}\n") == (f"{after}\n", copy)


def test_two_pages_leave_one_line_together(project):
    assert archive(project, f"- {F} · {A} · {B}\n", ("freeze", "a")) == (f"- {B}\n", "")


def test_a_secret_in_the_words_of_a_link_is_not_overwritten(project):
    token = "ghp_" + "a1B2c3D4e5" * 4
    assert archive(project, f"- Push with [{token}](freeze.md)\n")[0] == f"- Push with {token}\n"


def test_prose_keeps_its_words_when_its_link_is_dead_or_merged(project):
    text = "Install dependencies with pnpm, because the workspace lockfile is shared by every package."
    project.page("a.md", text), project.page("copy.md", text)
    index = f"- {A}\n- Ask Ann, see [why](gone.md)\n- Ask Bob, see [how](copy.md)\n- [copy](copy.md) — ask Cy\n"
    file = project.write(project.memory / "MEMORY.md", index + f"- {A}\n- {A}\n")
    report = project.scan()
    assert not approve(project, report, report.proposals).refused
    assert file.read_text() == f"- {A}\n- Ask Ann, see why\n- Ask Bob, see [how](a.md)\n- {A}\n- {A}\n"
    assert any(b"ask Cy" in data for data in tree(project.path / ".claude").values())
    assert not found(project.scan(), "index-dead-link")
