import os
from dataclasses import replace

from memory_hygiene.state import runlog
from tests.helpers import days_ago


def test_a_root_whose_name_is_not_utf8_arms_the_guard(project):
    settings, root = project.settings(), project.path / os.fsdecode(b"caf\xe9")
    runlog.create(runlog.free_name(settings), settings, [root], dict.fromkeys(runlog.COUNTS, 0), "")
    assert runlog.holding_back(settings, [root])
    assert not runlog.holding_back(settings, [project.path / os.fsdecode(b"caf\xe8")])


def test_old_logs_go_but_not_those_that_are_needed_shared_or_marked_to_keep(project):
    def write(root, age=0):
        settings = project.settings(state_dir=project.path / "state", keep_runs=2, as_of=days_ago(age))
        runlog.create(log := runlog.free_name(settings), settings, [root], dict.fromkeys(runlog.COUNTS, 0), "")
        return settings, log

    other = write(project.path / "other", 30)[1]
    needed, shared, marked, released, *earlier = (write(project.memory, age)[1] for age in range(14, 0, -1))
    project.git("add", "-f", shared)
    marked.write_text(marked.read_text().replace("keep: false", "keep: true"))
    released.write_text(released.read_text().replace("keep: false\n", ""))
    today = []
    for _ in range(5):
        settings, log = write(project.memory)
        today.append(log)
        runlog.prune(replace(settings, keep_runs=2 * (len(today) > 1)), {needed})
        assert earlier[0].exists() == (len(today) == 1)

    assert {*settings.state_dir.glob("*.md")} == {other, needed, shared, marked, released, *earlier[-7:], *today[-2:]}
    assert len({*today}) == 5 and runlog.holding_back(settings, [project.memory]).path == today[-1]
