import asyncio
import pickle
import subprocess
import sys

import pytest

from memory_hygiene import web as checks
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import HygieneError, ServiceDown
from memory_hygiene.layouts.classify import classify
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.layouts.roots import enumerate_roots
from tests.web.results import alarms, reason, verdict

PAGE = "acme/app#41 is still open. Install with `pip install httpx==0.27.0`."


@pytest.fixture
def batches(project, web):
    web.github.pull("acme/app", 41, "merged")
    web.pypi.project("httpx", "0.27.0")
    project.page("note.md", PAGE, age=40)
    settings = project.settings()
    with Cache() as cache:
        memory = Memory(enumerate_roots([project.memory], settings)[0], settings, cache)
        classify(memory)
        return checks.questions([memory])


def test_questions_survive_the_trip_to_a_worker(batches):
    assert list(batches) == ["github", "pypi"]
    copy = pickle.loads(pickle.dumps(batches))
    assert copy == batches
    assert repr(copy) == repr(batches)


def test_a_service_that_is_down_raises_after_retries_and_recovers(project, web, batches):
    settings = project.settings(offline=False, http_retries=2)
    web.pypi.down()
    with pytest.raises(ServiceDown, match=r"PyPI is down.*503.*--offline goes on without it"):
        checks.ask("pypi", batches["pypi"], settings)
    assert web.pypi.count() == 3
    web.pypi.up()
    assert [each.status for each in checks.ask("pypi", batches["pypi"], settings).outcomes] == ["holds"]
    assert web.github.count() == 0


def test_a_long_retry_after_is_handed_on_and_not_waited_for(project, web, batches):
    web.pypi.down(retry_after=900)
    with pytest.raises(ServiceDown) as raised:
        checks.ask("pypi", batches["pypi"], project.settings(offline=False))
    assert (raised.value.retry_after, web.pypi.count()) == (900, 1)


def test_scan_goes_on_without_a_service_that_is_down(web, batches, check):
    web.pypi.down()
    report = check()
    assert alarms(report) == [("status-changed", "error")]
    assert any("PyPI is down" in line for line in report.skipped)


def test_a_dead_service_is_not_asked_about_every_claim(web, check):
    web.pypi.down()
    report = check("\n\n".join(f"`pip install lib{number}==1.0.0`" for number in range(30)))
    assert (web.pypi.count(), verdict(report)) == (8, "UNVERIFIABLE")


def test_one_failing_address_is_not_an_outage(web, check):
    web.pypi.project("good", "1.0.0")
    web.pypi.on("/pypi/bad/1.0.0/json", status=500)
    report = check("`pip install bad==1.0.0 good==1.0.0`")
    assert "answered 500" in reason(report)
    assert not any("is down" in line for line in report.skipped)


def test_a_service_whose_name_does_not_resolve_is_down(project, batches):
    settings = project.settings(offline=False, apis={"pypi": "http://pypi.test"})
    with pytest.raises(ServiceDown, match="does not resolve"):
        checks.ask("pypi", batches["pypi"], settings)


def test_a_base_address_that_is_none_names_its_setting(batches, check):
    with pytest.raises(HygieneError, match="MEMORY_HYGIENE_PYPI_API"):
        check(apis={"pypi": "pypi.test"})


def test_asking_works_inside_a_running_event_loop(project, batches):
    async def inside():
        return checks.ask("github", batches["github"], project.settings(offline=False))

    assert len(asyncio.run(inside()).findings) == 1


def test_offline_asks_nothing_and_says_so_once(project, web, batches):
    results = checks.ask_all(batches, project.settings())
    assert [each.status for each in results.outcomes] == ["unknown", "unknown"]
    assert (len(results.skipped), web.github.count(), web.pypi.count()) == (1, 0, 0)


def test_an_offline_scan_imports_no_http_client(project, batches):
    code = (
        "import sys; from memory_hygiene.core import settings; from memory_hygiene.pipeline.scan import scan;"
        "report = scan([sys.argv[1]], settings.load({'offline': True, 'all': True}));"
        "print('offline' in str(report.skipped), {'httpx', 'asyncio'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code, project.memory], capture_output=True, text=True, check=True)
    assert done.stdout == "True set()\n"


def test_only_due_pages_are_asked_about(project, web, check):
    project.page("fresh.md", web.site.page("/fresh"), age=1)
    project.page("2026-01-05.md", web.site.page("/journal"), age=90)
    project.write(project.memory / "MEMORY.md", f"- {web.site.page('/index')}\n", age=1)
    check()
    assert web.site.count() == 0
    check(all=True)
    assert sorted(request.path for request in web.site.requests) == ["/fresh", "/index"]


def test_a_page_past_the_limit_says_so_and_is_not_verified(web, check, monkeypatch):
    monkeypatch.setattr("memory_hygiene.core.limits.WEB_MENTIONS", 2)
    report = check(" ".join(web.site.on(f"/{number}") for number in range(3)))
    assert (web.site.count(), verdict(report)) == (2, "UNVERIFIABLE")
    assert any("note.md" in line and "limit of 2" in line for line in report.skipped)
