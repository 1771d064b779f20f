import gzip
import json
import re
import shutil
import time
from email.utils import formatdate

import pytest

from memory_hygiene.core import limits, places
from tests.helpers import days_ago, tree
from tests.web.results import alarms, only, reason, repaired, verdict

PRICES = " ".join(f"Plan {n} costs {n * 7} euros a month and includes {n * 3} seats for your team." for n in range(20))
CLOSING = " ".join(f"On day {n} the service shuts region {n * 5} down, so export all data soon." for n in range(20))


def test_a_live_link_verifies_the_page_and_is_asked_once(web, check):
    link = web.site.page("/runbook")
    report = check(f"See {link} and {link}#step-2.")
    assert (verdict(report), web.site.count()) == ("VERIFIED", 1)
    assert f"GET {link} answered 200" in reason(report)
    assert web.site.requests[0].headers["User-Agent"].startswith("memory-hygiene/")


def test_the_second_check_is_conditional(web, check):
    check(web.site.page("/runbook"))
    assert verdict(check()) == "VERIFIED"
    assert web.site.statuses == [200, 304]


@pytest.mark.parametrize("status", [404, 410])
def test_a_dead_link_is_repaired_with_its_archived_copy(web, check, status):
    link = web.site.on("/gone", status=status)
    copy = web.wayback.keep(link)
    report = check(f"See [the runbook]({link}#two).")
    assert (alarms(report), verdict(report)) == ([("link-dead", "error")], "DRIFTED")
    assert f"GET {link} answered {status}" in only(report).evidence
    assert repaired(report) == f"See [the runbook]({copy}#two)."


def test_the_archives_redirect_finds_what_its_api_misses(web, check):
    link = web.site.url + "/gone"
    web.wayback.redirect(f"/web/{link}", f"/web/20250101000000/{link}", 302)
    assert repaired(check(link)) == f"{web.wayback.url}/web/20250101000000/{link}"


def test_the_archive_being_down_fails_nothing(web, check):
    web.wayback.down()
    report = check(f"{web.site.url}/a and {web.site.url}/b")
    assert alarms(report) == [("link-dead", "error")] * 2
    assert web.wayback.count() == 1
    assert not any("down" in line for line in report.skipped)


@pytest.mark.parametrize("status", [401, 403, 405, 429, 451, 500, 503, 999])
def test_a_refusal_is_not_death(web, check, status):
    report = check(web.site.on("/x", status=status))
    assert (alarms(report), verdict(report)) == ([], "UNVERIFIABLE")
    assert str(status) in reason(report)


def test_login_pages_bot_walls_and_home_pages_prove_nothing(web, check):
    web.site.page("/")
    links = (
        web.site.redirect("/private", "/login?next=private", 302),  # which answers 404
        web.site.page("/walled", title="Just a moment..."),
        web.site.redirect("/old/post", "/"),
        web.site.redirect("/loop", "/loop"),
        web.site.redirect("/ftp", "file:///etc/hostname"),
    )
    for link in links:
        report = check(link)
        assert (alarms(report), verdict(report)) == ([], "UNVERIFIABLE"), link
    assert web.site.count("/loop") == limits.REDIRECTS + 1


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Page not found | Acme", [("link-dead", "warning")]),
        ("404", [("link-dead", "warning")]),
        ("How to fix a 404 Not Found error", []),
        ("bash: command not found", []),
    ],
)
def test_a_soft_404_is_only_likely(web, check, title, expected):
    assert alarms(check(web.site.page("/x", title=title))) == expected


def test_a_name_that_does_not_resolve_is_unchecked(web, check):
    report = check("https://docs.acme.test/guide and http://wiki.corp/x")
    assert (alarms(report), verdict(report)) == ([], "UNVERIFIABLE")
    assert "does not resolve" in reason(report)
    assert [each.query for each in web.wayback.requests if each.query] == [{"url": "https://docs.acme.test/"}]


def test_a_name_that_was_public_and_no_longer_resolves_is_a_warning(web, check):
    web.wayback.keep("https://docs.acme.test/")
    assert alarms(check("https://docs.acme.test/guide")) == [("link-dead", "warning")]


def test_only_a_permanent_redirect_is_a_move(web, check):
    web.site.page("/edge/")
    web.site.redirect("/new", "/edge/", 302)
    assert alarms(check(f"{web.site.url}/new and {web.site.redirect('/edge', '/edge/')}")) == []
    report = check(f"See {web.site.redirect('/old', '/new')}#top.")
    assert (alarms(report), verdict(report)) == ([("link-moved", "warning")], "VERIFIED")
    assert repaired(report) == f"See {web.site.url}/new#top."


def test_a_redirect_cannot_write_markup_into_memory(web, check):
    web.site.page("/a)[b](c")
    assert only(check(web.site.redirect("/old", "/a)[b](c"))).repair is None


@pytest.mark.parametrize("spell", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)])
def test_retry_after_is_honoured(web, check, spell):
    link = web.site.on("/x", lambda _: (429, "", {"Retry-After": spell()}) if web.site.count() == 1 else (200, "", {}))
    assert verdict(check(link)) == "VERIFIED"
    assert web.site.requests[1].at - web.site.requests[0].at >= 0.9


def test_a_site_that_drips_cannot_hang_the_run(web, check):
    def drip():
        for _ in range(3000):
            time.sleep(0.05)
            yield b"x"

    slow = web.site.on("/slow", lambda _: (200, drip(), {}))
    assert "did not answer within 0.5 s" in reason(check(slow, http_timeout=0.5, http_retries=0))
    assert alarms(check(f"{slow} {web.site.url}/gone", http_timeout=0.5, http_retries=0)) == [("link-dead", "error")]


def test_reading_stops_at_the_limit_after_decompression(web, check):
    late = gzip.compress(b" " * 20 * limits.RESPONSE_BYTES + b'{"info": {"version": "1.0.0"}}')
    web.github.on("/repos/acme/app", late, headers={"Content-Encoding": "gzip"})
    assert "over the limit of 1,048,576 bytes" in reason(check("https://github.com/acme/app"))
    endless = web.site.on("/x", lambda _: (200, iter(lambda: b"x" * 65536, None), {"Content-Type": "video/mp4"}))
    assert verdict(check(endless)) == "VERIFIED"


def test_one_host_is_paced(web, check):
    check(" ".join(web.site.on(f"/{number}") for number in range(9)))
    assert web.site.requests[-1].at - web.site.requests[0].at >= 0.5


def test_changed_content_is_reported_until_the_page_is_looked_at(project, web, check):
    link = web.site.page("/pricing", PRICES)
    assert alarms(check(link)) == []
    web.site.page("/pricing", PRICES + " Prices include tax.", frame=CLOSING)
    assert alarms(check()) == []
    web.site.page("/pricing", CLOSING)
    first, second = check(), check(as_of=days_ago(-1))
    assert (alarms(first), verdict(first)) == ([("content-changed", "warning")], "UNVERIFIABLE")
    assert only(second) == only(first)
    assert alarms(check(f"It closes: {link}")) == []


def test_a_stamp_does_not_hide_a_later_change(project, web, check):
    link = web.site.page("/pricing", PRICES)
    check(link)
    project.page("note.md", link, age=40, index=False, verified_at=days_ago(30))
    web.site.page("/pricing", CLOSING)
    assert alarms(check()) == [("content-changed", "warning")]


def link_records():
    return list((places.user_state_dir() / "links").glob("*.json"))


def test_deleting_the_cache_loses_no_change(project, web, check):
    check(web.site.page("/pricing", PRICES))
    before = tree(project.path)
    web.site.page("/pricing", CLOSING)
    for _ in range(2):
        shutil.rmtree(places.cache_dir())
        assert alarms(check()) == [("content-changed", "warning")]
    assert tree(project.path) == before
    (file,) = link_records()
    assert not any(words in file.read_text() for words in ("pricing", "note.md", web.site.host))
    assert not set(re.findall("[a-z]{5,}", PRICES + CLOSING)) & set(re.findall("[a-z]+", file.read_text()))


def test_a_record_of_the_first_format_still_matches_the_same_text(web, check):
    """This fails if words come to be split in another way, which would make every recorded link look changed."""
    text = "The caches of our services were moved to Zürich in 2024: see each region's limits and prices (文档说明)."
    check(web.site.on("/x", text.encode(), headers={"Content-Type": "text/plain; charset=utf-8"}))
    (file,) = link_records()
    hashes = [
        204386365,
        399772252,
        676534348,
        1139105754,
        1445310269,
        2256268582,
        2533330788,
        2978170211,
        3965148966,
        3969927263,
    ]
    file.write_text(json.dumps({"format": 1, "baseline": {"on": "2026-01-01", "hashes": hashes}}))
    assert verdict(check()) == "VERIFIED"
    assert json.loads(file.read_text())["baseline"]["hashes"] == hashes


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ('{"format": 2}', "from a newer memory-hygiene"),
        ('{"format": 1, "base', "is damaged"),
        ('{"format": 1, "baseline": {"on": "2026-01-01", "hashes": ["x"]}}', "is damaged"),
    ],
)
def test_a_damaged_or_newer_record_is_named_and_left_alone(web, check, content, why):
    check(web.site.page("/pricing", PRICES))
    (file,) = link_records()
    file.write_text(content)
    report = check()
    assert (alarms(report), verdict(report), file.read_text()) == ([], "UNVERIFIABLE", content)
    assert any(str(file) in line and why in line for line in report.skipped)


def test_a_scan_goes_on_where_no_record_can_be_written(web, check):
    places.user_state_dir().mkdir(parents=True, exist_ok=True)
    (places.user_state_dir() / "links").touch()
    report = check(web.site.page("/pricing", PRICES))
    assert verdict(report) == "VERIFIED"
    assert any("was not recorded" in line for line in report.skipped)


def test_records_in_a_work_tree_are_kept_from_git(project, web, check, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(project.path / "user-state"))
    check(web.site.page("/pricing", PRICES))
    assert link_records() and "user-state" not in project.git("status", "--porcelain")
