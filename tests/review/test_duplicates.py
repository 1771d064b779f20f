import getpass
from pathlib import Path

import pytest

from memory_hygiene.crosspage import carrying
from memory_hygiene.pages import page as pages
from tests.helpers import found

PNPM = "Install dependencies with pnpm, because the workspace lockfile is shared by every package in the monorepo."
AGAIN = "The monorepo workspace shares a lockfile between packages, so install dependencies using pnpm."


def test_an_exact_copy_is_archived_and_links_follow(project, mend):
    project.page("pnpm.md", PNPM)
    copy = project.page("pnpm-copy.md", PNPM.replace(", ", ",\n"))
    rule = project.page("rule.md", "See [[pnpm-copy]], [[pnpm]] and [it](pnpm.md).", type="feedback")
    (proposal,) = (each for each in project.scan().proposals if each.rule == "duplicate")
    assert (proposal.action, proposal.path) == ("archive", copy)
    after = mend("duplicate")
    assert "See [[pnpm]], [[pnpm]]" in rule.read_text()
    assert "pnpm-copy" not in (project.memory / "MEMORY.md").read_text()
    assert not after.findings


def test_a_merge_carries_over_what_only_the_other_page_says(project, mend):
    kept = project.page("a.md", f"{PNPM}\n\n- Hoisting is off for the whole workspace, on purpose.", index=False)
    project.page("b.md", f"# Packages\n\n{PNPM}\n\n- Corepack pins it.")
    after = mend("duplicate")
    assert kept.read_text().endswith("on purpose.\n\n- Corepack pins it.\n")
    assert (project.memory / "MEMORY.md").read_text() == "- [b](a.md) — about b\n"
    assert not after.findings


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (PNPM, AGAIN),
        (
            "部署之前必须先运行数据库迁移脚本，然后重启所有后台任务。",
            "先运行数据库迁移脚本再部署，然后重启所有后台任务。",
        ),
    ],
)
def test_other_words_for_the_same_lesson(project, one, other):
    project.page("a.md", one)
    project.page("b.md", other)
    project.page("c.md", "Release notes are written by hand on Fridays, and reviewed by support.")
    assert len(found(project.scan(), "duplicate", "warning")) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [("staging", "production"), ("port 8080", "port 9090"), ("`alpha`", "`beta`"), ("always", "never")],
)
def test_one_form_filled_in_differently_is_no_duplicate(project, one, other):
    form = "Deploys go through the blue pipeline and {} waits for the smoke tests before traffic shifts over."
    project.page("staging.md", form.format(one))
    project.page("production.md", form.format(other))
    assert not found(project.scan(), "duplicate")


def merged(kept, extra):
    """What is added to the longer page."""
    longer = pages.parse(Path("a.md"), f"{PNPM} Hoisting is off.\n\n{AGAIN}\n\n{kept}\n".encode())
    shorter = pages.parse(Path("b.md"), f"{PNPM}\n\n{AGAIN}\n\n{extra}\n".encode())
    return carrying.only_in(shorter, longer, shorter.text)


@pytest.mark.parametrize(
    ("kept", "extra"),
    [
        ("- Lint runs before the build.", "- Lint runs after the build."),
        ("- Warn when size > limit.", "- Warn when size < limit."),
        ("- The app imports the library.", "- The library imports the app."),
        ("- Pass `-d` to it.", "- Pass `-D` to it."),
        ("- Match `*.js` files.", "- Match `.js` files."),
        ("Hoist it. But only on CI.", "Hoist it."),
        ("- [x] Publish it.", "- [ ] Publish it."),
        ("## Do\n\n- Hoist it.", "## Don't\n\n- Hoist it."),
        ("- On CI\n  - hoist it", "- At home\n  - hoist it"),
        ("1. Build.\n2. Lint.", "1. Lint.\n2. Build."),
        ("| Do |\n|---|\n| hoist |", "| Skip |\n|---|\n| hoist |"),
    ],
)
def test_a_merge_keeps_what_differs_with_all_that_it_stands_under(kept, extra):
    assert merged(kept, extra) == extra


@pytest.mark.parametrize(
    ("kept", "extra", "added"),
    [
        ("- **Hoist** the `tools`.", "* hoist `tools`", ""),
        ("Run:\n\n```\npnpm i\n```", "Run:\n\n```\npnpm i\n```", ""),
        ("## Do\n\n- Hoist it.", "## Do\n\n- Hoist it.\n- Pin it.", "## Do\n\n- Pin it."),
        ("## Pitfalls\n\n- Hoist it.", "- Hoist it.", "## From b\n\n- Hoist it."),
        ("Safe:\n\nHoist it.", "Risky:\n\nHoist it.", "## From b\n\nRisky:\n\nHoist it."),
    ],
)
def test_a_merge_drops_true_repeats_and_adds_under_no_other_heading(kept, extra, added):
    assert merged(kept, extra) == added


def test_a_title_that_makes_a_claim_is_carried_over(project, mend):
    kept = project.page("a.md", f"{PNPM}\n\n- Hoisting is off for the whole workspace, on purpose.")
    project.page("b.md", f"# Install offline on CI\n\n{PNPM}")
    mend("duplicate")
    assert "\n# Install offline on CI\n" in kept.read_text()


def test_the_same_body_under_another_claim_is_merged(project, mend):
    kept, extra = project.page("a.md", PNPM), project.page("bb.md", PNPM)
    project.write(extra, extra.read_text().replace("About bb", "Yarn is banned here"))
    mend("duplicate")
    assert kept.read_text().endswith(f"{PNPM}\n\nYarn is banned here\n")


def test_what_a_person_said_is_never_archived_or_added_to(project):
    project.page("rule.md", PNPM, type="feedback")
    project.page("profile.md", PNPM, type="user")
    project.page("note.md", f"{PNPM} Corepack pins it.")
    report = project.scan()
    assert len(found(report, "duplicate")) == 2
    assert not [each for each in report.proposals if each.rule == "duplicate"]


def test_journals_superseded_pages_and_other_scopes_may_repeat(project):
    project.page("a.md", PNPM)
    project.page("2026-06-01.md", PNPM)
    project.page("old.md", PNPM, superseded_by="a")
    project.page("theirs.md", PNPM, scope="user:sam")
    assert not found(project.scan(), "duplicate")


def test_naming_the_store_own_scope_changes_nothing(project):
    project.page("a.md", PNPM)
    project.page("b.md", PNPM, scope=f'"user:{getpass.getuser()},project:."', readers="scope")
    assert found(project.scan(), "duplicate")


def test_many_copies_leave_one(project, mend):
    for number in range(4):
        project.page(f"copy-{number}.md", PNPM)
    assert len(mend("duplicate").entries) == 1
