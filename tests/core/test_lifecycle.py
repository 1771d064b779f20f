from pathlib import Path

import pytest

from memory_hygiene.layouts.claim_pages_text import ClaimPage
from memory_hygiene.pages import lifecycle
from memory_hygiene.pages import page as pages
from memory_hygiene.statements.tense.reader import Reader
from tests.helpers import found

PLACEHOLDERS = [
    "none", "None", "NULL", "~", "n/a", "N/A", "-", '"-"', "—", "false", "No", '""', "", "[]", "[none]", "{}", "TBD",
    "(none)", "none (still current)", "none, for now", "not yet", "?", "<slug>",
]  # fmt: skip


def page(front):
    return pages.parse(Path("a.md"), f"---\nname: a\n{front}\n---\nText\n".encode())


@pytest.mark.parametrize("value", PLACEHOLDERS)
def test_a_placeholder_is_no_value(value):
    read = page(f"supersedes: {value}\nfalse_if: {value}\nmetadata:\n  superseded_by: {value}")
    assert not (lifecycle.is_superseded(read) or lifecycle.says_ended(read) or Reader(read).journal)
    assert not (lifecycle.predecessors(read) or lifecycle.value(read, "false_if"))
    claim = ClaimPage(f"# A\nStatus: active\nPromoted to: {value}\nFalse if: {value}\n")
    assert not (claim.get("Promoted to") or claim.term("False if"))


@pytest.mark.parametrize(
    ("front", "names"),
    [
        ("superseded_by: no-mocks", ["no-mocks"]),
        ("superseded-by: todo.md", ["todo.md"]),
        ("superseded_by: [b, c]", ["b", "c"]),
        ("superseded_by: [[b]]", ["b"]),
        ("metadata:\n  superseded-by:\n    - none\n    - b", ["b"]),
        ("superseded_by: b\nmetadata:\n  superseded_by: none", ["b"]),
    ],
)
def test_a_successor_counts_everywhere_alike(front, names):
    read = page(front)
    assert lifecycle.successors(read) == names
    assert lifecycle.is_superseded(read)
    assert lifecycle.says_ended(read)
    assert Reader(read).journal == "superseded"


@pytest.mark.parametrize(
    ("top", "fields"),
    [
        ("", {"superseded_by": "none", "false_if": "n/a"}),
        ("", {"status": '"superseded: no"'}),
        ("Superseded by: none\n\n", {}),
        ("**Superseded by:** N/A\n\n", {}),
        ("Deprecated: no\n\n", {}),
    ],
)
def test_a_placeholder_hides_no_drift_and_proposes_no_archive(project, top, fields):
    gone = project.write("src/a.py")
    project.write("src/b.py", "b = 1\n")
    project.page("jobs.md", f"{top}- Jobs start in `src/a.py` and end in `src/b.py`.", age=60, **fields)
    project.commit(age=60)
    gone.unlink()
    project.commit(age=5)
    report = project.scan()
    assert found(report, "path-gone", "error")
    assert not [each for each in report.proposals if each.action == "archive"]
    assert "false_if" not in repr(report)
