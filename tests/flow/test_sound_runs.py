"""No gate may fail on a sound run. The flows' two halves run here with their real tasks and suites, but no server."""

import os
import shutil
from importlib import import_module
from types import SimpleNamespace

import pytest

from memory_hygiene.changes.restore import restore
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.flows.terminal import Terminal
from memory_hygiene.layouts.roots import enumerate_roots
from tests.helpers import days_ago, tree
from tests.stores import agents, samples

pytestmark = [pytest.mark.xdist_group("flow"), pytest.mark.slow]

KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


class Direct:
    """Stands in for `Steps`."""

    flow_run = SimpleNamespace(deployment_id=None)

    def __init__(self, project):
        self.project, self.terminal, self.published = project, Terminal(), []

    def __call__(self, task, *arguments):
        return task.fn(*arguments).value

    def mapped(self, work, settings):
        return [task.fn(job).value for task, jobs in work for job in jobs]

    def run(self, *paths):
        from memory_hygiene.flows.check import check
        from memory_hygiene.tasks.gates import gate_roots

        settings = self.project.settings()
        roots = enumerate_roots(paths, settings)
        self(gate_roots, roots, settings)
        return check(self, roots, settings, "on_demand", dry_run=False)

    def apply(self, proposals):
        from memory_hygiene.flows.change import change

        return change(self, [each.id for each in proposals], self.project.settings(), {})[0]

    def undo_all(self):
        with pytest.raises(HygieneError, match="no change to undo"):
            while True:
                assert not restore(self.project.settings()).kept


@pytest.fixture
def flow(drifted, monkeypatch):
    direct = Direct(drifted)
    artifacts = import_module("memory_hygiene.tasks.artifacts")
    monkeypatch.setattr(artifacts, "create_markdown_artifact", lambda text, **_: direct.published.append(text))
    return direct


def archives(report):
    return [each for each in report.proposals if each.action == "archive"]


@pytest.mark.parametrize("layout", samples.SAMPLES)
def test_every_layout_beside_another_root(layout, flow, drifted, home):
    body = f"Login lives in `src/auth.py`. The token is {KEY}"
    root = samples.build(layout, drifted, home, body, day=str(days_ago(40)))
    before = tree(drifted.path), tree(root)

    report = flow.run(root, drifted.memory)
    run = flow.apply(report.proposals)

    assert (len(report.run.stamped), run.refused, run.counts["demoted_to_archive"]) == (1, (), 1)
    kept = [*tree(home / "state").items(), *tree(home / "cache").items()]
    assert not [name for name, data in kept if KEY.encode() in data] and KEY not in "".join(flow.published)
    flow.undo_all()
    assert (tree(drifted.path), tree(root)) == before


def test_an_empty_root(flow, drifted):
    (empty := drifted.path / "memory").mkdir()
    assert flow.run(empty).run.counts["entries_checked"] == 0


@pytest.mark.parametrize("together", [True, False])
def test_nested_roots(together, flow, drifted):
    inner = drifted.page("team/gone.md", "Status: retired.", age=40, index=False).parent
    reports = [flow.run(*roots) for roots in ([(drifted.memory, inner)] if together else [[drifted.memory], [inner]])]
    chosen = [each for report in reports for each in archives(report) if each.root == each.path.parent]
    run = flow.apply(chosen)
    assert (run.refused, run.counts["demoted_to_archive"], run.counts["hard_deleted"]) == ((), 2, 0)


def test_a_page_that_was_run_alone_and_with_its_folder(flow, drifted):
    flow.run(drifted.memory)
    run = flow.apply(flow.run(drifted.memory / "login.md").proposals)
    assert run.refused == () and len(run.applied) == 1
    assert "src/login.py" in (drifted.memory / "login.md").read_text()


def test_single_files(flow, drifted):
    report = flow.run(*(drifted.memory / name for name in ("old.md", "login.md", "money.md", "MEMORY.md")))
    run = flow.apply(report.proposals)
    assert (len(report.run.stamped), run.refused, run.counts["demoted_to_archive"]) == (1, (), 1)


def test_a_single_file_whose_folder_has_a_plan_too(flow, drifted):
    whole, alone = flow.run(drifted.memory), flow.run(drifted.memory / "old.md")
    run = flow.apply([*(each for each in whole.proposals if each.action == "update"), *archives(alone)])
    assert run.refused == () and not (drifted.memory / "old.md").exists()


def test_a_state_folder_inside_the_root(flow, drifted):
    (drifted.path / "tracks/_meta").mkdir(parents=True)
    root = shutil.copytree(drifted.memory, drifted.path / "tracks", dirs_exist_ok=True)
    for _ in range(2):
        report = flow.run(root)
        assert flow.apply(report.proposals).refused == ()
    assert report.run.counts["entries_checked"] == 3 and report.run.log.parent == root / "_meta"


def test_an_index_and_no_folder(flow, drifted):
    drifted.write("MEMORY.md", f"- [Note](memory/note.md) — {KEY} · occurrences: 1\n")
    for root in ("memory", "MEMORY.md", "."):
        assert flow.apply(flow.run(root, drifted.memory).proposals).state == "completed"


def test_pages_that_a_repair_creates(flow, drifted):
    (drifted.memory / "MEMORY.md").unlink()
    done = "".join(f"- {days_ago(n)} Learned: always check lead {n} twice {'x' * 200}\n" for n in range(1, 40))
    scout = agents.agent(drifted, long_term=None, actions=done, state="- Lesson: ask twice.\n")
    before = tree(drifted.path)
    run = flow.apply(flow.run(scout, drifted.memory).proposals)
    assert run.refused == () and tree(drifted.path).keys() - before.keys()
    flow.undo_all()
    assert tree(drifted.path) == before


@pytest.mark.parametrize("locked", ["money.md", "."])
def test_what_is_read_only_is_confirmed_and_not_stamped(locked, flow, drifted):
    before = tree(drifted.path)
    os.chmod(drifted.memory / locked, 0o555)
    try:
        assert flow.run(drifted.memory).run.stamped == ()
    finally:
        os.chmod(drifted.memory / locked, 0o755)
    assert tree(drifted.path) == before
    assert [each.age_source for each in drifted.scan().entries if each.path.name == "money.md"] == ["confirmation"]


def test_a_page_that_says_it_has_ended_is_not_made_fresh(flow, drifted):
    drifted.page("ended.md", "Status: retired.\n\nRounding lives in `src/prices.py`.", age=40)
    flow.run(drifted.memory)
    assert "ended.md" in [each.path.name for each in archives(drifted.scan())]


def test_a_root_that_vanishes_during_the_run(flow, drifted, monkeypatch):
    other, mapped = drifted.write("memory/a.md").parent, flow.mapped
    monkeypatch.setattr(flow, "mapped", lambda *arguments: (mapped(*arguments), shutil.rmtree(other))[0])
    assert len(flow.run(drifted.memory, other).run.stamped) == 1
