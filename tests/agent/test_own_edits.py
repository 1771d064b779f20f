"""What the agent hears when it finishes, of what its own edits made false."""

import json
import os
from types import SimpleNamespace

import pytest

from memory_hygiene.agent import background, notices, opening
from memory_hygiene.layouts import claude_settings
from tests.helpers import tree

RENDER = "def render_page(page, theme):\n    rows = [theme.style(row) for row in page.rows]\n    return rows\n"
ROLES = "from enum import Enum\n\nclass UserRole(Enum):\n    ADMIN = 1\n    MEMBER = 2\n"


@pytest.fixture
def agent(project, hook):
    """Its memory lies outside git, as Claude Code keeps it."""
    project.memory = claude_settings.own_folder(project.path)
    project.write("src/net.py", "UPLOAD_TIMEOUT = 45\nRETRY_LIMIT = 3\n")
    project.write("src/view.py", RENDER)
    project.commit(age=20)
    project.page("uploads.md", "`UPLOAD_TIMEOUT` in `src/net.py` is 45.", age=9)

    def edit(name, text, **fields):
        return hook.send("PostToolUse", tool_name="Edit", tool_input={"file_path": project.write(name, text)}, **fields)

    def begin():
        return hook.send("SessionStart") + hook.send("UserPromptSubmit")

    return SimpleNamespace(
        edit=edit,
        begin=begin,
        ran=lambda event="PostToolUse", **fields: hook.send(event, tool_name="Bash", tool_input={}, **fields),
        stop=lambda **fields: hook.send("Stop", **fields),
    )


def timeout(seconds, retries=3):
    return "src/net.py", f"UPLOAD_TIMEOUT = {seconds}\nRETRY_LIMIT = {retries}\n"


def test_it_is_told_the_page_the_line_and_what_is_true_now_and_only_once(project, agent):
    before = tree(project.memory)
    assert agent.begin() == agent.edit(*timeout(300)) == ""
    told = agent.stop()
    assert all(part in told for part in (str(project.memory / "uploads.md"), "line 8", "is 300", "correcting now"))
    assert agent.stop(stop_hook_active=True) == agent.stop() == ""
    agent.edit(*timeout(400))
    project.commit()
    agent.ran()
    assert agent.stop() == "" and tree(project.memory) == before


def test_a_mended_statement_that_it_breaks_again_is_told_again(project, agent):
    agent.begin(), agent.edit(*timeout(300))
    assert agent.stop()
    page = project.memory / "uploads.md"
    assert agent.edit(page, page.read_text().replace("45", "300")) == agent.stop(stop_hook_active=True) == ""
    agent.edit(*timeout(500))
    assert "is 500" in agent.stop()


def test_what_it_does_after_an_objection_waits_for_the_next_stop(agent, hook):
    agent.begin(), agent.edit(*timeout(300))
    assert agent.stop(stop_hook_active=True) == hook.send("UserPromptSubmit") == ""
    assert "uploads.md" in agent.stop()


@pytest.mark.parametrize(("event", "fields"), [("UserPromptSubmit", {}), ("SessionStart", {"source": "compact"})])
def test_an_interruption_or_a_compaction_loses_no_edit(agent, hook, event, fields):
    agent.begin(), agent.edit(*timeout(300)), hook.send(event, **fields)
    assert "uploads.md" in agent.stop()


@pytest.mark.parametrize("pages", [0, notices.FEW], ids=["small", "large"])
def test_edits_through_the_shell_count_whatever_they_change(project, agent, pages):
    project.write("src/roles.py", ROLES)
    project.write("src/jobs/mail.py", "def send_mail():\n    pass\n")
    project.write("package.json", json.dumps({"dependencies": {"zustand": "4.5.0", "react": "18.2.0"}}))
    project.commit(age=15)
    statements = {
        "rename": "Call `render_page()` for each page.",
        "roles": "`UserRole` enum: ADMIN, MEMBER",
        "move": "Mail is sent from `src/jobs/mail.py`.",
        "state": "We use zustand for client state.",
    }
    for name, text in (statements | {f"tea-{n}": "We like tea." for n in range(pages)}).items():
        project.page(f"{name}.md", text, age=9)
    agent.begin()
    project.write("src/view.py", RENDER.replace("render_page", "draw_sheet"))
    project.write("src/roles.py", ROLES + "    VIEWER = 3\n")
    os.rename(project.path / "src/jobs", project.path / "src/tasks")
    agent.ran("PostToolUseFailure")
    told = agent.stop()
    assert all(part in told for part in ("`draw_sheet`", "VIEWER", "src/tasks/mail.py")) and "uploads" not in told
    project.write("package.json", json.dumps({"dependencies": {"react": "18.2.0"}}))
    agent.ran()
    assert "state.md" in (told := agent.stop()) and "roles.md" not in told


def test_its_own_commit_counts(project, agent):
    agent.begin(), project.write(*timeout(300))
    commit = project.commit()
    agent.ran()
    assert commit[:7] in agent.stop()


@pytest.mark.parametrize("older", ["committed", "uncommitted", "between turns", "never true"])
def test_older_drift_in_the_same_file_is_not_its_doing(project, agent, hook, older):
    project.page("retries.md", f"`RETRY_LIMIT` is {9 if older == 'never true' else 3}.", age=9)
    if older == "between turns":
        agent.begin(), agent.stop()
    project.write(*timeout(45, 3 if older == "never true" else 5))
    if older == "committed":
        project.commit(age=2)
    hook.send("UserPromptSubmit") if older == "between turns" else agent.begin()
    agent.edit(*timeout(300, 5))
    project.commit()
    agent.ran()
    assert "uploads.md" in (told := agent.stop()) and "retries.md" not in told


def test_what_it_pulls_or_checks_out_is_not_its_doing(project, agent, tmp_path):
    project.git("clone", "-q", ".", other := tmp_path / "other")
    (other / "src/net.py").write_text(timeout(300)[1])
    project.git("-C", other, "commit", "-qam", "Raise the timeout")
    agent.begin()
    project.git("pull", "-q", other, "main")
    agent.edit("src/new.py", "UPLOAD_RETRIES = 1\n"), agent.ran()
    assert agent.stop() == ""


def test_what_another_changes_meanwhile_is_not_its_doing(project, agent):
    agent.begin(), project.write(*timeout(300))
    assert agent.stop() == agent.edit("src/view.py", RENDER + "\n") == agent.stop() == ""


def test_an_edit_is_not_missed_where_the_first_check_saw_it_already(project, agent, hook):
    opening.begin_turn(str(project.path), "talk-1")
    agent.edit(*timeout(300))
    background.start_warming(str(project.path))
    assert "uploads.md" in agent.stop()


@pytest.mark.parametrize("committed", [False, True])
def test_on_a_branch_shared_memory_waits_for_the_merge_and_committed_memory_does_not(project, agent, committed):
    project.write("CLAUDE.md", "`UPLOAD_TIMEOUT` in `src/net.py` is 45.\n")
    project.commit(age=8)
    project.git("switch", "-qc", "slow-uploads")
    agent.begin(), agent.edit(*timeout(300))
    if committed:
        project.commit(), agent.ran()
    told = agent.stop()
    assert 'uploads.md" is false once this merges into "main"' in told and 'CLAUDE.md" needs correcting now' in told


@pytest.mark.parametrize("entered", [False, True])
def test_a_worktree_made_in_mid_conversation(project, agent, tmp_path, monkeypatch, entered):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.path))
    agent.begin()
    project.git("worktree", "add", "-q", "-b", "work", tmp_path / "work")
    cwd = tmp_path / "work" if entered else project.path
    agent.edit(tmp_path / "work/src/net.py", timeout(300)[1], cwd=cwd)
    assert "once this merges" in agent.stop(cwd=cwd)


def test_what_a_person_said_is_not_for_the_agent_to_rewrite(project, agent):
    project.page("uploads.md", "`UPLOAD_TIMEOUT` in `src/net.py` is 45.", type="feedback", age=9)
    agent.begin(), agent.edit(*timeout(300))
    assert "not yours to rewrite" in agent.stop()


def test_another_scopes_page_is_not_quoted(project, agent):
    project.page("uploads.md", "`UPLOAD_TIMEOUT` in `src/net.py` is 45.", age=9, scope="bob")
    agent.begin(), agent.edit(*timeout(300))
    assert agent.stop() == ""


def test_a_page_that_it_writes_is_checked_at_once_and_not_again(project, agent):
    agent.begin()
    assert "is 3 in" in agent.edit(project.memory / "retries.md", "`RETRY_LIMIT` is 9.\n")
    assert agent.edit(project.memory / "view.md", "Pages are drawn in `src/view.py`.\n") == agent.stop() == ""
    project.write(project.memory / "shell.md", "`RETRY_LIMIT` is 7.\n")
    agent.ran()
    assert "shell.md" in (told := agent.stop()) and "retries.md" not in told


def test_the_start_tells_of_imports_and_parents_and_only_names_what_is_not_loaded(project, agent, hook):
    false = "`UPLOAD_TIMEOUT` in `src/net.py` is 45.\n"
    project.write("CLAUDE.md", "See @docs/net.md\n"), project.write("docs/net.md", false)
    project.write("web/AGENTS.md", false), project.write("app/main.py")
    project.commit(age=8)
    project.write(*timeout(300)), project.commit(age=2)
    told = hook.send("SessionStart", cwd=project.path / "app")
    assert f'In "{project.path / "docs/net.md"}", which is loaded at the start:\n- line 1, value-changed' in told
    assert f'on 1 page in "{project.path / "web"}": "AGENTS.md"' in told and told.count("is 300") == 1


def test_what_the_start_had_no_time_for_comes_with_the_first_prompt(project, agent, hook):
    project.write("CLAUDE.md", "`UPLOAD_TIMEOUT` is 45.\n"), project.commit(age=8)
    project.write(*timeout(300)), project.commit(age=2)
    answers = opening.at_start(str(project.path), "talk-1", goes_on=False)
    cut_short = next(text for text in answers if text)
    next(answers)
    told = hook.send("UserPromptSubmit")
    assert ("CLAUDE.md" in cut_short) != ("CLAUDE.md" in told) and "uploads.md" in cut_short + told
    assert hook.send("UserPromptSubmit") == ""


def test_the_index_of_a_large_memory_is_checked_before_its_pages(project, agent):
    for number in range(notices.FEW):
        project.page(f"tea-{number}.md", "We like tea.")
    project.write(project.memory / "MEMORY.md", "`UPLOAD_TIMEOUT` is 45.\n", age=9)
    project.write(*timeout(300)), project.commit(age=2)
    first, *_, whole = filter(None, opening.at_start(str(project.path), "talk-1", goes_on=False))
    assert "is 300" in first and "uploads.md" not in first and "uploads.md" in whole
