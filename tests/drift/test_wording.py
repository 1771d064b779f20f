"""How a line is worded and placed decides between an error, a warning and nothing."""

import pytest

from tests.drift.test_manifests import change
from tests.drift.test_paths import delete
from tests.drift.test_reader import claims, read
from tests.helpers import found

RECORD = "# Login fix\n**Date:** 2026-03-01\n**Status:** Complete\n\n"


def severities(app, rule="path-gone"):
    return [each.severity for each in found(app.scan(), rule)]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Login lives in `src/auth.py`.", ["error"]),
        ("| Screen (e.g. login) | `src/auth.py` |", ["error"]),
        ("- [x] Login (`src/auth.py`)", ["error"]),
        ("**Root cause:** `src/auth.py` trusts the cookie.", ["error"]),
        ("Files to modify:\n- `src/auth.py`", ["error"]),
        ("# Architecture - March 2026\n- `src/auth.py`: handles login", ["error"]),
        ("If login fails, read `src/auth.py`.", ["error"]),
        ("Keep modules small (e.g. `src/auth.py`).", ["error"]),
        ("- [x] Created `src/auth.py`", ["error"]),
        (f"{RECORD}## Results\n- Fixed the check in `src/auth.py`\n- All 12 tests passed", ["warning"]),
        ("- 영향 파일: `src/util.py`, `src/auth.py`", ["warning"]),
        ("In the 2026-03-01 session, the cookie check sat in `src/auth.py`.", ["warning"]),
        ("- Tighten the check in `src/auth.py`. (2026-03-01 18:30)", ["warning"]),
        ("## Naming conventions\n- Modules are lower case: `src/auth.py`", ["warning"]),
        ("> **DEPRECATED:** kept for reference.\n\nLogin lives in `src/auth.py`.", ["warning"]),
        ("> SUPERSEDED 2026-05-04. See the new design.\n\nLogin lives in `src/auth.py`.", ["warning"]),
        ("**Veraltet:** nur zum Nachlesen.\n\nDer Login liegt in `src/auth.py`.", ["warning"]),
        ("Superseded tokens are refused by `src/auth.py`.", ["error"]),
        ("Fixed in `src/auth.py`, done and merged.", ["error"]),
        ("`src/login.py` was renamed to `src/auth.py`.", ["error"]),
        ("# Review\nDate: 2026-03-01\n\nLogin lives in `src/auth.py`.", []),
        ("Deprecated calls are refused by `src/auth.py`.", ["error"]),
        (f"{RECORD}## Solution\nWe added the check to `src/auth.py`.", ["warning"]),
        (f"{RECORD}## Key files\n- `src/auth.py`", ["error"]),
        ("## Solution\nThe check goes into `src/auth.py`.", ["error"]),
        ("- src/auth.py → core/auth.py", []),
        ("Login lives in `src/auth.py`. Later, `auth.py` was deleted.", []),
        ("Login lives in `src/auth.py`. Later, `lib/auth.py` was deleted.", ["error"]),
        ("If nested `auth.py` files exist, the deepest wins.", []),
        ("**Files modified:**\n- `src/auth.py`", ["warning"]),
        ("## Fichiers modifies\n- `src/auth.py`", ["warning"]),
        ("## Changed files\n- `src/auth.py`", ["warning"]),
        ("# Architecture review - March 2026\n- `src/auth.py`: handles login", []),
        ("If `src/auth.py` exists, extend it.", []),
        ("Read `src/auth.py` (if present).", []),
    ],
)
def test_a_line_written_before_the_removal(app, body, expected):
    app.page("auth.md", body, age=30)
    app.commit("Remember", age=30)
    delete(app, "src/auth.py", age=10)
    assert severities(app) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("## Layout\n- `src/auth.py`: handles login", ["error"]),
        ("# Checklist\n1. Run `src/auth.py`.", ["error"]),
        ("## Layout\n`src/auth.py` checks the password and removes the session.", ["error"]),
        ("## Layout\n- `src/auth.py` is dead code", ["error"]),
        ("**How to apply:** put new checks in `src/auth.py`.", ["error"]),
        ("## Generated files\n- `src/auth.py`", ["warning"]),
        ("# Login\n`src/auth.py` trusts the cookie.", ["warning"]),
        ("## Login\nThe outage was long. `src/auth.py` trusts the cookie.", ["warning"]),
        ("## Layout (March 2026)\n- `src/auth.py`: handles login", ["warning"]),
        ("## Login\n**Root cause:** `src/auth.py` trusts the cookie.", []),
    ],
)
def test_a_line_written_after_the_removal(app, body, expected):
    delete(app, "src/auth.py", age=40)
    app.page("auth.md", body)
    app.commit("Remember", age=30)
    assert severities(app) == expected


def test_an_undated_line_about_a_deletion(app):
    delete(app, "src/auth.py", age=40)
    app.page("auth.md", "Zero callers of `src/auth.py` before deletion.", age=30)
    assert not severities(app)


def test_the_plainest_mention_is_the_one_reported(app):
    delete(app, "src/auth.py", age=40)
    app.page(
        "auth.md", "Earlier we argued about how `src/auth.py` reads cookies.\n\nLogin lives in `src/auth.py`.", age=30
    )
    [finding] = found(app.scan(), "path-gone", "error")
    assert finding.path.read_text().split("\n")[finding.line - 1].startswith("Login lives")


def test_a_namesake_explains_why_the_code_names_a_data_file(app):
    app.write("a/form.xml", "<a/>")
    app.write("b/form.xml", "<b/>")
    app.write("src/load.py", "open('form.xml')")
    app.page("form.md", "The form is `a/form.xml`.", age=30)
    app.commit(age=30)
    delete(app, "a/form.xml", age=10)
    assert severities(app) == ["error"]


def test_a_dotfile_named_after_its_removal_may_be_local(app):
    app.write(".mcp.json", "{}")
    app.commit(age=50)
    delete(app, ".mcp.json", age=40)
    app.page("tools.md", "## Setup\n- Servers are listed in `.mcp.json`")
    app.commit("Remember", age=30)
    assert severities(app) == ["warning"]


@pytest.mark.parametrize(
    ("text", "token", "is_past"),
    [
        ("`load(path)` → `is_ready`", "load(path)", False),
        ("`a.py` → `load()`", "a.py", False),
        ("`load(path)` → `read(path)`", "load(path)", True),
        ("`load()` → `read`", "load()", True),
    ],
)
def test_an_arrow_renames_like_to_like(text, token, is_past):
    assert bool(read(text, token).past) == is_past


def test_names():
    read_as = {kind: target for kind, target, _ in claims("`Dockerfile.worker`")}
    assert read_as["path"] == "Dockerfile.worker" and "symbol" not in read_as
    assert "branch" not in [kind for kind, *_ in claims("Work on a branch `feat/story-NN`.")]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Requires httpx 0.27", ["error"]),
        ("The client needs httpx 0.27 for its transport layer.", ["error"]),
        ("Requires httpx 0.27 or later.", []),
        ("Requires httpx 0.27+.", []),
        ("**Issue**: the manifest needs httpx 0.27, which is yanked.", ["warning"]),
        ("Requires at least httpx 0.27.", []),
    ],
)
def test_a_required_version(project, body, expected):
    change(project, "requirements.txt", "httpx==0.27.0", "httpx==0.28.1", body)
    assert severities(project, "version-changed") == expected


def test_the_evidence_names_the_signs_of_history(app):
    app.page("auth.md", f"{RECORD}## Solution\nWe added the check to `src/auth.py`.", age=30)
    delete(app, "src/auth.py", age=10)
    [finding] = found(app.scan(), "path-gone")
    assert "may be meant as history (a finished status, " in finding.evidence
