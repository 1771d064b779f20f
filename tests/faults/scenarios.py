"""Each scenario sets a project up and returns the command to break, as the library calls that the command makes."""

from datetime import datetime
from unittest import mock

from memory_hygiene.agent.note import Note
from memory_hygiene.agent.remember import remember
from memory_hygiene.changes import snapshot, writer
from memory_hygiene.changes.apply import apply
from memory_hygiene.changes.restore import restore, undone_on_failure
from memory_hygiene.core.model import Run
from memory_hygiene.pipeline import recording
from memory_hygiene.state import plans
from tests.compaction.sample import Claims


def applying(project):
    project.write("src/auth.py", "def log_in():\n    return True\n")
    project.page("login.md", "Login lives in `src/auth.py`.", age=40)
    project.page("old.md", "Status: superseded.", age=40)
    project.page("lost.md", "Nothing links here.", index=False)
    project.commit("Start", age=40)
    project.git("mv", "src/auth.py", "src/login.py")
    project.commit("Move")
    report, settings = project.scan(), project.settings()
    assert {each.action for each in report.proposals} >= {"update", "archive", "index"}, report.proposals
    recording.record_run(report, Run("pending", counts=recording.run_counts(report)), "on_demand", {}, settings)

    def action():
        with writer.locked(settings.state_dir, [project.memory]) as held:
            pending, taken = plans.stored(settings.state_dir), snapshot.take(report.roots, settings.state_dir)
            applied = apply(held, report.proposals, report.roots, settings, taken.path)
            with undone_on_failure(held, applied.record):
                recording.record_change(pending, applied, recording.accounts(pending, applied), settings)

    return action


def undoing(project):
    applying(project)()
    return lambda: restore(project.settings())


def bringing_back(project):
    undoing(project)
    project.page("login.md", "Rewritten since.", index=False)
    return lambda: restore(project.settings(), snapshot.listed(project.settings().state_dir)[0].name)


class Noon(datetime):
    """So that each attempt writes the same bytes."""

    @classmethod
    def now(cls):
        return cls(2026, 1, 1, 12)


def compacting(project):
    store = Claims(project)
    store.page("kept")
    store.page("ended", status="retired")
    project.commit()
    store.compact()
    return store.accept


def remembering(project):
    project.page("queue.md", "Jobs go through Redis.")
    note = Note(text="Jobs go through RabbitMQ.", source="the user", supersedes="queue.md", because="we migrated")
    root = project.scan().roots[0]

    def action():
        with mock.patch("memory_hygiene.agent.note.datetime", Noon):
            remember(root, note, project.settings())

    return action


SCENARIOS = {
    "compact": compacting,
    "remember": remembering,
    "apply": applying,
    "restore": undoing,
    "restore-snapshot": bringing_back,
}
