"""What the agent hears when it finishes, of what its own edits made false."""

import json
import os
import shutil
import time
from types import SimpleNamespace

import pytest

from memory_hygiene.agent import background, conversation_start, notices
from memory_hygiene.facts.examine import examine
from memory_hygiene.layouts import claude_settings
from tests.agent.conftest import TOKEN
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

    def ran(event="PostToolUse", command="make", **fields):
        return hook.send(event, tool_name="Bash", tool_input={"command": command}, **fields)

    def begin():
        return hook.send("SessionStart") + hook.send("UserPromptSubmit")

    return SimpleNamespace(
        edit=edit,
        begin=begin,
        ran=ran,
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
        "stack": "The client is built with React 18.",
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
    project.write("package.json", json.dumps({"dependencies": {"react": "19.0.0"}}))
    agent.ran()
    assert "state.md" in (told := agent.stop()) and "stack.md" in told and "roles.md" not in told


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
    conversation_start.begin_turn(str(project.path), "talk-1")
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
    assert told.count("Write 300") == 1
    project.commit(), agent.ran()
    assert agent.stop() == ""
    project.git("switch", "-q", "main"), project.git("merge", "-q", "slow-uploads"), agent.ran()
    assert 'uploads.md" needs correcting now' in (told := agent.stop()) and "CLAUDE.md" not in told
    assert agent.ran() == agent.stop() == ""


def test_on_a_branch_a_write_and_a_note_that_hold_on_main_are_not_to_be_changed(project, agent, cli):
    project.git("switch", "-qc", "slow-uploads")
    agent.begin(), agent.edit(*timeout(300))
    told = agent.edit(project.memory / "uploads.md", "`UPLOAD_TIMEOUT` is 45.\n")
    assert "false once this merges into main" in told and "Write 300" not in told and agent.stop() == ""
    done = cli("remember", "`UPLOAD_TIMEOUT` = 45", "--root", project.memory, "--source", "me")
    assert done.status == 0 and "false once this merges into main" in done.out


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
    answers = conversation_start.at_start(str(project.path), "talk-1", goes_on=False)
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
    first, *_, whole = filter(None, conversation_start.at_start(str(project.path), "talk-1", goes_on=False))
    assert "is 300" in first and "uploads.md" not in first and "uploads.md" in whole


def test_a_change_that_it_took_back_and_makes_again_is_told_again(agent):
    agent.begin(), agent.edit(*timeout(300)), agent.stop()
    assert agent.edit(*timeout(45)) == agent.stop() == agent.edit(*timeout(200)) == ""
    assert "is 200" in agent.stop()


@pytest.mark.parametrize("git", [True, False])
def test_what_was_never_committed_is_missed_when_it_goes(project, agent, git):
    if not git:
        shutil.rmtree(project.path / ".git")
    (
        project.write("src/mail.py"),
        project.write("src/queue.py", "def push_job():\n    pass\n\ndef pop_job():\n    pass\n"),
    )
    project.page("mail.md", "Mail is sent from `src/mail.py`.")
    project.page("queue.md", "Call `push_job()` to add one.\n\nCall `pop_job()` to take one.")
    project.page("past.md", "Mail used to be sent from `src/mail.py`.")
    agent.begin()
    os.unlink(project.path / "src/mail.py"), project.write("src/queue.py", "def add_job():\n    pass\n")
    project.write("src/worker.py", "def pop_job():\n    pass\n"), agent.ran()
    told = agent.stop()
    assert "`src/mail.py` is gone" in told and "`push_job()` is gone" in told
    assert "pop_job" not in told and "past.md" not in told and agent.ran() == agent.stop() == ""


def test_uncommitted_work_that_it_throws_away(project, agent):
    project.write(*timeout(300)), project.page("uploads.md", "`UPLOAD_TIMEOUT` is 300.")
    agent.begin(), project.git("restore", "."), agent.ran()
    assert "is 45" in agent.stop()


def test_an_import_that_it_cuts_off_and_a_condition_that_it_meets(project, agent):
    project.write("CLAUDE.md", "See @docs/net.md and @docs/long-gone.md\n"), project.write("docs/net.md")
    project.write(".claude/memory/boxes.md", "---\nfalse_if: test -f compose\n---\nWe have no containers.\n")
    project.commit(age=8)
    agent.begin(), os.unlink(project.path / "docs/net.md"), project.write("compose"), project.commit(), agent.ran()
    told = agent.stop()
    assert "@docs/net.md" in told and "boxes.md" in told and "long-gone" not in told


@pytest.mark.parametrize("who", ["another conversation", "its commit", "the user, beside", "the user, in a pause"])
def test_a_command_does_not_make_the_edits_of_others_its_own(project, agent, hook, who):
    agent.begin(), agent.ran(command="git status && ls src | head" if who.endswith("beside") else "make")
    time.sleep(0.02)  # file times are coarse
    if "user" in who:
        project.write(*timeout(300))
    else:
        agent.edit(*timeout(300), session_id="talk-2")
    if who == "its commit":
        project.commit()
    if who.endswith("pause"):
        hook.send("UserPromptSubmit"), agent.ran()
    assert agent.stop() == ""
    assert who != "another conversation" or "uploads.md" in agent.stop(session_id="talk-2")


def test_a_merge_under_way_is_not_its_doing(project, agent):
    project.git("switch", "-qc", "theirs"), project.write(*timeout(300)), project.commit(age=2)
    project.git("switch", "-q", "main")
    agent.begin(), project.git("merge", "--no-ff", "--no-commit", "theirs"), agent.ran()
    assert agent.stop() == ""


def test_a_command_that_goes_to_a_worktree(project, agent, tmp_path):
    agent.begin(), project.git("worktree", "add", "-q", "-b", "work", tmp_path / "work")
    project.write(tmp_path / "work/src/net.py", timeout(300)[1])
    agent.ran(command="cd ../work && sed -i s/45/300/ src/net.py")
    assert "once this merges" in agent.stop()


def test_pages_that_a_command_writes_are_checked_but_for_a_correction(project, agent, remember):
    agent.begin()
    project.write("AGENTS.md", "`RETRY_LIMIT` is 9.\n"), project.write(project.memory / "key.md", f"Use {TOKEN}\n")
    corrected = remember("`RETRY_LIMIT` is 7.", "--trigger", "corrected", root=project.memory)
    agent.ran()
    told = agent.stop()
    assert "AGENTS.md" in told and "key.md" in told and TOKEN not in told and corrected.name not in told


def test_a_page_that_makes_a_check_fail_costs_no_other(project, agent, monkeypatch):
    def failing(page, *more):
        return 1 / 0 if page.path.name == "odd.md" else examine(page, *more)

    project.page("odd.md", "`RETRY_LIMIT` is 3.")
    monkeypatch.setattr("memory_hygiene.facts.examine.examine", failing)
    agent.begin(), agent.edit(*timeout(300))
    assert "uploads.md" in agent.stop()


def test_remember_tells_a_statement_from_a_ban_and_from_history(project, agent, cli):
    def run(text, *flags):
        return cli("remember", text, "--root", project.memory, "--source", "me", *flags)

    project.git("rm", "-q", "src/view.py"), project.commit(age=3)
    assert "is 45" in run("The timeout (`UPLOAD_TIMEOUT`) is 60 seconds.").err
    assert (run("Do not recreate `src/view.py`.").status, run("Pages are drawn in `src/view.py`.").status) == (0, 2)
    assert run("Mail is sent from `src/view.py`.").status == 2
    os.unlink(project.path / "src/net.py")
    assert (run("Mail used to be sent from `src/net.py`.").status, run("Mail goes to `src/net.py`.").status) == (0, 2)
    project.git("restore", "src/net.py")
    assert "met already" in run("We like tea.", "--false-if", "test -f src/net.py").out


def test_a_name_that_most_pages_of_a_large_memory_cite_is_not_passed_over(project, agent):
    for number in range(notices.FEW):
        project.page(f"view-{number}.md", "Call `render_page()` for each page.", age=9)
    agent.begin(), agent.edit("src/view.py", RENDER.replace("render_page", "draw_sheet"))
    assert f"So did {notices.FEW - 8} more pages" in agent.stop()
