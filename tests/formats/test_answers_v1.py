"""Answers that format 1 wrote. They are never regenerated: their keys and digests must go on meaning the same."""

import shutil
from pathlib import Path

from memory_hygiene.state.answers import SHARED_FILE
from tests.helpers import entry
from tests.judge.loop import asked

KEPT = Path(__file__).parent / "v1-answers"


def restored(project):
    project.write("src/refunds.py", (KEPT / "refunds.py.txt").read_bytes())
    project.write(project.memory / "refunds.md", (KEPT / "refunds.md").read_bytes())
    project.commit(age=40)
    assert len(asked(project)) == 2


def test_kept_answers_still_verify(project):
    restored(project)
    shutil.copytree(KEPT / "answers", project.settings().state_dir / "answers")
    assert entry(project.scan(), "refunds.md").verdict == "VERIFIED"


def test_shared_answers_still_quiet(project):
    restored(project)
    shutil.copy(KEPT / SHARED_FILE, project.path)
    assert not asked(project)
