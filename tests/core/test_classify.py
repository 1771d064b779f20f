import os

import pytest

from memory_hygiene.layouts.roots import enumerate_roots
from memory_hygiene.state import ledger as ledgers
from tests.helpers import days_ago, entry


def ages(report):
    return {each.path.stem: (each.age_days, each.age_source) for each in report.entries}


@pytest.mark.parametrize(("kind", "days"), [("project", 14), ("reference", 30), ("feedback", 90), ("user", 180)])
def test_stale_means_older_than_the_threshold(project, kind, days):
    project.page("at.md", "One.", kind, age=days)
    project.page("past.md", "Two.", kind, age=days + 1)
    assert [each.freshness for each in project.scan().entries] == ["FRESH", "STALE"]
    assert [each.freshness for each in project.scan(thresholds={kind: days + 1}).entries] == ["FRESH", "FRESH"]


def test_the_type_comes_from_metadata_then_the_top_level_then_the_name(project):
    for name, fields in {
        "user_a.md": "type: feedback\nmetadata:\n  type: reference",
        "user_b.md": "type: feedback",
        "user_c.md": "name: c",
        "username.md": "name: d",
    }.items():
        project.write(project.memory / name, f"---\n{fields}\n---\n")
    assert [each.type for each in project.scan().entries] == ["reference", "feedback", "user", "project"]


def test_the_age_comes_from_the_first_usable_source(project):
    project.page("modified.md", "A.", modified=days_ago(50))
    project.page("committed.md", "B.")
    project.page("future.md", "C.", modified=days_ago(-1))
    project.page("epoch.md", "D.", modified="1970-01-01")
    project.write(project.memory / "dated.md", f"---\nname: e\ndate: {days_ago(99)}\n---\n")
    project.page("edited.md", "F.")
    project.commit(age=30)
    project.page("edited.md", "F again.", age=3, index=False)
    project.page("untracked.md", "G.", age=7)
    assert ages(project.scan()) == {
        "modified": (50, "modified"),
        **dict.fromkeys(("committed", "future", "epoch", "dated"), (30, "commit")),
        "edited": (3, "mtime"),
        "untracked": (7, "mtime"),
    }


def test_a_checkout_with_crlf_is_still_the_committed_page(project):
    file = project.page("a.md", "A.")
    project.commit(age=30)
    project.write(file, file.read_bytes().replace(b"\n", b"\r\n"), age=0)
    assert ages(project.scan()) == {"a": (30, "commit")}


def test_an_unknown_age_is_never_fresh(project):
    os.utime(project.page("epoch.md", "A."), (0, 0))
    project.page("future.md", "B.", age=-2)
    project.write(project.memory / "binary.md", b"\0\1\xff", age=0)
    assert {(each.freshness, each.age_days) for each in project.scan().entries} == {("AGE-UNKNOWN", None)}


def test_only_a_later_stamp_restarts_the_clock(project):
    project.page("later.md", "A.", age=40, verified_at=days_ago(2))
    project.page("earlier.md", "B.", age=40, verified_at=days_ago(60))
    project.page("future.md", "C.", age=40, verified_at=days_ago(-9))
    assert ages(project.scan()) == {"later": (2, "verified_at"), "earlier": (40, "mtime"), "future": (40, "mtime")}


def test_a_confirmation_holds_for_the_same_bytes_only(project):
    file = project.page("a.md", "A.", age=40)
    key = ledgers.page_key(file, entry(project.scan(), "a.md").digest)
    ledgers.save(project.settings().state_dir, ledgers.Ledger(project.memory, confirmed={key: days_ago(1)}))
    assert ages(project.scan()) == {"a": (1, "confirmation")}
    project.page("a.md", "B.", age=40, index=False)
    assert ages(project.scan()) == {"a": (40, "mtime")}


def test_absent_empty_and_unreadable_are_three_facts(project):
    (project.path / "dangling").symlink_to("nowhere")
    (project.path / "loop").symlink_to("loop")
    names = (project.memory, "none", "none/MEMORY.md", "dangling", "loop")
    roots = enumerate_roots(names, project.settings())
    states = [("EXISTS", 0), ("ABSENT", None), ("ABSENT", None), ("UNREADABLE", None), ("UNREADABLE", None)]
    assert [(root.state, root.entries) for root in roots] == states


def test_cached_ages_follow_new_and_rewritten_commits(project):
    project.write(".claude/memory/a.md", "First.\n")
    project.commit(age=30)
    assert ages(project.scan()) == {"a": (30, "commit")}
    project.write(".claude/memory/b.md", "Second.\n", age=5)
    project.commit(age=20)
    assert ages(project.scan()) == {"a": (30, "commit"), "b": (20, "commit")}
    project.git("reset", "-q", "HEAD^")
    project.write("code.py")
    project.git("add", "code.py")
    project.git("commit", "-qm", "Without the page")
    assert ages(project.scan()) == {"a": (30, "commit"), "b": (5, "mtime")}
