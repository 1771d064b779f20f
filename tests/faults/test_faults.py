import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from memory_hygiene.changes import journal, writer
from memory_hygiene.changes.restore import restore
from memory_hygiene.changes.writer import Write
from tests.faults.scenarios import SCENARIOS
from tests.helpers import tree


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the sweep forks for each fault")
@pytest.mark.parametrize("scenario", SCENARIOS)
@pytest.mark.slow
def test_after_any_fault_memory_is_exactly_old_or_exactly_new(scenario):
    argv = [sys.executable, "-m", "tests.faults.sweep", scenario]
    done = subprocess.run(argv, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert min(json.loads(done.stdout)[scenario].values()) >= 15


@pytest.fixture
def crashed(project, monkeypatch):
    """An apply died with both of its edits on disk, and an earlier change before it."""
    page, state = project.page("a.md", "one\n\ntwo"), project.settings().state_dir
    with writer.locked(state, [project.memory]) as held:
        held.commit("remember", [Write(project.memory / "earlier.md", None, b"Earlier.\n")])
        with monkeypatch.context() as dying:
            dying.setattr(writer.Writer, "_tidy", lambda *_: None)
            dying.setattr(journal, "close", lambda *_: sys.exit())
            with pytest.raises(SystemExit):
                edit = Write(page, page.read_bytes(), page.read_bytes().replace(b"one", b"1"))
                held.commit("apply", [edit])
    return page


def test_scan_only_reports_an_interrupted_change(project, crashed):
    before = tree(project.path)
    assert any("was interrupted" in line for line in project.scan().skipped)
    assert tree(project.path) == before


def test_recovery_keeps_what_an_agent_wrote_after_the_crash_and_says_what_it_did(project, crashed, caplog):
    crashed.write_text(crashed.read_text() + "three\n")
    writer.recover(project.settings().state_dir)
    assert crashed.read_text().endswith("\none\n\ntwo\nthree\n")
    assert "Undid the interrupted apply" in caplog.text
    assert journal.unfinished(project.settings().state_dir) is None


def test_restore_after_a_crash_does_not_undo_the_change_before_it(project, crashed):
    assert "interrupted" in restore(project.settings()).what
    assert "one" in crashed.read_text() and (project.memory / "earlier.md").exists()
