import subprocess

import pytest

from memory_hygiene.core import places
from tests.helpers import found

BODY = "See `src/auth.py`, `src/util.py` and `out/x.js`. Call `check_password()`, `slugify_title()`, `make ship`."


@pytest.fixture
def git_calls(monkeypatch):
    """The arguments of each process that is started. The processes are real."""
    calls, real = [], subprocess.Popen

    def spy(argv, **options):
        calls.append(argv[argv.index("-C") + 2 :])
        return real(argv, **options)

    monkeypatch.setattr(subprocess, "Popen", spy)
    return calls


def test_cached_and_cold_results_are_equal(app, monkeypatch, tmp_path):
    seen = []

    def compare():
        cached = app.scan()
        with monkeypatch.context() as patch:
            patch.setenv("XDG_CACHE_HOME", str(tmp_path / f"cold{len(seen)}"))
            assert app.scan() == cached
        assert not seen or cached != seen[-1], "this step should have changed the report"
        seen.append(cached)

    app.write("Makefile", "ship:\n\tx\n")
    app.write("out/x.js")
    app.page("auth.md", BODY, age=30)
    app.commit(age=30)
    app.git("rm", "-rq", "out")
    base = app.commit(age=25)
    compare()
    app.write(".git/info/exclude", "out/\n")
    app.write("out/x.js")
    compare()
    app.git("mv", "src/auth.py", "src/login.py")
    compare()
    moved = app.commit("Move", age=20)
    compare()
    app.write("src/util.py", "\n")
    app.write("Makefile", "all:\n")
    compare()
    app.commit("Trim", age=15)
    compare()
    app.git("rebase", "-q", "--onto", base, moved)
    compare()
    app.git("merge", "-q", "--no-edit", moved)
    compare()
    app.write("src/new.py", "def slugify_title(): ...\n")
    compare()
    app.page("auth.md", "See `src/login.py`.", age=30, index=False)
    compare()


def test_only_the_difference_is_worked_out(app, git_calls):
    app.page("auth.md", BODY, age=30)
    app.git("rm", "-q", "src/auth.py")
    old = app.commit(age=20)
    app.scan()
    git_calls.clear()
    app.scan()
    assert {call[0] for call in git_calls} == {"rev-parse", "ls-files", "for-each-ref", "check-ignore"}
    app.write("src/util.py", "\n")
    new = app.commit(age=10)
    git_calls.clear()
    assert len(found(app.scan(), "symbol-gone", "error")) == 2
    walks = [call for call in git_calls if call[0] == "log" and "--topo-order" in call]
    assert [call[-2] for call in walks] == [f"{old}..{new}"]


def test_roots_of_one_project_share_the_work(app, git_calls):
    for agent in ("one", "two", "three"):
        app.write(f".claude/agent-memory/{agent}/auth.md", BODY, age=30)
    app.git("rm", "-q", "src/auth.py")
    app.commit(age=20)
    git_calls.clear()
    assert len(found(app.scan(app.path / ".claude/agent-memory"), "symbol-gone")) == 3
    assert [call[0] for call in git_calls].count("ls-files") == 1


def test_no_secret_reaches_the_cache_or_the_report(app):
    token = "ghp_" + "a1B2c3D4" * 4 + "e5F6"
    app.write("src/keys.py", f'{token} = "{token}"\n')
    app.write("package.json", f'{{"dependencies": {{"x": "git+https://{token}@example.com/x"}}}}')
    app.page("auth.md", f"{BODY} We use React 18.", age=30)
    app.commit(age=30)
    app.git("rm", "-q", "src/auth.py", "src/keys.py")
    app.commit(f"Drop {token}", age=10)
    report = app.scan()
    assert found(report, "symbol-gone", "error") and token not in repr(report)
    assert not [
        file for file in places.cache_dir().rglob("*") if file.is_file() and token.encode() in file.read_bytes()
    ]
