"""What a restore undoes is pending again."""

from dataclasses import replace

import pytest

from memory_hygiene.agent import proposals as agents
from memory_hygiene.changes import snapshot
from memory_hygiene.changes.restore import prunable, restore
from memory_hygiene.core.model import Run
from memory_hygiene.pipeline import decisions, pending, recording
from memory_hygiene.state import dismissals, plans
from memory_hygiene.state import ledger as ledgers
from tests.helpers import approve, tree


class Queue:
    def __init__(self, project):
        self.project, self.settings = project, project.settings()
        self.run()

    def run(self):
        self.report = report = self.project.scan()
        report = replace(report, proposals=pending.lasting(report.roots[0], self.settings) + report.proposals)
        recording.record_run(report, Run("pending", counts=recording.run_counts(report)), "cron", {}, self.settings)

    def pending(self, page=""):
        found = [each for plan in pending.load(self.settings) for each in plan.proposals]
        return sorted((each for each in found if page in ("", each.path.name)), key=lambda each: each.id)

    def apply(self, proposals):
        affected, applied = pending.load(self.settings), approve(self.project, self.report, proposals)
        assert proposals and not applied.refused
        recording.record_change(affected, applied, recording.accounts(affected, applied), self.settings)


@pytest.fixture
def queue(drifted):
    drifted.write("src/cart.py", "def add():\n    return 1\n")
    drifted.page("shop.md", "The cart is `src/cart.py`, and login is `src/auth.py`.\n\nBe quick.\n\nThe end.", age=40)
    drifted.page("vague.md", "Customers like blue.", age=40)
    drifted.page("told.md", "Always edit `src/cart.py` first.", type="feedback", age=40)
    drifted.commit("Add a cart", age=40)
    drifted.git("mv", "src/cart.py", "src/basket.py")
    drifted.commit("Rename the cart", age=5)
    return Queue(drifted)


def test_all_that_was_approved_comes_back_with_no_mark_left_and_applies_again(queue, drifted):
    agents.propose("money.md", "Totals are rounded.", "they are", "", queue.report.roots, queue.settings)
    before, state = queue.pending(), queue.settings.state_dir
    assert {each.action for each in before} >= {"update", "archive", "confirm"} and "agent" in str(before)
    queue.apply(before)
    after = tree(drifted.path)
    assert not queue.pending()

    assert restore(queue.settings).reopened == len(before)

    assert queue.pending() == before and drifted.scan().proposals == queue.report.proposals
    ledger = ledgers.load(state, drifted.memory)
    assert (ledger.confirmed, ledger.repaired, ledger.repaired_on, dismissals.load(state)) == ({}, {}, {}, {})
    queue.apply(queue.pending())
    assert tree(drifted.path) == after


@pytest.mark.parametrize("run_between", [False, True])
def test_what_waited_on_the_same_line_still_applies_and_is_there_once(queue, drifted, run_between):
    before = queue.pending("shop.md")
    queue.apply(before[:1])
    if run_between:
        queue.run()

    restore(queue.settings)

    assert len(before) == 2 and queue.pending("shop.md") == before


def test_what_was_dismissed_since_stays_away(queue):
    first, second = queue.pending("shop.md")
    queue.apply([first])
    decisions.dismiss(queue.pending("shop.md"), "not a problem", queue.settings)
    restore(queue.settings)
    assert queue.pending("shop.md") == [first] != [second]


def test_on_a_page_that_was_edited_since_they_come_back_under_new_ids(queue, drifted):
    before, page = queue.pending("shop.md"), drifted.memory / "shop.md"
    queue.apply(before)
    page.write_text(page.read_text().replace("About shop", "All about the shop"))
    repaired = page.read_text()

    restore(queue.settings)

    assert "src/cart.py" in page.read_text()
    assert {each.id for each in queue.pending("shop.md")}.isdisjoint(each.id for each in before)
    queue.apply(queue.pending("shop.md"))
    assert page.read_text() == repaired


def test_a_snapshot_reopens_the_pages_that_it_brings_back_and_undoing_it_closes_them(queue):
    before, state = queue.pending("shop.md"), queue.settings.state_dir
    queue.apply([before[0], *queue.pending("login.md")])
    queue.apply(queue.pending("shop.md"))

    restore(queue.settings, snapshot.listed(state)[-1].name, ["shop.md"])
    assert (queue.pending("shop.md"), queue.pending("login.md")) == (before, [])

    restore(queue.settings)
    assert not queue.pending("shop.md")
    assert sum(file.name.startswith("settled-") for file in prunable(state, 1)) == 1


def test_a_damaged_plan_does_not_stop_the_way_back(queue, drifted, caplog):
    before = tree(drifted.path)
    queue.apply(queue.pending("login.md"))
    assert plans.stored(queue.settings.state_dir)
    (file := next((queue.settings.state_dir / "plans").glob("*.json"))).write_text("{")
    restore(queue.settings)
    assert tree(drifted.path) == before and f"{file} is damaged" in caplog.text
