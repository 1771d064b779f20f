import io
import json
import os
import select
import subprocess
import sys
from dataclasses import replace

import pytest

from memory_hygiene.agent import deadline, hook
from memory_hygiene.cli import prompts
from memory_hygiene.pipeline import pending, replan
from memory_hygiene.state import dismissals, plans
from tests.agent.conftest import event
from tests.helpers import TODAY, Project, approve, tree


@pytest.fixture
def answer(shop, monkeypatch):
    """Holds the conversation about the proposals for these pages. Returns what was approved."""

    def run(keys, *pages):
        settings = shop.settings()
        report = replan.refresh(replan.scope([], settings).roots, settings)
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{key}\n" for key in keys)))
        shown = [each for each in report.proposals if each.path.name in pages]
        return prompts.Conversation(shown, report.roots, settings).hold()

    return run


@pytest.fixture
def vim(tmp_path, monkeypatch):
    """An editor that notes its arguments, and writes the new path."""
    program = tmp_path / "vim"
    program.write_text(
        '#!/bin/sh\necho "$@" > "$0.args"\nsed s/auth.py/login.py/ "$2" > "$0.new"\ncat "$0.new" > "$2"\n'
    )
    program.chmod(0o755)
    monkeypatch.setenv("VISUAL", str(program))
    return tmp_path / "vim.args"


@pytest.mark.parametrize(
    ("keys", "approved"),
    [
        ("y", "login.md sessions.md"),
        ("sny", "sessions.md"),
        ("synb", "login.md"),
        ("sybnq", ""),
        ("?xbsay", "login.md sessions.md"),
    ],
)
def test_one_commit_is_one_decision_that_can_be_stepped_through_and_taken_back(answer, capsys, keys, approved):
    assert [each.path.name for each in answer(keys, "login.md", "sessions.md")] == approved.split()
    first = capsys.readouterr().err.partition("[y/N]")[0]
    assert '"Rename auth")' in first and first.count("`src/[-auth-]{+login+}.py`") == 2


def test_the_other_way_turns_a_mark_into_a_strike_and_back(shop, answer):
    ways = [answer(keys, "money.md")[0].way for keys in ("y", "ooy", "oy")]
    assert ways[0] == ways[1] != ways[2] and {*ways} == {"mark", "strike"}
    assert ways[2] in [each.way for each in pending.load(shop.settings())[0].proposals]


def test_a_dismissal_that_was_taken_back_is_not_recorded(shop, answer):
    answer("dbq", "money.md", "retries.md")
    assert not dismissals.load(shop.settings().state_dir)


@pytest.mark.parametrize("key", "di")
def test_a_dismissal_settles_the_status_and_the_hook_until_the_evidence_changes(shop, cli, monkeypatch, key):
    def warned():
        given = json.dumps(event(shop.path, shop.memory / "retries.md") | {"session_id": os.urandom(4).hex()})
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
        monkeypatch.setattr(sys, "stdout", out := io.TextIOWrapper(io.BytesIO(), write_through=True))
        assert hook.answer() == 0
        monkeypatch.setattr(sys, "stdout", real)
        return b"MAX_RETRIES" in out.buffer.getvalue()

    real, before = sys.stdout, tree(shop.path)
    monkeypatch.setattr(deadline, "SECONDS", 300)
    assert warned()
    assert cli("review", keys=key * 3).out == "Nothing was approved. No error is left.\n"
    assert (cli("scan").status, warned(), tree(shop.path)) == (0, False, before)
    assert cli("review").out.startswith("Nothing is pending")

    shop.page("login.md", "A line above.\n\nLogin lives in `src/auth.py`.", index=False)
    shop.write("src/limits.py", "MAX_RETRIES = 7\n")
    shop.commit("Try harder still", age=1)
    done = cli("scan", "-q")
    assert (done.status, done.out.count("\n"), warned()) == (1, 1, True)

    assert cli("review", "--reopen").out.count("] update ") == 4


def test_what_was_seen_stays_seen_and_still_counts(shop, cli, answer):
    shop.page("manners.md", "Ask before you touch `src/auth.py`.", type="feedback", age=9)
    assert "To mend by hand in manners.md" in cli("review").out
    approve(shop, shop.scan(), answer("y", "manners.md"))
    assert "To mend by hand" not in cli("review", "--as-of", TODAY.replace(day=22)).out
    assert "manners.md" in cli("scan", "-q").out


def test_a_feedback_page_is_opened_at_the_line_for_its_owner_to_mend(shop, cli, answer, vim, capsys):
    page = shop.page("manners.md", "Ask before you touch `src/auth.py`.", type="feedback", age=9)
    assert answer("e", "manners.md") == []
    asked = capsys.readouterr().err
    assert "has moved to `src/login.py`" in asked and "page  Ask before you touch" in asked and "Mended." in asked
    assert vim.read_text() == f"+8 {page}\n"
    assert page not in [each.path for each in plans.stored(shop.settings().state_dir)[0].proposals]


def test_review_keeps_to_its_project_and_keeps_what_a_scan_cannot_propose(shop, cli, monkeypatch):
    report, state = shop.scan(), shop.settings().state_dir
    moved = next(each for each in report.proposals if each.path.name == "login.md")
    for id_, changed in (("agent", {"author": "agent"}), ("web", {"rule": "link-moved"}), ("outdated", {})):
        edits = (replace(moved.edits[0], text=id_),)
        plans.add(state, report.roots[0], replace(moved, id=id_, edits=edits, finding=id_, **changed))
    other = Project(shop.path.parent / "other")
    other.page("orphan.md", "Tea.", index=False)
    other.page("listed.md", "Coffee.")

    def pending_ids(*roots):
        done = cli("review", *roots, "--format", "json")
        return {each["id"] for each in json.loads(done.out)["proposals"]}, done.err

    assert len(pending_ids(other.path)[0]) == 1
    ids, said = pending_ids()
    assert ids == {"agent", "web", *(each.id for each in report.proposals)}
    assert f"memory-hygiene review {other.path}" in said
    monkeypatch.chdir(shop.path.parent)
    assert len(pending_ids()[0]) == len(ids) + 1


@pytest.mark.parametrize(("key", "status", "dismissed"), [(b"k\n", 0, True), (b"\x03", 2, False)])
def test_ctrl_c_asks_before_it_throws_answers_away(shop, key, status, dismissed):
    ours, theirs = pytest.importorskip("pty").openpty()
    # The terminal sends Ctrl-C only to its own session, and a test runner in the background ignores that signal.
    script = "import os, signal as s; os.login_tty(0); s.signal(2, s.default_int_handler)"
    script += "; import memory_hygiene.__main__"
    argv = [sys.executable, "-c", script, "review", "--offline", "--as-of", str(TODAY)]

    def type_after(question, keys):
        shown = b""
        while question not in shown:
            assert select.select([ours], [], [], 120)[0], shown
            try:
                shown += os.read(ours, 4096)
            except OSError:
                pytest.fail(f"it ended with {shown!r}")
        os.write(ours, keys)

    process = subprocess.Popen(argv, stdin=theirs, stdout=theirs, stderr=theirs)
    try:
        os.close(theirs)
        for question, keys in ((b"[y/N]", b"d\n"), (b"[y/N]", b"\x03"), (b"1 answer", b"c\n"), (b"[y/N]", b"\x03")):
            type_after(question, keys)
        type_after(b"ontinue?", key)
        type_after(b"left" if dismissed else b"interrupted", b"")
        assert process.wait(120) == status
    finally:
        process.kill()
        os.close(ours)
    assert bool(dismissals.load(shop.settings().state_dir)) == dismissed
