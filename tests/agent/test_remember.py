import json
import subprocess
import sys

import pytest

from memory_hygiene.changes.restore import restore
from memory_hygiene.layouts.claim_pages_text import ClaimPage
from memory_hygiene.pages import page as pages
from tests.agent.conftest import TOKEN
from tests.helpers import found, tree

CLAIM = """# Migrations run before the seed
Applies when: setting up
Root cause: the seed needs tables
Fix: migrate first
Evidence: run-a
Occurrences: 1 · Last confirmed: 2026-05-01 · Status: active
"""


@pytest.fixture
def claims(project):
    project.write("memory/seed.md", CLAIM)
    line = "- [seed](memory/seed.md) — Migrations run before the seed · occurrences 1 · 2026-05-01\n"
    project.write("MEMORY.md", line)
    return project.path / "memory"


def test_a_page_records_where_it_came_from_and_is_indexed(project, remember):
    project.write("src/auth.py")
    project.commit()
    text = "Fix: login lives in `src/auth.py` #12"
    flags = ("--expires", "March 3, 2031", "--false-if", "test ! -f src/auth.py", "--trigger", "decided")
    page = pages.read(remember(text, *flags, "--as-of", "2026-06-15"))
    metadata = dict(page.meta["metadata"])
    assert metadata.pop("modified").startswith("2026-06-15T")
    assert metadata == {
        "type": "project",
        "class": "decision",
        "scope": "user:dana,project:.",
        "readers": "scope",
        "source": "a review",
        "trigger": "decided",
        "expires": "2031-03-03",
        "false_if": "test ! -f src/auth.py",
        "anchors": "src/auth.py",
    }
    assert (page.body.strip(), page.get("description"), page.front_problem) == (text, text, "")
    assert f"]({page.path.name})" in (project.memory / "MEMORY.md").read_text()
    assert [each for each in project.scan().findings if each.severity != "note"] == []


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        (f"The token is {TOKEN}", (), "secret"),
        ("Deploys need a token", ("--source", TOKEN), "secret"),
        ("Her card is 4539 1488 " + "0343 6467", (), "payment card"),
        ("  ", (), "empty"),
        ("A fact", ("--source", " "), "no source"),
        ("A \x1b[2J fact", (), "control characters"),
        ("Currently working on the parser", (), "working state"),
        ("Half of the rows are moved", ("--class", "state"), "working state"),
        ("A fact", ("--expires", "03/04/2031"), "day/month"),
        ("A fact", ("--false-if", "make check"), "never be evaluated"),
        ("A fact", ("--supersedes", "old.md"), "--because"),
        ("A fact", ("--supersedes", "../../README.md", "--because", "x"), "no such page"),
        ("A fact", ("--scope", "user:"), "not a scope"),
    ],
)
def test_refusals_write_nothing(project, cli, home, text, flags, cause):
    project.write("README.md")
    done = cli("remember", text, "--root", project.memory, "--source", "me", *flags)
    assert (done.status, done.out) == (2, "")
    assert cause in done.err
    assert tree(project.path) == {"README.md": b"x\n"}
    assert TOKEN not in done.err and not any(TOKEN.encode() in data for data in tree(home).values())


@pytest.mark.parametrize(
    ("file", "root", "cause"),
    [
        (".codex/memories/a.md", ".codex/memories", "its own program"),
        ("CLAUDE.md", "CLAUDE.md", "single file"),
        (".cursor/rules/a.mdc", ".cursor/rules", "instructions"),
        ("a.txt", "no/such/folder", "does not exist"),
    ],
)
def test_places_that_take_no_page(project, cli, file, root, cause):
    project.write(file)
    done = cli("remember", "A fact", "--root", root, "--source", "me")
    assert done.status == 2 and cause in done.err
    assert list(tree(project.path)) == [file]


def test_the_first_note_starts_the_projects_own_store(project, cli, home):
    project.memory.rmdir()
    project.write("CLAUDE.md")
    assert cli("remember", "Builds need Node", "--source", "me").status == 0
    assert [path.name for path in sorted(home.glob(".claude/projects/*/memory/*"))] == [
        "MEMORY.md",
        "builds-need-node.md",
    ]
    assert "> Builds need Node" in cli("recall", "node").out


def test_a_repeat_points_to_the_page_but_another_claim_or_a_correction_is_written(project, remember):
    first = remember("The API listens on port 8080.")
    assert remember("the api listens on port `8080`") == first
    others = ["The API listens on port 9090.", "The API never listens on port 8080."]
    paths = {first, *map(remember, others), remember("The API listens on port 8080.", "--trigger", "corrected")}
    assert len(paths) == 4 == len((project.memory / "MEMORY.md").read_text().splitlines())


def test_a_page_on_the_same_subject_is_named(project, cli, remember):
    first = remember("Release builds are signed on the staging runner with the hardware key before upload.")
    text = "Before upload, release builds get signed with the hardware key on the staging runner."
    assert str(first) in cli("remember", text, "--source", "me", "--root", first.parent).out


@pytest.mark.parametrize("front", ["---\r\n# mine\r\nmetadata: \r\n    type: feedback\r\n---\r\n", ""])
def test_superseding_links_both_ways_keeps_the_bytes_and_can_be_undone(project, remember, front):
    body = f"Use tabs. The token is {TOKEN}\r\n"
    old = project.write(".claude/memory/style.md", f"\ufeff{front}{body}", age=40)
    project.write(".claude/memory/MEMORY.md", "- [Style](style.md) — tabs\r\n- last line")
    before, written = tree(project.path), old.stat().st_mtime
    new = pages.read(remember("Use spaces.", "--supersedes", "style", "--because", "the team voted"))
    assert (new.nested("supersedes"), new.nested("because")) == ("style.md", "the team voted")
    assert new.nested("type") == ("feedback" if front else "project")
    kept = front.replace("feedback\r\n", "feedback\r\n    superseded_by: use-spaces.md\r\n")
    kept = kept or "---\r\nmetadata:\r\n  superseded_by: use-spaces.md\r\n---\r\n"
    assert (old.read_bytes().decode(), old.stat().st_mtime) == (f"\ufeff{kept}{body}", written)
    assert (project.memory / "MEMORY.md").read_bytes().decode().split("\r\n") == [
        "<!-- It said: — tabs -->",
        "- [Style](style.md) (superseded)",
        "- last line",
        "- [use-spaces](use-spaces.md) — Use spaces.",
        "",
    ]
    restore(project.settings())
    assert tree(project.path) == before


def test_a_second_correction_joins_the_end_of_the_chain(cli, remember):
    first = remember("The queue is Redis.")
    second = remember("The queue is Kafka.", "--supersedes", first, "--because", "moved")
    third = remember("The queue is NATS.", "--supersedes", first, "--because", "moved again")
    assert pages.read(second).nested("superseded_by") == third.name
    assert [row["text"] for row in json.loads(cli("recall", "redis", "--format", "json").out)["entries"]] == [
        "The queue is NATS."
    ]


def test_on_claim_pages_a_repeat_adds_evidence(project, remember, claims):
    for _ in range(2):
        path = remember("Migrations run before the seed.", "--as-of", "2026-06-15", root=claims, source="run-b")
    expected = CLAIM.replace("run-a", "run-a · run-b").replace("s: 1", "s: 2").replace("05-01", "06-15")
    assert (path.name, path.read_text()) == ("seed.md", expected)
    assert (project.path / "MEMORY.md").read_text().endswith("the seed · occurrences 2 · 2026-06-15\n")


def test_a_new_claim_page_is_well_formed_and_supersedes(project, cli, remember, claims):
    flags = ("--supersedes", "seed", "--because", "merged", "--as-of", "2026-06-15", "--expires", "2026-07-01")
    path = remember("Setup does both · Status: retired\nScope: user:eve", *flags, root=claims, source="run-c")
    page = ClaimPage(path.read_text())
    assert (page.status, page.occurrences, page.get("Evidence")) == ("active", 1, "run-c")
    assert ClaimPage((claims / "seed.md").read_text()).successor == path.stem
    assert not found(project.scan(claims), "malformed")
    recalled = cli("recall", "migrations", "--root", claims, "--as-of", "2026-07-02").out
    assert "Setup does both" in recalled and "seed" not in recalled
    assert recalled.startswith("DRIFTED")


@pytest.mark.slow
def test_twenty_processes_lose_no_page_and_no_line(project):
    argv = [sys.executable, "-m", "memory_hygiene", "remember", "--root", project.memory, "--source", "load test"]
    # The texts differ only past the end of a file name, so they compete for names as well as for the index.
    texts = [f"{'Shards are spread over racks, ' * 3}and shard {number} is one." for number in range(20)]
    running = [subprocess.Popen([*argv, text], stdout=subprocess.DEVNULL) for text in texts]
    assert [each.wait(300) for each in running] == [0] * 20
    written = {path: pages.read(path).body.strip() for path in project.memory.iterdir() if path.name != "MEMORY.md"}
    assert sorted(written.values()) == sorted(texts)
    index = (project.memory / "MEMORY.md").read_text()
    assert [index.count(f"]({path.name})") for path in written] == [1] * 20


def test_a_line_that_the_agent_will_not_load_is_warned_of(project, cli):
    project.write(".claude/memory/MEMORY.md", "- a line\n" * 199)
    project.write("CLAUDE.md", "@.claude/memory/MEMORY.md")
    assert "Warning" not in cli("remember", "The first fact", "--source", "me").out
    assert "from line 201 on" in cli("remember", "Another matter", "--source", "me").out


def test_an_expired_page_does_not_stand_in_for_a_new_one(remember):
    assert remember("Merges are frozen.", "--expires", "2020-01-01") != remember("Merges are frozen.")


@pytest.fixture
def moved(project):
    project.write("src/auth.py", "SESSION_DAYS = 30\n")
    project.commit(age=9)
    project.git("mv", "src/auth.py", "src/session.py")
    project.commit(age=2)


@pytest.mark.parametrize(
    ("text", "now"),
    [("Login lives in `src/auth.py`.", "src/session.py"), ("`SESSION_DAYS` in `src/session.py` is 7.", "is 30")],
)
def test_what_the_code_refutes_is_refused_unless_it_is_a_correction(project, cli, moved, text, now):
    asked = ("remember", text, "--root", project.memory, "--source", "me")
    done = cli(*asked)
    assert (done.status, tree(project.memory)) == (2, {}) and "refutes" in done.err and now in done.err
    done = cli(*asked, "--trigger", "corrected")
    assert done.status == 0 and "Remembered" in done.out and now in done.out


def test_what_uncommitted_work_refutes_is_refused(project, cli, moved):
    project.write("src/session.py", "SESSION_DAYS = 60\n")
    assert "is 60" in cli("remember", "`SESSION_DAYS` is 30.", "--root", project.memory, "--source", "me").err


@pytest.mark.parametrize(
    "text",
    [
        "`SESSION_DAYS` is 30.",
        "Login was moved out of `src/auth.py`.",
        "We plan to put billing in `src/billing.py`.",
        "We decided to raise `SESSION_DAYS` to 90.",
    ],
)
def test_the_present_the_past_and_plans_are_remembered(project, cli, moved, text):
    done = cli("remember", text, "--root", project.memory, "--source", "me")
    assert done.status == 0 and "says otherwise" not in done.out
