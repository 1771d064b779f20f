from datetime import date

import pytest

from memory_hygiene.layouts.claim_pages_text import ClaimPage, render
from tests.helpers import entry, found


@pytest.mark.parametrize("given", ["memory", "MEMORY.md", "."])
def test_claim_pages_are_found_and_aged_by_their_own_stamp(store, given):
    store.page("new", age=90)
    store.page("old", age=91)
    report = store.project.scan(given)
    (root,) = (each for each in report.roots if each.layout == "claim-pages")
    assert (root.path, root.index, root.project) == (store.path / "memory", store.path / "MEMORY.md", store.path)
    rows = [entry(report, name) for name in ("new.md", "old.md")]
    assert [(each.type, each.freshness) for each in rows] == [("claim", "FRESH"), ("claim", "STALE")]
    assert not [each for each in report.findings if each.rule in ("malformed", "orphan", "index-dead-link")]


def test_bad_shapes_are_flagged_and_never_edited(store):
    store.raw("bare", "# Bare\nFix: something\n")
    store.page("count", occurrences=4)
    store.page("one", status="superseded by two", age=200)
    store.page("two", status="superseded by one", age=200)
    store.page("lost", status="superseded by nowhere")
    report = store.project.scan("memory")
    messages = {each.path.stem: each.message for each in found(report, "malformed")}
    assert messages.keys() == {"bare", "count", "one", "two", "lost"}
    assert "cycle" in messages["one"]
    assert not any(each.edits for each in report.proposals)


def test_a_legacy_index_is_a_store_and_has_a_ceiling(project):
    project.write("MEMORY.md", "".join(f"### Topic {n}\n- Decision: d\n- Source: s\n" for n in range(41)))
    report = project.scan("MEMORY.md")
    assert report.roots[0].layout == "claim-pages"
    assert found(report, "malformed")
    assert found(report, "over-size")


def test_fields_are_read_as_people_write_them():
    page = ClaimPage(
        "# Claim\n- **Applies when:** always\n**Fix**: run\n```\nStatus: no\n```\nEvidence:\n- a\n- b\n\nNotes.\n"
        "occurrences: 2 · Last Confirmed: 3 March 2026 (again) · Status: superseded by [new](new.md)\n<!-- why -->\n"
    )
    assert (page.get("Applies when"), page.get("Fix")) == ("always", "run\n```\nStatus: no\n```")
    assert [each.text for each in page.evidence.entries] == ["a", "b"]
    assert (page.occurrences, page.confirmed, page.successor) == (2, date(2026, 3, 3), "new")
    assert page.with_evidence("c").text == page.text.replace("- b", "- b\n- c").replace("s: 2", "s: 3")


@pytest.mark.parametrize(
    ("evidence", "stated", "total", "ambiguous"),
    [
        ("a · b", 1, 2, False),
        ("a, b, c", 1, 3, False),
        ("a (found late, fixed · twice)", 1, 1, False),
        ("a C1-1 (65a0eaa) · C1-2 (0cec7b1)", 1, 1, True),
        ("a, which broke the build, b", 2, 1, True),
        ("a\n  b\nc", 3, 3, False),
    ],
)
def test_evidence_is_split(evidence, stated, total, ambiguous):
    split = ClaimPage(f"# C\nEvidence: {evidence}\nOccurrences: {stated}\n").evidence
    assert (split.total, split.ambiguous) == (total, ambiguous)


def test_a_written_page_takes_each_entry_once():
    page = ClaimPage(render("Claim", {"Fix": "Do it", "Status": "active"}))
    page = page.with_evidence("a").with_evidence("b").with_evidence("a", date(2026, 1, 2))
    assert page.text.endswith("Evidence: a · b\nOccurrences: 2 · Last confirmed: 2026-01-02 · Status: active\n")
