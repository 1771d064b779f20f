from pathlib import Path

import pytest

from memory_hygiene.facts import examine
from memory_hygiene.pages.page import parse
from memory_hygiene.statements.page import Statements
from memory_hygiene.statements.tense.reader import Reader


def reader_of(text, name="memory/note.md"):
    return Reader(parse(Path(name), text.encode()))


def read(text, token="a.py", name="memory/note.md"):
    reader = reader_of(text, name)
    start = reader.page.text.index(token)
    return reader.read(start, start + len(token))


def claims(text):
    """What the text names, without what it says of those names."""
    groups = [own for kind, own in examine.read(Statements(reader_of(text).page)) if not kind.is_second]
    facts = sorted((each for own in groups for each in own if each.subject), key=lambda each: each.start)
    return [(each.kind, each.target, each.stated) for each in facts]


@pytest.mark.parametrize(
    "text",
    [
        "We removed `a.py`.",
        "Deleted the unused `b.py`, `c.py` and `a.py`.",
        "`a.py` and `b.py` were deleted in March.",
        "`a.py` (deleted) held the cache.",
        "`a.py` — replaced by `b.py`",
        "**Removed:** `a.py`",
        "The cache (`a.py` and its tests) has been removed.",
        "`a.py` was renamed to `b.py`.",
        "Login moved from `a.py` to `b.py`.",
        "`a.py` no longer\nexists.",
        "`a.py` wurde entfernt.",
        "`a.py` wurde nach `b.py` verschoben.",
        "Le fichier `a.py` a été supprimé.",
        "Se eliminó `a.py`.",
        "`a.py` foi removido.",
        "Файл `a.py` удалён.",
        "Видалено `a.py`.",
        "`a.py` è stato rimosso.",
        "`a.py` został usunięty.",
        "`a.py` is verwijderd.",
        "`a.py`는 더 이상 존재하지 않는다.",
        "已删除 `a.py`。",
        "`a.py` 已被移除",
        "`a.py` は削除されました。",
        "`a.py`를 삭제했다.",
    ],
)
def test_a_removal_is_told(text):
    reading = read(text)
    assert reading.past and reading.removed and reading.scope == "token"


@pytest.mark.parametrize(
    "text",
    [
        "Use `b.py` (formerly `a.py`).",
        "Use `b.py` instead of `a.py`.",
        "Edit `b.py`, not `a.py`.",
        "`a.py` → `b.py`",
        "Do not flag the absence of `b.py`, `c.py` or `a.py`.",
        "Do not reference `a.py`.",
        "不要重新引入 `a.py`",
        "`a.py` was slow.",
        "~~Login is in `a.py`~~",
        "## 2026-03-01\n\nLogin is in `a.py`.",
        "## Recent changes (March 2026)\n### Login\n- `a.py` does it",
        "## Changelog\n\n- `a.py` gets retries",
        "## Travaux novembre 2025\n- `a.py` does it",
        "## 15 de março de 2026\n- `a.py` does it",
        "## Latest updates (March 12–17, 2026)\n- `a.py` does it",
        "---\nmetadata:\n  superseded_by: new.md\n---\nLogin is in `a.py`.",
        "- [Login](login.md) (superseded) — in `a.py`",
    ],
)
def test_history_that_tells_no_removal(text):
    reading = read(text)
    assert reading.past and not reading.removed and not reading.as_of


@pytest.mark.parametrize(
    "text",
    [
        "Login lives in `a.py`.",
        "We removed `b.py`. Login lives in `a.py`.",
        "Removed the cache from `a.py`.",
        "`b.py` was removed, `a.py` is the entry point.",
        "Removed `b.py`, added `a.py`.",
        "`b.py` was renamed to `a.py`.",
        "`b.py` → `a.py`",
        "`b.py` → `a.py` → `c.py`",
        "The check in `a.py` was removed.",
        "Fixed in `a.py`, done and merged.",
        "`a.py` was added for retries.",
        "`a.py` removes the stale rows.",
        "Never delete `a.py`.",
        "[Why it was removed](https://example.com/old): `a.py`",
        "`a.py` must not be removed.",
        "## Layout (updated 2026-03-01)\n\nLogin is in `a.py`.",
        "## 2026-03-01\n\nOld news.\n\n## Layout\n\nLogin is in `a.py`.",
        "# Toast banner removed\n\nThe notice is now in `a.py`.",
        "`b.py` wurde nach `a.py` verschoben.",
        "`b.py` を `a.py` に移動した。",
        "`b.py` 已迁移到 `a.py`",
    ],
)
def test_a_cue_covers_its_own_token_only(text):
    assert read(text).past == ""


def test_a_date_on_a_topic_dates_a_description():
    assert read("## Module layout (March 2026)\n- `a.py`: handles login").as_of
    assert not read("## Module layout (March 2026)\n- Added `a.py`").as_of


@pytest.mark.parametrize("name", ["memory/2026-03-01-login.md", "memory/journal/login.md", "memory/changelog.md"])
def test_a_journal_is_history_throughout(name):
    assert read("Login is in `a.py`.", name=name).scope == "page"


@pytest.mark.parametrize("name", ["memory/session.md", "memory/history.md", "memory/code-review.md"])
def test_a_topic_is_no_journal(name):
    assert not read("Login is in `a.py`.", name=name).past


def test_the_outline_marks_structure():
    text = "# T\nFiles:\n- one `x.y`. Two\n  - deep\n\n```sh\n# no heading\n```\n<!-- a\nb -->\n|h|\n|-|\n|r|\n"
    outline = parse(Path("a.md"), text.encode()).outline
    kinds = ["heading", "text", "item", "item", "code", "comment", "row", "row", "row"]
    assert [block.kind for block in outline.blocks] == kinds
    deep = outline.block_at(text.index("deep"))
    assert [outline.text_of(each) for each in outline.lead_ins(deep)] == ["one `x.y`. Two", "Files:"]
    assert text[slice(*outline.sentence_at(text.index("x.y")))] == "one `x.y`. "
    assert not outline.is_prose(text.index("no heading"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`./src/a.py:10-20`", [("path", "src/a.py", "10-20")]),
        ("`src\\a.py`", [("path", "src/a.py", "")]),
        ("`tests/t.py::test_x`", [("path", "tests/t.py", ""), ("symbol", "test_x", "")]),
        ("`docs/My Notes.md`", [("path", "docs/My Notes.md", "")]),
        ("See [it](../../src/a.py#L3) and src/b.py.", [("path", "../../src/a.py", "3"), ("path", "src/b.py", "")]),
        ("`Store::load(id)` and `--dry-run`", [("symbol", "Store.load", "call"), ("symbol", "--dry-run", "")]),
        ("```sh\n$ npm run build && make deploy\n```", [("script", "build", "npm"), ("script", "deploy", "make")]),
        ("`python tools/x.py --fast`", [("path", "tools/x.py", ""), ("command", "--fast", "tools/x.py")]),
        ("- **React**: 18.2.0 and `zod@3.1`", [("version", "React", "18.2.0"), ("version", "zod", "3.1")]),
        ("On branch `feat/x`, tag `rel-1.2`", [("branch", "feat/x", ""), ("tag", "rel-1.2", "")]),
        ("`src/*.py`, `true`, `process.env`, https://example.com/a/b.html, [x](other.md)", []),
        ("Lint `src/ tests/`.", []),
        ("<!-- `a.py` -->\n```python\nopen('src/a.py')\n```", []),
        ("---\nsource: src/a.py\n---\n", []),
    ],
)
def test_claims(text, expected):
    assert claims(text) == expected


@pytest.mark.parametrize("piece", ["`a` ", "(", "a`", "a/", "- ", "removed ", "a.", "A 1 ", "~~`a_b`", "](", "删除"])
def test_a_hostile_line_is_read_to_its_end(piece):
    assert ("path", "src/z.py", "") in claims(f"{piece * (20_000 // len(piece))}\n\nSee `src/z.py`.")


@pytest.mark.parametrize(
    ("text", "removed"),
    [
        ("Deleted files:\n- `b.py`\n- `a.py`", True),
        ("10a. Delete these files:\n- `a.py`", True),
        ("## Files to remove\n- `a.py`", True),
        ("## 廃止されたもの\n- `b.py` の `a.py`", True),
        ("## Fichiers supprimes\n- `a.py`", True),
        ("Delete flow:\n- `a.py` asks first", False),
        ("## Remove a user\n- `a.py` asks first", False),
    ],
)
def test_a_list_of_what_is_taken_away(text, removed):
    reading = read(text)
    assert (reading.removed, bool(reading.past)) == (removed, removed)


@pytest.mark.parametrize(
    ("name", "is_journal"),
    [
        ("memory-bank/previous-work/042_cards.md", True),
        ("memory-bank/history/proposals/cards.md", True),
        ("memory-bank/tasks-completed/cards.md", True),
        ("memory-bank/features/cards.md", False),
        ("memory-bank/web-archive/cards.md", False),
        ("memory-tools/archive/notes/cards.md", False),
        ("archive/app/memory/cards.md", False),
        ("history/notes/cards.md", False),
    ],
)
def test_only_folders_inside_the_memory_make_a_journal(name, is_journal):
    assert bool(read("Login is in `a.py`.", name=name).past) == is_journal


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("```markdown\n# Layout\n- `src/a.py`\n```\n", True),
        ("# Layout\n```md\n- `src/a.py`\n```", True),
        ("# Layout\n```\nsrc/\n\n## Parts\n- `src/a.py`\n\n```sh\nx\n```\n", True),
        ("# Template\n```markdown\nText\n```\nSee `src/a.py`.\n```sh\nls\n```", True),
        ("```\n# T\n\n## Summary\n```\nSee `src/a.py`.\n1. ```\n   ls\n   ```", True),
        ("A page looks so:\n```markdown\n- `src/a.py`\n```\n", False),
        ("```\nsrc/\n\n## Parts\n- `src/a.py`\n```\n", False),
    ],
)
def test_a_fence_around_the_page_or_left_open_hides_nothing(text, named):
    assert (("path", "src/a.py", "") in claims(text)) == named
