import os

import pytest

from memory_hygiene.web import api
from tests.helpers import days_ago
from tests.web.results import alarms, only, reason, repaired, verdict

ERROR = [("status-changed", "error")]
APP = "https://github.com/acme/app"


@pytest.fixture(autouse=True)
def remote(project):
    project.git("remote", "add", "origin", "git@github.com:acme/app.git")


def merge(project, subject, age=20, committer="noreply@github.com"):
    when = f"{days_ago(age)}T12:00:00"
    project.git("commit", "-q", "--allow-empty", "-m", subject, GIT_COMMITTER_EMAIL=committer, GIT_COMMITTER_DATE=when)
    return project.git("rev-parse", "HEAD").strip()


def open_pulls(web, count):
    for number in range(1, count + 1):
        web.github.pull("acme/app", number, "merged")
    return "\n".join(f"- PR #{number} is open." for number in range(1, count + 1))


@pytest.mark.parametrize(
    ("text", "state", "expected"),
    [
        ("PR #41 is still open.", "merged", "PR #41 is merged."),
        ("PR #41 OPEN (two commits)", "closed", "PR #41 CLOSED (two commits)"),
        ("PR #41 is a draft.", "open", "PR #41 is open."),
        ("Draft PR #41 has it.", "merged", "Merged PR #41 has it."),
        ("acme/app#41 is open.", "merged", "acme/app#41 is merged."),
    ],
)
def test_a_changed_status_is_proven_and_repaired(web, check, text, state, expected):
    web.github.pull("acme/app", 41, state)
    report = check(text)
    assert (alarms(report), repaired(report), web.github.count()) == (ERROR, expected, 1)
    assert f"{APP}/pull/41" in only(report).evidence


def test_a_status_that_holds(web, check):
    web.github.pull("acme/app", 41, "draft")
    web.github.issue("acme/app", 42)
    assert verdict(check("PR #41 is open. Issue #42 is open.")) == "VERIFIED"
    assert verdict(check()) == "VERIFIED"
    assert web.github.statuses == [200, 200, 304, 304]


def test_a_closed_issue(web, check):
    web.github.issue("acme/app", 42, "closed", "not_planned")
    assert "closed on 2026-06-01 as not planned" in only(check("Issue #42 is open.")).evidence
    assert alarms(check("PR #42 is open.")) == [("status-changed", "warning")]


def test_a_deleted_issue(web, check):
    web.github.on("/repos/acme/app/issues/42", {"message": "This issue was deleted"}, 410)
    assert alarms(check(f"See {APP}/issues/42")) == [("link-dead", "error")]


@pytest.mark.parametrize("text", [APP, f"{APP}/blob/main/a.py", f"{APP}/releases/tag/v1", "PR #41 is open."])
def test_a_404_may_be_a_private_repository(check, text):
    report = check(text)
    assert (alarms(report), verdict(report)) == ([], "UNVERIFIABLE")
    assert "private" in reason(report)


def test_numbers_that_cannot_have_changed_cost_nothing(web, check):
    check("Fixed in #40, see PR #41. MERGED #42. Issue #43 was closed.")
    assert web.github.count() == 0


def test_a_merge_is_kept_for_good(web, check):
    check(open_pulls(web, 1))
    assert (alarms(check()), web.github.count()) == (ERROR, 1)


def test_a_spent_quota_leaves_the_rest_for_the_next_run(web, check):
    web.github.quota = 3
    report = check(open_pulls(web, 5))
    assert (alarms(report), web.github.count()) == (ERROR * 3, 4)
    assert any("quota" in line and "GITHUB_TOKEN" in line for line in report.skipped)
    assert not any("is down" in line for line in report.skipped)
    web.github.quota = 2
    assert alarms(check()) == ERROR * 5


def test_a_short_quota_goes_to_what_has_waited_longest(web, check):
    text = open_pulls(web, 2)
    web.github.pull("acme/app", 1, "open")
    web.github.quota = 1
    assert alarms(check(text)) == []
    web.github.quota = 1
    assert alarms(check()) == ERROR


def test_a_token_batches(web, check, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "t")
    web.github.issue("acme/app", 500, "closed", "completed")
    assert alarms(check(open_pulls(web, 120) + "\n- Issue #500 is open.")) == ERROR * 121
    assert [request.path for request in web.github.requests] == ["/graphql"] * 2


@pytest.mark.parametrize("refusal", [(404, {}), (502, {}), (200, {"errors": [{"type": "RATE_LIMITED"}]})])
def test_rest_answers_where_graphql_does_not(web, check, monkeypatch, refusal):
    monkeypatch.setenv("GITHUB_TOKEN", "t")
    web.github.on("/graphql", refusal[1], refusal[0])
    report = check(open_pulls(web, 3))
    assert alarms(report) == ERROR * 3
    assert not any("is down" in line for line in report.skipped)


def test_a_refused_token_is_dropped(web, check, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "expired")
    web.github.token = "another"
    report = check(open_pulls(web, 1))
    assert alarms(report) == ERROR
    assert any("refused the token" in line for line in report.skipped)


def test_the_token_can_come_from_gh(web, check, monkeypatch, tmp_path):
    (tmp_path / "gh").write_text("#!/bin/sh\necho from-gh\n")
    (tmp_path / "gh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    check(APP)
    assert web.github.requests[0].headers["Authorization"] == "Bearer from-gh"


@pytest.mark.parametrize("subject", ["Fix the login (#41)", "Merge pull request #41 from acme/login"])
def test_the_log_proves_a_merge_without_a_network(project, web, check, subject):
    commit = merge(project, subject)
    report = check("PR #41 is open.", offline=True)
    assert (alarms(report), only(report).commit, repaired(report)) == (ERROR, commit, "PR #41 is merged.")
    assert verdict(check(f"{APP}/pull/41 was merged.")) == "VERIFIED"
    assert web.github.count() == 0


def test_the_index_line_that_repeats_a_status_is_mended_with_its_page(project):
    merge(project, "Fix the login (#41)")
    project.page("login.md", "PR #41 is open.", age=30, index=False)
    project.write(project.memory / "MEMORY.md", "- [Login](login.md): PR #41 is open\n")
    report = project.scan(offline=True)
    assert sorted(each.path.name for each in report.proposals if each.action == "update") == ["MEMORY.md", "login.md"]


def test_what_the_log_does_not_prove(project, web, check):
    merge(project, "Imported with another project's history (#43)", age=900)
    merge(project, "Address the review (#41)", committer="someone@example.invalid")
    merge(project, "Fix it, closes #42 (#44)")
    text = "PR #41 is open. Issue #42 is open. PR #43 is open. other/lib#44 is open."
    assert alarms(check(text, offline=True)) == []


def test_a_number_needs_a_github_remote(project, web, check):
    project.git("remote", "set-url", "origin", "https://notgithub.com/acme/app.git")
    assert "no GitHub remote" in reason(check("PR #41 is open."))
    assert web.github.count() == 0


def test_in_a_fork_a_number_is_likely_upstreams(project, web, check):
    project.git("remote", "add", "upstream", "https://github.com/big/app")
    web.github.pull("big/app", 41, "merged")
    assert alarms(check("PR #41 is open.")) == [("status-changed", "warning")]


def test_a_renamed_repository(web, check):
    web.github.repository("acme/app", now="beta/tool")
    web.github.pull("acme/app", 41, "open", now="beta/tool")
    assert repaired(check(f"Clone {APP}.git now.")) == "Clone https://github.com/beta/tool.git now."
    assert repaired(check(f"{APP}/pull/41")) == "https://github.com/beta/tool/pull/41"


def test_an_archived_repository(web, check):
    web.github.repository("acme/app", archived=True)
    assert alarms(check(f"{APP} is actively maintained.")) == ERROR
    assert alarms(check(f"See {APP}.")) == [("status-changed", "warning")]
    assert alarms(check(f"{APP} is archived.")) == []


def test_the_latest_release(web, check):
    web.github.repository("acme/app", latest="v2.1.3")
    assert repaired(check(f"The latest release of {APP} is v1.9.")) == f"The latest release of {APP} is v2.1.3."
    assert alarms(check("The latest release is 2.0.0.")) == ERROR
    assert verdict(check("The latest release is 2.1.")) == "VERIFIED"
    assert verdict(check("The latest release is 3.0.0-rc.1.")) == "UNVERIFIABLE"


def test_files_commits_and_tags(web, check):
    web.github.repository("acme/app")
    web.github.on("/repos/acme/app/contents/x/a.py", {"message": "No commit found for the ref feat"}, 404)
    web.github.on("/repos/acme/app/contents/a.py", {"type": "file"})
    web.github.on("/repos/acme/app/git/ref/tags/v1", {"ref": "refs/tags/v1"})
    web.github.on("/repos/acme/app/commits/abc1234", {"message": "No commit found for SHA"}, 422)
    assert verdict(check(f"{APP}/blob/feat/x/a.py {APP}/releases/tag/v1")) == "VERIFIED"
    report = check(f"{APP}/blob/main/b.py {APP}/releases/tag/v2 {APP}/commit/abc1234")
    assert alarms(report) == [("link-dead", "error")] * 3


@pytest.mark.parametrize(
    ("link", "old", "new"),
    [
        (f"{APP}/blob/%s/src/a.py#L3", "master", "main"),
        ("https://raw.githubusercontent.com/acme/app/refs/heads/%s/src/a.py", "master", "main"),
        (f"{APP}/tree/%s/src/a.py", "release/old", "stable"),
    ],
)
def test_a_link_to_a_renamed_branch_has_moved(web, check, link, old, new):
    unknown = (404, {"message": "No commit found for the ref"}, {})
    web.github.repository("acme/app")
    web.github.missing = lambda _: unknown
    web.github.on("/repos/acme/app/contents/src/a.py", lambda r: (200, {}, {}) if r.query["ref"] == new else unknown)
    web.github.redirect("/repos/acme/app/branches/release/old", "/repos/acme/app/branches/stable")
    web.github.on("/repos/acme/app/branches/stable", {"name": "stable"})
    report = check(link % old)
    assert (alarms(report), repaired(report)) == ([("link-moved", "warning")], link % new)
    assert alarms(check((link % old).replace("a.py", "b.py"))) == [("link-dead", "error")]
    web.github.on(f"/repos/acme/app/branches/{old}", {"name": old})  # it is there, and lacks the file
    assert alarms(check(link % old)) == [("link-dead", "error")]


@pytest.mark.parametrize(("status", "token"), [(403, ""), (429, ""), (403, "t"), (200, "t")])
def test_a_secondary_limit_is_waited_for_once(web, check, monkeypatch, status, token):
    assert api.SERVICES["github"].pause == 60
    monkeypatch.setitem(api.SERVICES, "github", api.SERVICES["github"]._replace(pause=0.1))
    monkeypatch.setenv("GITHUB_TOKEN", token)
    quota = {"x-ratelimit-remaining": "40", "x-ratelimit-reset": "9999999999"}
    refusals, answer = [(status, {"message": "You have exceeded a secondary rate limit"}, quota)] * 3, web.github.answer
    web.github.answer = lambda request: refusals.pop() if refusals else answer(request)
    report = check(open_pulls(web, 3))
    assert (alarms(report), web.github.count()) == ([], 2)
    assert web.github.requests[1].at - web.github.requests[0].at >= 0.1
    assert not any("is down" in line for line in report.skipped)
    assert alarms(check()) == ERROR * 3
