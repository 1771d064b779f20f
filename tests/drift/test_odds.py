"""Pages too long for the cues alone: the weights decide between an error and a warning."""

import re
from pathlib import Path

import pytest

from memory_hygiene.statements.tense import odds, terms
from memory_hygiene.statements.tense.features import Features
from tests.drift.test_paths import delete, move, repaired
from tests.drift.test_reader import reader_of
from tests.helpers import found

GUIDE = """# Authentication

The service keeps one session for each browser and stores it in a signed cookie. Every request passes the same
middleware, which loads the user and refuses an expired session.

## Structure

- Login lives in `src/auth.py`
- Each route declares the role that it needs

## Conventions

- Always hash a password before it reaches the database
- Never log a token
- Use the shared fixtures in tests, and keep each test independent of the others
"""
ACCOUNT = """# Task 14: sign-in loop

## What happened

Users were sent back to the form after they had signed in. We reproduced it on staging and traced it to the cookie,
which was written before the session had been saved.

## Work done

- Updated `src/auth.py` and reordered the two calls
- Added a regression test and fixed two lint warnings
- Ran the suite: 48/48 tests passed

## Outcome

The change was reviewed and deployed, and the ticket was closed on the same day.
"""
DATED = GUIDE.replace("# Authentication\n", "# Architecture analysis\n\nDate: 2026-03-01\n")


def weigh(text, name="memory/note.md", token="src/auth.py"):
    reader = reader_of(text, name)
    start = reader.page.text.index(token)
    return odds.TenseModel(reader).weigh(start, start + len(token))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (GUIDE, ["error"]),
        (ACCOUNT, ["warning"]),
        (f"{ACCOUNT}\n## Key files\n\n- `src/auth.py`: the login handler\n", ["error"]),
        (DATED, ["error"]),
        (ACCOUNT.replace("# Task 14: sign-in loop\n", "# Investigation\n\nDate: 2026-03-01\n"), []),
        (DATED.replace("Login lives in `src/auth.py`", "~~Login lives in `src/auth.py`~~"), []),
        (DATED.replace("## Structure", "## Files reviewed"), []),
        (f"{DATED}\n## Deleted files\n\n- `src/auth.py`\n", []),
        (DATED.replace("2026-03-01\n", "2026-03-01\nStatus: resolved\n"), []),
        (GUIDE.replace("# Authentication\n", "# Historical report generator\n"), ["error"]),
        (GUIDE.replace("## Structure", "## Session 2026-03-01"), []),
        (GUIDE.replace("## Structure", "## Files modified"), ["warning"]),
        (GUIDE.replace("# Authentication\n", "# Authentication (deprecated)\n"), ["warning"]),
    ],
    ids=lambda value: "page" if isinstance(value, str) else None,
)
def test_a_description_is_an_error_and_an_account_is_not(app, body, expected):
    app.page("auth.md", body, age=30)
    delete(app, "src/auth.py")
    assert [each.severity for each in found(app.scan(), "path-gone")] == expected


def test_a_dated_report_gets_its_repair(app):
    app.page("auth.md", DATED, age=30)
    move(app, "src/auth.py", "core/auth.py")
    [finding] = found(app.scan(), "path-gone", "error")
    assert "- Login lives in `core/auth.py`\n" in repaired(finding)


def test_a_dated_report_is_silent_on_an_uncommitted_removal(app):
    app.page("auth.md", DATED.replace("- Each route", "- `check_password()` compares the hash\n- Each route"), age=30)
    app.git("revert", "--no-edit", delete(app, "src/auth.py"))
    (app.path / "src/auth.py").unlink()
    report = app.scan()
    assert not found(report, "path-gone") and not found(report, "symbol-gone")


def test_folders_above_the_memory_weigh_nothing():
    assert weigh(GUIDE, "memory-tools/fixes/review/notes/auth.md") == weigh(GUIDE, "code/notes/auth.md")


def test_the_reasons_name_places_and_signs():
    assert "the wording of its sentence" in weigh(ACCOUNT).against


@pytest.mark.parametrize("saved", [lambda text: text.replace("\n", "\r\n"), lambda text: f"\ufeff{text}"])
def test_how_a_page_was_saved_weighs_nothing(saved):
    assert weigh(saved(ACCOUNT)) == weigh(ACCOUNT)


def test_the_weights_are_for_these_zones():
    reader = reader_of(GUIDE)
    start, features = GUIDE.index("src/auth.py"), Features(reader)
    zones = features.of_page | features.of_mention(reader.outline.block_at(start), start, start + 11)
    weighed = set(re.findall(r"(?m)^[^\t]+", Path(odds.WEIGHTS).read_text(encoding="utf-8")))
    assert weighed == {*zones, odds.PRIOR[0]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Fixed `xxx` on 2026-03-01 (PR #12)", ["fixed", "CODE", "on", "DATE", "(", "pr", "PR", ")"]),
        ("- [X] APP-12: 48/48 ✅", ["[x]", "TICKET", ":", "RATIO", "✅"]),
        ("loadUser in a1b2c3d, v1.2", ["NAME", "in", "COMMIT", ",", "VERSION"]),
        ("read-only 已删除", ["read", "only", "已删", "删除"]),
    ],
)
def test_terms(text, expected):
    assert terms.split(text) == expected


@pytest.mark.parametrize("piece", ["a", "a-", "`", "1.", "aB_", "删", "(", "\n- x", "\n## x", "x"])
def test_a_hostile_page_is_weighed(piece):
    text = piece * (40_000 // len(piece))
    assert weigh(f"{text} `src/auth.py` {text}").current < float("inf")
