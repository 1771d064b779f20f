"""Nothing private is left where git would add it, and a secret is masked or redacted wherever it stands."""

import json

import pytest

from memory_hygiene.changes.restore import restore
from memory_hygiene.pipeline import pending
from memory_hygiene.repo.status import ignored_among
from memory_hygiene.reports import as_json, restoration
from memory_hygiene.state import plans, reads
from tests.helpers import Project, approve, command, found, tree

SECRET = "Tq8vLm2Zx7k"
LABELLED, BARE = f"The staging password is {SECRET}.", f"Log in to staging as admin with {SECRET} for now."


def addable(project):
    return project.git("ls-files", "--others", "--modified", "--exclude-standard").split()


def holding(project):
    return [name for name, data in tree(project.path).items() if SECRET.encode() in data]


def chosen(report, *actions):
    return [each for each in report.proposals if each.action in actions]


@pytest.mark.parametrize("rules", [None, "*.tgz\n", "/plans/\n!*\n"])
def test_git_adds_no_state(project, cli, tmp_path, rules):
    project.write("tracks/_meta/" + (".gitignore" if rules else ".gitkeep"), rules or "")
    project.commit()
    notes = project.write(tmp_path / "notes/client.md", f"---\nexpires: 2020-01-01\n---\n{LABELLED}\n").parent
    report = json.loads(cli("run", notes, "--offline", "--format", "json")[1])
    assert cli("apply", report["proposals"][0]["id"])[0] == 0
    reads.record(project.path / "tracks/_meta", notes, notes / "client.md")
    project.write("tracks/_meta/mine.md")
    assert len(tree(project.path / "tracks/_meta")) > 7
    assert addable(project) == ["tracks/_meta/mine.md"] + ["tracks/_meta/.gitignore"] * bool(rules)


def test_a_plan_that_git_tracks_gets_no_new_text(project, offer):
    project.write("tracks/_meta/.gitkeep")
    project.page("a.md", "one two")
    state, root = project.settings().state_dir, project.scan().roots[0]
    plans.add(state, root, offer("a.md", "one", "1"))
    project.git("add", "-f", "tracks")
    project.commit()
    plans.add(state, root, offer("a.md", "two", "private"))
    assert [line[:2] for line in project.git("status", "--short", "--untracked-files=no").splitlines()] == [" D"]
    project.git("checkout", "tracks")
    assert [len(plan.proposals) for plan in plans.stored(state)] == [2]


def test_a_home_folder_in_git_gains_neither_state_nor_cache(home):
    dotfiles = Project(home)
    assert command("remember", "Fonts load lazily.", "--source", "me", "--root", dotfiles.memory).returncode == 0
    assert (home / "cache").is_dir() and all(name.startswith(".claude/memory/") for name in addable(dotfiles))


@pytest.mark.parametrize(("rule", "shared"), [(".claude/memory/", []), (".claude/memory/my*", ["team.md"])])
def test_the_archive_of_ignored_memory_is_ignored(project, offer, rule, shared):
    project.write(".gitignore", f"{rule}\n")
    for name in ("my[1].md", "mytrim.md", "team.md"):
        project.page(name, "Private words.", index=False)
    project.commit()
    before = tree(project.path)
    approve(project, project.scan(), [offer("my[1].md"), offer("team.md"), offer("mytrim.md", "Private", keep=True)])
    assert [name.rpartition("/")[2] for name in addable(project) if ".archive" in name] == shared
    restore(project.settings())
    assert tree(project.path) == before


def test_the_compaction_of_ignored_memory_is_ignored(project, cli):
    project.write(".gitignore", "/MEMORY.md\n/memory/\n")
    project.commit()
    project.write("MEMORY.md", "### Client terms\nDecision: the contract ends in July\nSource: a call\n")
    cli("compact")
    assert (project.path / "MEMORY.proposed.md").exists() and not addable(project)


def test_a_redaction_reaches_the_page_that_is_archived_with_it(project, cli):
    project.page("freeze.md", LABELLED, expires="2020-01-01")
    before = tree(project.path)
    report = json.loads(cli("run", project.memory, "--offline", "--format", "json")[1])
    assert cli("apply", *(each["id"] for each in report["proposals"]))[0] == 0
    assert "is REDACTED" in (project.path / ".claude/.archive/memory/freeze.md").read_text() and not holding(project)
    restore(project.settings())
    assert tree(project.path) == before


def test_a_redaction_follows_a_page_that_was_archived_before(project, cli):
    project.page("freeze.md", LABELLED, expires="2020-01-01")
    report = json.loads(cli("run", project.memory, "--offline", "--format", "json")[1])
    ids = {each["action"]: each["id"] for each in report["proposals"]}
    assert cli("apply", ids["archive"])[0] == 0 and holding(project)
    cli("run", project.memory, "--offline")
    assert SECRET not in cli("review")[1]
    assert cli("apply", ids["update"])[0] == 0 and not holding(project)


def test_a_redaction_reaches_trimmed_text_and_earlier_copies(project, offer):
    project.page("a.md", f"First.\n{LABELLED}\nLast.")
    project.write(".claude/.archive/memory/a.md", BARE)
    report = project.scan()
    line = LABELLED.replace(SECRET, "•" * len(SECRET))
    done = approve(project, report, [*report.proposals, offer("a.md", f"{line}\n", keep=True)])
    assert not done.refused and not holding(project) and len(tree(project.path / ".claude/.archive")) == 2


@pytest.mark.parametrize("label", [".claude/memory/db.md", "CLAUDE.md"])
def test_a_secret_is_masked_on_other_pages_whatever_the_cache_holds(project, label):
    project.page("howto.md", BARE, age=40)
    assert SECRET in as_json.render(project.scan(project.path), None)
    project.write(label, LABELLED)
    report = project.scan(project.path)
    assert SECRET not in as_json.render(report, None) and len(found(report, "secret")) == 2
    assert SECRET not in command("recall", "admin").stdout


@pytest.mark.parametrize(
    "field",
    [
        'password: "Xk9\\"mP2vLq8wZt4Tq8vLm2Zx7k"',
        "key: |\n  -----BEGIN OPENSSH PRIVATE KEY-----\n" + "  Xk9mP2vLq8wZt4Tq8vLm2Zx7kAbCdEf123\n" * 2,
    ],
)
def test_a_masked_secret_leaves_the_frontmatter_valid(project, field):
    project.write(project.memory / "a.md", f"---\nname: a\ndescription: b\ntype: project\n{field}\n---\n")
    report = project.scan()
    assert found(report, "secret") and not found(report, "frontmatter-broken")


def test_a_known_secret_is_masked_in_evidence_and_refused_by_remember(project):
    project.write("src/a.py")
    project.page("db.md", LABELLED)
    project.page("a.md", "Login lives in `src/a.py`.")
    project.commit(age=9)
    project.git("rm", "-q", "src/a.py")
    project.commit(f"Rotate {SECRET}")
    report = project.scan()
    assert "Rotate •" in found(report, "path-gone")[0].evidence and SECRET not in as_json.render(report, None)
    assert command("remember", BARE, "--source", "me", "--root", project.memory).returncode == 2


def test_an_ignored_page_is_not_indexed_in_a_tracked_file(project):
    project.write(".gitignore", "*.local.md\n")
    project.page("a.md", "Fonts load lazily.")
    for name in ("staff.local.md", "team.md"):
        project.page(name, f"All about {name}", index=False)
    assert [each.path.name for each in chosen(project.scan(), "index")] == ["team.md"]


def test_a_plain_word_is_no_secret_on_other_pages(project):
    project.page("db.md", "DB_PASSWORD=development")
    project.page("howto.md", "Start the development server.")
    assert {each.path.name for each in found(project.scan(), "secret")} <= {"db.md"}


def test_a_bare_secret_stays_masked_and_can_be_redacted_after_its_label_is_gone(project):
    project.page("db.md", LABELLED)
    project.write(project.memory / "MEMORY.md", f"- [db](db.md)\n\n{BARE}\n")
    report, settings = project.scan(), project.settings()
    first, second = sorted(chosen(report, "update"), key=lambda each: each.path.name != "db.md")
    plans.add(settings.state_dir, report.roots[0], second)
    approve(project, report, [first])
    later = project.scan()
    assert len(found(later, "secret")) == 1 and SECRET not in as_json.render(later, None)
    (shown,) = pending.load(settings)[0].proposals
    assert "+Log in" in shown.diff and SECRET not in shown.diff
    assert not approve(project, report, [shown]).refused and not holding(project)
    assert SECRET not in restoration.as_text(restore(settings, preview=True), preview=True)


@pytest.mark.parametrize("folder", ["", "notes"])
def test_what_git_tracks_is_not_ignored_whatever_the_rules_say(project, folder):
    mine, ours = (project.path / folder / name for name in ("m[i]ne.md", "ours.md"))
    for file in (mine, ours):
        project.write(file.relative_to(project.path).as_posix(), "Words.\n")
    project.write(".gitignore", "*.md\nnotes/\n")
    project.git("add", "--force", str(ours))
    assert ignored_among(mine.parent, [mine, ours, *([mine.parent] if folder else [])]) == {mine}
