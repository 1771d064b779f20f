import json
import subprocess
import sys
import tomllib

import pytest
from packaging.specifiers import SpecifierSet

from memory_hygiene.cli import main
from tests.reports import packaged


@pytest.fixture
def base(project):
    """A commit at which memory has drifted already."""
    for name in ("old", "auth", "billing"):
        project.write(f"src/{name}/{name}.py", f"def {name}_handler():\n    return '{name}'\n")
    project.write("settings.ini", "[keys]\n")
    project.page("old.md", "The importer lives in `src/old/old.py`.")
    project.page("auth.md", "Login lives in `src/auth/auth.py`. Keys are in `settings.ini`.")
    project.page("billing.md", "Invoices go through `billing_handler()`.\n\nThe code is in `src/billing/`.")
    project.commit("Start", age=3)
    project.git("rm", "-q", "src/old/old.py")
    return project.commit("Drop the importer", age=2)


@pytest.fixture
def hook(project, base, capsys, monkeypatch):
    """The subjects of the errors, in a commit's hook or with the given words as pre-commit's own."""

    def run(*arguments, words=None, **variables):
        with monkeypatch.context() as patch:
            patch.setattr("memory_hygiene.cli.pre_commit._callers_words", lambda: words)
            for name, value in (variables | ({"GIT_INDEX_FILE": ".git/index"} if words is None else {})).items():
                patch.setenv(name, value)
            status = main(["scan", "--offline", "--pre-commit", "--format", "json", *arguments])
        printed, said = capsys.readouterr()
        if status == 2:
            return said
        errors = sorted(each["subject"] for each in json.loads(printed)["findings"] if each["severity"] == "error")
        assert status == bool(errors)
        return errors

    return run


@pytest.mark.slow
def test_the_real_pre_commit(project, base, tmp_path):
    hooks = [{"id": "memory-hygiene", "args": [".claude/memory"]}]
    config = {"repos": [{"repo": str(packaged.copy(tmp_path / "ours")), "rev": "v1", "hooks": hooks}]}
    environment = packaged.environment(tmp_path / "lent")

    def blamed(*argv):
        argv = argv if argv[0] == "git" else (sys.executable, "-m", "pre_commit", *argv)
        done = subprocess.run(argv, env=environment, capture_output=True, text=True, check=False)
        said = done.stdout + done.stderr
        pages = [name for name in ("auth", "old") if f"{name}.md:8" in said]
        assert done.returncode == bool(pages), said
        return pages

    project.write(".pre-commit-config.yaml", json.dumps(config))
    project.git("add", "-A")
    assert blamed("install") == []
    assert blamed("run", "--all-files") == ["old"]
    assert blamed("run") == []
    project.git("rm", "-q", "--cached", "src/auth/auth.py")
    assert blamed("git", "commit", "-m", "Add the hook, and nothing else", ".pre-commit-config.yaml") == []
    assert blamed("git", "commit", "-m", "Drop login") == ["auth"]
    project.git("commit", "-qm", "Drop login", "--no-verify")
    (project.path / "src/auth/auth.py").unlink()
    assert blamed("run", "--from-ref", base, "--to-ref", "HEAD") == ["auth"]


def test_the_hook_installs_with_python_3_14():
    wanted = tomllib.loads((packaged.TOP / "pyproject.toml").read_text())["project"]["requires-python"]
    assert "3.14.0" in SpecifierSet(wanted)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("src/auth/auth.py", ["src/auth/auth.py"]),
        ("src/billing", ["billing_handler()", "src/billing/"]),
        (".claude/memory/auth.md", ["auth.md"]),
    ],
)
def test_what_leaves_the_index_is_gone(project, hook, path, expected):
    assert hook() == []
    project.git("rm", "-rq", "--cached", path)
    assert hook() == expected
    assert hook(words=["pre-commit", "run", "--files", "a"]) == []
    project.git("add", "-A")
    assert hook() == []


def test_a_file_that_git_now_ignores_lives_on(project, hook):
    project.write(".gitignore", "settings.ini\n")
    project.git("rm", "-q", "--cached", "settings.ini")
    project.git("add", "-A")
    assert hook() == []


def test_what_was_never_added_is_no_part_of_the_commit(project, hook):
    project.write("src/billing/new.py", (project.path / "src/billing/billing.py").read_text())
    project.write("src/billing/billing.py", "pass\n")
    project.page("draft.md", "Edit `src/old/old.py` to add a format.")
    project.git("add", "-u")
    assert hook() == ["billing_handler()", "draft.md"]


def test_a_range_ends_at_its_last_commit(project, base, hook):
    project.git("rm", "-q", "src/auth/auth.py")
    middle = project.commit("Drop login", age=1)
    project.write("src/billing/billing.py", "pass\n")
    last = project.commit("Drop invoices")
    asked = {"words": [], "PRE_COMMIT_FROM_REF": base}
    assert hook(**asked, PRE_COMMIT_TO_REF=middle) == ["src/auth/auth.py"]
    assert hook(**asked, PRE_COMMIT_TO_REF=last) == ["billing_handler()", "src/auth/auth.py"]
    assert hook("--since", middle, **asked, PRE_COMMIT_TO_REF=last) == ["billing_handler()"]
    project.git("checkout", "-q", middle)
    assert "switch to it first" in hook(**asked, PRE_COMMIT_TO_REF=last)
    assert hook(**asked, PRE_COMMIT_TO_REF=last, PRE_COMMIT_REMOTE_NAME="origin") == []


def test_all_files_is_all_drift_but_the_baselines(project, hook, capsys):
    assert hook(words=["pre-commit", "run"]) == []
    assert hook(words=[]) == ["src/old/old.py"]
    project.git("rm", "-q", "src/auth/auth.py")
    assert hook(words=[]) == ["src/auth/auth.py"]
    assert hook(words=["pre-commit", "run", "-av"]) == ["src/auth/auth.py", "src/old/old.py"]
    main(["scan", ".", "--offline", "--write-baseline"])
    capsys.readouterr()
    assert hook(words=["pre-commit", "run", "--all"]) == ["src/auth/auth.py"]
    project.git("rm", "-rq", ".claude")
    assert hook(words=["pre-commit", "run", "-a"]) == []
