"""Each kind of repository narrows what can be proven, says so, and raises no false error."""

import os
import shutil

import pytest

from tests.helpers import Project, command, entry, found

BODY = "Login lives in `src/auth.py`. Call `check_password()` and `slugify_title()`."


@pytest.fixture
def drifted(app):
    app.page("auth.md", BODY, age=30)
    app.commit("Remember", age=30)
    app.git("rm", "-q", "src/auth.py")
    app.commit("Drop login", age=10)
    return app


def errors(report):
    return [each.subject for each in report.findings if each.severity == "error"]


def clone(project, *options):
    target = project.path.parent / "clone"
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", *options, project.path.as_uri(), target)
    return target / ".claude/memory"


@pytest.mark.parametrize("kind", ["is not a git repository", "has no commit yet", "is a shallow clone"])
def test_without_history_a_missing_path_is_a_warning(drifted, kind):
    memory = drifted.memory
    if "shallow" in kind:
        memory = clone(drifted, "--depth=1")
    else:
        shutil.rmtree(drifted.path / ".git")
        if "commit" in kind:
            drifted.git("init", "-q")
    report = drifted.scan(memory)
    assert not errors(report)
    assert [each.subject for each in found(report, "path-gone", "warning")] == ["src/auth.py"]
    assert any(kind in line for line in report.skipped)


def test_without_the_git_program(drifted, monkeypatch):
    monkeypatch.setenv("PATH", "")
    report = drifted.scan()
    assert not errors(report) and found(report, "path-gone", "warning")


@pytest.mark.parametrize(("spec", "proven"), [("blob:none", ["src/auth.py"]), ("tree:0", [])])
def test_a_partial_clone_fetches_nothing(drifted, spec, proven):
    memory = clone(drifted, f"--filter={spec}")
    packs = sorted((memory.parent.parent / ".git/objects/pack").iterdir())
    report = drifted.scan(memory)
    assert errors(report) == proven
    assert any("clone" in line for line in report.skipped)
    assert sorted((memory.parent.parent / ".git/objects/pack").iterdir()) == packs


def test_one_missing_blob_spares_the_rest(drifted):
    drifted.write("src/big.py", "BIG_TABLE = 1\n")
    drifted.commit(age=9)
    blob = drifted.git("rev-parse", "HEAD:src/big.py").strip()
    drifted.git("rm", "-q", "src/big.py")
    drifted.commit(age=8)
    (drifted.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert errors(drifted.scan()) == ["src/auth.py", "check_password()"]


def test_a_detached_worktree_uses_its_own_history(drifted):
    for name, revision, expected in (("old", "HEAD~1", []), ("new", "HEAD", ["src/auth.py", "check_password()"])):
        drifted.git("worktree", "add", "-q", "--detach", drifted.path.parent / name, revision)
        assert errors(drifted.scan(drifted.path.parent / name / ".claude/memory")) == expected


def test_a_sparse_checkout_loses_nothing(app):
    app.page("auth.md", BODY, age=30)
    app.page("place.md", "Login lives in `src/auth.py`.", age=30)
    app.commit(age=30)
    app.git("sparse-checkout", "set", ".claude")
    assert not (app.path / "src").exists()
    report = app.scan()
    assert not found(report, "symbol-gone") and entry(report, "place.md").verdict == "VERIFIED"


def split_off(app, tmp_path, where):
    """Turns `src` into a submodule at `where`."""
    inner = Project(tmp_path / "inner")
    shutil.copytree(app.path / "src", inner.path, dirs_exist_ok=True)
    inner.commit(age=20)
    app.git("rm", "-rq", "src")
    app.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.path, where)
    app.commit(age=10)


def test_code_that_became_a_submodule(app, tmp_path):
    app.page("auth.md", BODY, age=30)
    app.commit(age=30)
    split_off(app, tmp_path, "src")
    assert not app.scan().findings
    shutil.rmtree(app.path / "src")
    (app.path / "src").mkdir()
    assert not app.scan().findings


def test_code_that_was_split_off_into_a_submodule_elsewhere(app, tmp_path):
    app.page("auth.md", f"{BODY} Slugs are in `util.py`.", age=30)
    app.commit(age=30)
    split_off(app, tmp_path, "packages/core")
    shutil.rmtree(app.path / "packages/core")
    (app.path / "packages/core").mkdir()
    report = app.scan()
    assert errors(report) == ["src/auth.py"]
    assert [each.subject for each in report.findings if "packages/core" in each.evidence] == [
        "util.py",
        "check_password()",
        "slugify_title()",
    ]


def test_memory_outside_the_project(drifted, tmp_path):
    notes = Project(tmp_path / "notes")
    notes.page("auth.md", BODY)
    notes.commit(age=30)
    assert errors(drifted.scan(notes.memory, project=drifted.path)) == ["src/auth.py", "check_password()"]


def test_memory_with_no_project(project, tmp_path):
    page = project.write(tmp_path / "loose/auth.md", BODY, age=30)
    report = project.scan(page.parent)
    assert not report.findings and entry(report, "auth.md").verdict == "UNVERIFIABLE"
    assert any("project is not known" in line for line in report.skipped)


def test_a_path_beyond_a_symlink(drifted, tmp_path):
    drifted.git("rm", "-rq", "src")
    drifted.commit(age=5)
    (tmp_path / "elsewhere").mkdir()
    (drifted.path / "src").symlink_to(tmp_path / "elsewhere")
    assert "src/auth.py" in errors(drifted.scan())


def test_the_repository_gets_no_program_run(drifted, tmp_path):
    drifted.write(".gitattributes", "* filter=spy diff=spy\n")
    drifted.commit(age=5)
    for key in ("filter.spy.clean", "filter.spy.smudge", "diff.spy.textconv", "diff.external", "core.fsmonitor"):
        drifted.git("config", key, f"touch {tmp_path / 'ran'}; cat")
    drifted.write("src/util.py", "def slugify_title(text):\n    return text.upper()\n")
    assert errors(drifted.scan(all=True)) == ["src/auth.py", "check_password()"]
    assert not (tmp_path / "ran").exists()


def test_a_user_who_told_git_not_to_flush_gets_an_answer(drifted):
    done = command("scan", drifted.memory, "--offline", env=os.environ | {"GIT_FLUSH": "0"}, timeout=60)
    assert done.returncode == 1 and "src/auth.py" in done.stdout
