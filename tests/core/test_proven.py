"""VERIFIED means every statement on the page."""

import os
import subprocess

import pytest

from memory_hygiene.changes import stamp
from memory_hygiene.layouts.claude_settings import own_folder
from memory_hygiene.layouts.memory import opened
from memory_hygiene.pipeline.scan import scan
from tests.helpers import Project, approve, entry, found

TRUE = "Uploads live in `src/net.py`."
CONFLICT = "<" * 7 + " HEAD\nRelease on Mondays.\n" + "=" * 7 + "\nRelease on Fridays.\n" + ">" * 7 + " topic\n"


@pytest.fixture
def shop(project):
    project.write("src/net.py", "MAX_RETRIES = 9\n\ndef upload(file):\n    pass\n")
    project.write("src/cart.py", "def add_item():\n    pass\n")
    project.write("package.json", '{"scripts": {"ship": "x"}, "dependencies": {"react": "18.2.0", "vite": "^5.1.0"}}')
    project.commit(age=50)
    return project


def verdict(project, body):
    project.page("a.md", body, age=40)
    return entry(project.scan(), "a.md").verdict


@pytest.mark.parametrize(
    "body",
    [
        TRUE,
        "We use React 18.2.0.",
        "# Network\n\n- Uploads: `src/net.py`\n- `src/cart.py` — the cart",
        "See `src/net.py` and `src/cart.py`.",
        "[The client](src/net.py)",
        "| Part | File |\n|---|---|\n| Cart | `src/cart.py` |",
        "**Stack:** React 18.2",
        "We use Vite 5.",
        "`MAX_RETRIES` is 9.",
    ],
)
def test_proven_words_with_a_label_are_verified(shop, body):
    assert verdict(shop, body) == "VERIFIED"


@pytest.mark.parametrize(
    "body",
    [
        "`MAX_RETRIES` is 9 for uploads only.",
        "`MAX_RETRIES` is ignored for uploads.",
        "`MAX_RETRIES` is read in `src/net.py`.",
        "MAX_RETRIES is defined in `src/net.py` and never changed.",
        "addItem lives in `src/net.py`.",
        "`upload(file, retries)`",
        "`src/net.py` retries three times.",
        "`src/net.py`: retries uploads",
        "Upload retries: `src/net.py`",
        "Uploads live only in `src/net.py`.",
        "No uploads live in `src/net.py`.",
        "Never edit: `src/net.py`",
        "Uploads live in `src/net.py:400`.",
        "Uploads live in `src/net.py#download`.",
        "Uploads live in `src/`.",
        "`npm run ship` deploys to staging.",
        "Avoid React 18.2.0.",
        "We use React 18.2.0 with server components.",
        "We use Vite 5.1.",
        f"## Deploy via heroku\n\n{TRUE}",
        f"{TRUE}\n\n| Database | Postgres |",
        f"{TRUE}\n\n<!-- The limit is 60 -->",
        f"{TRUE} They are compressed.",
        f"{TRUE}\n\n上传失败时重试三次",
        f"# Uploads are resumable\n\n{TRUE}",
        f"{TRUE}\n\n- Resumable",
        f"{TRUE}\n\n```python\nMAX_RETRIES = 9\nupload(file)\n```",
        "| File | Retries |\n|---|---|\n| `src/net.py` | 3 |",
    ],
)
def test_a_name_that_exists_proves_nothing_that_is_said_of_it(shop, body):
    assert verdict(shop, body) == "UNVERIFIABLE"


def test_what_was_never_so_is_drift(shop):
    bodies = (
        "`MAX_RETRIES` is 3.",
        "`MAX_RETRIES` is defined in `src/cart.py`.",
        "MAX_RETRIES is defined in `src/cart.py`.",
        "Uploads stop at `MAX_RETRIES = 3`.",
    )
    pages = [shop.page(f"p{number}.md", body, age=40) for number, body in enumerate(bodies)]
    report = shop.scan()
    assert [entry(report, each.name).verdict for each in pages] == ["DRIFTED"] * len(bodies)


@pytest.mark.parametrize(
    "head", ["---\ndescription: Uploads are retried 3 times\n---", "# Uploads never fail\n---\nname: a\n---"]
)
def test_the_description_and_the_title_are_statements(shop, head):
    shop.write(shop.memory / "a.md", f"{head}\n\n{TRUE}\n", age=40)
    row = entry(shop.scan(), "a.md")
    assert row.verdict == "UNVERIFIABLE" and '"Uploads ' in row.reason


def test_a_page_that_was_edited_elsewhere_is_not_verified_past_a_change_to_its_file(shop):
    shop.write("src/net.py", "def upload():\n    pass\n")
    page = shop.page("a.md", TRUE)
    shop.commit(age=45)
    assert entry(shop.scan(), "a.md").verdict == "VERIFIED"
    shop.write("src/net.py", "pass\n")
    shop.commit(age=42)
    page.write_text(page.read_text().replace("About a", "About uploads"))
    shop.commit(age=30)
    assert "has changed since the line" in entry(shop.scan(), "a.md").reason


@pytest.mark.parametrize("ignored", [False, True])
def test_a_change_that_was_merged_after_the_page_counts(shop, ignored):
    shop.git("checkout", "-qb", "topic")
    shop.write("src/net.py", "pass\n")
    shop.commit(age=45)
    shop.git("checkout", "-q", "main")
    shop.write(".gitignore", ".claude\n" * ignored)
    assert verdict(shop, TRUE) == "VERIFIED"
    shop.commit(age=40)
    shop.git("merge", "-q", "--no-commit", "topic")
    shop.commit(age=20)
    assert entry(shop.scan(), "a.md").verdict == "UNVERIFIABLE"


def test_conflict_markers_get_a_finding(shop):
    shop.write("CLAUDE.md", f"```sh\n{CONFLICT}```\nSkip the `slow` marker, and resolve conflicts.")
    shop.page("a.md", f"{TRUE}\n{CONFLICT}", age=40)
    shop.page("half.md", "Release on Fridays.\n" + ">" * 7 + " topic")
    shop.page("lesson.md", f"A conflict looks like this:\n\n```\n{CONFLICT}```\n\nTitle\n=======")
    report = shop.scan(shop.path)
    places = sorted((each.path.name, each.line) for each in found(report, "merge-conflict", "error"))
    assert places == [("CLAUDE.md", 2), ("a.md", 9), ("half.md", 9)]
    assert entry(report, "a.md").verdict == "UNVERIFIABLE"


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick"])
def test_nothing_is_verified_halfway_through_a_merge(shop, operation):
    assert verdict(shop, TRUE) == "VERIFIED"
    shop.commit(age=40)
    for branch in ("one", "other"):
        shop.git("checkout", "-qb", branch, "main")
        shop.write("x.txt", branch)
        shop.commit(age=30)
    with pytest.raises(subprocess.CalledProcessError):
        shop.git(operation, "one")
    assert "in the middle of" in entry(shop.scan(), "a.md").reason
    shop.git(operation, "--abort")
    assert entry(shop.scan(), "a.md").verdict == "VERIFIED"


def stamps(project, report):
    with opened(report.roots, project.settings(), report.entries) as memories:
        return [each for memory in memories for each in stamp.due(memory, memory.entries.values()).stamps]


def test_a_hard_link_is_split_only_after_a_yes_that_says_so(shop, tmp_path):
    os.link(shop.page("a.md", TRUE, age=40), tmp_path / "twin.md")
    report = shop.scan()
    assert "hard link" in entry(report, "a.md").reason and not stamps(shop, report)
    shop.git("mv", "src/net.py", "src/web.py")
    shop.git("commit", "-qm", "Rename")
    assert "other hard links to a.md will keep the old text" in shop.scan().proposals[0].reason


def test_a_stamp_keeps_extended_attributes(shop):
    page = shop.page("a.md", TRUE, age=40)
    try:
        os.setxattr(page, "user.tag", b"red")
    except (AttributeError, OSError):
        pytest.skip("no extended attributes here")
    report = shop.scan()
    assert approve(shop, report, stamps(shop, report)).record
    assert os.getxattr(page, "user.tag") == b"red"


def test_another_project_is_stamped_only_when_it_is_named(shop, home, tmp_path):
    shop.page("a.md", TRUE, age=40)
    blog = Project(tmp_path.resolve() / "blog")
    blog.write("src/net.py")
    blog.commit(age=50)
    blog.memory = own_folder(blog.path)
    blog.page("b.md", TRUE, age=40)
    assert [each.path.name for each in stamps(shop, scan([], shop.settings()))] == ["a.md"]
    assert [each.path.name for each in stamps(shop, shop.scan(blog.memory))] == ["b.md"]


def test_a_repository_that_git_refuses_fails_the_scan_with_the_cause(shop, scan_command, monkeypatch):
    shop.page("a.md", TRUE)
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    for more in ((), ("--since", "HEAD")):
        status, output, errors = scan_command(*more)
        assert status == 2 and "safe.directory" in errors and "not a git repository" not in output + errors
    monkeypatch.delenv("GIT_TEST_ASSUME_DIFFERENT_OWNER")
    shop.write(".git/config", "[core\n")
    status, _, errors = scan_command()
    assert status == 2 and "bad config" in errors
