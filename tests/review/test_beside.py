"""Memory against the instruction files, and those against each other."""

from pathlib import Path

import pytest

from memory_hygiene.agent.view import View, roots_for
from memory_hygiene.core.cache import Cache
from tests.helpers import found

PNPM, NPM = "Use pnpm, not npm.\n", "Use npm, not pnpm.\n"
PAGE = ".claude/memory/installs.md"
LONG = "# Guide\n\n```sh\nmake\n```\n\n" + "Some words on the project.\n\n" * 80


def scoped(text, *globs):
    return "---\npaths:\n" + "".join(f'  - "{glob}"\n' for glob in globs) + f"---\n{text}"


def conflicts(project, files, root=None):
    project.write("package.json", "{}")
    for name, text in files.items():
        project.write(Path(name).expanduser(), text)
    return found(project.scan(root or project.path), "conflict")


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": PNPM, PAGE: NPM},
        {"AGENTS.md": PNPM, "CLAUDE.md": NPM},
        {"web/AGENTS.md": PNPM, "web/CLAUDE.md": NPM},
        {"GEMINI.md": PNPM, ".cursorrules": NPM},
        {"CLAUDE.md": f"{LONG}## Tools\n\n- {PNPM}", ".claude/memory/MEMORY.md": NPM},
        {
            "CLAUDE.md": "The API listens on port 8080.\n",
            "memory-bank/techContext.md": "The API listens on port 9090.\n",
        },
        {"AGENTS.md": "Use pnpm.\n", PAGE: "Always use `yarn` for installs.\n"},
        {"AGENTS.md": "- Never commit to main.\n", PAGE: "Always commit to main.\n"},
        {".claude/rules/a.md": scoped(PNPM, "web/**", "lib/**"), ".claude/rules/b.md": scoped(NPM, "web/**")},
        {".claude/rules/a.md": scoped(PNPM, "web/**"), ".cursor/rules/b.mdc": f"---\nglobs: web/**\n---\n{NPM}"},
    ],
    ids=range(10),
)
def test_both_sides_are_shown(project, files):
    shown = conflicts(project, files)
    assert sorted(each.path for each in shown) == sorted(project.path / name for name in files)
    assert {each.severity for each in shown} == {"warning"}


@pytest.mark.parametrize(
    "files",
    [
        {"web/AGENTS.md": PNPM, "api/AGENTS.md": NPM},
        {"AGENTS.md": PNPM, "web/AGENTS.md": NPM, PAGE: PNPM},
        {"AGENTS.md": PNPM, "AGENTS.override.md": NPM, PAGE: NPM},
        {"AGENTS.md": PNPM, "CLAUDE.md": PNPM, "GEMINI.md": "@AGENTS.md\n"},
        {".claude/rules/a.md": scoped(PNPM, "web/**"), ".claude/rules/b.md": scoped(NPM, "api/**"), "CLAUDE.md": NPM},
        {".claude/rules/a.md": scoped(PNPM, "web/**"), PAGE: NPM},
        {"AGENTS.md": f"# Guide\n\n## `tools/old/`\n\n{PNPM}\n## Before 2024\n\n~~{PNPM[:-1]}~~\n", PAGE: NPM},
        {"AGENTS.md": PNPM, PAGE: f"---\nstatus: superseded\n---\n{NPM}"},
        {"AGENTS.md": PNPM, PAGE: f"---\nmetadata:\n  scope: user:someone-else\n---\n{NPM}"},
        {"~/.codex/AGENTS.md": PNPM, PAGE: NPM},
        {"~/.claude/CLAUDE.md": "The API listens on port 8080.\n", PAGE: "The API listens on port 9090.\n"},
    ],
    ids=range(11),
)
def test_what_has_another_scope_is_no_conflict(project, files):
    assert not conflicts(project, files)


def test_memory_alone_meets_an_imported_file_and_notices_its_edit(project):
    files = {"CLAUDE.md": "@docs/tools.md\n", "docs/tools.md": PNPM, PAGE: NPM}
    (finding,) = conflicts(project, files, project.memory)
    assert finding.path.name == "installs.md" and "docs/tools.md:1" in finding.evidence
    assert not conflicts(project, {"docs/tools.md": NPM}, project.memory)


def test_a_link_is_the_same_file_and_one_that_leads_out_is_not_read(project, tmp_path):
    (project.path / "CLAUDE.md").symlink_to("AGENTS.md")
    (project.path / "GEMINI.md").symlink_to(project.write(project.path.parent / "outside.md", NPM))
    assert not conflicts(project, {"AGENTS.md": PNPM, PAGE: PNPM}, project.memory)
    assert len(conflicts(project, {PAGE: NPM}, project.memory)) == 1


def test_the_users_own_rule_holds_until_the_project_overrides_it(project):
    (finding,) = conflicts(project, {"~/.claude/CLAUDE.md": PNPM, PAGE: NPM})
    assert (finding.path.name, finding.severity) == ("installs.md", "warning")
    (finding,) = conflicts(project, {"CLAUDE.md": NPM})
    assert (finding.path, finding.severity) == (project.path / "CLAUDE.md", "note")


def test_the_code_settles_it(project):
    files = {"net.py": "MAX_RETRIES = 5\n", "AGENTS.md": "`MAX_RETRIES` is 3.\n", PAGE: "`MAX_RETRIES` is 5.\n"}
    assert [each.path.name for each in conflicts(project, files)] == ["AGENTS.md"]


@pytest.mark.parametrize("name", ["AGENTS.md", PAGE])
def test_one_file_is_answered_for_at_hand(project, name):
    conflicts(project, {"AGENTS.md": PNPM, PAGE: NPM, ".claude/memory/other.md": "Nothing of note.\n"})
    settings, path = project.settings(), project.path / name
    (root,) = (each for each in roots_for((), settings) if path in each.pages)
    with Cache() as cache:
        assert [(each.rule, each.path) for each in View.of(root, settings, cache).beside_others(path)] == [
            ("conflict", path)
        ]
