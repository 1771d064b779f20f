from pathlib import Path

import pytest

from memory_hygiene.pages import page as pages
from memory_hygiene.pages.lifecycle import says_ended
from memory_hygiene.state import ledger as ledgers
from tests.helpers import TODAY, days_ago

GONE = "Prices are set in `src/prices.py`."


def named(report, action):
    return [each.path.stem for each in report.proposals if each.action == action]


@pytest.mark.parametrize(
    ("text", "ended"),
    [
        ("---\nstatus: Retired\n---\nText.", True),
        ("---\nname: a\ndescription: SUPERSEDED by the new plan\n---\nText.", True),
        ("# Plan\n\n> **Superseded** by [[plan-2]].", True),
        ("# Plan (closed)\n\nText.", True),
        ("**Status:** closed, 2026-01-05", True),
        ("This page is obsolete.", True),
        ("Closed connections are retried.", False),
        ("Status: closed-loop control works.", False),
        ("---\nstatus: closed-beta\n---\nText.", False),
        ("`closed_at` is null for drafts.", False),
        ("`retired.py` lists old hosts.", False),
        ("`closed` is one of three states.", False),
        ("# Plan\n\nMuch below is superseded.", False),
        ("# Plan\n\nText.\n\nStatus: closed", False),
    ],
)
def test_only_a_label_says_that_a_page_has_ended(text, ended):
    assert bool(says_ended(pages.parse(Path("a.md"), text.encode()))) == ended


def test_what_is_offered_for_the_archive(code):
    code.page("superseded.md", "Superseded by the new plan.", age=40)
    code.page("expired.md", "No merges.", expires=days_ago(1))
    code.page("all-gone.md", GONE, age=40)
    code.page("only-old.md", "Tea comes first.", age=300)
    code.page("fresh.md", "Retired: see the other plan.")
    code.page("partly.md", f"It starts in `src/main.py`. {GONE}", age=40)
    code.page("reference.md", "Costs are listed in `src/prices.py`.", "reference", age=40)
    code.page("said.md", "Superseded by a later wish.", "feedback", age=300)
    code.page("user.md", "Away in May.", "user", expires=days_ago(1))
    report = code.scan()
    assert sorted(named(report, "archive")) == ["all-gone", "expired", "superseded"]
    assert not any(each.edits for each in report.proposals if each.path.stem in ("said", "user"))
    assert all(f"-- [{each.path.stem}](" in each.diff for each in report.proposals if each.action == "archive")
    assert not any("third" in line for line in report.remarks)
    (code.memory / "only-old.md").unlink()
    assert any("more than a third" in line and "3 of 8" in line for line in code.scan().remarks)


def test_ids_follow_the_page_and_the_evidence_not_the_day(code):
    code.page("gone.md", GONE, age=40)
    code.page("prose.md", "We ship this week.", age=40)
    code.page("expired.md", "No merges.", age=40, expires=days_ago(1))

    def ids(**flags):
        return {(each.path.stem, each.action): each.id for each in code.scan(**flags).proposals}

    first = ids()
    code.page("new.md", "Another page moves no line.", age=0, type="user")
    assert ids(as_of=days_ago(-9)) == first
    code.page("prose.md", "Coffee comes first.", age=40, index=False)
    assert [key for key, value in ids().items() if first[key] != value] == [("prose", "confirm")]


def test_a_dismissed_proposal_stays_away_until_the_page_changes(code):
    code.page("a.md", f"It starts in `src/main.py`. {GONE}", age=10)
    (proposal,) = code.scan().proposals
    ledgers.save(code.settings().state_dir, ledgers.Ledger(code.memory, dismissed={proposal.id: TODAY}))
    assert not code.scan().proposals
    code.page("a.md", f"It begins in `src/main.py`. {GONE}", age=10, index=False)
    assert named(code.scan(), "update") == ["a"]


def test_ten_confirms_come_last_and_the_roots_take_turns(code):
    for number in range(12):
        code.page(f"{number}.md", f"Word{number}.", age=20 + number)
    code.page("wrong.md", GONE, age=10)
    report = code.scan()
    assert [each.action for each in report.proposals] == ["update", *["confirm"] * 10]
    assert named(report, "confirm") == [str(number) for number in range(11, 1, -1)]
    other = code.write("notes/other.md", "Tea comes first.\n", age=99).parent
    assert named(code.scan(code.memory, other, max_confirms=3), "confirm") == ["11", "other", "10"]
    assert not named(code.scan(max_confirms=0), "confirm")
