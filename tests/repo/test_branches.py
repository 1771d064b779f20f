"""Which revisions judge memory: its own checkout if git holds it, else the default branch as well."""

import pytest

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.layouts.sage.anchors import UNCHECKED
from memory_hygiene.pipeline.since import scan_since
from tests.helpers import found
from tests.repo.shop import ALL, TAX, flagged, having, manifest, proposed
from tests.stores import sage_store

PROVABLE = ["path.md", "version.md"]


@pytest.fixture
def shared(shop):
    shop.keep_memory_outside()
    shop.remember()
    return shop


def rework_on(shop, *checkout, age=20):
    shop.git("checkout", "-q", *checkout)
    shop.rework()
    return shop.commit("Rework", age=age)


def assert_only_warned(report, branch):
    assert not flagged(report) and not having(report, "DRIFTED") and not having(report, "VERIFIED")
    assert not proposed(report)
    assert flagged(report, "warning") == ALL
    assert all(each.message.endswith(f"false once this merges into {branch}") for each in report.findings)


def test_the_default_branch_verifies_and_condemns(shared):
    assert having(shared.look(), "VERIFIED") == PROVABLE
    rework_on(shared, "main")
    assert flagged(shared.look()) == ALL
    shared.git("checkout", "-qb", "later")
    shared.commit(age=5)
    report = shared.look()
    assert flagged(report) == having(report, "DRIFTED") == ALL
    assert [each.path.name for each in report.proposals if each.action == "update" and not each.way] == PROVABLE


@pytest.mark.parametrize(
    ("name", "checkout"), [("main", ["-b", "idea"]), ("main", ["--detach"]), ("master", ["-b", "idea"])]
)
def test_unmerged_work_only_warns(shared, name, checkout):
    shared.git("branch", "-M", name)
    rework_on(shared, *checkout)
    assert_only_warned(shared.look(), name)


def test_a_worktree_answers_to_the_branch_of_the_main_checkout(shared):
    shared.git("branch", "-M", "trunk")
    rework_on(shared, "-b", "idea")
    shared.git("checkout", "-q", "trunk")
    assert_only_warned(shared.look(shared.worktree("idea")), "trunk")


@pytest.mark.parametrize("remote", ["origin", "company"])
def test_the_head_of_the_remote_outranks_a_branch_called_main(shared, remote):
    shared.git("branch", "trunk")
    rework_on(shared, "main")
    shared.git("checkout", "-q", "trunk")
    clone = shared.clone("--origin", remote)
    shared.git("-C", clone, "checkout", "-q", "main")
    assert_only_warned(shared.look(clone), "trunk")


def test_the_setting_names_the_default_branch(shared):
    shared.git("branch", "release/1")
    rework_on(shared, "main")
    assert flagged(shared.look()) == ALL
    assert_only_warned(shared.look(default_branch="release/1"), "release/1")
    with pytest.raises(HygieneError, match="no branch 'nowhere'"):
        shared.look(default_branch="nowhere")


@pytest.mark.parametrize("where", ["branch", "detached", "not pulled"])
def test_an_old_checkout_hides_no_change(shared, where):
    shared.git("branch", "old")
    clone = shared.clone()
    rework_on(shared, "main")
    shared.git("-C", clone, "fetch", "-q")
    shared.git("checkout", "-q", "old", *["--detach"] * (where == "detached"))
    report = shared.look(clone if where == "not pulled" else None)
    assert flagged(report, "warning") == ALL
    assert all(each.message.startswith(("on main, ", "on origin/main, ")) for each in report.findings)
    assert not flagged(report) and not having(report, "VERIFIED") and not proposed(report)


def test_an_old_checkout_condemns_no_newer_page(shop):
    shop.keep_memory_outside()
    rework_on(shop, "main", age=80)
    shop.git("branch", "old")
    shop.build()
    shop.commit("Back again", age=70)
    shop.remember()
    shop.git("checkout", "-q", "old")
    report = shop.look()
    assert not report.findings and not having(report, "VERIFIED") and not proposed(report)


@pytest.mark.parametrize("committed", [True, False])
def test_what_only_unmerged_work_bears_out_is_not_verified(shop, committed):
    shop.keep_memory_outside()
    shop.git("checkout", "-qb", "idea")
    shop.write("lib/gift.py", TAX, age=70)
    shop.write("package.json", manifest("3.5.2"), age=70)
    if committed:
        shop.commit(age=70)
    shop.page("path.md", "Gifts live in `lib/gift.py`.", age=60)
    shop.page("version.md", "We use Vue 3.5.2.", age=60)
    report = shop.look()
    assert not flagged(report) and not having(report, "VERIFIED") and not proposed(report)
    shop.commit(age=70)
    shop.git("branch", "-f", "main")
    assert having(shop.look(), "VERIFIED") == PROVABLE


def test_branches_that_differ_on_the_repair_get_none(shared):
    shared.git("branch", "idea")
    rework_on(shared, "main")
    shared.git("checkout", "-q", "idea")
    shared.git("mv", "lib/tax.py", "lib/duty.py")
    shared.write("package.json", manifest("4.0.0", "lint"))
    shared.commit(age=10)
    report = shared.look()
    assert flagged(report) == PROVABLE
    assert not [each for each in report.proposals if each.action != "confirm" and each.edits]


@pytest.mark.parametrize("committed", [True, False])
def test_a_condition_that_only_unmerged_work_meets_archives_nothing(shop, committed):
    shop.keep_memory_outside()
    shop.page("tax.md", "Tax is added by hand.", age=60, false_if="test ! -f lib/tax.py")
    rework_on(shop, "-b", "idea") if committed else shop.rework()
    report = shop.look()
    assert flagged(report, "warning") == ["tax.md"] and not flagged(report) and not proposed(report)


def test_a_branch_settles_no_conflict(shop):
    shop.keep_memory_outside()
    shop.write("lib/limits.py", "MAX_ITEMS = 20\n")
    shop.commit(age=80)
    shop.page("twenty.md", "`MAX_ITEMS` is 20.")
    shop.page("fifty.md", "`MAX_ITEMS` is 50.")
    assert flagged(shop.look(), "warning") == ["fifty.md"]
    shop.git("checkout", "-qb", "idea")
    shop.write("lib/limits.py", "MAX_ITEMS = 50\n")
    shop.commit(age=10)
    conflicts = found(shop.look(), "conflict")
    assert [each.fix.startswith("Find out") for each in conflicts] == [True, True]


def test_a_branch_neither_breaks_nor_confirms_an_anchor(shop):
    anchors = {
        "file": {"type": "file", "path": "lib/tax.py"},
        "name": {"type": "symbol", "path": "lib/cart.py", "symbol": "empty_cart"},
        "new": {"type": "file", "path": "lib/vat.py"},
    }
    records = [sage_store.record(name, f"About a {name}.", anchors=[each]) for name, each in anchors.items()]
    sage_store.log(shop.path / sage_store.STORE, records)
    shop.write(".gitignore", ".wrongstack/\n")
    shop.commit(age=60)
    rework_on(shop, "-b", "idea")
    report = shop.scan(sage_store.STORE, all=True)
    assert not report.findings and all(UNCHECKED in each.reason for each in report.entries)
    shop.git("branch", "-f", "main")
    assert flagged(shop.scan(sage_store.STORE)) == ["file", "name"]


def test_committed_memory_is_judged_by_its_own_branch(shop):
    shop.remember()
    shop.commit(age=60)
    shop.git("branch", "old")
    rework_on(shop, "-b", "idea")
    assert flagged(shop.look()) == ALL
    shop.git("branch", "-f", "main")
    report = shop.look(shop.worktree("old"))
    assert not report.findings and having(report, "VERIFIED") == PROVABLE


def test_ignored_memory_inside_the_project_serves_every_branch(shop):
    shop.write(".git/info/exclude", ".claude/\n")
    shop.remember()
    rework_on(shop, "-b", "idea")
    assert_only_warned(shop.look(), "main")


@pytest.mark.parametrize("outside", [True, False])
def test_since_reports_what_the_branch_causes(shop, outside):
    if outside:
        shop.keep_memory_outside()
    shop.write("lib/fax.py")
    shop.remember()
    shop.page("fax.md", "Faxes are sent by `lib/fax.py`.", age=60)
    shop.commit(age=60)
    shop.git("rm", "-q", "lib/fax.py")
    shop.commit(age=40)
    shop.git("checkout", "-qb", "idea")

    def caused(ref):
        return flagged(scan_since([str(shop.memory)], ref, shop.settings(project=shop.path), print))

    shop.rework()
    assert caused("HEAD") == ALL
    shop.commit(age=20)
    assert (caused("main"), caused("HEAD"), caused("main~1")) == (ALL, [], ["fax.md", *ALL])


@pytest.mark.parametrize("outside", [True, False])
@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_a_change_that_was_merged_after_the_page_counts(shop, outside, how):
    shop.write("lib/ship.py", "DAYS = 2\n")
    shop.commit(age=85)
    shop.git("checkout", "-qb", "idea")
    shop.write("lib/ship.py", "DAYS = 5\n")
    rework_on(shop, "idea", age=80)
    shop.git("checkout", "-q", "main")
    if outside:
        shop.keep_memory_outside()
    shop.remember()
    shop.page("ship.md", "Shipping lives in `lib/ship.py`.", age=60)
    shop.commit(age=60)
    shop.git("merge", "-q", "--no-commit", how, "idea")
    shop.commit("Merge idea", age=20)
    report = shop.look()
    assert flagged(report) == ALL
    assert [each.subject for each in found(report, "anchor-changed")] == ["lib/ship.py"]


def test_a_change_that_the_writer_had_is_none(shop):
    shop.git("checkout", "-qb", "idea")
    shop.write("lib/tax.py", TAX + "ROUND = 2\n")
    shop.commit(age=70)
    shop.remember()
    shop.commit(age=60)
    shop.git("checkout", "-q", "main")
    shop.commit(age=50)
    shop.git("merge", "-q", "--no-commit", "--no-ff", "idea")
    shop.commit("Merge idea", age=20)
    assert having(shop.look(), "VERIFIED") == PROVABLE
