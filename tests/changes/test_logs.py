import os

from memory_hygiene.state import runlog


def test_a_root_whose_name_is_not_utf8_arms_the_guard(project):
    settings, root = project.settings(), project.path / os.fsdecode(b"caf\xe9")
    runlog.create(runlog.free_name(settings), settings, [root], dict.fromkeys(runlog.COUNTS, 0), "")
    assert runlog.holding_back(settings, [root])
    assert not runlog.holding_back(settings, [project.path / os.fsdecode(b"caf\xe8")])
