import gzip
import time
from email.utils import formatdate

import pytest

from memory_hygiene.core import limits
from tests.helpers import days_ago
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
