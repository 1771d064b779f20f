import json

import pytest

from memory_hygiene.layouts.claude_settings import own_folder
from memory_hygiene.state import reads
from tests.helpers import Project, tree


@pytest.fixture
def recall(cli):
    def run(query, *flags):
        return [row["text"] for row in json.loads(cli("recall", query, "--format", "json", *flags).out)["entries"]]

    return run


def test_the_best_match_comes_first_and_reads_are_noted(project, recall):
    deploys = project.page("deploys.md", "Deploys go through staging.")
    project.page("tests.md", "The tests are slow, and the linter is too.")
    project.page("cn.md", "数据库迁移在周五运行")
    before = tree(project.path)
    assert recall("how is the app deployed?") == ["Deploys go through staging."]
    assert [row[2] for row in reads.load(project.settings().state_dir, project.memory)] == [deploys.name]
    assert recall("迁移") == ["数据库迁移在周五运行"]
    assert recall("what is the weather") == []
    assert tree(project.path) == before


def test_a_fresh_page_gets_a_real_verdict(project, cli, remember):
    project.write("config.toml", "pool = 4\n")
    project.commit()
    remember("The pool holds four connections.", "--false-if", "! grep -q 'pool = 4' config.toml")
    remember("Settings live in `config.toml`.")
    assert cli("recall", "settings").out.startswith("VERIFIED")
    assert cli("recall", "pool").out.startswith("UNVERIFIABLE")
    project.write("config.toml", "pool = 8\n")
    project.git("commit", "-qam", "Grow the pool")
    done = cli("recall", "pool")
    assert done.status == 1 and done.out.startswith("DRIFTED") and "expired" in done.out


def test_a_missing_store_is_not_an_empty_one(project, cli):
    done = cli("recall", "anything", "--root", "gone")
    assert done.status == 2 and "no memory exists at" in done.err
    assert cli("recall", "anything").out == "No page in this scope matches.\n"


def test_a_cycle_hides_nothing_and_a_lost_successor_revives_nothing(project, recall):
    project.page("a.md", "Cache in Redis.", superseded_by="b.md")
    project.page("b.md", "Cache on disk.", superseded_by="a.md")
    project.page("c.md", "Cache nowhere.", superseded_by="gone.md")
    assert sorted(recall("cache")) == ["Cache in Redis.", "Cache on disk."]


@pytest.mark.parametrize(
    ("readers", "seen_by"),
    [
        ("scope", ["ann,project:shop"]),
        ("user", ["ann,project:shop", "ann,project:blog"]),
        ("project", ["ann,project:shop", "bob,project:shop"]),
        ("everyone", ["ann,project:shop", "ann,project:blog", "bob,project:shop", "bob,project:blog"]),
    ],
)
def test_readers_widen_only_as_far_as_asked(remember, recall, readers, seen_by):
    remember("Invoices go out on Mondays.", "--scope", "user:ann,project:shop", "--readers", readers)
    callers = [f"{user},project:{name}" for user in ("ann", "bob") for name in ("shop", "blog")]
    assert [each for each in callers if recall("invoices", "--scope", f"user:{each}")] == seen_by


def test_a_page_without_a_scope_is_its_roots(project, recall):
    project.page("a.md", "Invoices go out on Mondays.")
    project.page("b.md", "Invoices are in euros.", scope="project")
    assert len(recall("invoices")) == len(recall("invoices", "--scope", "dana")) == 2
    assert recall("invoices", "--scope", "bob") == recall("invoices", "--scope", "project:blog") == []


def test_a_shared_store_keeps_projects_apart(tmp_path, monkeypatch, remember, recall):
    store = tmp_path.resolve() / "notes"
    remember("Invoices go out on Mondays.", root=store)
    assert recall("invoices", "--root", store)
    monkeypatch.chdir(Project(tmp_path / "other").path)
    assert not recall("invoices", "--root", store)


def test_committed_memory_follows_its_project_when_that_moves(project, tmp_path, monkeypatch, remember, recall):
    remember("Invoices go out on Mondays.")
    monkeypatch.chdir(project.path.rename(tmp_path / "renamed"))
    assert recall("invoices") == ["Invoices go out on Mondays."]


def test_another_scope_shows_in_no_answer(project, cli, remember, hook):
    text = "Release builds are signed on the staging runner with the hardware key before upload."
    theirs = remember(f"{text} Zebra.", "--scope", "bob", "--expires", "2020-01-01")
    twin = remember(text, "--scope", "bob")
    written = cli("remember", text, "--source", "me", "--root", project.memory).out
    mine = project.memory / written.split("\n")[0].rpartition("/")[2]
    answers = [written, cli("recall", "zebra release").out, hook(mine, "Write"), hook(), hook(mine)]
    assert mine not in (twin, theirs) and text in answers[1]
    assert not [each for each in answers if "ebra" in each or theirs.stem in each or twin.stem in each]
    refused = [cli("remember", "x", "--source", "me", "--supersedes", name, "--because", "y") for name in (twin, "no")]
    assert refused[0].err.replace(str(twin), "no") == refused[1].err


def test_a_private_correction_leaves_a_shared_page_to_its_other_readers(remember, recall):
    shared = remember("Standup is at nine.", "--scope", "ann", "--readers", "project")
    before = shared.read_bytes()
    remember("Standup is at ten.", "--scope", "bob", "--supersedes", shared, "--because", "my time zone")
    assert recall("standup", "--scope", "bob") == ["Standup is at ten."]
    assert recall("standup", "--scope", "ann") == ["Standup is at nine."]
    assert shared.read_bytes() == before


def test_notes_kept_in_a_long_index_are_found_without_other_scopes_lines(project, cli, remember):
    remember("Invoices are Bob's zebra.", "--scope", "bob")
    with (project.memory / "MEMORY.md").open("a") as index:
        index.write("- Filler about nothing much.\n" * 150 + "- Invoices are frozen until 2020-01-01.\n")
    found = cli("recall", "invoices").out
    assert found.startswith("DRIFTED") and "> - Invoices are frozen" in found and "An excerpt" in found
    assert "zebra" not in found and "frozen" not in cli("recall", "invoices", "--scope", "bob").out


def test_a_store_that_is_moved_with_its_project_keeps_its_pages(project, tmp_path, monkeypatch, remember, recall):
    page = remember("Invoices go out on Mondays.", root=own_folder(project.path))
    monkeypatch.chdir(moved := project.path.rename(tmp_path.resolve() / "renamed"))
    page.parents[1].rename(own_folder(moved).parent)
    assert recall("invoices") == ["Invoices go out on Mondays."]


def test_a_page_that_is_committed_together_with_the_change_is_still_refuted(project, cli, remember):
    project.write("src/auth.py", "def login():\n    return 1\n")
    project.commit()
    remember("Login lives in `src/auth.py`.")
    project.git("mv", "src/auth.py", "src/session.py")
    project.git("add", "-A")
    project.git("commit", "-qm", "Rename the module")
    assert cli("recall", "login").out.startswith("DRIFTED")


def test_a_link_that_was_not_asked_withholds_the_verdict(project, cli, remember):
    project.write("src/auth.py")
    project.commit()
    remember("Login lives in `src/auth.py`, and https://docs.acme-shop.io/login describes it.")
    assert cli("recall", "login").out.startswith("UNVERIFIABLE")
