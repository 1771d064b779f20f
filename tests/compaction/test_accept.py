import codecs
import signal
import subprocess
import sys

import pytest

from memory_hygiene.changes import restore, writer
from memory_hygiene.compaction import report
from memory_hygiene.compaction.propose import propose
from memory_hygiene.core.errors import HygieneError, Refused
from tests.helpers import tree


@pytest.fixture
def ready(store):
    store.page("keep")
    store.page("count", occurrences=4)
    store.page("old", status="retired", evidence="run-b")
    store.project.write("code.py")
    store.compact()
    return store


def state(store):
    return store.files(), store.project.git("rev-parse", "HEAD"), store.project.git("ls-files", "-s")


def test_it_commits_those_paths_alone_and_keeps_staged_work(ready):
    git, before = ready.project.git, ready.files()
    git("commit", "--allow-empty", "-m", "Unrelated")
    ready.project.write("code.py", "staged\n")
    git("add", "code.py")
    ready.accept()
    assert git("show", "--name-status", "--no-renames", "--format=%s").split() == (
        [
            "memory.compact:",
            "3",
            "→",
            "2",
            "pages",
            "M",
            "MEMORY.md",
            "A",
            "MEMORY_ARCHIVE.md",
            "M",
            "memory/count.md",
            "D",
            "memory/old.md",
        ]
    )
    assert git("status", "--porcelain") == "M  code.py\n"
    assert ready.read("MEMORY.md").startswith("- [")
    restore.restore(ready.project.settings())
    assert ready.files() == before | {"code.py": b"staged\n"}


@pytest.mark.parametrize("name", ["memory/keep.md", "MEMORY.md", "MEMORY_ARCHIVE.md", "memory/new.md"])
@pytest.mark.parametrize("how", ["unstaged", "staged", "staged only", "committed"])
def test_it_refuses_once_memory_has_changed(ready, name, how):
    file = ready.path / name
    earlier = file.read_bytes() if file.exists() else None
    file.write_bytes((earlier or b"") + b"More.\n")
    if how != "unstaged":
        ready.project.git("add", name)
    if how == "committed":
        ready.project.git("commit", "-m", "Learn")
    if how == "staged only":
        file.write_bytes(earlier) if earlier else file.unlink()
    before = state(ready)
    with pytest.raises(Refused, match=name):
        ready.accept()
    assert state(ready) == before


def test_it_refuses_a_proposal_made_from_edits_that_were_then_dropped(ready):
    ready.project.write("memory/keep.md", "# Draft\n")
    assert "not committed" in str(propose(ready.path, ready.project.settings()).about("note"))
    ready.project.git("checkout", "memory")
    with pytest.raises(Refused, match="other files"):
        ready.accept()


@pytest.mark.parametrize("edit", ["page", "archive", "evidence", "symlink", "source"])
def test_it_refuses_a_proposal_that_loses_something_or_leads_elsewhere(ready, edit):
    proposed = ready.path / "memory.proposed"
    if edit == "page":
        (proposed / "keep.md").unlink()
    elif edit == "archive":
        (ready.path / "MEMORY_ARCHIVE.proposed.md").unlink()
    elif edit == "evidence":
        ready.project.write(proposed / "keep.md", ready.read("memory/keep.md").replace("run-a", "other"))
    elif edit == "symlink":
        (proposed / "code.md").symlink_to("../code.py")
    else:
        ready.project.write("MEMORY.proposed.md", ready.read("MEMORY.proposed.md").replace("Source: ", "Source: --"))
    before = state(ready)
    with pytest.raises(Refused):
        ready.accept()
    assert state(ready) == before


def test_the_owners_edits_to_a_proposal_are_accepted(ready):
    ready.project.write("memory.proposed/keep.md", ready.read("memory/keep.md").replace("mind", "watch"))
    ready.accept()
    assert "watch keep" in ready.project.git("show", "HEAD:memory/keep.md")


@pytest.mark.parametrize("lock", ["index.lock", "refs/heads/main.lock"])
def test_a_failed_commit_changes_nothing(ready, lock):
    before = state(ready)
    held = ready.project.write(f".git/{lock}", "")
    with pytest.raises(HygieneError):
        ready.accept()
    assert state(ready) == before
    held.unlink()
    assert ready.accept().commit


KILLED = """
import os, signal, sys
from pathlib import Path
from memory_hygiene.changes import writer
from memory_hygiene.compaction import accept, source
from memory_hygiene.changes import commits
top, real = Path.cwd(), commits.git
def git(folder, command, *arguments, **options):
    if command == sys.argv[2]:
        os.kill(os.getpid(), signal.SIGKILL)
    return real(folder, command, *arguments, **options)
commits.git = git
with writer.locked(Path(sys.argv[1]), source.lock_paths(top)) as held:
    accept.swap_in(held, accept.prepare(top), None)
"""


@pytest.mark.parametrize(("before_command", "stands"), [("update-ref", False), ("update-index", True)])
def test_after_a_kill_the_next_writer_makes_it_all_or_nothing(ready, before_command, stands):
    before, state_dir = state(ready), ready.project.settings().state_dir
    killed = subprocess.run([sys.executable, "-c", KILLED, str(state_dir), before_command], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert ready.files() != before[0]
    writer.recover(state_dir)
    assert (state(ready) != before) == stands
    assert ready.project.git("status", "--porcelain", "--", "memory", "MEMORY.md", "MEMORY_ARCHIVE.md") == ""


def test_secrets_stay_out_of_the_proposal_and_whole_in_the_store(store):
    one, two, three = ("gh" + "p_" + f"{n}aB3dE5fG7h" * 4 for n in "123")
    store.page("keep", fix=f"log in with {one}")
    store.page("count", f"Sign with {two}", occurrences=4)
    store.page("old", fix=f"push with {three}", status="retired")
    before = store.files()
    store.compact()
    shown = [report.render(store.result, store.project.settings(format=each)).encode() for each in report.FORMATS]
    shown += [data for name, data in tree(store.path).items() if ".proposed" in name]
    assert not any(b"aB3dE5" in data for data in shown)
    store.accept()
    assert store.files()["memory/keep.md"] == before["memory/keep.md"]
    assert two in store.read("memory/count.md")
    assert three in store.read("MEMORY_ARCHIVE.md")


@pytest.mark.parametrize("autocrlf", ["false", "true"])
def test_line_ends_and_byte_order_marks_survive(store, autocrlf):
    store.project.git("config", "core.autocrlf", autocrlf)
    for file in (store.page("keep"), store.page("count", occurrences=4), store.path / "MEMORY.md"):
        file.write_bytes(codecs.BOM_UTF8 + file.read_bytes().replace(b"\n", b"\r\n"))
    before = store.files()
    store.compact()
    store.accept()
    after = store.files()
    assert after["memory/keep.md"] == before["memory/keep.md"]
    assert after["memory/count.md"].startswith(before["memory/count.md"].replace(b"s: 4", b"s: 1"))
    assert all(after[name].count(b"\n") == after[name].count(b"\r\n") for name in ("MEMORY.md", "memory/count.md"))
    assert after["MEMORY.md"].startswith(codecs.BOM_UTF8 + b"- [")
    assert store.project.git("status", "--porcelain") == ""


def test_a_store_below_the_repositorys_top(store):
    store.project.write("app/MEMORY.md", "### Use pnpm\nDecision: pnpm\nSource: run-a\n")
    store.path = store.path / "app"
    store.compact()
    store.accept()
    assert store.project.git("ls-files", "app").split() == ["app/MEMORY.md", "app/memory/use-pnpm.md"]
    assert store.project.git("status", "--porcelain") == ""


def test_a_file_that_is_not_our_proposal_is_not_replaced(store):
    store.page("keep")
    store.project.write("MEMORY.proposed.md", "My own notes\n")
    with pytest.raises(HygieneError, match="move it away"):
        store.compact()
    assert store.read("MEMORY.proposed.md") == "My own notes\n"
