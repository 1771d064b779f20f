import shutil

import pytest

from memory_hygiene.core import places
from memory_hygiene.crosspage import directives
from tests.helpers import entry, found


def flagged(project):
    return [each.path.name for each in found(project.scan(), "conflict")]


def test_the_repository_settles_whether_a_file_is_gone(project):
    file = project.write("legacy/db.py")
    project.page("gone.md", "`legacy/db.py` was deleted.")
    project.page("used.md", "Add new queries to `legacy/db.py`.", age=10)
    project.commit()
    assert flagged(project) == ["gone.md"]
    file.unlink()
    (finding,) = found(project.scan(), "conflict")
    assert finding.path.name == "used.md"
    assert "gone.md:8" in finding.evidence


def test_loose_wording_counts_only_where_git_shows_the_deletion(project):
    file = project.write("src/sync/auth.py")
    project.page("gone.md", "`auth.py` wurde gelöscht, ebenso wurde `other.py` gelöscht.")
    project.page("used.md", "Tokens are refreshed in `auth.py` and `other.py`.")
    project.commit()
    assert not flagged(project)
    file.unlink()
    project.commit()
    assert [each.subject for each in found(project.scan(), "conflict", "note")] == ["auth.py"]


def test_the_code_settles_a_constant(project):
    project.write("net.py", "MAX_RETRIES = 5\n")
    project.page("three.md", "`MAX_RETRIES = 3` bounds the loop.")
    project.page("five.md", "Uploads give up early, as `MAX_RETRIES` is 5.")
    project.commit()
    assert flagged(project) == ["three.md"]
    project.write("net.py", "MAX_RETRIES = 3  # again\n")
    assert flagged(project) == ["five.md"]


def test_the_code_settles_a_symbol(project):
    project.write("api.py", "def fetch_user():\n    pass\n")
    project.page("gone.md", "`fetch_user()` no longer exists.")
    project.page("used.md", "Call `fetch_user()` first.")
    project.commit()
    assert flagged(project) == ["gone.md"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The API server listens on port 8080.", "The API server runs on port 9090 behind the proxy."),
        ("The session timeout is 30 minutes.", "Our session timeout is 45 min."),
        ("We use Postgres 14.", "The project runs on Postgres 16.2."),
        ("`BACKOFF_FACTOR` is 2.", "`BACKOFF_FACTOR` is 2.5."),
        ("The load limit is 2.", "Our load limit is 2.5."),
        ("Use pnpm, not npm.", "Always use `npm`."),
        ("PR #41 is still open.", "PR #41 was merged."),
    ],
)
def test_unsettled_it_shows_both_pages(project, one, other):
    project.page("a.md", one, age=20)
    project.page("b.md", other)
    report = project.scan()
    assert [each.path.name for each in found(report, "conflict")] == ["a.md", "b.md"]
    assert all(one in each.evidence and other in each.evidence for each in found(report, "conflict"))
    assert entry(report, "a.md").verdict != "VERIFIED"


@pytest.mark.parametrize(
    "bodies",
    [
        ("We use Postgres 16.", "We use Postgres 16.2."),
        ("The API listens on port 8080.", "The worker listens on port 9090."),
        ("The session timeout is 60 s.", "The session timeout is 1 min."),
        ("`a/db.py` was removed from the bundle.", "Edit `a/db.py`."),
        ("`a/db.py` was deleted.", "Queries formerly lived in `a/db.py`."),
        ("If `a/db.py` was deleted, restore it.", "Edit `a/db.py`."),
        ("Never use `npm` when offline.", "Always use `npm`."),
        tuple(f"The service listens on port 800{number}." for number in range(3)),
    ],
)
def test_no_conflict(project, bodies):
    for number, body in enumerate(bodies):
        project.page(f"p{number}.md", body)
    assert not flagged(project)


def test_a_description_against_its_body(project):
    text = "---\nname: a\ndescription: The API listens on port 8080\n---\nThe API listens on port 9090.\n"
    project.write(project.memory / "a.md", text)
    (finding,) = found(project.scan(), "conflict")
    assert finding.line == 3
    assert "its body" in finding.message


def test_only_an_edited_page_is_read_again(project, monkeypatch):
    project.page("gone.md", "`legacy/db.py` was deleted. The API runs on port 8000.")
    project.page("used.md", "Add new queries to `legacy/db.py`.")
    project.page("port.md", "The API runs on port 8000.")
    assert flagged(project) == ["used.md"]
    read, directives_of = [], directives.of
    monkeypatch.setattr(directives, "of", lambda page: read.append(page.path.name) or directives_of(page))
    project.page("port.md", "Ask first. The API runs on port 9000.", index=False)
    warm = found(project.scan(), "conflict")
    assert read == ["port.md"]
    assert {each.path.name for each in warm} == {"gone.md", "used.md", "port.md"}
    shutil.rmtree(places.cache_dir())
    assert found(project.scan(), "conflict") == warm


@pytest.mark.parametrize(("owner", "count"), [("the runner's ", 0), ("", 2)])
def test_one_programs_own_value_conflicts_with_nothing(project, owner, count):
    project.page("tests.md", f"The shell keeps {owner}`WEB_PORT=3333`.")
    project.page("local.md", "The site starts with `WEB_PORT=3000`.")
    assert len(found(project.scan(), "conflict")) == count
