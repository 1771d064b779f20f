import subprocess

import pytest

from memory_hygiene.repo.conditions import shell as conditions


@pytest.fixture
def code(project):
    project.write("src/app.py", "RETRIES = 3\r\nname = 'a+b'\n")
    project.write("my notes/[id].txt", "Hello\n")
    project.write("empty", "")
    project.commit("Add the retry loop")
    project.git("tag", "v1.0")
    project.commit("Later")
    return project


AS_THE_SHELL = r"""
test -f src/app.py
test -f src
[ ! -e gone ]
[[ -d src ]]
! test -s empty
test -f 'my notes/[id].txt'
ls src/*.py >/dev/null 2>&1
grep -q 'RETRIES = 3' src/app.py
grep -q retries src/app.py
grep -qi retries src/app.py
grep -q 'a+b' src/app.py
grep -qE 'a+b' src/app.py
grep -q 'nope\|RETRIES' src/app.py
grep -q 'nope|RETRIES' src/app.py
grep -qE "= [[:digit:]]{1}" src/app.py
grep -qw RETR src/app.py
grep -qF . src/app.py
grep -qv = src/app.py
grep -rq -e nope -e Hello .
! grep -q x gone.txt
test -f gone || test -d src && ! test -e empty
cat src/app.py | grep -q name
git grep -q RETRIES -- '*.py'
git grep -q RETRIES -- '*.txt'
git ls-files --error-unmatch src/app.py
git rev-parse --verify -q v1.0
git rev-parse --verify -q refs/heads/gone
git cat-file -e HEAD:src/app.py
git merge-base --is-ancestor v1.0 HEAD
git merge-base --is-ancestor HEAD v1.0
git log --oneline | grep -q 'retry loop'
git tag | grep -qx v2
""".strip().split("\n")


def test_it_agrees_with_the_shell(code):
    for condition in AS_THE_SHELL:
        shell = subprocess.run(["bash", "-c", condition], cwd=code.path, capture_output=True, check=False)
        assert conditions.evaluate(condition, code.path).met == (shell.returncode == 0), condition


def test_a_listing_is_met_when_it_lists_something(code):
    asked = ["git tag -l 'v1*'", "git branch --list gone", "git log --grep=retry", "git log --grep nope"]
    assert [conditions.evaluate(each, code.path).met for each in asked] == [True, False, True, False]


@pytest.mark.parametrize(
    "condition",
    [
        "",
        "npm test",
        "test -f a; touch b",
        'test -f "$(touch b)"',
        "test -f a > b",
        "test -f ../outside",
        "test -f ~/x",
        "grep -q x /outside",
        "grep -q url .git/config",
        "grep -f patterns a",
        "grep -q x",
        "grep -qE '(' a",
        "grep -qE '(a{1000}){1000}' a",
        "git log --output=b",
        "git -c a=b status",
        "git rev-parse --git-dir",
        "git branch new",
        "test -f 'open",
        "test -f a &&",
    ],
)
def test_anything_else_cannot_be_evaluated(project, condition):
    assert conditions.problem(condition)
    assert conditions.evaluate(condition, project.path).met is None


def test_a_symlink_does_not_lead_out(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "file").write_text("word")
    (project.path / "link").symlink_to(tmp_path / "outside")
    for condition in ("test -f link/file", "grep -q word link/*", "grep -rq word link"):
        assert conditions.evaluate(condition, project.path).met is None
    assert conditions.evaluate("grep -rq word .", project.path).met is False


def test_a_pattern_cannot_hang_it(project, monkeypatch):
    monkeypatch.setattr("memory_hygiene.repo.conditions.project.SECONDS", 0.2)
    project.write("long", "a" * 200 + "!")
    met, detail = conditions.evaluate("grep -qE '^(a|a)+$' long", project.path)
    assert met is None
    assert "takes more than" in detail


def test_without_a_project_or_history_nothing_is_proven(tmp_path):
    assert conditions.evaluate("test ! -e x", None).met is None
    assert conditions.evaluate("! git rev-parse --verify x", tmp_path).met is None
