from datetime import date

import pytest

from memory_hygiene.pages import page as pages
from memory_hygiene.statements import calendar
from tests.helpers import entry, found


def severities(project, rule, body, age=40, **metadata):
    project.page("note.md", body, age=age, **metadata)
    return [each.severity for each in found(project.scan(), rule)]


@pytest.mark.parametrize(
    "body",
    [
        "Merge freeze until 2026-06-01.",
        "Deploys are paused until **June 1, 2026**.",
        "Do not upgrade until 1 June 2026.",
        "Until 2026-06-01, use the old endpoint.",
        "The build was slow, so caching is off until Monday, 2026/06/01.",
        "Deploys blocked until `2026-06-01`",
        "The licence is valid through May 2026.",
        "The certificate expires on 2026-06-01.",
        "The freeze holds\nuntil 2026-06-01, when the audit ends.",
        "Frozen until 03/04/2026.",
    ],
)
def test_a_current_until_that_has_passed_is_an_error(project, body):
    assert severities(project, "expired", body) == ["error"]


@pytest.mark.parametrize(
    "body",
    [
        "The export was broken until 2026-06-01.",
        "We used Redis until 2026-06-01.",
        "The job was never exercised by CI until 2026-06-01.",
        "A path never exercised by CI until 2026-06-01.",
        "Until 2026-06-01, the job ran nightly.",
        "The job failed until 2026-06-01.",
        "Merge freeze until 2026-06-15.",
        "Frozen until June 2026.",
        "Frozen until 03/07/2026.",
        "~~Frozen until 2026-06-01~~",
        "Frozen until 2026-06-01 (lifted).",
        "```\ngit log --until 2026-06-01\n```",
        "Run `log until 2026-06-01` for it.",
        'The banner reads "closed until 2026-06-01".',
        "Frozen until 2026-13-45.",
    ],
)
def test_history_code_and_dates_ahead_have_not_expired(project, body):
    assert severities(project, "expired", body) == []


@pytest.mark.parametrize("body", ["Frozen until June 1.", "## 2026-05-01\n\nMerges are frozen until 2026-06-01."])
def test_a_doubtful_expiry_is_a_warning(project, body):
    assert severities(project, "expired", body) == ["warning"]


def test_only_an_expiry_of_the_whole_page_offers_the_archive(project):
    project.page("field.md", "A freeze.", expires="2026-06-14")
    project.write(".claude/memory/top.md", "---\nname: top\nexpires: 1 June 2026\n---\nA freeze.\n")
    project.page("line.md", "Use pnpm.\n\nDeploys are paused until 2026-06-01.")
    report = project.scan()
    assert sorted(each.path.name for each in found(report, "expired", "error")) == ["field.md", "line.md", "top.md"]
    assert {each.path.name for each in report.proposals if each.action == "archive"} == {"field.md", "top.md"}


def test_an_expiry_ahead_proves_nothing(project):
    project.page("note.md", "A freeze.", age=40, expires="2026-06-15")
    assert entry(project.scan(), "note.md").verdict == "UNVERIFIABLE"


@pytest.mark.parametrize(("value", "cause"), [("03/04/2026", "day/month"), ("soon", "not a date")])
def test_an_unclear_expiry_names_the_cause(project, value, cause):
    project.page("note.md", "A freeze.", expires=value)
    report = project.scan()
    (finding,) = found(report, "frontmatter-broken")
    assert cause in finding.message
    assert not found(report, "expired")


def test_a_falsification_condition(project):
    project.write("old.py")
    project.page("holds.md", "One.", age=40, false_if="test ! -e old.py")
    project.page("met.md", "Two.", false_if="test -f old.py")
    project.page("shell.md", "Three.", age=40, false_if="touch ran")
    report = project.scan()
    verdicts = [entry(report, name).verdict for name in ("holds.md", "met.md", "shell.md")]
    assert verdicts == ["UNVERIFIABLE", "DRIFTED", "UNVERIFIABLE"]  # a test that fails to refute a page proves nothing
    assert any("touch ran" in line for line in report.skipped)
    assert not (project.path / "ran").exists()


@pytest.mark.parametrize(
    ("body", "age", "expected"),
    [
        ("The migration ships this week. Use the old host for now.", 40, ["warning"]),
        ("The migration ships this week.", 3, []),
        ("Today the deploy is blocked.", 40, ["warning"]),
        ("That branch is unreachable today.", 40, ["note"]),
        ("## 2026-05-01\n\nWe shipped it today.", 40, []),
        ("- `dayIndex(start)` — plan-relative index for today", 40, []),
        ("The slot is computed as the next Monday from today. Return -1 if today is outside it.", 40, []),
        ("The due date defaults to tomorrow, and the list highlights today's row.", 40, []),
        ("- `TomorrowCard` — tomorrow's meals. A retry preserves yesterday's catalog.", 40, []),
        ("- `deploy()` — broken today", 40, ["warning"]),
        ("The index is off for today.", 40, ["warning"]),
        ("Call `today()`, and see the Today tab.", 40, []),
        ("- [ ] Renew the domain by 2026-06-10", 10, ["warning"]),
        ("- [x] Renew the domain by 2026-06-10", 10, []),
        ("The launch is planned for 2026-06-10.", 10, ["warning"]),
        ("The launch was planned for 2026-06-10.", 10, []),
        ("Report due June 20.", 10, []),
        ("Four cases by 2026-06-10.", 10, []),
    ],
)
def test_relative_and_planned_dates(project, body, age, expected):
    assert severities(project, "relative-date", body, age) == expected


@pytest.mark.parametrize(
    ("words", "written"),
    [
        ("Tomorrow", "2026-12-31"),
        ("next week", "in the week of 2027-01-04"),
        ("next month", "in 2027-01"),
        ("by Monday", "by 2027-01-04"),
        ("for now", ""),
    ],
)
def test_a_relative_date_becomes_a_date(tmp_path, words, written):
    page = pages.parse(tmp_path / "a.md", f"Ship it {words}.".encode())
    (claim,) = calendar.find(page)
    assert page.text[claim.start : claim.end] == words
    assert calendar.as_date(claim, date(2026, 12, 30)) == written
