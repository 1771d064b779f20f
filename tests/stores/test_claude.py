import json
import os

import pytest

from memory_hygiene.layouts.claude_projects import slug
from memory_hygiene.layouts.roots import enumerate_roots
from tests.helpers import Project


def roots(project, *paths):
    return [root for root in enumerate_roots(paths, project.settings()) if root.entries]


def auto_memory(project, folder, *records):
    project.write(folder / "memory" / "note.md")
    if records:
        project.write(folder / "talk.jsonl", "".join(json.dumps(each) + "\n" for each in records))
    return folder / "memory"


@pytest.mark.parametrize(
    ("path", "expected"),
    [("/a/my_app.v2", "-a-my-app-v2"), ("/a/caf\u00e9 店", "-a-caf---"), ("/a/🙂", "-a---"), ("C:\\a", "C--a")],
)
def test_slugs(path, expected):
    assert slug(path) == expected


@pytest.mark.parametrize("name", ["my_app.v2", "deep/" + "x" * 200])
def test_a_project_is_found_from_its_slug_alone_in_any_spelling(project, home, tmp_path, name):
    other = Project(tmp_path.resolve() / name)
    older = "_".join(map(slug, str(other.path).split("_")))
    memory = auto_memory(
        project, home / ".claude/projects" / (older if len(older) < 200 else f"{slug(older)[:200]}-1a2b3c")
    )
    assert [(root.path, root.project) for root in roots(project)] == [(memory, other.path)]
    assert [root.path for root in roots(project, other.path)] == [memory]


def test_transcripts_settle_a_shared_slug_and_follow_a_move(project, home, tmp_path):
    one, other, moved = (Project(tmp_path.resolve() / name).path for name in ("my-app", "my.app", "moved"))
    folder = home / ".claude/projects" / slug(one)
    started = [[], {"cwd": 7}, {"cwd": str(other / "src")}]
    assert roots(project, auto_memory(project, folder, *started))[0].project == other
    later = [{"text": "x" * 2000}] * 100 + [{"relocatedCwd": str(moved)}]
    assert roots(project, auto_memory(project, folder, *started, *later))[0].project == moved


def test_a_vanished_project_is_still_named_and_bad_transcripts_are_passed_over(project, home):
    folder = home / ".claude/projects/-no-such-place"
    auto_memory(project, folder, {"cwd": "/no/such/place"})
    project.write(folder / "broken.jsonl", b'{"cwd": \xff')
    os.mkfifo(folder / "pipe.jsonl")
    (folder / "dead.jsonl").symlink_to("nowhere")
    assert str(roots(project, folder)[0].project) == "/no/such/place"


def test_the_config_folder_can_be_moved(project, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    memory = auto_memory(project, home / "work/projects" / slug(project.path))
    for given in ([], [home / "work"], [home / "work/projects"]):
        assert [(root.path, root.layout, root.project) for root in roots(project, *given)] == [
            (memory, "claude-auto", project.path)
        ]


@pytest.mark.parametrize(
    ("file", "folder", "followed"),
    [
        ("~/.claude/settings.json", "~/notes", True),
        (".claude/settings.json", "docs/notes", True),
        (".claude/settings.local.json", "docs/notes", True),
        (".claude/settings.json", "~/notes", False),
        (".claude/settings.json", "../notes", False),
    ],
)
def test_a_setting_moves_the_memory_but_a_project_cannot_point_outside_itself(project, file, folder, followed):
    project.write(os.path.expanduser(file), json.dumps({"autoMemoryDirectory": folder}))
    for name in ("note.md", "MEMORY.md"):
        project.write(os.path.expanduser(f"{folder}/{name}"))
    assert [(root.layout, root.project) for root in roots(project)] == [("claude-auto", project.path)] * followed


@pytest.mark.parametrize(
    "text",
    ["{", "[]", '{"autoMemoryDirectory": 3}', '{"autoMemoryDirectory": "a\\u0000"}', '{"autoMemoryDirectory": ""}'],
)
def test_a_bad_setting_is_passed_over(project, text):
    project.write(".claude/settings.json", text)
    project.write("README.md")
    assert roots(project) == []


def test_each_subagent_is_a_root_and_the_users_own_have_no_project(project, home):
    for folder in (home / ".claude/agent-memory/own", ".claude/agent-memory/one", ".claude/agent-memory-local/two"):
        project.write(f"{folder}/note.md")
        project.write(f"{folder}/MEMORY.md")
    project.write(".claude/agent-memory/.archive/one/old.md")
    assert [(root.path.name, root.layout, root.entries, root.project) for root in roots(project)] == [
        ("own", "claude-subagent", 1, None),
        ("one", "claude-subagent", 1, project.path),
        ("two", "claude-subagent", 1, project.path),
    ]


def test_naming_a_project_leaves_other_projects_memory_out(project, home):
    ours = auto_memory(project, home / ".claude/projects" / slug(project.path))
    auto_memory(project, home / ".claude/projects/-some-other")
    assert len(roots(project)) == 2
    assert [root.path for root in enumerate_roots([], project.settings(project=project.path)) if root.entries] == [ours]
