"""Files that format 1 wrote. They are never regenerated: every later release must open them."""

import json
import shutil
from pathlib import Path

import pytest

from memory_hygiene.changes import journal, snapshot, tarballs, writer
from memory_hygiene.changes.restore import restore
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.state import plans, runlog
from memory_hygiene.state.records import key_of
from tests.helpers import TODAY, approve, entry, tree

KEPT, WRITTEN_AT = Path(__file__).parent / "v1", b"/srv/example"


@pytest.fixture
def state(project, monkeypatch):
    """The kept files, with their recorded paths pointed at this test's folder."""
    base = project.path.parent
    here = json.dumps(base.as_posix())[1:-1].encode()
    shutil.copytree(KEPT / "claude", project.path / ".claude", dirs_exist_ok=True)
    for file in (each for each in shutil.copytree(KEPT / "state", base / "state").rglob("*") if each.is_file()):
        if file.suffix == ".tgz":
            tarballs.write(
                file, [each._replace(data=each.data.replace(WRITTEN_AT, here)) for each in tarballs.read(file)]
            )
        else:
            file.write_bytes(file.read_bytes().replace(WRITTEN_AT, here))
    for file in base.glob("state/ledgers/*"):
        file.rename(file.with_stem(key_of(project.memory)))
    monkeypatch.setenv("MEMORY_HYGIENE_STATE_DIR", str(base / "state"))
    return base / "state"


def test_a_roots_files_keep_their_names():
    assert [file.stem for file in KEPT.glob("state/plans/*")] == [key_of(Path("/srv/example/project/.claude/memory"))]


def test_the_plan_still_applies(project, state):
    (plan,) = plans.stored(state)
    assert [each.action for each in plan.proposals if each.edits] == ["update", "archive", "index"]
    assert not approve(project, project.scan(), plan.proposals).refused
    pages = tree(project.memory)
    assert b"`src/login.py`" in pages["login.md"] and b"lost.md" in pages["MEMORY.md"] and "older.md" not in pages


def test_the_journal_still_undoes(project, state):
    assert [record.kind for record in journal.history(state)] == ["apply", "stamp"]
    restore(project.settings())
    restore(project.settings())
    pages = tree(project.memory)
    assert b"superseded" in pages["old.md"] and b"verified_at" not in pages["money.md"]


def test_an_interrupted_journal_is_still_settled(project, state):
    closed = max(state.glob("journal/*.json"))
    (state / "journal/open.json").write_text(closed.read_text())
    writer.recover(state)
    assert journal.unfinished(state) is None and not (project.memory / "old.md").exists()


def test_the_snapshot_still_opens_and_restores(project, state):
    assert len(snapshot.open_snapshot(min(KEPT.glob("state/*.tgz"))).files) == 7
    shutil.rmtree(project.memory)
    restore(project.settings(), snapshot.listed(state)[-1].name)
    assert len(tree(project.memory)) == 7


def test_the_log_still_arms_the_guard_and_the_confirmation_holds(project, state):
    log = runlog.holding_back(project.settings(), [project.memory])
    assert (log.date, log.counts["entries_checked"], log.counts["demoted_to_archive"]) == (TODAY, 6, 1)
    assert entry(project.scan(), "team.md").age_source == "confirmation"


@pytest.mark.parametrize(("content", "words"), [('{"format": 99}', "newer memory-hygiene"), ("{", "is damaged")])
def test_a_newer_or_damaged_file_is_named_and_left_alone(state, content, words):
    (file,) = state.glob("plans/*")
    file.write_text(content)
    with pytest.raises(HygieneError, match=f"{file.name}.*{words}"):
        plans.stored(state)
    assert file.read_text() == content
