"""An index's own facts, and a page's own word on when it was verified."""

import pytest

from tests.helpers import approve, days_ago, entry, found

POINTER = "- [a](a.md) — the shop has no backend at all\n"
FACTS = "# Shop\n\nThis repository is a single landing page.\n\n- Orders arrive by mail.\n"


def index(project, text, age=100):
    project.page("a.md", "Text.", index=False)
    return project.write(project.memory / "MEMORY.md", text, age)


def age_of(project, name="MEMORY.md"):
    return next((each.age_days for each in project.scan().entries if each.path.name == name), None)


def confirm(project, name):
    report = project.scan()
    assert approve(
        project, report, [p for p in report.proposals if (p.action, p.path.name) == ("confirm", name)]
    ).accepted


@pytest.mark.parametrize(
    ("text", "ages"),
    [
        (FACTS + POINTER, True),
        (POINTER + "- Port: 8080\n", True),
        ("| Service | Port |\n|---|---|\n| api | 8080 |\n", True),
        ("## Stack\n- Postgres\n", True),
        ("- No backend yet.\n", True),
        ("- The search index of products is 400 lines of C with raw pointers.\n", True),
        ("The app has no backend; see [a](a.md).\n", True),
        ("- Deploys and rollbacks (see [a](a.md))\n", False),
        ("## Later\n- TBD\n- …\n", False),
        ("订单通过邮件送达。\n", True),
        ("Orders arrive by mail. More is in [a](a.md).\n", True),
        ("# Memory index\n\nOne line per memory. Keep it under 200 lines.\n\n**Project state**\n" + POINTER, False),
        (POINTER + "  - It also covers the mail server.\n<!-- Orders arrive by mail. -->\n", False),
        ("| Page | What it holds |\n|---|---|\n| a.md | Orders arrive by mail |\n", False),
        ("Last updated: 2026-01-05\n\n- Shop notes:\n  - [[a]]\n\n(no memories yet)\n", False),
    ],
    ids=range(15),
)
def test_only_an_index_with_facts_ages(project, text, ages):
    index(project, text)
    assert age_of(project) == (100 if ages else None)


@pytest.mark.parametrize("in_git", [True, False])
def test_a_new_pointer_neither_hides_the_age_nor_voids_a_confirmation(project, in_git):
    def write(text, age):
        index(project, text, age)
        return in_git and project.commit(age=age)

    write(FACTS, 100)
    assert age_of(project) == 100
    write(FACTS + POINTER, 50)
    assert age_of(project) == 100
    write(FACTS + "- Refunds take a week.\n" + POINTER, 40)
    assert age_of(project) == 40
    confirm(project, "MEMORY.md")
    write(FACTS + "- Refunds take a week.\n" + POINTER + "- [[a]]\n", 30)
    assert age_of(project) == 0


def test_a_repair_of_one_fact_leaves_the_index_as_old(project, mend):
    project.write("src/a.py", "def f():\n    return 1\n")
    index(project, FACTS + "- Login lives in `src/a.py`.\n")
    project.commit(age=100)
    project.git("mv", "src/a.py", "src/b.py")
    project.commit(age=50)
    mend("path-gone")
    index(project, (project.memory / "MEMORY.md").read_text() + POINTER, 0)
    project.commit()
    assert age_of(project) == 100


@pytest.mark.parametrize(
    "text", ["We use React 18.2.0.\n", "# Freeze until 2026-01-01\n\nRetired: orders arrive by mail.\n"], ids=range(2)
)
def test_an_index_is_never_verified_stamped_or_archived(project, text):
    project.write("package.json", '{"dependencies": {"react": "18.2.0"}}')
    index(project, "---\nname: x\nstatus: retired\n---\n" * ("Freeze" in text) + text)
    project.commit(age=100)
    report = project.scan()
    assert entry(report, "MEMORY.md").freshness == "STALE"
    assert entry(report, "MEMORY.md").verdict != "VERIFIED"
    assert not [each for each in report.proposals if each.path.name == "MEMORY.md" and each.action == "archive"]


OLD, NEW = days_ago(40), days_ago(2)


@pytest.mark.parametrize(
    ("text", "age"),
    [
        *((f"---\n{key}: {OLD}\n---\nx", 40) for key in ("last-verified", "lastVerified", "verified_at", "reviewed")),
        (f"---\nmetadata:\n  modified: {NEW}\n  last_checked: {OLD} by Ann\n---\nx", 40),
        (f"---\nlast_verified: {OLD}\nmetadata:\n  verified_at: {NEW}\n---\nx", 2),
        (f"---\nlast_verified: {NEW}\nmetadata:\n  verified_at: {OLD}\n---\nx", 2),
        ("---\nverified: true\nlast_verified: never\n---\nx", 10),
        (f"# Filters\n\n> **Last verified:** {NEW} (by hand)\n\n## A\nx", 2),
        ("# Filters\n\n## A\nx\n\n_Last verified on May 6, 2026_\n", 40),
        ("x\n\nLast reviewed: 2026-05\n", 45),
        (f"Verified on {OLD}.\n\nx", 40),
        (f"This page was last checked on {OLD}.\n\nx", 40),
        (f"Last verified: commit `abc1234`, {OLD}\n\nx", 40),
        (f"Verified on {OLD} that mail works.", 10),
        (f"## A\nLast verified: {NEW}\n\n## B\nx", 10),
        (f"## A\nLast verified: {OLD}\n\n## B\nLast verified: {NEW}\n", 40),
        (f"Idle accounts are hidden (last verified {OLD}).", 40),
        (f"Write `Last verified: {OLD}`:\n\n```\nLast verified: {OLD}\n```\nAnn last checked {OLD} in.", 10),
    ],
    ids=range(19),
)
def test_a_page_is_as_old_as_it_says(project, text, age):
    project.write(project.memory / "p.md", text, 10)
    assert age_of(project, "p.md") == age


@pytest.mark.parametrize("day", ["2027-01-01", "05/06/2026"])
def test_a_date_in_the_future_or_an_unclear_one_is_reported_and_is_no_age(project, day):
    project.page("p.md", f"Last verified: {day}", age=30)
    assert age_of(project, "p.md") == 30
    assert [each.subject for each in found(project.scan(), "frontmatter-broken")] == [day]


def test_a_confirmation_restarts_it_until_the_page_changes(project):
    project.page("p.md", "The vendor hides idle accounts.", last_verified=OLD)
    confirm(project, "p.md")
    assert age_of(project, "p.md") == 0
    project.page("p.md", "The vendor hides all accounts.", last_verified=OLD, index=False)
    assert age_of(project, "p.md") == 40


def test_a_line_of_its_own_does_not_keep_a_proven_page_from_being_verified(project):
    project.write("package.json", '{"dependencies": {"react": "18.2.0"}}')
    project.page("p.md", f"We use React 18.2.0.\n\nLast verified: {OLD}")
    project.commit()
    assert entry(project.scan(), "p.md").verdict == "VERIFIED"


@pytest.mark.parametrize("alone", [False, True])
def test_a_repair_leaves_a_page_as_old_whether_it_or_its_folder_is_named(project, alone):
    project.write("src/auth.py", "def login():\n    return 1\n")
    project.commit(age=95)
    page = project.page("auth.md", "Login lives in `src/auth.py`.", age=90)
    project.commit(age=90)
    project.git("mv", "src/auth.py", "src/session.py"), project.commit(age=2)
    first, second = (page, project.memory) if alone else (project.memory, page)
    report = project.scan(first)
    approve(project, report, [each for each in report.proposals if each.action == "update"])
    assert "session.py" in page.read_text() and entry(project.scan(second, as_of=None), "auth.md").dated == days_ago(90)
