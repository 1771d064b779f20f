import pytest

from tests.drift.conftest import AUTH
from tests.helpers import TODAY, entry, found


@pytest.mark.parametrize(
    ("body", "verdict", "reason"),
    [
        ("Login lives in `src/auth.py`.", "VERIFIED", "`src/auth.py` is unchanged since"),
        ("Call `check_password()` first.", "UNVERIFIABLE", "nothing proved line 8"),
        ("Work on branch `main`.", "UNVERIFIABLE", "nothing proved line 8"),
        ("See `src/auth.py` and `~/notes/plan.txt`.", "UNVERIFIABLE", "`~/notes/plan.txt` is not among the"),
        ("Call `Vault.check_password()`.", "UNVERIFIABLE", "`Vault` is not in"),
        ("The port of `src/auth.py` is in progress.", "UNVERIFIABLE", "nothing proved line 8"),
        ("## Pending\n\n- `src/auth.py`", "UNVERIFIABLE", 'nothing proved line 8: "Pending"'),
        ("Ongoing: `src/auth.py`", "UNVERIFIABLE", "nothing proved line 8"),
        ("## Login", "UNVERIFIABLE", "no claim"),
        ("We like short functions.", "UNVERIFIABLE", "nothing proved line 8"),
    ],
)
def test_a_stale_page(app, body, verdict, reason):
    app.page("auth.md", body, age=30)
    row = entry(app.scan(), "auth.md")
    assert row.verdict == verdict and reason in row.reason


def test_a_cited_file_that_changed(app):
    app.page("stale.md", "See `src/auth.py`.", age=30)
    app.page("fresh.md", "See `src/auth.py`.", age=12)
    app.page("hit.md", "See `src/auth.py:6-7`.", age=30)
    app.page("spared.md", "See `src/auth.py:1-3`.", age=30)
    app.page("later.md", "See `src/auth.py`.", age=30, verified_at=str(TODAY))
    app.write("src/auth.py", AUTH.replace("True", "False"))
    app.git("add", "src")
    app.git("commit", "-qm", "Refuse", GIT_COMMITTER_DATE="2026-06-10T12:00:00")
    report = app.scan(all=True)
    assert sorted(each.path.name for each in found(report, "anchor-changed", "note")) == ["hit.md", "stale.md"]
    assert [each.path.name for each in report.entries if each.verdict == "VERIFIED"] == []
    assert "changed since the line" in entry(report, "later.md").reason  # a stamp does not rewrite it


def test_a_change_counts_only_in_the_definitions_that_a_statement_names(app):
    app.page("hit.md", "`check_password()` in `src/auth.py` accepts anyone.", age=30)
    app.page("spared.md", "`login()` in `src/auth.py` returns the user.", age=30)
    app.commit(age=30)
    app.write("src/auth.py", AUTH.replace("True", "False").replace("return user", "return user  # as given"))
    app.commit(age=10)
    (note,) = found(app.scan(), "anchor-changed")
    assert note.path.name == "hit.md" and "`check_password` in" in note.message


def test_an_uncommitted_edit_keeps_a_page_from_verified(app):
    app.page("auth.md", "See `src/auth.py`.", age=30)
    app.write("src/auth.py", AUTH.replace("\n", "\r\n"))
    assert entry(app.scan(), "auth.md").verdict == "VERIFIED"
    app.write("src/auth.py", "rewritten\n")
    assert entry(app.scan(), "auth.md").verdict == "UNVERIFIABLE"


def test_a_time_of_day_dates_a_page_exactly(app):
    app.page("auth.md", "See `src/auth.py`.", modified=f"{TODAY}T09:00:00")
    app.write("src/auth.py", "rewritten\n")
    app.commit()
    assert "changed after" in entry(app.scan(all=True), "auth.md").reason


def test_refs(app):
    app.git("tag", "v1.0")
    known = app.git("rev-parse", "--short", "HEAD").strip()
    body = f"Work continues on branch `feat/sync`, from tag `v1.0` and `{known}`; see `abc1234`."
    app.page("sync.md", f"{body}\n\nBranch `feat/done` was merged.")
    seen = [(each.subject, each.severity) for each in found(app.scan(), "ref-gone")]
    assert seen == [("feat/sync", "warning"), ("abc1234", "note")]
    app.git("branch", "feat/sync")
    assert not found(app.scan(), "ref-gone", "warning")
