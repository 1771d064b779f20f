from pathlib import Path

import pytest

from memory_hygiene.state import runlog
from tests.helpers import days_ago

ONE, OTHER = Path("/memory/one"), Path("/memory/価格 😀")


@pytest.fixture
def log(project):
    def write(age, roots=(ONE,), offline=False):
        settings = project.settings(as_of=days_ago(age), offline=offline)
        file = runlog.free_name(settings)
        runlog.create(file, settings, roots, dict.fromkeys(runlog.COUNTS, 0), f"Checked {roots}")
        return file

    return write


@pytest.fixture
def held(project):
    return lambda *roots, **flags: bool(runlog.holding_back(project.settings(**{"offline": False, **flags}), roots))


@pytest.mark.parametrize(("age", "holds"), [(0, True), (6, True), (7, False), (-1, False)])
def test_a_log_holds_for_under_seven_days(log, held, age, holds):
    log(age)
    assert held(ONE) == holds
    assert not held(ONE, cadence_days=0)


@pytest.mark.parametrize("count", ["", "merged:\n", "merged: N\n", "merged: <n>\n", "merged: 1.5\n", "merged: -1\n"])
def test_a_log_without_a_true_count_arms_nothing(log, held, count):
    file = log(1)
    file.write_text(file.read_text().replace("merged: 0\n", count))
    assert not held(ONE)


def test_a_damaged_log_hides_no_good_one(log, held):
    log(1).write_bytes(b"\0\xff\1")
    assert not held(ONE)
    log(2)
    assert held(ONE)


def test_an_offline_log_holds_back_only_offline_runs(log, held):
    log(1, offline=True)
    log(1, [OTHER])
    assert (held(ONE, offline=True), held(ONE), held(OTHER, offline=True)) == (True, False, True)


def test_every_root_needs_a_log(log, held):
    log(1)
    assert (held(OTHER), held(ONE, OTHER), held()) == (False, False, False)
    log(2, [OTHER])
    assert held(ONE, OTHER)


def test_a_second_run_in_a_day_loses_nothing_of_the_first(log, held):
    first = log(0)
    before = first.read_bytes()
    assert log(0, [OTHER]) != first
    assert first.read_bytes() == before
    assert held(ONE, OTHER)
