"""Each test breaks the real condition inside a real run."""

from dataclasses import replace

import pytest

from memory_hygiene.changes import snapshot
from memory_hygiene.changes.compose import Composition
from memory_hygiene.layouts.roots import enumerate_roots
from tests.flow.runs import newest_state, proposal
from tests.helpers import TODAY, tree

pytestmark = pytest.mark.xdist_group("flow")


@pytest.fixture
def ran(prefect_server, monkeypatch):
    """The names of the tasks that were started."""
    from prefect import Task

    names, call = [], Task.__call__
    monkeypatch.setattr(Task, "__call__", lambda task, *a, **k: names.append(task.name) or call(task, *a, **k))
    return names


@pytest.fixture
def spoil(monkeypatch):
    def wrap(target, change):
        from importlib import import_module

        module, _, name = f"memory_hygiene.{target}".rpartition(".")
        real = getattr(import_module(module), name)
        monkeypatch.setattr(f"{module}.{name}", lambda *arguments: change(real(*arguments)))

    return wrap


@pytest.fixture
def stops_at(drifted, hygiene, ran):
    def expect(gate, *words, command=("run",)):
        before, logs = tree(drifted.path), {log: log.read_bytes() for log in drifted.state.glob("*.md")}
        status, report = hygiene(*command)
        assert (status, report["run"]["state"], ran[-1]) == (2, "failed", gate)
        for part in (f"{gate} failed", *words):
            assert part in hygiene.errors
        assert tree(drifted.path) == before
        assert {log: log.read_bytes() for log in drifted.state.glob("*.md")} == logs

    return expect


def test_g1_a_miscounted_root(drifted, spoil, stops_at):
    spoil("tasks.enumerate.enumerate_roots", lambda roots: (replace(roots[0], entries=3, pages=roots[0].pages[1:]),))
    stops_at("G1 roots", "each count equals a fresh listing", str(drifted.memory), "entries_on_disk=4")


def test_g2_a_null_age(spoil, stops_at):
    spoil("tasks.classify.classify", lambda rows: (replace(rows[0], age_days=None, freshness="FRESH"), *rows[1:]))
    stops_at("G2 roster", "no unknown age is FRESH", "login.md")


def test_g3_a_missing_verdict(spoil, stops_at):
    spoil("tasks.conclude.conclude", lambda pair: ((replace(pair[0][0], verdict=None), *pair[0][1:]), pair[1]))
    stops_at("G3 verdicts", "every stale entry has a verdict", "login.md")


def test_g4_a_truncated_tarball(spoil, stops_at):
    spoil("changes.snapshot.take", lambda taken: taken.path.write_bytes(taken.path.read_bytes()[:-5]) and taken)
    stops_at("G4 snapshot", "the tarball reopens")


def test_g4_a_snapshot_of_the_wrong_root(drifted, monkeypatch, stops_at):
    drifted.write("other/memory/money.md")
    wrong, take = enumerate_roots(["other/memory"], drifted.settings()), snapshot.take
    monkeypatch.setattr(snapshot, "take", lambda _, state_dir: take(wrong, state_dir))
    stops_at("G4 snapshot", "spans every existing root", "holds each file about to change")


def test_g5_a_placeholder_count_takes_the_stamp_back(spoil, stops_at, ran):
    spoil("flows.check.run_counts", lambda counts: counts | {"merged": "N"})
    stops_at("G5 counts", "every count is an integer", "merged")
    assert "stamp" in ran


def test_g5_stops_an_apply_whose_log_holds_a_placeholder(drifted, hygiene, stops_at):
    report = hygiene("run")[1]
    log = drifted.state / f"memory_hygiene_{TODAY}.md"
    log.write_text(log.read_text().replace("merged: 0", "merged: TBD"))
    stops_at("G5 counts", "TBD", command=("apply", proposal(report, "archive")["id"]))


def test_g5_takes_back_a_page_that_left_without_reaching_the_archive(hygiene, monkeypatch, stops_at):
    report, writes = hygiene("run")[1], Composition.writes
    monkeypatch.setattr(Composition, "writes", lambda *a: [each for each in writes(*a) if each.before is not None])
    stops_at("G5 counts", "is in the archive", "hard_deleted", command=("apply", proposal(report, "archive")["id"]))
    kind, _, message = newest_state()
    assert kind == "FAILED" and message.startswith("Not applied: archive old.md") and "G5 counts failed" in message


def test_pages_written_during_a_run_are_set_aside(drifted, spoil, hygiene):
    def agent_writes(entries):
        drifted.page("new.md", "Just written.")
        drifted.page("money.md", "Rewritten.", index=False)
        (drifted.memory / "manners.md").unlink()
        return entries

    spoil("tasks.classify.classify", agent_writes)

    status, report = hygiene("run")

    assert (status, report["run"]["state"], report["run"]["stamped"]) == (1, "pending", [])
    aside = [line for line in report["skipped"] if "set aside" in line]
    assert all(any(name in line for line in aside) for name in ("new.md", "money.md", "manners.md"))
