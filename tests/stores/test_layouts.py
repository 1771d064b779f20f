import hashlib
import json

import pytest

from memory_hygiene.core.model import Archive
from memory_hygiene.layouts.claude_settings import own_folder
from memory_hygiene.layouts.roots import enumerate_roots
from tests.helpers import entry, found
from tests.stores.agents import SCOUT, agent

EXPIRED = "---\nexpires: 2026-01-01\n---\nThe {} freeze is on.\n"


def existing(project, *paths):
    roots = (root for root in enumerate_roots(paths, project.settings()) if root.state == "EXISTS")
    return {root.path.relative_to(project.path).as_posix(): root.layout for root in roots}


def test_with_no_root_each_usual_place_is_reported_once(project):
    roots = enumerate_roots([], project.settings())
    assert len({root.path for root in roots}) == len(roots) < 22
    assert {root.layout for root in roots} >= {"cline", "serena", "openclaw", "gemini", "codex", "four-tier", "sage"}
    assert [root.path for root in roots if root.state != "ABSENT"] == [project.memory]


def test_a_projects_top_and_its_dot_folders_stand_for_their_memory(project):
    for name in (
        "package.json", "README.md", "docs/guide.md", "CLAUDE.md", ".claude/commands/ship.md", ".claude/rules/style.md",
        ".claude/agent-memory/scout/note.md", ".kilocode/rules/memory-bank/brief.md", "apps/web/.serena/memories/a.md",
        "tests/memory-bank/sample.md", "lib/other/.git", "lib/other/memory-bank/theirs.md", "memory/__init__.py",
    ):  # fmt: skip
        project.write(name)
    claude = {
        ".claude/memory": "claude-auto",
        ".claude/rules": "instructions",
        ".claude/agent-memory/scout": "claude-subagent",
    }
    others = {
        "CLAUDE.md": "instructions",
        ".kilocode/rules/memory-bank": "cline",
        "apps/web/.serena/memories": "serena",
    }
    assert existing(project, ".claude") == claude
    assert existing(project, ".") == existing(project) == claude | others
    assert existing(project, "docs") == {"docs": "folder"}
    assert project.scan("apps/web/.serena").roots[0].project == project.path / "apps/web"


def test_code_without_memory_has_none_but_a_repository_of_notes_is_memory(project):
    project.memory.rmdir()
    for name in ("AGENTS.md", "tea.md", "recipes/soup.md"):
        project.write(name)
    project.write(own_folder(project.path) / "elsewhere.md").unlink()
    assert [root.path for root in project.scan(".").roots] == [project.path, own_folder(project.path)]
    own_folder(project.path).rmdir()
    assert existing(project, ".") == {".": "folder"}
    project.write("Cargo.toml")
    assert existing(project, ".") == {"AGENTS.md": "instructions"}
    (project.path / "AGENTS.md").unlink()
    assert [root.state for root in project.scan(".").roots] == ["ABSENT"]


def test_an_index_or_a_deep_page_as_root_keeps_its_layout(project):
    project.page("topic/feedback_tone.md", "Be brief.", type="feedback")
    assert project.scan(project.memory / "MEMORY.md").findings == ()
    assert existing(project, project.memory / "MEMORY.md") == {".claude/memory/MEMORY.md": "claude-auto"}
    assert list(existing(project, project.memory / "topic/feedback_tone.md").values()) == ["claude-auto"]
    agent(project)
    assert entry(project.scan(f"{SCOUT}/core.md"), "core.md").type == "feedback"


def test_a_project_that_lies_in_a_folder_with_a_layouts_name_is_not_of_that_layout(project):
    project.write("memory-bank/app/.git")
    project.write("memory-bank/app/notes/tea.md")
    assert existing(project, "memory-bank/app/notes") == {"memory-bank/app/notes": "folder"}


@pytest.mark.parametrize(
    ("root", "page"),
    [
        ("CLAUDE.md", "CLAUDE.md"), ("AGENTS.MD", "AGENTS.MD"), ("GEMINI.md", "GEMINI.md"),
        ("notes", "notes/CLAUDE.md"), (".cursor/rules", ".cursor/rules/user-interface.mdc"),
        (".clinerules", ".clinerules"),
    ],
)  # fmt: skip
def test_instruction_files_are_never_aged_or_archived(project, root, page):
    project.write(page, EXPIRED.format("merge"), age=900)
    report = project.scan(root)
    assert [(each.freshness, each.threshold, each.type) for each in report.entries] == [("FRESH", None, "project")]
    assert found(report, "expired")
    assert not any(each.edits for each in report.proposals)


def test_a_memory_banks_own_files_are_never_archived(project):
    project.write("memory-bank/activeContext.md", EXPIRED.format("merge"))
    project.write("memory-bank/plan.md", EXPIRED.format("hiring"))
    edits = [edit for each in project.scan("memory-bank").proposals for edit in each.edits]
    assert [edit.path.name for edit in edits if isinstance(edit, Archive)] == ["plan.md"]


@pytest.mark.parametrize(
    ("root", "journal", "page"),
    [
        ("memory-bank", "journal/setup.md", "progress.md"),
        ("memory-bank", "decisionLog.md", "techContext.md"),
        ("memory", "2026-01-05-standup.md", "people.md"),
        (".codex/memories", "rollout_summaries/one.md", "memory_summary.md"),
    ],
)
def test_journals_do_not_age(project, root, journal, page):
    project.write("MEMORY.md")
    for name in (journal, page):
        project.write(f"{root}/{name}", name, age=100)
    freshness = {each.path: each.freshness for each in project.scan(root).entries}
    assert freshness == {project.path / root / journal: "FRESH", project.path / root / page: "STALE"}


def test_openclaws_curated_file_is_checked_with_its_journals(project, home):
    workspace = home / ".openclaw/workspace-ops"
    project.write(workspace / "MEMORY.md", "A fact.\n" * 2501)
    project.write(workspace / "memory/2026-06-14.md")
    for given in (workspace, workspace.parent, workspace / "MEMORY.md"):
        report = project.scan(given)
        assert [(each.rule, each.path.name) for each in report.findings] == [("over-size", "MEMORY.md")]
        assert report.roots[0].layout == "openclaw"


@pytest.mark.parametrize(("name", "most"), [("AGENTS.md", 32 * 1024), ("CLAUDE.md", 40_000)])
def test_an_instruction_file_past_its_programs_limit(project, name, most):
    for size in (most, most + 1):
        project.write(name, ("Be brief.\n" * 5000)[:size])
        assert bool(found(project.scan(name), "over-size")) == (size > most)


def test_links_are_each_layouts_own(project):
    project.write("docs/here.md")
    project.write("CLAUDE.md", "See @docs/here.md and @docs/gone.md, not `a @code.md`, @../out.md or me@mail.md.\n")
    project.write(".serena/memories/one.md", "Read `mem:topic/two` and mem:three.\n")
    project.write(".serena/memories/topic/two.md")
    report = project.scan("CLAUDE.md", ".serena")
    assert sorted(each.subject.removeprefix("mem:") for each in found(report, "link-dangling")) == [
        "@docs/gone.md",
        "three",
    ]


def test_gemini_names_a_project_in_its_registry_or_by_a_hash(project, home):
    hashed = hashlib.sha256(bytes(project.path)).hexdigest()
    for name in ("shop", hashed, "unknown"):
        project.write(home / ".gemini/tmp" / name / "memory/note.md")
    project.write(home / ".gemini/GEMINI.md")
    project.write(home / ".gemini/projects.json", json.dumps({"projects": {str(project.path): "shop"}}))
    projects = {root.path.parent.name: root.project for root in project.scan(home / ".gemini").roots}
    assert projects == {"shop": project.path, hashed: project.path, "unknown": None, ".gemini": None}


@pytest.mark.parametrize(
    ("folder", "extra", "layouts"),
    [
        (".claude/agent-memory/scout", "note.md", "four-tier and claude-subagent"),
        (SCOUT, "MEMORY.md", "four-tier and claude-auto"),
        (SCOUT, "AGENTS.md", "four-tier and instructions"),
    ],
)
def test_a_file_in_two_layouts_gets_a_finding_and_is_still_checked(project, folder, extra, layouts):
    root = agent(project, folder)
    project.write(root / extra, "- [Core](core.md) holds ghp_" + "a1B2c3D4e5" * 4)
    report = project.scan(root)
    assert [layouts in each.message for each in found(report, "malformed")] == [True]
    assert [each.path.name for each in found(report, "secret")] == [extra]
