import shlex

import pytest

from memory_hygiene.facts import cited
from memory_hygiene.layouts.memory import opened
from memory_hygiene.layouts.roots import enumerate_roots
from tests.helpers import days_ago, entry, found


def move(project, old, new, age=10):
    (project.path / new).parent.mkdir(parents=True, exist_ok=True)
    project.git("mv", old, new)
    return project.commit(f"Move {old}", age=age)


def delete(project, path, age=10):
    project.git("rm", "-rq", path)
    return project.commit(f"Drop {path}", age=age)


def repaired(finding):
    text = finding.path.read_text()
    for edit in sorted(finding.repair.edits, key=lambda edit: -edit.start):
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


def test_a_deleted_file_is_an_error_with_proof(app):
    app.page("auth.md", "Login lives in `src/auth.py`.\n\nAgain: `src/auth.py:3`.", age=30)
    app.commit("Remember", age=30)
    sha = delete(app, "src/auth.py")
    report = app.scan()
    (finding,) = found(report, "path-gone")
    assert (finding.severity, finding.subject, finding.line, finding.commit) == ("error", "src/auth.py", 8, sha)
    assert f'{sha[:7]} ({days_ago(10)}, "Drop src/auth.py")' in finding.evidence
    assert "-def login" in app.git(*shlex.split(finding.evidence.partition("check: git ")[2]))
    assert entry(report, "auth.md").verdict == "DRIFTED"
    assert "archive" in [each.action for each in report.proposals]


def test_a_chain_of_moves_is_followed_and_every_current_mention_mended(app):
    body = "In `src/auth.py:2`, see [it](../../src/auth.py) and src/auth.py. Not `src/auth.py`."
    app.page("auth.md", body, age=30)
    app.commit("Remember", age=30)
    move(app, "src/auth.py", "lib/auth.py", age=20)
    move(app, "lib/auth.py", "lib/login.py")
    report = app.scan()
    texts = [repaired(each) for each in found(report, "path-gone", "error")]
    assert "In `lib/login.py:2`, see [it](../../src/auth.py) and lib/login.py. Not `src/auth.py`." in texts[0]
    assert "[it](../../lib/login.py)" in texts[1]
    assert {each.action for each in report.proposals} == {"update"}


def test_no_path_is_proposed_when_the_chain_ends_in_a_deletion(app):
    app.page("auth.md", "Login lives in `src/auth.py`.", age=30)
    move(app, "src/auth.py", "lib/auth.py", age=20)
    delete(app, "lib/auth.py")
    (finding,) = found(app.scan(), "path-gone", "error")
    assert finding.repair.way == "mark" and "lib/" not in finding.repair.edits[0].text


@pytest.mark.parametrize(
    ("written", "old", "new", "expected"),
    [
        ("src/", "src", "lib", "lib/"),
        ("auth.py", "src/auth.py", "src/login.py", "login.py"),
        ("src/auth.py", "src", "server/src", "server/src/auth.py"),
        ("src/auth.py", "src/auth.py", "src/认证 页.py", "src/认证 页.py"),
    ],
)
def test_a_repair_keeps_the_style_of_the_mention(app, written, old, new, expected):
    app.page("auth.md", f"See `{written}`.", age=30)
    move(app, old, new)
    (finding,) = found(app.scan(), "path-gone", "error")
    assert f"See `{expected}`." in repaired(finding)


def test_a_sub_project_resolves_paths_from_its_own_folder(project):
    project.write("apps/web/src/a.ts", "export const one = 1\n")
    project.write("apps/web/.claude/memory/a.md", "See `src/a.ts`.\n")
    project.commit(age=30)
    move(project, "apps/web/src/a.ts", "apps/web/src/b.ts")
    (finding,) = found(project.scan(project.path / "apps/web/.claude/memory"), "path-gone", "error")
    assert repaired(finding) == "See `src/b.ts`.\n"


@pytest.mark.parametrize(
    ("written", "folder", "gone"),
    [
        ("app/(admin)", "app/(admin)", True),
        ("/accounts/login/", "accounts/login", False),
        ("/var/log/", "var/log", False),
    ],
)
def test_a_folder_is_told_from_a_call_and_from_an_address(app, written, folder, gone):
    app.write(f"{folder}/view.ts")
    app.page("maps.md", f"The views are in `{written}`.", age=30)
    app.commit(age=30)
    assert not found(app.scan(), "path-gone")
    sha = delete(app, f"{folder}/view.ts")
    assert [each.commit for each in found(app.scan(), "path-gone", "error")] == [sha] * gone


def test_a_route_is_a_file(project):
    project.write("app/(site)/terms/page.tsx")
    project.write("app/about/page.tsx", "y\n")
    project.page("routes.md", "Routes: `/terms`, `/about` and `/never`.", age=30)
    project.commit(age=30)
    delete(project, "app/(site)")
    assert [each.subject for each in found(project.scan(), "path-gone")] == ["/terms"]


@pytest.mark.parametrize(
    "body",
    [
        "We deleted `src/auth.py`.",
        "Login lives in `src/auth.py`.\n\nUpdate: `src/auth.py` was deleted.",
        "## 2026-01-05\n\nLogin lives in `src/auth.py`.",
        "See `src/never.py`, `~/.config/x.toml`, `/etc/hosts`, `../../../../outside.py` and `origin/main`.",
        "See `--upload-pack=x`, `-rf/a.py`, `:(top)src/a.py` and `src/../../x.py`.",
    ],
)
def test_what_is_no_drift(app, body):
    app.page("auth.md", body, age=30)
    delete(app, "src/auth.py")
    assert not found(app.scan(), "path-gone")


def test_a_line_written_after_the_removal_is_no_error(app):
    delete(app, "src/auth.py", age=40)
    app.page("auth.md", "Login lives in `src/auth.py`.", age=30)
    assert found(app.scan(), "path-gone", "error"), "outside git, nothing dates the line"
    app.page("auth.md", "Login lives in `src/auth.py`.", index=False)
    app.commit("Remember", age=30)
    assert [each.severity for each in found(app.scan(), "path-gone")] == ["warning"]


@pytest.mark.parametrize("name", ["auth.md", "sessions.md"])
def test_a_page_that_git_ignores_is_dated_by_its_file(app, name):
    app.write(".gitignore", ".claude/\n")
    app.page(name, "Sessions start in `src/auth.py`.", age=40)
    move(app, "src/auth.py", "src/login.py")
    assert found(app.scan(), "path-gone", "error")


def test_a_page_committed_with_the_removal_is_read_strictly(app):
    app.page("plain.md", "Login lives in `src/auth.py`.")
    app.page("story.md", "The bug was that `src/auth.py` kept the old token.")
    delete(app, "src/auth.py")
    assert [each.path.name for each in found(app.scan(), "path-gone", "error")] == ["plain.md"]


@pytest.mark.parametrize(
    "body",
    [
        "**First seen:** in the review, where `src/auth.py` lacks tests.",
        "- **2026-04-01:** `src/auth.py` gets retries",
    ],
)
def test_a_sighting_or_a_dated_item_is_a_warning(app, body):
    app.page("auth.md", body, age=30)
    delete(app, "src/auth.py")
    assert [each.severity for each in found(app.scan(), "path-gone")] == ["warning"]


def test_a_folder_name_that_many_had_is_a_warning(project):
    for name in "abc":
        project.write(f"modules/{name}/adapters/db.py", name)
    project.page("style.md", "Adapters go in `adapters/`.", age=30)
    project.commit(age=30)
    delete(project, "modules")
    assert [each.severity for each in found(project.scan(), "path-gone")] == ["warning"]


def test_a_line_keeps_its_age_when_its_page_is_renamed(app):
    app.page("auth.md", "Login lives in `src/auth.py`.", age=30)
    app.commit("Remember", age=30)
    delete(app, "src/auth.py", age=20)
    move(app, ".claude/memory/auth.md", ".claude/memory/login.md")
    assert found(app.scan(), "path-gone", "error")


def test_a_file_that_left_git_may_live_on(app):
    app.write("out/app.js")
    app.write("data/words.json")
    app.write("src/load.py", "open('words.json')\n")
    app.page("files.md", "See `out/app.js` and `data/words.json`.", age=30)
    app.commit(age=30)
    app.write(".gitignore", "out/\n")
    delete(app, "out")
    delete(app, "data")
    assert not found(app.scan(), "path-gone")


def test_uncommitted_changes(app):
    app.page("auth.md", "See `src/auth.py` and `src/util.py`.", age=30)
    delete(app, "src/auth.py")
    app.write("src/auth.py")
    (app.path / "src/util.py").unlink()
    (finding,) = found(app.scan(), "path-gone")
    assert (finding.subject, finding.severity, finding.commit) == ("src/util.py", "warning", "")
    assert "uncommitted" in finding.evidence


def test_cited_files_are_current_and_inside_the_project(app, tmp_path):
    (tmp_path / "secret.py").write_text("x")
    (app.path / "src/link.py").symlink_to(tmp_path / "secret.py")
    app.page("auth.md", "See `auth.py`, `src/link.py`, `src/` and `src/never.py`. Not `src/util.py`.")
    settings = app.settings()
    with opened(enumerate_roots([app.memory], settings), settings) as (memory,):
        assert cited.files(memory, memory.pages[0]) == [app.path / "src/auth.py"]


@pytest.mark.parametrize(
    ("body", "age", "beside", "gone"),
    [
        ("Login lives in `src/auth.py`.", 50, "pyproject.toml", True),
        ("Login lives in `src/auth.py`.", 5, "pyproject.toml", False),
        ("Login lives in `src/auth.py`.", 5, "notes.txt", True),
        ("The server is `packages/api`. Login lives in `src/auth.py`.", 50, "notes.txt", False),
    ],
)
def test_a_path_may_be_meant_from_the_sub_project_that_it_moved_into(app, body, age, beside, gone):
    def remember():
        app.page("auth.md", body)
        app.commit("Remember", age=age)

    if age > 10:
        remember()
    app.write(f"packages/api/{beside}", "")
    app.write("packages/api/src/auth.py", (app.path / "src/auth.py").read_text())
    delete(app, "src/auth.py", age=10)
    if age < 10:
        remember()
    assert bool(found(app.scan(), "path-gone")) == gone


@pytest.mark.parametrize(("rule", "gone"), [("auth.py", False), ("src", True)])
def test_an_ignore_rule_that_covers_tracked_code_excuses_nothing(app, rule, gone):
    app.page("auth.md", "Login lives in `src/auth.py`.", age=30)
    app.write(".gitignore", f"{rule}\n")
    delete(app, "src/auth.py", age=10)
    assert bool(found(app.scan(), "path-gone", "error")) == gone


def test_a_file_kept_in_the_memory_is_not_gone(app):
    app.write("templates/form.txt", "Name:")
    app.page("form.md", "Start from `/templates/form.txt`.", age=30)
    app.commit(age=30)
    app.write(app.memory / "templates/form.txt", "Name:")
    delete(app, "templates/form.txt")
    assert not found(app.scan(), "path-gone")


def test_build_output_is_not_a_namesake_that_was_once_committed(app):
    app.write(".gitignore", "/dist\n")
    app.write("old/dist/cli.js", "run()")
    app.page("cli.md", "Run `dist/cli.js`.", age=30)
    app.commit(age=30)
    delete(app, "old")
    assert not found(app.scan(), "path-gone")


@pytest.mark.parametrize("path", [".env.example", "-form.test.tsx", "docs/Release Notes/"])
def test_an_unusual_name_is_gone_like_any(app, path):
    app.write(f"{path}a.txt" if path.endswith("/") else path, "text")
    app.commit(age=40)
    app.write(".gitignore", ".env*\n")
    app.page("setup.md", f"Start from `{path}`.", age=30)
    delete(app, f"./{path}")
    assert [each.subject for each in found(app.scan(), "path-gone", "error")] == [path]


@pytest.mark.parametrize("alias", ["@/", "./@/", "~/", "./"])
def test_a_bare_alias_is_no_path_and_hides_no_other(app, alias):
    app.page("a.md", f"Imports start with `{alias}`. Login is in `src/auth.py`.", age=30)
    app.git("rm", "-q", "src/auth.py")
    app.commit(age=5)
    assert [(each.rule, each.subject) for each in app.scan().findings] == [("path-gone", "src/auth.py")]
