import json

import pytest

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.pipeline.since import scan_since
from tests.helpers import command


@pytest.fixture
def base(project):
    """A commit at which memory has drifted already."""
    for name in ("old", "auth", "billing"):
        project.write(f"src/{name}.py", f"def {name}_handler():\n    return '{name}'\n")
    project.page("old.md", "The importer lives in `src/old.py`.")
    project.page("auth.md", "Login lives in `src/auth.py`.")
    project.page("billing.md", "Invoices go through `billing_handler()`.")
    project.commit("Start", age=3)
    project.git("rm", "-q", "src/old.py")
    return project.commit("Drop the importer", age=2)


def since(project, ref, *roots):
    return scan_since(roots, ref, project.settings(), lambda _: None)


def errors(report):
    return [(each.path.name, each.rule, each.subject) for each in report.findings if each.severity == "error"]


def test_older_drift_does_not_fail_a_harmless_change(project, base):
    project.write("README.md")
    project.commit()
    assert command("scan", "--offline").returncode == 1
    done = command("scan", "--offline", "--since", base)
    assert (done.returncode, done.stdout) == (0, f"memory-hygiene: no drift since {base}\n")


def test_findings_verdicts_proposals_and_status_follow_the_commits(project, base):
    project.git("mv", "src/auth.py", "src/login.py")
    project.commit("Rename")
    done = command("scan", "--offline", "--since", base, "--format", "json")
    report = json.loads(done.stdout)
    assert done.returncode == 1
    assert [each["subject"] for each in report["findings"]] == ["src/auth.py"]
    assert [(each["path"], each["verdict"]) for each in report["entries"]] == [(f"{project.memory}/auth.md", "DRIFTED")]
    assert [each["action"] for each in report["proposals"]] == ["update"]


@pytest.mark.parametrize("staged", [True, False])
def test_an_uncommitted_removal_is_an_error(project, base, staged):
    (project.path / "src/auth.py").unlink()
    project.write("src/billing.py", "pass\n")
    if staged:
        project.git("add", "-A")
    assert [each[:2] for each in errors(since(project, "HEAD"))] == [
        ("auth.md", "path-gone"),
        ("billing.md", "symbol-gone"),
    ]


def test_only_the_lines_that_the_change_wrote_are_blamed(project, base):
    project.page("old.md", "A new first line.\n\nThe importer lives in `src/old.py`.", index=False)
    assert errors(since(project, "HEAD")) == []
    project.page("new.md", "Edit `src/old.py` to add a format.")
    assert errors(since(project, "HEAD")) == [("new.md", "path-gone", "src/old.py")]


def test_renaming_a_page_breaks_the_index_but_writes_no_line(project, base):
    project.git("mv", ".claude/memory/old.md", ".claude/memory/importer.md")
    assert [each[:2] for each in errors(since(project, "HEAD"))] == [("MEMORY.md", "index-dead-link")]


def test_dropping_an_index_line_makes_an_orphan(project, base):
    index = project.memory / "MEMORY.md"
    index.write_text("".join(line for line in index.read_text().splitlines(True) if "auth" not in line))
    assert [(each.path.name, each.rule) for each in since(project, "HEAD").findings] == [("auth.md", "orphan")]


def test_memory_that_git_does_not_keep_is_blamed_for_code_changes_only(project, base):
    project.git("rm", "-rq", "--cached", ".claude")
    project.git("commit", "-qm", "Keep memory private")
    project.git("rm", "-q", "src/auth.py")
    assert errors(since(project, "HEAD")) == [("auth.md", "path-gone", "src/auth.py")]


def test_a_branch_is_compared_from_where_it_parted(project, base):
    project.git("checkout", "-qb", "ahead")
    project.page("old.md", "Nothing imports any more.", index=False)
    project.commit("Mend the page")
    project.git("checkout", "-q", "main")
    assert errors(since(project, "ahead")) == []


def test_the_html_report_says_that_it_is_narrowed_and_shows_no_trend(project, base):
    page = command("scan", "--offline", "--since", "HEAD", "--format", "html").stdout
    assert "Only what the changes since HEAD cause" in page.partition("</header>")[0]
    assert "Drift over past runs" not in page


def test_the_first_commit_can_be_checked(project):
    project.page("freeze.md", "No merges.", expires="2026-01-01")
    project.git("add", "-A")
    assert [each[:2] for each in errors(since(project, "HEAD"))] == [("freeze.md", "expired")]


@pytest.mark.parametrize("ref", ["", "--output=x", "-n", "nope", "main..HEAD", "^HEAD", "HEAD:src", "a\nb", "@{u}"])
def test_a_bad_reference_is_a_clear_error(project, base, ref):
    with pytest.raises(HygieneError, match="--since"):
        since(project, ref)


def test_a_shallow_clone_says_how_to_deepen(project, base, tmp_path):
    project.git("clone", "-q", "--depth=1", project.path.as_uri(), tmp_path / "shallow")
    done = command("scan", "--offline", "--since", "HEAD~1", cwd=tmp_path / "shallow")
    assert done.returncode == 2
    assert "git fetch --unshallow" in done.stderr


def test_a_repository_without_memory_passes_unless_a_root_was_named(project):
    project.memory.rmdir()
    project.commit()
    assert command("scan", "--offline", "--since", "HEAD").returncode == 0
    assert command("scan", "--offline", "--since", "HEAD", "memroy").returncode == 2
    with pytest.raises(HygieneError, match="no branch"):
        since(project, "nope")


def test_every_kind_of_instruction_file_belongs_to_the_change(project):
    names = (".clinerules/style.txt", ".cursorrules", "docs/arch.rst")
    for name in (*names, "docs/more.md", "src/old.py", "src/main.py"):
        project.write(name, "Be brief.\n")
    project.write("CLAUDE.md", "@docs/arch.rst @docs/more.md\n")
    project.commit(age=3)
    project.git("rm", "-q", "src/old.py")
    project.commit(age=2)
    for name in names:
        project.write(name, "Be brief.\n\nThe importer lives in `src/old.py`.\n")
    project.git("rm", "-q", "docs/more.md")
    blamed = {each.path for each in since(project, "HEAD", ".").findings}
    assert blamed == {project.path / name for name in (*names, "CLAUDE.md")}
