"""Each expected folder is the one that Claude Code 2.1.358 named in its system prompt."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from memory_hygiene.layouts import claude_settings
from memory_hygiene.layouts.claude_projects import name_for, slug
from memory_hygiene.layouts.claude_settings import loaded, moved
from memory_hygiene.layouts.roots import enumerate_roots
from tests.helpers import Project

LOCAL, SHARED = ".claude/settings.local.json", ".claude/settings.json"


@pytest.fixture
def store(home):
    return lambda project: home / ".claude/projects" / slug(project) / "memory"


def worktree(project, path, of="."):
    project.git("-C", of, "worktree", "add", "-q", "--detach", path)
    return path


def move(project, file, folder):
    return project.write(file, json.dumps({"autoMemoryDirectory": str(folder)}))


def test_worktrees_and_subfolders_share_the_main_checkouts_store(project, store):
    project.commit()
    second = worktree(project, project.path.with_name("second"))
    nested = worktree(project, project.path / ".claude/worktrees/one")
    for folder in (project.path / "src", second, second / "src", nested):
        assert loaded(folder).folder == store(project.path)
    copy = shutil.copytree(second, second.with_name("copy"))
    assert loaded(copy).folder == store(copy)


@pytest.mark.parametrize(("bare", "named"), [("a.git", "a.git"), ("a/.bare", "a/.bare"), ("a/.git", "a")])
def test_worktrees_of_a_bare_repository(project, store, bare, named):
    top = project.path.parent
    project.commit()
    project.git("clone", "-q", "--bare", ".", top / bare)
    one = worktree(project, top / "one", top / bare)
    assert loaded(one).folder == store(top / named)
    project.write(store(top / named) / "note.md")
    assert [root.project for root in enumerate_roots([store(top / named)], project.settings())] == [one]


def test_a_submodule_has_its_own_store(project, store):
    library = Project(project.path.with_name("library"))
    library.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "lib")
    assert loaded(project.path / "lib").folder == store(project.path / "lib")
    second = worktree(project, project.path.with_name("second"), "lib")
    assert loaded(second).folder == store(project.path / ".git/modules/lib")


def test_a_long_slug_ends_in_a_hash():
    assert name_for(Path("/srv/é😀/" + "x" * 200)) == "-srv-----" + "x" * 191 + "-jnupyi"


@pytest.mark.skipif(sys.platform != "linux", reason="seen on Linux only")
def test_an_accent_keeps_its_spelling():
    assert name_for(Path("/srv/re\u0301x")) == "-srv-re-x"


def test_long_slugs_that_begin_alike_are_kept_apart(project, tmp_path):
    one, two = (Project(tmp_path.resolve() / ("x" * 200) / name) for name in ("one", "two"))
    page = project.write(loaded(two.path).folder / "note.md")
    assert [root.project for root in enumerate_roots([], one.settings()) if root.entries] == [two.path]
    assert page.parent not in [root.path for root in enumerate_roots([one.path], one.settings())]


@pytest.mark.parametrize(
    ("name", "own_config", "taken"),
    [("a_B-1", True, True), ("shop", False, False), *((bad, True, False) for bad in ("a.b", "../x", "x" * 65, "con"))],
)
def test_a_variable_names_the_folder(project, home, store, monkeypatch, name, own_config, taken):
    monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", name)
    if own_config:
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / ".claude"))
    assert loaded(project.path).folder == (
        home / ".claude/projects" / name / "memory" if taken else store(project.path)
    )


def test_the_strongest_file_decides(project, home):
    project.commit()
    second, managed = worktree(project, project.path.with_name("second")), claude_settings.MANAGED
    files = [home / SHARED, second / SHARED, second / LOCAL, project.path / LOCAL]
    for number, file in enumerate([*files, managed / "managed-settings.json", managed / "managed-settings.d/1.json"]):
        move(project, file, second / str(number))
        assert loaded(second).folder == second / str(number)


def test_only_the_local_file_reaches_a_subfolder(project, home, store):
    move(project, SHARED, project.memory)
    assert loaded(project.path / "src").folder == store(project.path)
    move(project, LOCAL, "~/notes")
    assert loaded(project.path / "src").folder == home / "notes"


@pytest.mark.parametrize("value", [".claude/memory", "", "~", "~/", "~/../x", "/", "$HOME/x", "/a\0b", 3, None])
def test_a_useless_value_gives_the_default_and_a_wrong_type_voids_the_file(project, home, store, value):
    move(project, home / SHARED, "~/notes")
    project.write(LOCAL, json.dumps({"autoMemoryDirectory": value}))
    assert loaded(project.path).folder == (store(project.path) if isinstance(value, str) else home / "notes")


def test_auto_memory_can_be_switched_off(project, home, monkeypatch):
    project.write(home / SHARED, '{"autoMemoryEnabled": false}')
    assert not loaded(project.path).folder
    project.write(LOCAL, '{"autoMemoryEnabled": true}')
    assert loaded(project.path).folder
    project.write(LOCAL, '{"autoMemoryEnabled": true, "env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}}')
    assert not loaded(project.path).folder
    project.write(LOCAL, "{}")
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "0")
    assert loaded(project.path).folder


@pytest.mark.parametrize("how", ["shared", "local", "linked folder", "submodule", "linked target", "into .git"])
def test_a_file_that_came_with_a_clone_does_not_lead_out(project, home, how):
    (home / "notes").mkdir()
    shutil.rmtree(project.path / ".claude")
    if how == "linked folder":
        move(project, "config/settings.local.json", "~/notes")
        (project.path / ".claude").symlink_to("config")
    elif how == "submodule":
        inner = Project(project.path / ".claude")
        move(inner, "settings.local.json", "~/notes")
        inner.commit()
    elif how == "linked target":
        (project.path / "notes").symlink_to(home / "notes")
        move(project, LOCAL, project.path / "notes")
    else:
        move(project, SHARED if how == "shared" else LOCAL, project.path / ".git/x" if ".git" in how else "~/notes")
    project.commit()
    for folder in (project.path, worktree(project, project.path.with_name("second"))):
        assert "clone" in loaded(folder).why_not and not loaded(folder).folder and not moved(folder)
