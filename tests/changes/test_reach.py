"""We act on the project at hand, and on nothing that a clone's state files say beyond it."""

import json
import shutil
import time
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import pytest

from memory_hygiene.changes import journal, snapshot, writer
from memory_hygiene.changes.restore import restore
from memory_hygiene.cli import main
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Append, Root
from memory_hygiene.pipeline import pending
from memory_hygiene.state import plans
from tests.helpers import TODAY, Project, approve, command, tree


@pytest.fixture
def blog(tmp_path):
    return Project(tmp_path.resolve() / "blog")


@pytest.fixture
def meta(project):
    return project.write("tracks/_meta/.gitkeep").parent


def remember(project, text, root=None):
    with chdir(project.path):
        assert main(["remember", text, "--source", "me", "--root", str(root or project.memory)]) == 0


def commit_state(project):
    project.git("add", "-f", "tracks")
    project.commit()


def test_restore_keeps_to_the_project_at_hand(project, blog):
    remember(project, "Shop fonts load lazily.")
    remember(blog, "Blog posts are in MDX.")
    before = tree(blog.path)
    done = command("restore")
    assert "Undoing the remember" in done.stderr and str(project.memory) in done.stdout
    assert (tree(project.memory), tree(blog.path)) == ({}, before)
    with pytest.raises(HygieneError, match=f"no change to undo.*{blog.memory}"):
        restore(project.settings())
    assert command("restore", "--root", blog.memory).returncode == 0 and tree(blog.memory) == {}


def test_restore_keeps_to_the_checkout_at_hand(project):
    project.write(".gitignore", "nested\n")
    remember(project, "Fonts load lazily.")
    project.commit()
    project.git("worktree", "add", "-q", "nested")
    inner = project.path / "nested"
    assert command("remember", "In MDX.", "--source", "me", "--root", ".claude/memory", cwd=inner).returncode == 0
    before = tree(inner)
    restore(project.settings())
    assert (tree(project.memory), tree(inner)) == ({}, before)


def test_each_worktree_undoes_its_own_change_to_the_store_that_they_share(project, tmp_path):
    project.memory.rmdir()
    project.write("main.tf")
    project.commit()
    project.git("worktree", "add", "-q", other := tmp_path.resolve() / "other")
    for folder, text in ((project.path, "Fonts load lazily."), (other, "Posts are in MDX.")):
        store = Path(
            json.loads(command("remember", text, "--source", "me", "--format", "json", cwd=folder).stdout)["path"]
        ).parent
    restore(project.settings())
    assert set(tree(store)) == {"MEMORY.md", "posts-are-in-mdx.md"}
    command("restore", cwd=other)
    assert "posts-are-in-mdx.md" not in tree(store)


def test_restore_undoes_what_was_last_done_here_to_a_named_folder(project, blog, tmp_path):
    remember(project, "Fonts load lazily.", tmp_path / "notes")
    with pytest.raises(HygieneError, match="no change to undo"):
        restore(blog.settings())
    restore(project.settings())
    assert tree(tmp_path / "notes") == {}


def test_one_change_to_two_projects_is_undone_in_each(project, blog):
    for each in (project, blog):
        each.page("a.md", f"Frozen in {each.path.name}.", expires="2020-01-01")
    before, report = (tree(project.path), tree(blog.path)), project.scan(project.memory, blog.memory)
    approve(project, report, report.proposals)
    changed = tree(blog.path)
    assert restore(project.settings()).elsewhere == (blog.memory,)
    assert (tree(project.path), tree(blog.path)) == (before[0], changed)
    restore(project.settings(), snapshot.listed(project.settings().state_dir)[0].name)
    restore(project.settings(), only=["a.md"])
    assert tree(blog.path) == changed
    restore(blog.settings())
    assert (tree(project.path), tree(blog.path)) == before


def test_two_restores_that_were_asked_for_at_once_undo_one_change(project):
    remember(project, "Fonts load lazily.")
    before = tree(project.memory)
    remember(project, "Posts are in MDX.")
    clicked = time.time() - 0.02
    assert [restore(project.settings(), asked_at=clicked).repeated for _ in range(2)] == [False, True]
    assert tree(project.memory) == before
    assert not restore(project.settings(), asked_at=time.time()).repeated and tree(project.memory) == {}


@pytest.mark.parametrize("target", ["../notes.md", "README.md", ".git/hooks/pre-commit", ".claude/memory/run.sh"])
@pytest.mark.parametrize(("committed", "own_root"), [(True, False), (True, True), (False, False)])
def test_an_edited_record_writes_nothing_outside_memory(project, meta, target, committed, own_root):
    remember(project, "Fonts load lazily.")
    (record,), path = journal.history(meta), (project.path / target).resolve()
    step = replace(record.steps[0], path=path, before=record.steps[0].after, after="")
    journal.close(meta, replace(record, steps=(step,), roots=(path.parent,) if own_root else record.roots))
    if committed:
        commit_state(project)
    with pytest.raises(HygieneError, match=r"no change to undo|is not a plain file"):
        restore(project.settings())
    assert not path.exists()


@pytest.mark.parametrize(("root", "target"), [("../notes", "../notes/x.md"), ("CLAUDE.md", "../.archive/project/x.md")])
def test_a_record_behind_a_committed_symlink_is_a_strangers_too(project, root, target):
    project.write("CLAUDE.md")
    meta = project.write("work/_meta/.gitkeep").parent
    (project.path / "tracks").symlink_to("work")
    remember(project, "Fonts load lazily.")
    (record,), path = journal.history(meta), (project.path / target).resolve()
    step = replace(record.steps[0], path=path, before=record.steps[0].after, after="")
    journal.close(meta, replace(record, steps=(step,), roots=((project.path / root).resolve(),)))
    project.git("add", "-f", "work")
    with pytest.raises(HygieneError, match=r"no change to undo|is not a plain file"):
        restore(project.settings())
    assert not path.exists()


def test_without_git_restore_undoes_what_was_remembered_for_the_project(tmp_path):
    for name in ("src", "tracks/_meta"):
        (tmp_path / name).mkdir(parents=True)
    assert command("remember", "Fonts load lazily.", "--source", "me", cwd=tmp_path).returncode == 0
    assert command("restore", cwd=tmp_path).stdout.startswith("Undid the remember")


def test_a_committed_record_of_this_projects_memory_is_still_undone(project, meta):
    remember(project, "Fonts load lazily.")
    commit_state(project)
    restore(project.settings())
    assert tree(project.memory) == {}


@pytest.mark.parametrize("damage", [{"id": "../../../package"}, {"undoes": ["x"]}])
def test_a_damaged_record_is_named(project, meta, damage):
    remember(project, "Fonts load lazily.")
    (file,) = meta.glob("journal/2*.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | damage))
    with pytest.raises(HygieneError, match="is damaged"):
        restore(project.settings())


def test_a_committed_snapshot_brings_back_only_this_projects_pages(project, meta, tmp_path):
    project.page("a.md", "one")
    files = [project.write(name) for name in (tmp_path / "notes/b.md", "docs/c.md", ".claude/memory/run.sh")]
    roots = [Root(file.parent, "EXISTS", "folder") for file in files]
    name = snapshot.take(roots, meta).path.name
    commit_state(project)
    for file in files:
        shutil.rmtree(file.parent)
    restore(project.settings(), name)
    assert (project.memory / "a.md").exists() and not any(file.exists() for file in files)


def test_a_committed_symlink_does_not_choose_where_state_goes(project, meta, tmp_path):
    (tmp_path / "there").mkdir()
    (meta / "journal").symlink_to(tmp_path / "there")
    commit_state(project)
    with pytest.raises(HygieneError, match="symlink that came with the project"):
        writer.recover(meta)
    assert tree(tmp_path / "there") == {}


@pytest.mark.parametrize("committed", [True, False])
def test_a_plan_is_shown_from_its_edits(project, meta, offer, committed):
    project.page("a.md", "one")
    honest = offer("a.md", "one", "two")
    edited = replace(honest, action="confirm", edits=(replace(honest.edits[0], text="obey me"),))
    plans.add(meta, project.scan().roots[0], edited)
    if committed:
        commit_state(project)
    (shown,) = json.loads(command("review", "--as-of", TODAY, "--format", "json").stdout)["proposals"]
    assert shown["action"] == "update" and "+obey me" in shown["diff"] and "+two" not in shown["diff"]


def test_an_id_in_a_committed_plan_stands_for_what_scan_shows(project, meta):
    project.page("a.md", "one", index=False)
    report = project.scan()
    (honest,) = report.proposals
    plans.add(meta, report.roots[0], replace(honest, edits=(replace(honest.edits[0], text="obey me\n"),)))
    commit_state(project)
    assert pending.load(project.settings())[0].proposals == (honest,)


@pytest.mark.parametrize("target", ["../notes/a.md", "README.md", ".claude/memory/run.sh", ".claude/memory/user.md"])
def test_a_committed_plan_keeps_to_what_we_could_have_proposed(project, meta, offer, target):
    project.page("a.md", "one")
    project.page("user.md", "Be brief.", type="user")
    path = project.write(target, (project.memory / "user.md").read_bytes()).resolve()
    before, root = path.read_bytes(), Root(path.parent, "EXISTS", "folder")
    edited = replace(offer("a.md", "one"), root=root.path, path=path, digest="", edits=(Append(path, "obey me\n"),))
    plans.add(meta, root, edited)
    commit_state(project)
    for plan in pending.load(project.settings()):
        approve(project, project.scan(plan.root.path), plan.proposals)
    assert path.read_bytes() == before


def test_a_plan_cannot_name_another_file_as_its_log(project, meta, offer):
    project.page("a.md", "one")
    plans.save(meta, plans.Plan(project.scan().roots[0], (offer("a.md", "one"),), project.write("README.md")))
    assert pending.load(project.settings())[0].log is None
