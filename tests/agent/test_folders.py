"""Every command uses the memory that Claude Code loads."""

import json
from pathlib import Path

import pytest

from memory_hygiene.agent.view import roots_for
from memory_hygiene.layouts import transcripts
from memory_hygiene.layouts.claude_projects import slug
from memory_hygiene.layouts.claude_settings import own_folder
from tests.agent.conftest import TOKEN, event
from tests.helpers import Project, found, tree
from tests.stores.test_claude_settings import LOCAL, SHARED, move, worktree

CLAIM = "Login lives in `src/auth.py`."


@pytest.fixture
def bare(cli):
    """`remember` with no root. Returns the page and the remarks."""

    def run(text="Invoices are rounded half up.", *flags):
        done = cli("remember", text, "--source", "me", "--format", "json", "--as-of", "2026-06-01", *flags)
        assert done.status == 0, done.err
        receipt = json.loads(done.out)
        return Path(receipt["path"]), " ".join(receipt["remarks"])

    return run


@pytest.fixture(params=["../second", ".claude/worktrees/second"])
def second(project, request):
    """A worktree, as a project of its own."""
    project.write("pyproject.toml", "")
    project.write("src/auth.py", "def login():\n    return 1\n")
    project.write("CLAUDE.md", CLAIM)
    project.commit(age=30)
    made = object.__new__(Project)
    made.path = worktree(project, (project.path / request.param).resolve())
    return made


@pytest.fixture(params=["default", "local setting", "user setting", "in the main checkout", "variable"])
def store(project, home, monkeypatch, request):
    if request.param == "default":
        return home / ".claude/projects" / slug(project.path) / "memory"
    if request.param == "variable":
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
        monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", "shop")
        return home / "work/projects/shop/memory"
    if request.param == "in the main checkout":
        move(project, LOCAL, project.memory)
        return project.memory
    move(project, LOCAL if request.param == "local setting" else home / SHARED, "~/notes/shop")
    return home / "notes/shop"


@pytest.mark.slow
def test_worktrees_share_one_store_which_is_checked_against_each(project, second, store, bare, cli, hook, monkeypatch):
    monkeypatch.chdir(second.path / "src")
    page, remarks = bare(CLAIM)
    assert page.parent == store and page.name in (store / "MEMORY.md").read_text() and "not loaded" not in remarks
    second.git("rm", "-q", "src/auth.py")
    second.commit(age=2)
    for checkout, drifted in ((second, True), (project, False)):
        monkeypatch.chdir(checkout.path)
        assert store in [root.path for root in roots_for((), checkout.settings())]
        for command in (["scan"], ["scan", "."], ["scan", "--since", "main"], ["recall", "login"]):
            report = json.loads(cli(*command, "--offline", "--format", "json").out)
            gone = [each for each in report["findings"] if (each["rule"], each["path"]) == ("path-gone", str(page))]
            # An unmerged branch does not condemn memory that all branches share.
            assert [each["severity"] for each in gone] == ["error" if "--since" in command else "warning"] * drifted
        assert str(page) in [each["path"] for each in report["entries"]]
        assert ("path-gone" in hook.raw(json.dumps(event(checkout.path, page)).encode()).out) == drifted


def test_the_hook_follows_the_agent_into_a_worktree(project, second, bare, hook, monkeypatch):
    page, _ = bare(CLAIM)
    second.git("rm", "-q", "src/auth.py")
    second.commit(age=2)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.path))
    assert hook() == hook(page) == ""
    for file in (page, second.path / "CLAUDE.md"):
        assert "path-gone" in hook.raw(json.dumps(event(second.path, file)).encode()).out


def test_a_page_that_names_a_worktree_as_its_project_is_recalled_in_all(project, second, cli):
    text = f"---\nmetadata:\n  scope: user:dana,project:{second.path}\n---\nInvoices go out on Mondays.\n"
    project.write(own_folder(project.path) / "a.md", text)
    assert "Mondays" in cli("recall", "invoices").out


def test_conversations_and_paths_of_every_worktree_are_the_projects_own(project, second, home):
    project.write(own_folder(project.path) / "a.md", f"See {project.path}/src/auth.py and {project.path}/CLAUDE.md\n")
    talk = project.write(home / ".claude/projects" / slug(second.path) / "talk.jsonl", "{}\n")
    for checkout in (project, second):
        report = checkout.scan(own_folder(project.path))
        assert not found(report, "scope-leak")
        assert [each.path for each in transcripts.listing(report.roots[0])] == [str(talk)]


def test_an_unloaded_folder_is_written_only_when_named_and_then_with_a_warning(project, bare):
    old = project.page("tea.md", "We like tea.")
    assert bare()[0].parent == own_folder(project.path)
    for flags in (["--root", project.memory], ["--supersedes", old.name, "--because", "we changed"]):
        page, remarks = bare("We like coffee.", *flags)
        assert page.parent == project.memory and "not loaded" in remarks and str(own_folder(project.path)) in remarks


@pytest.mark.parametrize(
    ("file", "text", "loads"),
    [
        ("CLAUDE.md", "See @.claude/memory/MEMORY.md.", True),
        ("CLAUDE.md", "@docs/more.md", True),
        ("CLAUDE.local.md", "@./.claude/memory/MEMORY.md", True),
        (".claude/CLAUDE.md", "@memory/MEMORY.md", True),
        (".claude/rules/a.md", "@../memory/MEMORY.md", True),
        ("AGENTS.md", "@.claude/memory/MEMORY.md", True),
        ("CLAUDE.md", "See `@.claude/memory/MEMORY.md`", False),
        ("CLAUDE.md", "```\n@.claude/memory/MEMORY.md\n```", False),
        ("CLAUDE.md", "<!-- @.claude/memory/MEMORY.md -->", False),
        ("CLAUDE.md", "@.claude/memory/tea.md @CLAUDE.md", False),
        (LOCAL, '{"autoMemoryDirectory": ".claude/memory"}', False),
    ],
)
def test_an_imported_index_is_loaded(project, bare, file, text, loads):
    project.page("tea.md", "We like tea.")
    project.write("docs/more.md", "@../.claude/memory/MEMORY.md")
    project.write(file, text)
    assert (bare()[0].parent == project.memory) == loads
    assert ("not loaded" in bare("We like coffee.", "--root", project.memory)[1]) != loads


@pytest.mark.parametrize("settings", [{"autoMemoryEnabled": False}, {"autoMemoryDirectory": "~/notes"}])
def test_with_no_folder_to_use_nothing_is_written(project, home, cli, settings):
    project.write(LOCAL, json.dumps(settings))
    project.write(".claude/agent-memory/tester/MEMORY.md")
    project.commit()
    before, done = tree(project.path), cli("remember", "We like tea.", "--source", "me")
    assert done.status == 2 and LOCAL in done.err and "nothing was written" in done.err
    assert tree(project.path) == before and not list(home.rglob("*.md"))


@pytest.mark.parametrize("folder", [".serena/memories", "memory"])
def test_another_agents_store_is_still_chosen(project, bare, folder):
    (project.path / folder).mkdir(parents=True)
    for text in ("We like tea.", "Invoices go out on Mondays."):
        page, remarks = bare(text)
        assert page.parent == project.path / folder and "not loaded" not in remarks


def test_the_first_page_of_a_moved_store_is_checked(project, home, hook):
    move(project, LOCAL, "~/notes/shop")
    assert "secret" in hook(project.write(home / "notes/shop/a.md", f"The token is {TOKEN}"), "Write")
    assert [root.project for root in project.scan(home / "notes/shop").roots] == [project.path]


def test_a_checkout_named_from_elsewhere_is_the_project_of_its_store(project, second, store, bare):
    bare(CLAIM)
    assert [root.project for root in project.scan(second.path).roots if root.path == store] == [second.path]


@pytest.mark.parametrize("link", [".claude/memory", ".serena/memories"])
def test_a_committed_link_does_not_lead_a_bare_command_out_of_the_project(project, home, cli, link):
    project.memory.rmdir()
    project.write(home / "private/MEMORY.md", "Invoices are zebras.\n")
    project.write("CLAUDE.md", "@.claude/memory/MEMORY.md")
    (project.path / link).parent.mkdir(exist_ok=True)
    (project.path / link).symlink_to(home / "private")
    project.commit()
    before = tree(home / "private")
    cli("remember", "We like tea.", "--source", "me")
    assert tree(home / "private") == before and "zebras" not in cli("recall", "invoices").out
