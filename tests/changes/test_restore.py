import json
import shutil
from dataclasses import replace

import pytest

from memory_hygiene.changes import journal, snapshot, tarballs
from memory_hygiene.changes.restore import restore
from memory_hygiene.cli import main
from memory_hygiene.core.errors import HygieneError
from tests.helpers import approve, tree
from tests.stores import sage_store


def snap(project, *roots):
    return snapshot.take(project.scan(*roots).roots, project.settings().state_dir).path


def test_undo_keeps_what_was_written_since(project, offer):
    page, gone = project.page("a.md", "one\n\ntwo"), project.page("b.md", "B", age=9)
    original, mtime = gone.read_bytes(), gone.stat().st_mtime_ns
    approve(project, project.scan(), [offer("a.md", "one", "1"), offer("b.md")])
    project.page("new.md", "New")
    page.write_text(page.read_text().replace("two", "two and more"))

    assert not restore(project.settings()).kept

    assert page.read_text().endswith("\none\n\ntwo and more\n")
    assert (gone.read_bytes(), gone.stat().st_mtime_ns) == (original, mtime)
    assert [line[3] for line in (project.memory / "MEMORY.md").read_text().splitlines()] == ["a", "b", "n"]
    with pytest.raises(HygieneError, match="no change to undo"):
        restore(project.settings())


def test_undo_leaves_a_new_page_of_the_same_name_and_the_archived_copy(project, offer):
    old = project.page("a.md", "old").read_bytes()
    approve(project, project.scan(), [offer("a.md")])
    new = project.page("a.md", "new", index=False).read_bytes()
    assert "a.md was rewritten since" in restore(project.settings()).kept[0]
    kept = tree(project.path / ".claude")
    assert (kept["memory/a.md"], kept[".archive/memory/a.md"]) == (new, old)


def test_a_preview_shows_the_diff_and_writes_nothing(project, offer, capsys):
    project.page("a.md", "one")
    approve(project, project.scan(), [offer("a.md", "one", "two")])
    before = tree(project.path)
    assert main(["restore", "--preview"]) == 0
    assert "-two\n+one" in capsys.readouterr().out
    assert tree(project.path) == before


def test_a_named_snapshot_keeps_newer_pages_and_archives_newer_text(project):
    old = project.page("a.md", "old").read_bytes()
    name = snap(project).name
    newer = project.page("a.md", "newer", index=False).read_bytes()
    project.page("b.md", "B")
    before = tree(project.path)

    restore(project.settings(), name)

    assert tree(project.path) == before | {
        ".claude/memory/a.md": old,
        ".claude/.archive/memory/a.before-restore.md": newer,
    }
    restore(project.settings())
    assert tree(project.path) == before


def test_one_page_comes_from_the_newest_snapshot_that_has_it(project):
    page, other = project.page("a.md", "old"), project.page("b.md", "old")
    snap(project)
    page.unlink()
    snap(project)
    other.write_text("changed")
    restore(project.settings(), only=["a.md"])
    assert page.exists() and other.read_text() == "changed"


def test_equal_names_and_symlinks_come_back_right(project):
    one, two = project.write("one/memory/a.md", "1\n").parent, project.write("two/memory/a.md", "2\n").parent
    (one / "alias.md").symlink_to("a.md")
    (project.path / "link").symlink_to(two)
    before, name = tree(project.path), snap(project, one, project.path / "link").name
    shutil.rmtree(one)
    shutil.rmtree(two)

    with pytest.raises(HygieneError, match="give more of its path"):
        restore(project.settings(), name, ["a.md"])
    restore(project.settings(), name)

    assert tree(project.path) == before
    assert (one / "alias.md").is_symlink() and (project.path / "link").is_symlink()


@pytest.mark.parametrize("name", ["{key}/memory/../../../evil.md", "{key}/evil.md", "/evil.md", "other/memory/a.md"])
def test_a_snapshot_cannot_write_outside_its_roots(project, name):
    project.page("a.md", "A")
    file = snap(project)
    members = list(tarballs.read(file))
    key = json.loads(members[0].data)["roots"][0]["folder"]
    tarballs.write(file, [*members, tarballs.Member(name.format(key=key), b"evil")])
    with pytest.raises(HygieneError, match="outside its recorded roots"):
        restore(project.settings(), file.name)


def test_a_folder_that_became_a_symlink_is_not_written_through(project, tmp_path):
    project.page("sub/a.md", "A")
    name = snap(project).name
    shutil.rmtree(project.memory / "sub")
    (tmp_path / "elsewhere").mkdir()
    (project.memory / "sub").symlink_to(tmp_path / "elsewhere")
    assert "behind a symlink" in restore(project.settings(), name).kept[0]
    assert not tree(tmp_path / "elsewhere")


def test_pruning_never_takes_the_newest_or_the_way_back(project, offer, capsys):
    page = project.page("a.md", "v0")
    for version in range(3):
        approve(project, project.scan(), [offer("a.md", f"v{version}", f"v{version + 1}")])
    state = project.settings().state_dir
    newest = snapshot.listed(state)[0]

    assert (main(["restore", "--prune", "0"]), len(snapshot.listed(state))) == (2, 3)
    assert main(["restore", "--prune", "1"]) == 0

    assert snapshot.listed(state) == [newest]
    assert len(list(state.glob("journal/*.tgz"))) == 1
    capsys.readouterr()
    main(["restore", "--list"])
    assert f"{newest.name}" in (listing := capsys.readouterr().out) and "before the apply of 1 file" in listing
    restore(project.settings())
    assert page.read_text().endswith("v2\n")


def test_newer_text_is_archived_even_if_we_edited_the_page_after_it(project, offer):
    edited, untouched = project.page("a.md", "old"), project.page("b.md", "old")
    name = snap(project).name
    edited.write_text(edited.read_text() + "Learned since.\n")
    approve(project, project.scan(), [offer("a.md", "old", "new"), offer("b.md", "old", "new")])
    newer = edited.read_bytes()

    restore(project.settings(), name)

    assert tree(project.path / ".claude/.archive") == {"memory/a.before-restore.md": newer}
    assert untouched.read_text().endswith("\nold\n")


def test_an_inner_root_keeps_its_newer_index_lines(project):
    index = project.write(project.memory / "team/MEMORY.md", "- [A](a.md)\n")
    project.write(index.with_name("a.md"))
    name = snap(project, project.memory, index.parent).name
    project.write(index.with_name("b.md"))
    index.write_text("- [A](a.md)\n- [B](b.md)\n")
    restore(project.settings(), name)
    assert "[B](b.md)" in index.read_text()


def test_another_programs_database_comes_back_only_when_it_is_gone(project):
    store = project.path / sage_store.STORE
    sage_store.database(store, [sage_store.record("one")])
    name = snap(project, store).name
    assert not restore(project.settings(), name).kept
    sage_store.database(store, [sage_store.record("two")])
    before = tree(project.path)

    assert "sage.db" in restore(project.settings(), name).kept[0]
    assert tree(project.path) == before

    shutil.rmtree(store)
    assert not restore(project.settings(), name).kept
    assert project.scan(store).roots[0].entries == 1


def test_a_note_that_was_undone_can_be_brought_back(project, capsys):
    assert main(["remember", "Prices are kept in cents.", "--root", str(project.memory), "--source", "a chat"]) == 0
    (page,) = project.scan().roots[0].pages
    written = page.read_bytes()
    restore(project.settings())
    assert not page.exists()
    restore(project.settings(), only=[page.name])
    assert page.read_bytes() == written


def test_a_preview_names_the_interrupted_change_and_settles_nothing(project, offer, capsys):
    project.page("a.md", "one")
    done = approve(project, project.scan(), [offer("a.md", "one", "two")]).record
    state = project.settings().state_dir
    journal.begin(state, replace(done, id=journal.next_id(state), state="open"))
    assert main(["restore", "--preview"]) == main(["restore", "--prune", "1", "--preview"]) == 0
    assert "Would undo the interrupted apply" in capsys.readouterr().out
    assert journal.interrupted(state)


def test_an_open_change_that_came_with_a_checkout_is_not_settled(project, offer):
    (state := project.path / "tracks/_meta").mkdir(parents=True)
    page = project.page("a.md", "one")
    done = approve(project, project.scan(), [offer("a.md", "one", "two")]).record
    journal.record_file(state, done).unlink()
    journal.begin(state, replace(done, state="staged"))
    project.git("add", "-f", "tracks")
    project.commit()

    with pytest.raises(HygieneError, match="tracked by git"):
        restore(project.settings())
    assert page.read_text().endswith("\ntwo\n")

    project.git("rm", "--cached", "tracks/_meta/journal/open.json")
    restore(project.settings())
    assert page.read_text().endswith("\none\n")


@pytest.mark.parametrize("trimmed", ["password: ", "Use "])
def test_a_preview_masks_a_secret_that_a_trim_left_bare(project, offer, capsys, trimmed):
    secret = "Zq8vT2mXw9" + "Lk"
    project.page("a.md", f"password: {secret}\n\nUse {secret} to log in.")
    approve(project, project.scan(), [offer("a.md", trimmed + "•" * len(secret), keep=True)])
    assert main(["restore", "--preview"]) == main(["restore", "--format", "json"]) == 0
    assert "•" * len(secret) in (shown := capsys.readouterr().out) and secret not in shown
