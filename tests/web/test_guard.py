"""The private-address guard. Every address here is one of the test's own loopback servers."""

import pytest
from ssrfguard import Policy

from memory_hygiene.web import routes
from tests.web.results import alarms, reason, verdict


def test_a_private_address_is_refused_and_the_way_to_permit_it_is_named(web, check, monkeypatch):
    monkeypatch.delenv("MEMORY_HYGIENE_ALLOW_HOST")
    report = check(web.site.page("/x"))
    assert (alarms(report), verdict(report), web.site.count()) == ([], "UNVERIFIABLE", 0)
    assert f"--allow-host {web.site.host} permits it" in reason(report)


@pytest.mark.parametrize(("allowed", "calls"), [("127.0.0.1", 1), ("127.0.0.1:1", 0), ("other.test", 0)])
def test_allow_host_takes_a_host_or_a_host_and_port(web, check, allowed, calls):
    check(web.site.page("/x"), allow_host=allowed)
    assert web.site.count() == calls


@pytest.mark.parametrize("host", ["inside.test", "2130706433", "127.1", "[::ffff:127.0.0.1]"])
def test_other_spellings_of_a_private_address(web, check, names, host):
    names["inside.test"] = ["127.0.0.1"]
    report = check(web.site.page("/x").replace("127.0.0.1", host))
    assert web.site.count() == 0
    assert "not a public address" in reason(report)


def test_each_redirect_is_checked_again(web, check):
    report = check(web.site.redirect("/x", web.zenodo.on("/inner"), 302))
    assert web.zenodo.count() == 0
    assert f"--allow-host {web.zenodo.host}" in reason(report)


def test_memory_cannot_reach_a_configured_service_directly(web, check):
    check(f"{web.github.url}/user")
    assert web.github.count() == 0


def test_a_permitted_name_is_resolved_once_and_that_address_is_used(web, check, names, monkeypatch):
    ports = frozenset(range(1, 65536))
    monkeypatch.setattr(routes, "_policy", lambda: Policy(allowed_networks=("127.0.0.1/32",), allowed_ports=ports))
    names["public.test"] = iter(["127.0.0.1"])  # a second look-up finds nothing
    assert verdict(check(web.site.page("/x").replace("127.0.0.1", "public.test"))) == "VERIFIED"
    assert web.site.requests[0].headers["Host"].startswith("public.test:")


def test_a_proxy_is_used_but_never_for_a_private_name(web, check, names, monkeypatch):
    proxy = web.zenodo
    proxy.on("/x")
    monkeypatch.setenv("http_proxy", proxy.url)
    names["inside.test"] = ["127.0.0.1"]
    assert "not a public address" in reason(check("http://inside.test/x"))
    assert proxy.count() == 0
    assert verdict(check(allow_host="inside.test")) == "VERIFIED"
    assert proxy.requests[0].headers["Host"] == "inside.test"


def test_a_token_goes_to_its_own_service_only(web, check, monkeypatch, home):
    monkeypatch.setenv("GITHUB_TOKEN", "for-github")
    monkeypatch.setenv("HF_TOKEN", "for-the-hub")
    web.github.redirect("/repos/acme/app", web.site.on("/elsewhere", {"full_name": "acme/app"}))
    web.pypi.project("httpx", "1.0.0")
    check(f"https://github.com/acme/app https://huggingface.co/acme/bert `httpx==1.0.0` {web.site.url}/gone")

    def sent(server):
        return {request.headers["Authorization"] for request in server.requests}

    assert (sent(web.github), sent(web.huggingface)) == ({"Bearer for-github"}, {"Bearer for-the-hub"})
    assert sent(web.site) == sent(web.pypi) == sent(web.wayback) == {None}
    assert web.site.count("/elsewhere") == 1
    assert not any(b"for-github" in file.read_bytes() for file in (home / "cache").rglob("*.sqlite"))


def test_a_secret_in_an_answer_is_masked(web, check, home):
    secret = "ghp_" + "a1B2c3D4e5" * 4
    web.pypi.on("/pypi/lib/1.0.0/json", {"info": {"version": "1.0.0", "yanked": True, "yanked_reason": secret}})
    web.site.page("/new", title=secret)
    report = check(f"`lib==1.0.0` {web.site.redirect('/old', f'/new?k={secret}')}")
    assert len(alarms(report)) == 2
    assert secret not in repr(report)
    assert not any(secret.encode() in file.read_bytes() for file in (home / "cache").rglob("*.sqlite"))
