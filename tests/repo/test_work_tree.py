"""Staged moves, ignored files, and the age of lines that git does not hold."""

import pytest

from memory_hygiene.core import places
from tests.helpers import found
from tests.repo.shop import PAGES, TAX, flagged, proposed

UNCLEAR = ["path.md", "symbol.md"]


@pytest.mark.parametrize(
    ("cited", "move", "new"),
    [
        ("lib/tax.py", ["lib/tax.py", "lib/sales tax.py"], "lib/sales tax.py"),
        ("tax.py", ["lib/tax.py", "lib/vat.py"], "vat.py"),
        ("lib/tax.py", ["lib", "core"], "core/tax.py"),
        ("lib/", ["lib", "core"], "core/"),
        ("lib/tax.py", ["lib", "app/lib"], "app/lib/tax.py"),
    ],
)
def test_a_staged_move_is_followed(shop, cited, move, new):
    shop.page("tax.md", f"Tax lives in `{cited}`.", age=60)
    shop.commit(age=60)
    (shop.path / "app").mkdir()
    shop.git("mv", *move)
    (finding,) = shop.look().findings
    assert (finding.rule, finding.severity) == ("path-gone", "warning")
    assert [edit.text for edit in finding.repair.edits] == [new.rstrip("/")]


def test_a_staged_move_continues_a_committed_one(shop):
    shop.page("tax.md", PAGES["path.md"], age=60)
    shop.commit(age=60)
    shop.git("mv", "lib/tax.py", "lib/vat.py")
    shop.commit(age=20)
    shop.git("mv", "lib/vat.py", "lib/duty.py")
    shop.write("lib/duty.py", TAX + "ROUND = 2\n")
    (finding,) = shop.look().findings
    assert (finding.severity, finding.fix) == ("error", "Write `lib/duty.py`.")


def test_a_staged_move_repairs_no_shared_page(shop):
    shop.keep_memory_outside()
    shop.page("tax.md", PAGES["path.md"], age=60)
    shop.git("mv", "lib/tax.py", "lib/vat.py")
    report = shop.look()
    assert "lib/vat.py" in found(report, "path-gone", "warning")[0].message and not proposed(report)


@pytest.mark.parametrize(
    ("cited", "on_disk", "is_gone"),
    [
        ("rates.toml", "local/rates.toml", False),
        ("conf/rates.toml", "conf/rates.toml", False),
        ("conf/", "local/conf/other.toml", False),
        ("conf/rates.toml", "local/conf/rates.toml", True),
        ("rates.toml", "node_modules/x/rates.toml", True),
    ],
)
def test_an_ignored_file_is_not_its_deleted_namesake(shop, cited, on_disk, is_gone):
    shop.write("conf/rates.toml")
    shop.page("rates.md", f"Rates live in `{cited}`.", age=60)
    shop.commit(age=60)
    shop.git("rm", "-rq", "conf")
    shop.commit(age=20)
    assert flagged(shop.look()) == ["rates.md"]
    shop.write(".git/info/exclude", f"/{on_disk.partition('/')[0]}/\n")
    shop.write(on_disk)
    assert flagged(shop.look()) == ["rates.md"] * is_gone


@pytest.fixture
def seen(shop):
    """Pages outside git that a scan has found false. Written today, each would read as history."""
    shop.keep_memory_outside()
    for name, subject in zip(UNCLEAR, ("lib/tax.py", "empty_cart()"), strict=True):
        shop.page(name, f"The fix went into `{subject}`.", age=60)
    shop.rework()
    shop.commit(age=20)
    assert flagged(shop.look()) == UNCLEAR
    return shop


def touch(shop):
    for page in shop.memory.iterdir():
        shop.write(page, page.read_text(), age=1)


def edit_elsewhere(shop):
    for name in UNCLEAR:
        shop.write(page := shop.memory / name, page.read_text().replace("---\n\n", "---\n\nAsk Kim.\n\n"), age=1)


def change_line_ends(shop):
    for page in shop.memory.iterdir():
        shop.write(page, page.read_text().replace("\n", "\r\n"), age=1)


@pytest.mark.parametrize("change", [touch, edit_elsewhere, change_line_ends])
def test_a_line_keeps_the_date_when_it_was_first_seen(seen, change):
    change(seen)
    assert flagged(seen.look()) == flagged(seen.look()) == UNCLEAR


@pytest.mark.parametrize("scan_between", [False, True])
def test_a_line_keeps_its_date_in_a_renamed_page(seen, scan_between):
    for name in UNCLEAR:
        (seen.memory / name).rename(seen.memory / f"new-{name}")
    if scan_between:
        seen.look()
    touch(seen)
    assert [name for name in flagged(seen.look()) if name != "MEMORY.md"] == [f"new-{name}" for name in UNCLEAR]


def test_the_record_holds_no_text_and_lies_outside_the_project(seen):
    (record,) = (places.user_state_dir() / "lines").iterdir()
    assert "empty_cart" not in record.read_text()
    assert not seen.git("status", "--porcelain", "--ignored")


@pytest.mark.parametrize("damage", ["", "[]", '{"format": 1, "pages": {"a": 3}}'])
def test_with_a_damaged_record_lines_are_as_old_as_their_pages(seen, damage):
    (record,) = (places.user_state_dir() / "lines").iterdir()
    record.write_text(damage)
    report = seen.look()
    assert flagged(report) == UNCLEAR
    assert [line for line in report.skipped if f"{record} is damaged" in line]
    touch(seen)
    assert not flagged(seen.look())
