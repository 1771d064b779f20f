"""What a checkout cannot show is unknown. What it can prove, it reports."""

import pytest

from tests.helpers import Project, found
from tests.repo.shop import ALL, CART, flagged, having, proposed
from tests.stores import sage_store


@pytest.mark.parametrize(("depth", "errors"), [(1, []), (2, []), (3, ALL)])
def test_a_shallow_clone_proves_the_changes_that_it_holds(shop, depth, errors):
    shop.remember()
    shop.commit(age=60)
    shop.rework()
    shop.commit(age=3)
    shop.commit(age=2)
    report = shop.look(shop.clone(f"--depth={depth}"))
    assert flagged(report) == errors
    assert not having(report, "VERIFIED")
    assert any("shallow" in line for line in report.skipped)


@pytest.mark.parametrize("outside", [True, False])
def test_a_shallow_clone_takes_nothing_for_fresh_or_unchanged(shop, outside):
    if outside:
        shop.keep_memory_outside()
    shop.remember()
    shop.commit(age=60)
    shop.write("lib/tax.py", "RATE = 0\n")
    shop.commit(age=1)
    report = shop.look(shop.clone("--depth=1"))
    assert not [each for each in report.entries if each.freshness == "FRESH"]
    assert not flagged(report) and having(report, "VERIFIED") == ["version.md"]


def point_into(shop, folder):
    """Every way in which memory can name what lies in a folder."""
    shop.page("link.md", f"Read [the guide](../../{folder}/guide.md) first.", age=60)
    shop.page("there.md", "Carts are lists.", age=60, false_if=f"test ! -f {folder}/basket.py")
    shop.page("says.md", "Carts can be emptied.", age=60, false_if=f"'! grep -rq empty_basket {folder}'")
    shop.page("code.md", f"Call `empty_basket()` in `{folder}/basket.py`.", age=60)
    with (shop.memory / "MEMORY.md").open("a") as index:
        index.write(f"- [Guide](../../{folder}/guide.md) — how to sell\n")
    shop.write("CLAUDE.md", f"# Shop\n\n@{folder}/guide.md\n")
    anchors = [
        {"type": "symbol", "path": f"{folder}/basket.py", "symbol": "empty_basket"},
        {"type": "directory", "path": f"{folder}/deep"},
    ]
    sage_store.log(shop.path / sage_store.STORE, [sage_store.record("one", anchors=anchors)])
    shop.commit(age=60)


def fill(project, folder=""):
    project.write(f"{folder}basket.py", CART.replace("cart", "basket"))
    project.write(f"{folder}guide.md", "# Selling\n")
    project.write(f"{folder}deep/note.txt")
    project.commit(age=80)


def findings_of_all(shop, checkout):
    report = shop.scan(*(checkout / each for each in (".claude/memory", "CLAUDE.md", sage_store.STORE)))
    return [(each.path.name, each.rule) for each in report.findings]


@pytest.mark.parametrize(
    "patterns",
    [
        ["--cone", ".claude", ".wrongstack"],
        ["--sparse-index", ".claude", ".wrongstack"],
        ["--no-cone", "/*", "!/kit/", "!/package.json"],
    ],
    ids=lambda patterns: patterns[0],
)
def test_a_sparse_checkout_reports_what_a_whole_one_does(shop, patterns):
    fill(shop, "kit/")
    shop.remember()
    point_into(shop, "kit")
    shop.rework()
    shop.commit(age=20)
    whole = findings_of_all(shop, shop.path)
    assert [name for name, _ in whole] == ALL
    shop.git("sparse-checkout", "set", *patterns)
    assert not (shop.path / "kit").exists()
    assert findings_of_all(shop, shop.path) == whole


def test_a_page_that_is_left_out_keeps_its_index_line(shop):
    shop.remember()
    shop.commit(age=60)
    shop.git("sparse-checkout", "set", "--no-cone", "/*", "!script.md")
    report = shop.look()
    assert len(report.entries) == 3 and not report.findings and "MEMORY.md" not in proposed(report)


def test_an_absent_submodule_is_unknown(shop, tmp_path):
    kit = Project(tmp_path / "kit")
    fill(kit)
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", kit.path, "libs/kit")
    shop.commit(age=70)
    point_into(shop, "libs/kit")
    assert not findings_of_all(shop, shop.path)
    clone = shop.clone()
    assert not findings_of_all(shop, clone)
    assert not having(shop.look(clone), "VERIFIED")
    # Where it is checked out, it can be seen to have lost them.
    shop.git("-C", "libs/kit", "rm", "-rq", ".")
    assert {"CLAUDE.md", "MEMORY.md", "one", "there.md"} <= dict(findings_of_all(shop, shop.path)).keys()


def test_an_absent_submodule_settles_no_conflict(shop, tmp_path):
    kit = Project(tmp_path / "kit")
    fill(kit)
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", kit.path, "kit")
    shop.page("gone.md", "`empty_basket()` was removed. `basket.py` was deleted.")
    shop.page("used.md", "Call `empty_basket()` first. Edit `basket.py` for that.")
    shop.commit(age=10)
    conflicts = found(shop.look(shop.clone()), "conflict")
    assert [each.fix.startswith("Find out") for each in conflicts] == [True] * 4
